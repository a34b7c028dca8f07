// Compiled without -ffast-math, so that the expected values can be trusted.

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <segue/core/float16.hpp>
#include <string>
#include <vector>

#include "fast_math.hpp"
#include "plain/activations.hpp"
#include "support/random.hpp"
#include "support/ulps.hpp"

namespace {

using Exact = long double;

/// Whole numbers, halves, numbers near 1, the ends of the range, and some of every size between. None is subnormal.
template <class T>
std::vector<T> finite_numbers(support::Random& random) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> numbers{T(1e-8), Limits::max(), Limits::max() / 3, Limits::min(), 1 + Limits::epsilon()};
  for (int i = 1; i <= 1500; ++i) numbers.push_back(static_cast<T>(i) / 2);
  for (const T x : random.reals<T>(2000, 0, 100)) numbers.push_back(x);
  for (const T x : random.reals<T>(2000, 0, 1)) {
    const auto size = static_cast<int>(random.below(Limits::max_exponent - 2));
    numbers.insert(numbers.end(),
                   {std::ldexp(1 + x, size), std::ldexp(1 + x, -size), 1 + std::ldexp(x - T(0.5), -size % 24)});
  }
  for (std::size_t i = numbers.size(); i-- > 0;) numbers.push_back(-numbers[i]);
  numbers.push_back(0);
  return numbers;
}

/// The worst error, over the results that are normal numbers or exactly 0.
template <class T>
std::uint64_t worst_ulps(const std::vector<T>& found, const std::function<Exact(std::size_t)>& exact) {
  std::uint64_t worst = 0;
  std::size_t compared = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Exact wanted = exact(i);
    if (wanted != 0 && !std::isnormal(static_cast<T>(wanted))) continue;
    ++compared;
    if (found[i] != 0 || wanted != 0) worst = std::max(worst, support::ulps_apart(found[i], static_cast<T>(wanted)));
  }
  REQUIRE(compared > found.size() / 8);
  return worst;
}

}  // namespace

TEMPLATE_TEST_CASE("Functions of finite numbers are right under -ffast-math", "", float, double) {
  using T = TestType;
  support::Random random(171);
  const std::vector<T> a = finite_numbers<T>(random);
  std::vector<T> b(a.size());
  for (T& x : b) x = random.below(2) == 0 ? T(3) : a[static_cast<std::size_t>(random.below(std::ssize(a) - 1))];
  const auto results = fast_math::functions_of(a, b);
  const auto of_two = [&](const char* name, const auto& f) {
    return worst_ulps(results.at(name), [&](std::size_t i) { return static_cast<Exact>(f(a[i], b[i])); });
  };
  const auto of_one = [&](const char* name, const auto& f) { return of_two(name, [&](Exact x, T) { return f(x); }); };

  CHECK(of_two("divide", std::divides<T>()) == 0);
  CHECK(of_two("third", [](T x, T) { return x / 3; }) == 0);
  CHECK(of_two("add and subtract", [](T x, T y) { return (x + y) - y; }) == 0);
  CHECK(of_two("mod", [](T x, T y) {
          const T rest = std::fmod(x, y);
          return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
        }) == 0);
  CHECK(of_two("pow", [](Exact x, Exact y) { return std::pow(x, y); }) <= 1);
  CHECK(of_two("sqrt", [](T x, T) { return std::sqrt(x); }) == 0);
  CHECK(of_two("rsqrt", [](T x, T) { return 1 / std::sqrt(x); }) == 0);
  CHECK(of_one("floor", [](Exact x) { return std::floor(x); }) == 0);
  CHECK(of_one("ceil", [](Exact x) { return std::ceil(x); }) == 0);
  CHECK(of_one("round", [](Exact x) { return std::nearbyint(x); }) == 0);
  CHECK(of_one("exp", [](Exact x) { return std::exp(x); }) <= 4);
  CHECK(of_one("log", [](Exact x) { return std::log(x); }) <= 4);
  CHECK(of_one("log1p", [](Exact x) { return std::log1p(x); }) <= 4);
  CHECK(of_one("tanh", [](Exact x) { return std::tanh(x); }) <= 4);
  CHECK(of_one("sigmoid", [](Exact x) { return 1 / (1 + std::exp(-x)); }) <= 4);
  CHECK(of_one("sin", [](Exact x) { return std::sin(x); }) <= 1);
  CHECK(of_one("tan", [](Exact x) { return std::tan(x); }) <= 4);
  CHECK(of_one("asin", [](Exact x) { return std::asin(x); }) <= 4);
  CHECK(of_one("acos", [](Exact x) { return std::acos(x); }) <= 4);
  CHECK(of_one("atan", [](Exact x) { return std::atan(x); }) <= 4);
  CHECK(of_one("sinh", [](Exact x) { return std::sinh(x); }) <= 4);
  CHECK(of_one("cosh", [](Exact x) { return std::cosh(x); }) <= 4);
  CHECK(of_one("expm1", [](Exact x) { return std::expm1(x); }) <= 4);
  CHECK(of_one("log2", [](Exact x) { return std::log2(x); }) <= 4);
  CHECK(of_one("cbrt", [](Exact x) { return std::cbrt(x); }) <= 4);
  CHECK(of_one("erf", [](Exact x) { return std::erf(x); }) <= 4);
  // The manual has two bounds: -ffast-math takes the C library's function, and any other build takes xsimd's.
  CHECK(of_one("erfc", [](Exact x) { return std::erfc(x); }) <= (fast_math::has_all_of_the_flag() ? 4 : 16));
  CHECK(of_two("atan2", [](Exact x, Exact y) { return std::atan2(x, y); }) <= 4);
  CHECK(of_two("hypot", [](Exact x, Exact y) { return std::hypot(x, y); }) <= 4);
  CHECK(of_one("softplus", plain::softplus) <= 4);
  CHECK(of_one("elu", plain::elu) <= 4);
  // Further down, a subnormal factor of `silu` is flushed, and `gelu` magnifies the rounding of its argument.
  const auto from = [](Exact low, auto f) { return [=](Exact x) { return x < low ? std::nanl("") : f(x); }; };
  CHECK(of_one("silu", from(-87, plain::silu)) <= 6);
  CHECK(of_one("gelu", from(-2, plain::gelu)) <= 16);
  CHECK(of_two("as float16", [](T x, T) { return static_cast<float>(segue::float16(x)); }) == 0);
  CHECK(of_two("as float", [](T x, T) { return static_cast<float>(x); }) == 0);
  CHECK(of_one("as int", [](Exact x) { return std::trunc(std::clamp<Exact>(x, -0x1p31L, 0x1p31L - 1)); }) == 0);

  const auto far_out = fast_math::functions_of<T>({-100, -1000, std::numeric_limits<T>::lowest()}, {1, 1, 1});
  for (const char* name : {"sigmoid", "exp"}) {
    for (const T value : far_out.at(name)) CHECK((value >= 0 && value < 1e-40));
  }
}

