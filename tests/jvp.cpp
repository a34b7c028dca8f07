// `jvp` through each operation, and its compositions with `vjp`. Operations share an expression where they can, since
// every expression costs compile time.

#include <segue/matmul.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include "support/errors.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"

namespace jvp_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::fixed;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// `e` must hold `x`. With the upstream `u`, all four compositions give the Hessian of `sum(e * u)`.
template <class E, class X>
void check_compositions(const E& e, const X& x) {
  Random random(270);
  const auto u = random_tensor(random, e.shape());
  const X s = random_tensor(random, x.shape());
  const X t = random_tensor(random, x.shape());
  const auto near = [](double a, double b) { return is_close(std::vector{a}, {b}, 1e-12); };

  const auto slope = sg::jvp<"x">(e, t);
  const auto gradient = sg::vjp<"x">(e, u);
  CHECK(is_close(slope, difference_along(e, x, t), 1e-6));
  CHECK(near(dot(sg::to_vector(gradient), sg::to_vector(t)), dot(sg::to_vector(u), sg::to_vector(slope))));

  const auto product = sg::to_vector(sg::jvp<"x">(gradient, t));
  CHECK(is_close(product, difference_along(gradient, x, t), 1e-6));
  CHECK(is_close(sg::vjp<"x">(gradient, t), product, 1e-12));
  CHECK(is_close(sg::vjp<"x">(slope, u), product, 1e-12));

  const auto curvature = sg::to_vector(sg::jvp<"x">(slope, s));
  CHECK(is_close(curvature, difference_along(slope, x, s), 1e-6));
  CHECK(near(dot(sg::to_vector(u), curvature), dot(sg::to_vector(s), product)));
}

struct OfRows {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& r) const {
    return sg::row(r[0] * sg::sin(r[1]), sg::norm(r));
  }
};

struct OfMatrices {
  template <class Matrix>
  KOKKOS_FUNCTION auto operator()(const Matrix& m) const {
    return sg::matmul(m, m) * sg::det(m);
  }
};

struct OfNumbers {
  template <class Number>
  KOKKOS_FUNCTION auto operator()(const Number& v) const {
    return v * v * v;
  }
};

struct JvpInputs {
  Random random{271};
  sg::Tensor<double, sg::Shape<sg::dyn, 2>> values = random_tensor(random, sg::shape(11, fixed<2>));
  sg::Tensor<double, sg::Shape<sg::dyn>> list = random_tensor(random, sg::shape(11), 0.5, 1.5);
  decltype(sg::variable<"x">(values)) x = sg::variable<"x">(values);
  decltype(sg::variable<"x">(list)) v = sg::variable<"x">(list);
  sg::Tensor<int, sg::Shape<sg::dyn>> sorted = vector_of<int>({0, 0, 0, 2, 3, 3, 3, 3, 4, 4, 4});
  sg::Segments<> plan = sg::segments(sorted, 5);
};

TEST_CASE_METHOD(JvpInputs, "vjp, jvp and their compositions agree on rows") {
  check_compositions(sg::rowwise(OfRows{}, x), values);
}

TEST_CASE_METHOD(JvpInputs, "vjp, jvp and their compositions agree on matrices") {
  const auto matrices = random_tensor(random, sg::shape(9, fixed<2>, fixed<2>));
  check_compositions(sg::rowwise(OfMatrices{}, sg::variable<"x">(matrices)), matrices);
}

TEST_CASE_METHOD(JvpInputs, "vjp, jvp and their compositions agree on plain operators") {
  check_compositions(sg::sin(sg::gather(v, sorted)), list);
}

TEST_CASE_METHOD(JvpInputs, "jvp passes through reductions, scans and broadcasts") {
  CHECK(jvp_matches_difference(sg::segment_max(v, plan), list));
  CHECK(jvp_matches_difference(sg::segment_cumsum(v, plan), list));
  CHECK(jvp_matches_difference(sg::expand_dims<1>(v) * values, list));
}

