// The floating-point functions against <cmath>.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "plain/samples.hpp"
#include "support/matrix.hpp"

namespace math_test {
namespace {

namespace sg = segue;
using plain::follows;
using plain::Index;
using plain::is_equal;
using plain::is_identical;
using support::vector_of;

/// The edge values, every binade, the range in which `exp` is finite and the neighbourhoods of 0, 1 and -1, shuffled.
template <class T>
std::vector<T> real_samples() {
  using Limits = std::numeric_limits<T>;
  support::Random random(101);
  std::vector<T> samples = plain::edge_values<T>();
  const auto append = [&](const std::vector<T>& more) { samples.insert(samples.end(), more.begin(), more.end()); };
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent; ++exponent) {
    for (const T factor : random.reals<T>(2, 1, 1.99))
      append({std::ldexp(factor, exponent), -std::ldexp(factor, exponent)});
    if (exponent < 0) append({1 + std::ldexp(T{1}, exponent), std::ldexp(T{1}, exponent) - 1});
  }
  const double overflow = std::log(Limits::max());
  append(random.reals<T>(2000, -1.25 * overflow, 1.25 * overflow));
  append(random.reals<T>(50, overflow - 1, overflow + 0.1));
  append(random.reals<T>(2000, -4, 4));
  plain::shuffle(random, samples);
  return samples;
}

/// Within 4 units in the last place.
constexpr auto is_near = [](auto found, auto wanted) {
  using Limits = std::numeric_limits<decltype(found)>;
  return support::same_value(found, wanted) ||
         (std::isfinite(wanted) &&
          std::abs(found - wanted) <= 4 * std::max(Limits::epsilon() * std::abs(wanted), Limits::denorm_min()));
};

/// No library defines `sigmoid`'s last bits, so a subnormal result may be 0.
constexpr auto is_near_unless_subnormal = [](auto found, auto wanted) {
  return is_near(found, wanted) || (found == 0 && wanted < std::numeric_limits<decltype(found)>::min());
};

template <class T>
T numpy_mod(T a, T b) {
  const T rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("analytic functions agree with cmath", "[math]", support::RealTypes) {
  const auto inputs = real_samples<TestType>();
  const auto x = vector_of(inputs);
  CHECK(follows(sg::rsqrt(x), inputs, [](double v) { return 1 / std::sqrt(v); }, is_near));
  CHECK(follows(sg::exp(x), inputs, [](double v) { return std::exp(v); }, is_near));
  CHECK(follows(sg::log(x), inputs, [](double v) { return std::log(v); }, is_near));
  CHECK(follows(sg::log1p(x), inputs, [](double v) { return std::log1p(v); }, is_near));
  CHECK(follows(sg::tanh(x), inputs, [](double v) { return std::tanh(v); }, is_near));
  CHECK(follows(sg::sin(x), inputs, [](double v) { return std::sin(v); }, is_near));
  CHECK(follows(sg::cos(x), inputs, [](double v) { return std::cos(v); }, is_near));
  CHECK(follows(sg::sigmoid(x), inputs, [](double v) { return 1 / (1 + std::exp(-v)); }, is_near_unless_subnormal));
}

TEMPLATE_LIST_TEST_CASE("sin and cos keep their digits beside their zeros", "[math]", support::RealTypes) {
  const auto inputs = plain::generate<TestType>(8000, [](Index i) {
    return static_cast<TestType>(static_cast<double>(i < 4000 ? i : (i - 4000) * 173) * std::numbers::pi / 2);
  });
  CHECK(follows(sg::sin(vector_of(inputs)), inputs, [](double v) { return std::sin(v); }, is_near));
  CHECK(follows(sg::cos(vector_of(inputs)), inputs, [](double v) { return std::cos(v); }, is_near));
}

TEMPLATE_LIST_TEST_CASE("pow agrees with cmath, and is exact where the power is", "[math]", support::RealTypes) {
  using T = TestType;
  const auto inputs = real_samples<T>();
  for (const double exponent : {-40.5, -4.0, -3.0, -2.0, -1.0, 0.0, 0.3, 1.0, 2.0, 3.0, 4.0, 5.0, 1000.0}) {
    CAPTURE(exponent);
    const auto power = [b = static_cast<T>(exponent)](double a) { return std::pow(a, double{b}); };
    CHECK(follows(sg::pow(vector_of(inputs), exponent), inputs, power, is_near));
  }
  CHECK(support::equals(sg::pow(vector_of<T>({2, 10, 10, 9, 3, 2}), vector_of<T>({100, 9, -3, 0.5, 15, -140})),
                        {0x1p100, 1e9, T(1e-3), 3, 14'348'907, 0x1p-140}));
}

TEMPLATE_LIST_TEST_CASE("exact functions agree with cmath in every bit", "[math]", support::RealTypes) {
  using T = TestType;
  const auto inputs = real_samples<T>();
  const auto x = vector_of(inputs);
  CHECK(follows(-x, inputs, [](T v) { return -v; }, is_identical));
  CHECK(follows(sg::abs(x), inputs, [](T v) { return std::abs(v); }, is_identical));
  CHECK(follows(sg::square(x), inputs, [](T v) { return v * v; }, is_identical));
  CHECK(follows(sg::sqrt(x), inputs, [](T v) { return std::sqrt(v); }, is_identical));
  CHECK(follows(sg::floor(x), inputs, [](T v) { return std::floor(v); }, is_identical));
  CHECK(follows(sg::ceil(x), inputs, [](T v) { return std::ceil(v); }, is_identical));
  CHECK(follows(sg::round(x), inputs, [](T v) { return std::nearbyint(v); }, is_identical));
  CHECK(follows(sg::relu(x), inputs, [](T v) { return v < 0 ? 0 : v; }, is_equal));
  CHECK(follows(sg::leaky_relu(x, 0.25), inputs, [](T v) { return v < 0 ? v / 4 : v; }, is_equal));
  CHECK(follows(sg::clamp(x, -1, 2.5), inputs, [](T v) { return std::clamp<T>(v, -1, 2.5); }, is_equal));
}

TEMPLATE_LIST_TEST_CASE("a value depends on neither its position, its neighbours nor the length", "[math]",
                        support::RealTypes) {
  const auto inputs = real_samples<TestType>();
  const auto results_for = [](const auto& x) {
    return std::vector{sg::to_vector(sg::exp(x)),  sg::to_vector(sg::log(x)),     sg::to_vector(sg::log1p(x)),
                       sg::to_vector(sg::tanh(x)), sg::to_vector(sg::sigmoid(x)), sg::to_vector(sg::sin(x))};
  };
  const auto whole = results_for(vector_of(inputs));
  for (Index length = 0, first = 0; length <= 70; first += length++) {
    const auto part_of = [&](const auto& all) {
      return std::vector(all.begin() + first, all.begin() + first + length);
    };
    const auto parts = results_for(vector_of(part_of(inputs), support::layouts.begin()[length % 4]));
    for (std::size_t function = 0; function < whole.size(); ++function) {
      CAPTURE(length, function);
      CHECK(support::equals(parts[function], part_of(whole[function])));
    }
  }
}

TEMPLATE_LIST_TEST_CASE("binary functions of floats follow IEEE 754 and NumPy", "[math]", support::RealTypes) {
  using T = TestType;
  const plain::Pairs<T> p;
  CHECK(p.follow(p.a + p.b, std::plus<>(), is_identical));
  CHECK(p.follow(p.a - p.b, std::minus<>(), is_identical));
  CHECK(p.follow(p.a * p.b, std::multiplies<>(), is_identical));
  CHECK(p.follow(p.a / p.b, std::divides<>(), is_identical));
  CHECK(p.follow(p.a % p.b, numpy_mod<T>));
  CHECK(p.follow(sg::mod(p.a, p.b), numpy_mod<T>));
  CHECK(p.follow(sg::pow(p.a, p.b), [](double a, double b) { return std::pow(a, b); }, is_near));
  CHECK(p.follow(sg::minimum(p.a, p.b), [](T a, T b) { return std::isnan(b) ? b : std::min(a, b); }));
  CHECK(p.follow(sg::maximum(p.a, p.b), [](T a, T b) { return std::isnan(b) ? b : std::max(a, b); }));
}

TEMPLATE_LIST_TEST_CASE("comparisons and logic follow C++", "[math]", support::RealTypes) {
  using T = TestType;
  const plain::Pairs<T> p;
  CHECK(p.follow(p.a == p.b, std::equal_to<>()));
  CHECK(p.follow(p.a != p.b, std::not_equal_to<>()));
  CHECK(p.follow(p.a < p.b, std::less<>()));
  CHECK(p.follow(p.a <= p.b, std::less_equal<>()));
  CHECK(p.follow(p.a > p.b, std::greater<>()));
  CHECK(p.follow(p.a >= p.b, std::greater_equal<>()));
  CHECK(p.follow(p.a && p.b, [](T a, T b) { return a != 0 && b != 0; }));
  CHECK(p.follow(
      sg::where(!(p.a < 1) || p.b > 2, p.a, p.b), [](T a, T b) { return !(a < 1) || b > 2 ? a : b; }, is_identical));
}

}  // namespace math_test