TEMPLATE_TEST_CASE("Reductions of finite numbers are right under -ffast-math", "", float, double) {
  using T = TestType;
  using Values = std::vector<T>;
  const T big = 0x1p100;
  const auto results = fast_math::reductions_of<T>({3, 3, 3, big, big, -1 / big, 1 / big, -big, -2, 0, 5},
                                                   {0, 0, 0, 1, 1, 1, 1, 2, 3, 3, 3}, 4);
  const auto is_near = [&](const char* name, const std::vector<Exact>& exact) {
    return worst_ulps(results.at(name), [&](std::size_t i) { return exact.at(i); }) <= 8;
  };
  CHECK(results.at("sum") == Values{9, 2 * big, -big, 3});
  CHECK(results.at("mean") == Values{3, big / 2, -big, 1});
  CHECK(is_near("mean of all", {0x1p100L / 11}));
  CHECK(results.at("max") == Values{3, big, -big, 5});
  CHECK(results.at("min") == Values{3, -1 / big, -big, -2});
  CHECK(results.at("argmax") == Values{0, 3, 7, 10});
  CHECK(results.at("prod") == Values{27, -1, -big, 0});
  CHECK(results.at("gradient of prod") == Values{9, 9, 9, -1 / big, -1 / big, big, -big, 1, 0, -10, 0});
  CHECK(is_near("variance", {0, 0x1p198L, 0, 26 / 3.L}));

  const Exact total = std::exp(-2.L) + 1 + std::exp(5.L);
  CHECK(is_near("logsumexp", {3 + std::log(3.L), big, -big, std::log(total)}));
  const std::vector<Exact> shares{
      1 / 3.L, 1 / 3.L, 1 / 3.L, 0.5, 0.5, 0, 0, 1, std::exp(-2.L) / total, 1 / total, std::exp(5.L) / total};
  CHECK(is_near("softmax", shares));
  CHECK(is_near("gradient of logsumexp", shares));

  const auto ones =
      fast_math::reductions_of<T>(Values(std::size_t{1} << 20U, T(0.1)), std::vector<int>(std::size_t{1} << 20U), 2);
  CHECK(std::abs(ones.at("mean")[0] - T(0.1)) < 2e-6);
  CHECK(ones.at("max")[1] == 0);
}

TEMPLATE_TEST_CASE("Samples on and between edges find their bins under -ffast-math", "", float, double) {
  using T = TestType;
  CHECK(fast_math::histogram_of<T>({0.5, 2.5, 5.5, 9.5}, 0, 10, 10) == std::vector<T>{1, 0, 1, 0, 0, 1, 0, 0, 0, 1});
  for (const int bins : {3, 7, 49}) {
    std::vector<T> samples;
    for (int bin = 0; bin < bins; ++bin) {
      const auto edge = static_cast<T>(bin * ((1.7 - 0.7) / bins) + 0.7);
      samples.insert(samples.end(), {edge, std::nextafter(edge, T(0))});
    }
    samples.push_back(T(1.7));
    CHECK(fast_math::histogram_of(samples, 0.7, 1.7, bins) == std::vector<T>(static_cast<std::size_t>(bins), 2));
  }
  CHECK_THROWS(fast_math::histogram_of<T>({1}, 0, std::numeric_limits<double>::infinity(), 2));
}

TEST_CASE("A maximum's gradient finds a winner that it computes again under -ffast-math") {
  std::vector<int> ids(3001);
  std::iota(ids.begin(), ids.end(), 0);
  const auto values = support::Random(172).reals<float>(3001, -5, 2);
  CHECK(fast_math::winners_of(values, ids, 3001) == std::vector<float>(3001, 1));
}

TEST_CASE("The gradient of a rowwise leaves out what takes no part under -ffast-math") {
  const double near = std::exp(-1.0), far = std::exp(-5.0);
  const std::vector<double> expected{
      0, 0, 0, -2 * near, 2 * far, -4 * far, 1 - 2 * std::exp(-17.0), 0.25 - 8 * std::exp(-17.0)};
  const std::vector<double> found = fast_math::slopes_of({0, 0, 0, 1, -1, 2, 1, 4});
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < 1e-15);
}