#ifdef SEGUE_TEST_FULL_MATRIX
TEST_CASE_METHOD(JvpInputs, "jvp passes through the other operations that have a vjp") {
  const auto padded = vector_of<int>({3, -1, 3, 2, 19, 3, 0, 1, 1, 4, 0});
  CHECK(jvp_matches_difference(sg::concat(sg::slice(v, 2, 6), v), list));
  CHECK(jvp_matches_difference(sg::gather(v, padded, sg::on_bad_index::fill(2)), list));
  CHECK(jvp_matches_difference(sg::unsorted_segment_mean(v, padded, 5, sg::on_bad_index::drop), list));
  CHECK(jvp_matches_difference(sg::segment_prod(v, plan), list));
  CHECK(jvp_matches_difference(sg::segment_softmax(v, plan), list));
  CHECK(jvp_matches_difference(sg::segment_logsumexp(v, plan, sg::empty_value(0)) + sg::segment_std(v, plan), list));
  CHECK(jvp_matches_difference(sg::segment_quantile(v, plan, 0.3), list));
}
#endif

TEST_CASE_METHOD(JvpInputs, "jvp passes through both factors of a matrix product") {
  CHECK(jvp_matches_difference(sg::matmul(sg::transpose(x), x), values));
}

TEMPLATE_LIST_TEST_CASE("jvp of 16-bit floats is rounded once", "", HalfTypes) {
  const auto x = sg::variable<"x">(sg::cast<TestType>(vector_of<float>({3, 0x1p-10})));
  // The slope of the square passes the largest `float16`.
  const auto slope = sg::jvp<"x">(sg::square(x) / 64, sg::cast<TestType>(vector_of<float>({32'768, 1})));
  static_assert(std::is_same_v<typename decltype(slope)::value_type, TestType>);
  CHECK(is_close(slope, {3072, 0x1p-15}, 0));
}

TEST_CASE_METHOD(JvpInputs, "jvp is 0 where e does not reach the variable") {
  CHECK(equals(sg::jvp<"x">(sg::sum(sg::stop_gradient(v)), list), {0}));
  CHECK(throws<sg::ShapeError>([&] { sg::jvp<"x">(v, sg::slice(list, 0, 3)); }, {"jvp", "tangent", "[3]", "[11]"}));
}

TEST_CASE_METHOD(JvpInputs, "A tangent may depend on the variable, or be a jvp itself") {
  const auto cubes = sg::rowwise(OfNumbers{}, v);
  CHECK(matches_differences(sg::jvp<"x">(sg::square(v), v), list));
  CHECK(is_close(sg::jvp<"x">(cubes, sg::jvp<"x">(cubes, list)), sg::to_vector(9 * sg::pow(list, 5)), 1e-12));
}

TEST_CASE_METHOD(JvpInputs, "jvp of a jvp is right whatever constants e has") {
  // The inner derivative leaves out the constant, and is then as deep as `e`.
  const auto cubes = sg::rowwise(OfNumbers{}, v);
  const auto tangent = random_tensor(random, list.shape());
  CHECK(jvp_matches_difference(sg::jvp<"x">(cubes + (2 * (list + 1) + 3), tangent), list));
}

TEST_CASE("jvp has the conventions of vjp for zeros, infinite slopes and ties") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double inf = std::numeric_limits<double>::infinity();
  const auto x = sg::variable<"x">(vector_of<double>({0, 0, -1, 4, nan}));
  const auto tangent = vector_of<double>({0, 1, 1, 2, 0});
  const auto mask = vector_of<double>({1, 0, 0, 3, 1});
  CHECK(equals(sg::jvp<"x">(sg::sqrt(x), tangent), {0, inf, nan, 0.5, 0}));
  CHECK(equals(sg::jvp<"x">(sg::where(x > 0, sg::sqrt(x), 0), tangent), {0, 0, 0, 0.5, 0}));
  CHECK(equals(sg::jvp<"x">(sg::sqrt(x) * mask, tangent), {0, 0, 0, 1.5, 0}));
  CHECK(equals(sg::jvp<"x">(sg::sqrt(sg::relu(x)), tangent), {0, 0, 0, 0.5, 0}));
  CHECK(equals(sg::jvp<"x">(sg::square(sg::sqrt(x)), tangent), {0, nan, nan, 2, 0}));
  CHECK(equals(sg::jvp<"x">(sg::maximum(x, 0), tangent), {0, 0.5, 0, 2, 0}));
  const auto length = sg::sqrt(sg::square(x));
  CHECK(equals(sg::jvp<"x">(sg::square(length), tangent), {0, 0, -2, 16, 0}));
}

}  // namespace
}  // namespace jvp_test
