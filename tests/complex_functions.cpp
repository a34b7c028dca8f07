// Complex functions at the edges: range, branch cuts, infinities and NaNs.

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <sstream>
#include <vector>

#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

namespace complex_functions_test {
namespace {

namespace sg = segue;
using support::vector_of;
using support::Verdict;
using Precise = std::complex<long double>;

template <class R>
using Numbers = std::vector<Kokkos::complex<R>>;
template <class R>
using Limits = std::numeric_limits<R>;

template <class R>
struct Operands {
  Numbers<R> left;
  Numbers<R> right;
};

template <class R>
Precise precise(const Kokkos::complex<R>& z) {
  return {z.real(), z.imag()};
}

/// Every number whose parts are NaN, or one of `magnitudes` with either sign.
template <class R>
Numbers<R> grid_of(const std::vector<R>& magnitudes) {
  std::vector<R> parts{Limits<R>::quiet_NaN()};
  for (const R magnitude : magnitudes) parts.insert(parts.end(), {magnitude, -magnitude});
  Numbers<R> numbers;
  for (const R re : parts) {
    for (const R im : parts) numbers.emplace_back(re, im);
  }
  return numbers;
}

template <class R>
Operands<R> all_pairs(const Numbers<R>& numbers) {
  Operands<R> pairs;
  for (const auto& number : numbers) {
    pairs.left.insert(pairs.left.end(), numbers.size(), number);
    pairs.right.insert(pairs.right.end(), numbers.begin(), numbers.end());
  }
  return pairs;
}

/// Parts of any size, near both ends of the range, near 1, and near where e^x overflows.
template <class R>
Numbers<R> of_every_size(support::Random& random, int count) {
  constexpr int highest = Limits<R>::max_exponent;
  const auto part = [&] {
    const int any = highest - static_cast<int>(random.below(2 * highest + Limits<R>::digits));
    const double sizes[] = {std::ldexp(1.0, any - 1), Limits<R>::max(), Limits<R>::min(), 3, 1.5 * highest};
    const double size = sizes[random.below(5)];
    return static_cast<R>(size * random.reals<double>(1)[0]);
  };
  Numbers<R> numbers;
  for (int i = 0; i < count; ++i) numbers.push_back({part(), part()});
  return numbers;
}

/// Within 4 epsilons of `size`. An infinity matches only an infinity, and a NaN only a NaN.
template <class R>
bool is_part_near(R found, long double wanted, long double size, bool has_sign) {
  const auto rounded = static_cast<R>(wanted);
  if (std::isnan(rounded)) return std::isnan(found);
  if (has_sign && std::signbit(found) != std::signbit(rounded)) return false;
  if (std::isinf(rounded)) return std::isinf(found);
  return std::abs(found - wanted) <= 4 * Limits<R>::epsilon() * std::max<long double>(size, Limits<R>::min());
}

template <class R>
bool are_parts_near(const Kokkos::complex<R>& found, Precise wanted, bool has_signs = true) {
  return is_part_near(found.real(), wanted.real(), std::abs(wanted.real()), has_signs) &&
         is_part_near(found.imag(), wanted.imag(), std::abs(wanted.imag()), has_signs);
}

/// For results in which one part may cancel.
template <class R>
bool is_whole_near(const Kokkos::complex<R>& found, Precise wanted, long double slack = 1) {
  const auto is_near = [&](R part, long double wanted_part) {
    return is_part_near(part, wanted_part, slack * std::abs(wanted), std::isinf(part));
  };
  return is_near(found.real(), wanted.real()) && is_near(found.imag(), wanted.imag());
}

/// `is_right` takes an element of `actual` and its two operands.
template <class E, class R, class IsRight>
Verdict each_of(const E& actual, const Operands<R>& operands, IsRight is_right) {
  const Numbers<R> found = sg::to_vector(actual);
  for (std::size_t i = 0; i < operands.left.size(); ++i) {
    const Precise a = precise(operands.left[i]);
    const Precise b = precise(operands.right[i]);
    if (is_right(found.at(i), a, b)) continue;
    std::ostringstream out;
    out << std::hexfloat << precise(found[i]) << " from " << a << " and " << b;
    return {out.str()};
  }
  return {};
}

template <class R>
void check_functions_of(const Numbers<R>& numbers) {
  const auto follows = [&](const auto& actual, Precise (*function)(Precise)) {
    return each_of(actual, Operands<R>{numbers, numbers}, [&](const Kokkos::complex<R>& found, Precise z, Precise) {
      const Precise wanted = function(z);
      // C leaves open the sign beside a NaN, and that of a zero at an unknown angle.
      const bool has_signs =
          !std::isnan(wanted.real()) && !std::isnan(wanted.imag()) && (std::isfinite(z.imag()) || wanted.imag() != 0);
      return are_parts_near(found, wanted, has_signs);
    });
  };
  const auto z = vector_of(numbers);
  CHECK(follows(sg::sqrt(z), [](Precise a) { return std::sqrt(a); }));
  CHECK(follows(sg::exp(z), [](Precise a) { return std::exp(a); }));
  CHECK(follows(sg::log(z), [](Precise a) { return std::log(a); }));
  CHECK(follows(sg::sin(z), [](Precise a) { return std::sin(a); }));
  CHECK(follows(sg::cos(z), [](Precise a) { return std::cos(a); }));
  // Since C17 a real part of 0 stays 0 at an unknown angle, which Intel's library does not follow.
  CHECK(follows(sg::tanh(z), [](Precise a) {
    return Precise(a.real() == 0 ? a.real() : std::tanh(a).real(), std::tanh(a).imag());
  }));
}

template <class R>
auto tensor_of(R re, R im) {
  return vector_of(Numbers<R>{{re, im}});
}

}  // namespace

TEMPLATE_TEST_CASE("complex functions have the special values and branch cuts of std::complex", "[complex]", float,
                   double) {
  using L = Limits<TestType>;
  check_functions_of(grid_of<TestType>({0, L::denorm_min(), L::min(), 1, 2, 100, 720, 1e5, L::max(), L::infinity()}));
}

TEMPLATE_TEST_CASE("complex functions are accurate in each part over the whole range", "[complex]", float, double) {
  support::Random random(123);
  auto numbers = of_every_size<TestType>(random, 4000);
  // The logarithm's real part cancels on the unit circle.
  for (const TestType angle : random.reals<TestType>(500, -4, 4)) {
    numbers.emplace_back(std::cos(angle), std::sin(angle));
  }
  check_functions_of(numbers);
}

TEMPLATE_TEST_CASE("complex products and quotients have the special values of std::complex", "[complex]", float,
                   double) {
  using Z = Kokkos::complex<TestType>;
  using Standard = std::complex<TestType>;
  const auto pairs = all_pairs(grid_of<TestType>({0, 1, 2, Limits<TestType>::infinity()}));
  const auto x = vector_of(pairs.left);
  const auto y = vector_of(pairs.right);
  CHECK(each_of(x * y, pairs, [](const Z& found, Precise a, Precise b) { return are_parts_near(found, a * b); }));
  CHECK(each_of(x / y, pairs, [](const Z& found, Precise a, Precise b) {
    // C leaves open the sign of a quotient's zero.
    const Precise wanted = Standard(a) / Standard(b);
    return are_parts_near(found, wanted, wanted.real() != 0 && wanted.imag() != 0);
  }));
}

TEMPLATE_TEST_CASE("complex products, quotients and powers keep the whole range", "[complex]", float, double) {
  using Z = Kokkos::complex<TestType>;
  constexpr int count = 4000;
  support::Random random(124);
  Operands<TestType> pairs{of_every_size<TestType>(random, count), of_every_size<TestType>(random, count)};
  const auto x = vector_of(pairs.left);
  const auto y = vector_of(pairs.right);
  CHECK(each_of(x * y, pairs, [](const Z& found, Precise a, Precise b) { return is_whole_near(found, a * b); }));
  CHECK(each_of(x / y, pairs, [](const Z& found, Precise a, Precise b) { return is_whole_near(found, a / b); }));
  CHECK(each_of(sg::pow(x, Z(-3)), pairs,
                [](const Z& found, Precise a, Precise) { return is_whole_near(found, 1.0L / (a * a * a)); }));
  CHECK(each_of(sg::pow(x, Z(0.75, -0.5)), pairs, [](const Z& found, Precise a, Precise) {
    return is_whole_near(found, std::pow(a, Precise(0.75, -0.5)), 1 + std::abs(std::log(a)));
  }));
}

TEST_CASE("complex formulas do not overflow on the way to their result", "[complex]") {
  using Z = Kokkos::complex<float>;
  constexpr float large = 0x1p127F;
  CHECK(support::equals(sg::tanh(tensor_of(100.F, 0.F)), {Z(1, 0)}));
  CHECK(support::equals(sg::exp(tensor_of(90.F, 0.F)), {Z(Limits<float>::infinity(), 0)}));
  CHECK(are_parts_near(sg::to_vector(sg::exp(tensor_of(89.F, 1.5F)))[0], std::exp(Precise(89, 1.5))));
  CHECK(support::equals(tensor_of(large, large) / tensor_of(large, -large), {Z(0, 1)}));
  CHECK(support::equals(tensor_of(large, large / 2) * tensor_of(2.F, 0.5F), {Z(1.75F * large, 1.5F * large)}));
}

TEMPLATE_TEST_CASE("complex powers of zero, and whole powers, are as in NumPy", "[complex]", float, double) {
  using Z = Kokkos::complex<TestType>;
  const auto power = [](const Z& base, const Z& exponent) {
    return sg::to_vector(sg::pow(vector_of<Z>({base}), vector_of<Z>({exponent})))[0];
  };
  CHECK(power(Z(0), Z(0)) == Z(1));
  CHECK(power(Z(Limits<TestType>::quiet_NaN()), Z(0)) == Z(1));
  for (const Z& exponent : {Z(2), Z(0.5), Z(1, -3)}) CHECK(are_parts_near(power(Z(0), exponent), 0));
  for (const Z& exponent : {Z(-2), Z(-0.5), Z(-1, 3), Z(0, 1)}) CHECK(!std::isfinite(power(Z(0), exponent).real()));
  CHECK(power(Z(0, 1), Z(2)) == Z(-1));
  CHECK(power(Z(0, 1), Z(99)) == Z(0, -1));
  CHECK(power(Z(2, 3), Z(5)) == Z(122, -597));
  CHECK(power(Z(1, 1), Z(-6)) == Z(0, 0.125));
  CHECK(power(Z(Limits<TestType>::max()), Z(3)) == Z(Limits<TestType>::infinity(), 0));
  CHECK(is_whole_near(power(Z(-4, 0), Z(0.5)), {0, 2}));
  CHECK(is_whole_near(power(Z(-4, -TestType{0}), Z(0.5)), {0, -2}));
}

}  // namespace complex_functions_test
