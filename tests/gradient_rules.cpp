// Every rule against central differences. Rules share an expression where they can, with a different weight each, since
// every expression costs compile time.

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <segue/segue.hpp>

#include "support/finite_differences.hpp"
#include "support/matrix.hpp"

namespace {

namespace sg = segue;
using support::matches_differences;
using support::random_tensor;

struct GradientInputs {
  support::Random random{1};
  sg::Tensor<double, sg::Shape<sg::dyn, sg::dyn>> values = random_tensor(random, sg::shape(7, 3));
  sg::Tensor<double, sg::Shape<sg::dyn, sg::dyn>> other = random_tensor(random, sg::shape(7, 3), 0.3, 0.9);
  decltype(sg::variable<"x">(values)) x = sg::variable<"x">(values);
  sg::Tensor<int, sg::Shape<sg::dyn>> sorted = support::vector_of<int>({0, 0, 0, 2, 3, 3, 3});
  sg::Tensor<int, sg::Shape<sg::dyn>> unsorted = support::vector_of<int>({3, 0, 3, 2, 0, 3, 0});
  sg::Tensor<int, sg::Shape<sg::dyn>> padded = support::vector_of<int>({3, -1, 3, 2, 9, 3, 0});
};

}  // namespace

TEST_CASE_METHOD(GradientInputs, "Gradients of element-wise functions of one argument") {
  const auto p = x + 2;
  CHECK(matches_differences(sqrt(p) + 2 * rsqrt(p) + 3 * log(p) + 5 * log1p(p) + 7 * exp(x), values));
  CHECK(matches_differences(tanh(x) + 2 * sigmoid(x) + 3 * sin(x) + 5 * cos(x) - square(x), values));
  CHECK(matches_differences(relu(x) + 2 * abs(-x) + (floor(3 * x) + ceil(x) + round(5 * x)) * x, values));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of element-wise functions in each of their arguments") {
  CHECK(matches_differences((x + other) * x - other / (x + 2) + x / other, values));
  CHECK(matches_differences(pow(x + 2, other) + pow(other, x) + mod(x, other) + 3 * ((other * 9) % (x + 2)), values));
  CHECK(matches_differences(maximum(x, other) + 2 * maximum(other, x) + 4 * minimum(x, other) + 8 * minimum(other, x),
                            values));
  CHECK(matches_differences(leaky_relu(x, 0.25) + leaky_relu(other - 0.6, x) + sg::where(other > 0.6, 3 * x, -x),
                            values));
  CHECK(matches_differences(clamp(x, -0.5, other) + 2 * clamp(other, x, 0.8) + 4 * clamp(other, 0.4, x), values));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of broadcast operands are summed") {
  const auto row = random_tensor(random, sg::shape(3));
  const auto column = random_tensor(random, sg::shape(7, sg::fixed<1>));
  const auto single = random_tensor(random, sg::shape());
  CHECK(matches_differences(random_tensor(random, sg::shape(2, 4, 3)) * sg::variable<"x">(row), row));
  CHECK(matches_differences(other * sg::variable<"x">(column), column));
  CHECK(matches_differences(other * sg::variable<"x">(single), single));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of operands that broadcast from run-time extents of 1 are summed") {
  const auto long_rows = random_tensor(random, sg::shape(300, 3));
  for (const auto& shape : {sg::shape(1, 3), sg::shape(300, 1), sg::shape(1, 1), sg::shape(300, 3)}) {
    CAPTURE(shape);
    const auto small = random_tensor(random, shape);
    const auto bias = sg::variable<"x">(small);
    CHECK(matches_differences(long_rows * tanh(bias), small));
    if (shape[0] == 1) CHECK(matches_differences(sg::vjp<"x">(square(bias) * long_rows, long_rows), small));
  }
  // The sum stands between the reduction and the element-wise work that would be fused onto it.
  const auto row = random_tensor(random, sg::shape(1, 3));
  CHECK(matches_differences(sg::gather(other * sg::variable<"x">(row), unsorted), row));
  CHECK(matches_differences(other * sg::gather(x, support::vector_of<int>({2})), values));
  const auto nothing = random_tensor(random, sg::shape(0, 3));
  CHECK(support::equals(sg::vjp<"x">(nothing * sg::variable<"x">(row), nothing), {0, 0, 0}));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of rearrangements") {
  CHECK(matches_differences(sg::transpose(sg::slice<1>(sg::reshape(x, sg::shape(3, 7)), 2, 6)), values));
  CHECK(matches_differences(sg::concat<1>(other, x, 2 * x), values));
  CHECK(matches_differences(sg::stack<1>(x, other), values));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of reductions along axes") {
  CHECK(matches_differences(sg::sum<0>(x) * sg::mean(x) + sg::max<0>(x), values));
  CHECK(matches_differences(sg::mean<1>(x) * sg::sum(x) + sg::min<-1>(x) * sg::max(x), values));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of each reducer") {
  CHECK(matches_differences(
      sg::segment_sum(x, sorted, 5) + 2 * sg::segment_mean(x, sorted, 5) + 4 * sg::segment_sqrt_n(x, sorted, 5),
      values));
  CHECK(matches_differences(sg::segment_max(x, sorted, 5) + 2 * sg::segment_min(x, sorted, 5, sg::empty_value(3)),
                            values));
  CHECK(matches_differences(sg::segment_prod(x, sorted, 5), values));
  CHECK(matches_differences(
      sg::segment_logsumexp(x, sorted, 5, sg::empty_value(0)) + sg::segment_variance(x, sorted, 5), values));
  CHECK(matches_differences(sg::segment_softmax(x, sorted, 5), values));
}

