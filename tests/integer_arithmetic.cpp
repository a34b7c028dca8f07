// No integer input is undefined behaviour.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

#include "plain/samples.hpp"
#include "support/errors.hpp"

namespace integer_test {
namespace {

namespace sg = segue;
using support::equals;
using support::vector_of;

#ifdef SEGUE_TEST_FULL_MATRIX
using Integers = std::tuple<std::int8_t, std::uint16_t, std::int32_t, std::int64_t, std::uint64_t>;
#else
using Integers = std::tuple<std::int32_t>;
#endif

template <class T>
std::uint64_t wrapping(T value) {
  return static_cast<std::uint64_t>(value);
}

template <class T>
bool is_negative(T value) {
  return std::cmp_less(+value, 0);
}

template <class T>
std::uint64_t magnitude(T value) {
  return is_negative(value) ? -wrapping(value) : wrapping(value);
}

template <class T>
std::uint64_t quotient(T a, T b) {
  const std::uint64_t size = b == 0 ? 0 : magnitude(a) / magnitude(b);
  return is_negative(a) == is_negative(b) ? size : -size;
}

template <class T>
std::uint64_t rest(T a, T b) {
  return b == 0 ? 0 : wrapping(a) - quotient(a, b) * wrapping(b);
}

TEST_CASE("Remainders are right in whole packs of values that lie within a period of their result") {
  for (int value = -13; value <= 19; ++value) {
    CAPTURE(value);
    const auto whole = sg::full(sg::shape(64), value);
    CHECK(equals(whole % 6, std::vector(64, value % 6)));
    CHECK(equals(sg::mod(whole, 6), std::vector(64, (value + 18) % 6)));
    CHECK(equals(sg::mod(whole, -6), std::vector(64, (value - 24) % 6)));
    CHECK(equals(sg::mod(sg::cast<float>(whole) / 2, 3), std::vector(64, static_cast<float>((value + 18) % 6) / 2)));
  }
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("integers wrap, truncate, and give 0 for a zero divisor", "[integers]", Integers) {
  using T = TestType;
  const plain::Pairs<T> p;
  CHECK(
      p.follow(p.a * p.b + p.a - -p.b, [](T a, T b) { return wrapping(a) * wrapping(b) + wrapping(a) + wrapping(b); }));
  CHECK(p.follow(p.a / p.b, quotient<T>));
  CHECK(p.follow(p.a % p.b, rest<T>));
  CHECK(p.follow(sg::mod(p.a, p.b), [](T a, T b) {
    return rest(a, b) + (rest(a, b) != 0 && is_negative(a) != is_negative(b) ? wrapping(b) : 0);
  }));
  CHECK(p.follow(sg::abs(p.a) + sg::square(p.b), [](T a, T b) { return magnitude(a) + wrapping(b) * wrapping(b); }));
}

TEMPLATE_LIST_TEST_CASE("integers are ordered over their whole range", "[integers]", Integers) {
  using T = TestType;
  const plain::Pairs<T> p;
  CHECK(p.follow(p.a < p.b, std::less<>()));
  CHECK(p.follow(sg::clamp(p.a, p.b, 100), [](T a, T b) { return std::min<T>(std::max(a, b), 100); }));
  CHECK(p.follow(sg::relu(sg::round(sg::ceil(sg::floor(p.a)))), [](T a, T) { return std::max<T>(a, 0); }));
}

TEST_CASE("an integer power wraps, and a negative exponent truncates", "[integers]") {
  const auto bases = vector_of<std::int32_t>({0, -3, 2, 2, 3, 2, 1, -1, -1, 0});
  const auto exponents = vector_of<std::int32_t>({0, 3, 31, 32, 21, -1, -5, -5, -4, -1});
  CHECK(equals(sg::pow(bases, exponents),
               {1, -27, std::numeric_limits<std::int32_t>::min(), 0, 1'870'418'611, 0, 1, -1, 1, 0}));
}

TEST_CASE("a scalar takes the tensor's type on either side, and throws if it does not fit", "[integers]") {
  const auto bytes = vector_of<std::uint8_t>({0, 1, 200});
  STATIC_CHECK(std::is_same_v<decltype(bytes + 1L)::value_type, std::uint8_t>);
  STATIC_CHECK(std::is_same_v<decltype(0.5 * vector_of<float>({}))::value_type, float>);
  CHECK(equals(100 - bytes + 255, {99, 98, 155}));
  CHECK(support::throws<sg::Error>([&] { return bytes + 256; }, {"256", "uint8"}));
  CHECK(support::throws<sg::Error>([&] { return bytes < -1; }, {"-1", "uint8"}));
  CHECK(support::throws<sg::Error>([&] { return sg::clamp(bytes, 0, 300); }, {"clamp"}));
  CHECK(support::throws<sg::Error>([&] { return sg::where(bytes > 0, bytes, -1); }, {"where"}));
  CHECK(support::throws<sg::Error>([] { return vector_of<std::int64_t>({}) * ~std::uint64_t{0}; }, {"int64"}));
}

}  // namespace integer_test
