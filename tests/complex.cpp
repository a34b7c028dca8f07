// Complex elements against std::complex.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <complex>

#include "plain/segments.hpp"
#include "support/matrix.hpp"

namespace complex_test {
namespace {

namespace sg = segue;
using plain::Index;
using support::vector_of;
using Exact = std::complex<double>;

template <class T>
Exact exact(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return {static_cast<double>(value), 0};
  } else {
    return {value.real(), value.imag()};
  }
}

template <class T>
std::vector<T> random_complex(support::Random& random, Index count) {
  const auto parts = random.whole_numbers<typename T::value_type>(2 * count);
  return plain::generate<T>(
      count, [&](Index i) { return T(plain::at(parts, 2 * i) / 2, plain::at(parts, 2 * i + 1) / 2 + 0.25F); });
}

template <class E>
support::Verdict is_near(const E& actual, const std::vector<Exact>& expected, double tolerance) {
  return support::compare(sg::to_vector(actual), expected, [&](const auto& a, Exact b) {
    return std::abs(exact(a) - b) <= tolerance * (1 + std::abs(b));
  });
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("complex functions agree with std::complex in every quadrant", "[complex]",
                        support::ComplexTypes) {
  using T = TestType;
  constexpr Index count = 301;
  support::Random random(121);
  const auto left = random_complex<T>(random, count);
  const auto right = random_complex<T>(random, count);
  const auto x = vector_of(left);
  const auto y = vector_of(right);
  const auto follows = [&](const auto& actual, const auto& f) {
    return is_near(actual,
                   plain::generate<Exact>(
                       count, [&](Index i) { return f(exact(plain::at(left, i)), exact(plain::at(right, i))); }),
                   plain::tolerance<typename T::value_type>);
  };
  CHECK(follows(x * y + 2 * x - -y / x + T(1, -3),
                [](Exact a, Exact b) { return a * b + 2.0 * a + b / a + Exact(1, -3); }));
  CHECK(follows(sg::abs(x) + sg::real(y) - 2 * sg::imag(y),
                [](Exact a, Exact b) { return std::abs(a) + b.real() - 2 * b.imag(); }));
  CHECK(follows(sg::sqrt(x) + sg::square(y), [](Exact a, Exact b) { return std::sqrt(a) + b * b; }));
  CHECK(follows(sg::log(x) + sg::exp(y), [](Exact a, Exact b) { return std::log(a) + std::exp(b); }));
  CHECK(follows(sg::sin(x) + sg::cos(y) * sg::tanh(x),
                [](Exact a, Exact b) { return std::sin(a) + std::cos(b) * std::tanh(a); }));
  CHECK(follows(sg::pow(x, y), [](Exact a, Exact b) { return std::pow(a, b); }));
  CHECK(
      follows(sg::where(x == y, sg::cast<T>(sg::real(x)), y), [](Exact a, Exact b) { return a == b ? a.real() : b; }));
}

TEMPLATE_LIST_TEST_CASE("complex reductions equal a plain loop", "[complex]", support::ComplexTypes) {
  using T = TestType;
  constexpr double tolerance = plain::tolerance<typename T::value_type>;
  const auto mean = [](const std::vector<T>& values, const plain::Indices& /*entries*/) {
    Exact total;
    for (const T& value : values) total += exact(value);
    return total / std::max(1.0, static_cast<double>(values.size()));
  };
  support::Random random(122);
  for (plain::Grouping& grouping : plain::groupings(random)) {
    CAPTURE(grouping);
    const plain::Array<T> data{{grouping.entries(), grouping.width},
                               random_complex<T>(random, grouping.entries() * grouping.width)};
    const auto rows = plain::laid_out<2>(random, data);
    plain::shuffle(random, grouping.ids);
    CHECK(is_near(sg::unsorted_segment_mean(rows, vector_of(grouping.ids), grouping.segments),
                  plain::reduce_segments<Exact>(grouping, data.values, mean), tolerance));
  }
  CHECK(is_near(sg::segment_sum(vector_of<T>({T(1, 2), T(3, -1)}), vector_of<Index>({1, 1})),
                {Exact(0, 0), Exact(4, 1)}, 0));
  CHECK(is_near(sg::segment_prod(vector_of<T>({T(1, 2), T(3, -1), T(0, 1)}), vector_of<Index>({1, 1, 1})),
                {Exact(1, 0), Exact(-5, 5)}, 0));
}

}  // namespace complex_test