TEST_CASE_METHOD(GradientInputs, "Gradients by unsorted ids, plans and padding") {
  CHECK(matches_differences(sg::unsorted_segment_mean(x, padded, 5, sg::on_bad_index::drop), values));
  CHECK(matches_differences(sg::sparse_segment_sum(x, unsorted, sorted), values));
  // Plans of fewer, as many and more segments than the table has rows.
  for (const int segments : {4, 7, 8}) {
    const auto plan = sg::unsorted_segments(padded, segments, sg::on_bad_index::drop);
    CHECK(matches_differences(sg::segment_sum(sg::gather(x, plan) * other, plan), values));
  }
}

TEST_CASE_METHOD(GradientInputs, "Gradients of gathers") {
  CHECK(matches_differences(sg::gather(x, padded, sg::on_bad_index::fill(2)), values));
  CHECK(matches_differences(sg::gather<1>(x, support::matrix_of<int>(2, 2, {2, 0, 2, 1})), values));
  CHECK(matches_differences(sg::gather_nd<2>(x, support::matrix_of<int>(3, 2, {6, 2, 0, 1, 6, 2})), values));
}

TEST_CASE_METHOD(GradientInputs, "Gradients of scatters and counts") {
  const auto weights = random_tensor(random, sg::shape(7));
  const auto w = sg::variable<"x">(weights);
  CHECK(matches_differences(sg::scatter_nd(sg::expand_dims<1>(unsorted), x, sg::shape(4, 3)), values));
  CHECK(matches_differences(sg::bincount(padded, w, 4) + 2 * sg::histogram(unsorted, w, 0, 3, 4), weights));
  const auto cells = sg::stack<1>(unsorted, sorted);
  CHECK(matches_differences(sg::sparse_to_dense(cells, w, sg::shape(4, 4), 9), weights));
  CHECK(matches_differences(sg::sparse_to_dense(unsorted, w, sg::shape(5), sg::on_duplicate::last), weights));
}

TEST_CASE_METHOD(GradientInputs, "A gradient can be differentiated again") {
  CHECK(matches_differences(sg::vjp<"x">(sigmoid(x) * x, other), values));
  const auto upstream = random_tensor(random, sg::shape(4, 3));
  CHECK(matches_differences(sg::vjp<"x">(square(sg::segment_sum(sg::gather(x, unsorted) * other, sorted)), upstream),
                            values));
  if constexpr (support::full_matrix) {
    CHECK(matches_differences(sg::vjp<"x">(sg::segment_logsumexp(x, unsorted * 0, 1), sg::slice(upstream, 0, 1)),
                              values));
    CHECK(matches_differences(sg::vjp<"x">(sg::segment_softmax(x, sorted), other), values));
  }
}
