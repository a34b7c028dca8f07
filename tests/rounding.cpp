// Results that are right to the last bit: the signs of zeros, and casts that round once.

#include <bit>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <segue/segue.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/matrix.hpp"
#include "support/tensors.hpp"
#include "support/ulps.hpp"

namespace sg = segue;
using namespace support;

namespace {

template <class E>
Verdict has_bits(const E& e, const std::vector<typename E::value_type>& expected) {
  return compare(sg::to_vector(e), expected, [](auto found, auto wanted) { return ulps_apart(found, wanted) == 0; });
}

/// Long enough for whole packs and a tail.
template <class T>
std::vector<T> over_and_over(const std::vector<T>& values) {
  std::vector<T> result;
  while (result.size() < 70) result.insert(result.end(), values.begin(), values.end());
  return result;
}

template <class Short>
Short short_with_bits(int bits) {
  return std::bit_cast<Short>(static_cast<std::uint16_t>(bits));
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("Functions give a zero the sign that C gives it", "", RealTypes) {
  using T = TestType;
  const auto values =
      over_and_over<T>({-0.F, 0, -0.5, 0.5, -0.75, 0.25, -1.5, 2.5, -0x1p-100F, 0x1.8p23F + 1, -0x1p60F});
  const auto x = vector_of(values);
  const auto each = [&](auto f) {
    std::vector<T> result = values;
    for (T& value : result) value = f(value);
    return result;
  };
  CHECK(has_bits(sg::ceil(x), each([](T v) { return std::ceil(v); })));
  CHECK(has_bits(sg::floor(x), each([](T v) { return std::floor(v); })));
  CHECK(has_bits(sg::round(x), each([](T v) { return std::nearbyint(v); })));
  CHECK(has_bits(-x, each([](T v) { return -v; })));
  CHECK(has_bits(sg::abs(x), each([](T v) { return std::fabs(v); })));

  const auto zeros = over_and_over<T>({-0.F, 0});
  const auto zero = vector_of(zeros);
  CHECK(has_bits(sg::sqrt(zero), zeros));
  CHECK(has_bits(sg::tanh(zero), zeros));
  CHECK(has_bits(sg::log1p(zero), zeros));
  CHECK(has_bits(sg::sin(zero), zeros));
  CHECK(has_bits(sg::cast<T>(sg::cast<sg::float16>(zero)), zeros));
}

TEMPLATE_LIST_TEST_CASE("A remainder of 0 has the sign of the divisor", "", RealTypes) {
  using T = TestType;
  const auto a = vector_of(over_and_over<T>({-6, 6, -0.F, 0, 3, -3}));
  const auto b = vector_of(over_and_over<T>({3, -3, 3, -3, 3, -3}));
  const auto expected = over_and_over<T>({0, -0.F, 0, -0.F, 0, -0.F});
  CHECK(has_bits(sg::mod(a, b), expected));
  CHECK(has_bits(a % b, expected));
  CHECK(has_bits(sg::mod(vector_of(over_and_over<T>({-0.F, 3, 0})), 3), over_and_over<T>({0, 0, 0})));
  CHECK(has_bits(sg::mod(vector_of<T>({-0x1p-100F}), 3), {3}));
}

TEMPLATE_TEST_CASE("A double just off each tie rounds to the nearer 16-bit float", "", sg::float16, sg::bfloat16) {
  std::vector<double> values;
  std::vector<TestType> expected;
  for (int bits = 0; std::isfinite(static_cast<float>(short_with_bits<TestType>(bits + 1))); ++bits) {
    const auto lower = short_with_bits<TestType>(bits);
    const auto upper = short_with_bits<TestType>(bits + 1);
    const double tie = (static_cast<double>(lower) + static_cast<double>(upper)) / 2;
    values.insert(values.end(), {std::nextafter(tie, 0.0), tie, tie * (1 + 0x1p-30), -tie * (1 + 0x1p-52)});
    expected.insert(expected.end(), {lower, bits % 2 == 0 ? lower : upper, upper, TestType(-upper)});
  }
  CHECK(equals(sg::cast<TestType>(vector_of(values)), expected));
  CHECK(equals(std::vector<TestType>(values.begin(), values.end()), expected));
  CHECK(equals(sg::full<TestType>(sg::shape(1), values[4002]), {expected[4002]}));
}

TEST_CASE("An integer just off a tie rounds to the nearer bfloat16") {
  const auto ints = over_and_over<int>({(1 << 30) + (1 << 22) + 1, -(1 << 30) - (3 << 22) + 1});
  CHECK(equals(sg::cast<sg::bfloat16>(vector_of(ints)), over_and_over<sg::bfloat16>({0x1.02p30F, -0x1.02p30F})));
  constexpr std::int64_t tie = (std::int64_t{1} << 62) + (std::int64_t{1} << 54);
  CHECK(equals(sg::cast<sg::bfloat16>(vector_of(over_and_over<std::int64_t>({tie + 1, tie, -tie - 1}))),
               over_and_over<sg::bfloat16>({0x1.02p62F, 0x1p62F, -0x1.02p62F})));
  CHECK(static_cast<float>(sg::bfloat16(2 * static_cast<std::uint64_t>(tie) + 1)) == 0x1.02p63F);
}
