// What takes no part in a result contributes exactly 0 to its gradient. No other zero hides an infinite slope.

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <segue/matmul.hpp>
#include <segue/segue.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "support/compare.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

namespace zero_upstreams_test {
namespace {

namespace sg = segue;
using namespace support;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// `unknown` stands for anything that is not finite. A 0 must be exact, and have no sign.
struct IsAsExpected {
  bool operator()(double found, double wanted) const {
    if (std::isnan(wanted)) return !std::isfinite(found);
    return wanted == 0 ? found == 0 && !std::signbit(found) : std::abs(found - wanted) <= 1e-6 * std::abs(wanted);
  }
};

template <class E>
Verdict gives(const E& gradient, const std::vector<double>& expected) {
  return compare(sg::to_vector(gradient), expected, IsAsExpected{});
}

/// The gradient of the sum of `e`, by the sweep over a graph that a second name brings about. The steps of graphs share
/// their kernels, so only the full matrix also compiles it as a tree.
template <class E>
Verdict has_gradient(const E& e, const std::vector<double>& expected) {
  using T = typename E::value_type;
  const auto upstream = sg::eval(sg::ones<T>(e.shape()));
  if constexpr (full_matrix) {
    if (Verdict tree = gives(sg::vjp<"x">(e, upstream), expected); !tree) return {"as a tree, " + tree.difference};
  }
  return gives(std::get<0>(sg::vjp<"x", "other">(e + sg::variable<"other">(sg::scalar(T{})), upstream)), expected);
}

template <class T = double>
auto x_at(const std::vector<T>& values) {
  return sg::variable<"x">(vector_of(values));
}

/// The same for a formula on tensors, and in the full matrix inside `rowwise` too.
template <class F, class T = double>
Verdict has_slopes(const F& f, const std::vector<T>& at, const std::vector<double>& expected) {
  if constexpr (full_matrix) {
    const Verdict inside = gives(sg::vjp<"x">(sg::sum(sg::rowwise(f, x_at(at))), 1), expected);
    if (!inside) return {"in rowwise, " + inside.difference};
  }
  return has_gradient(f(x_at(at)), expected);
}

// nvcc takes no generic lambda in a kernel.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define FORMULA(Name, ...)                        \
  struct Name {                                   \
    template <class X>                            \
    constexpr auto operator()(const X& x) const { \
      return __VA_ARGS__;                         \
    }                                             \
  }

FORMULA(RootOfWinner, sqrt(maximum(x, 0)) + 2 * sqrt(-minimum(0, -x)));
FORMULA(RootOfFlatSide, sqrt(relu(x)) + 2 * sqrt(clamp(x, 0, 9)) + 4 * sqrt(leaky_relu(x, 0)));
FORMULA(RootThatLoses, maximum(sqrt(x), 1) + 2 * relu(sqrt(x) - 1) + 4 * clamp(-sqrt(x), -9, -1));
FORMULA(RootNotTaken, sg::where(x > 0, -3 * exp(2 - sqrt(x)), 7));
FORMULA(TimesZero, 0 * sqrt(x) + sqrt(x * 0) + 0 / (1 + sqrt(x)) + pow(sqrt(x), 0) + pow(1, sqrt(x)) + x);
FORMULA(SquareOfRoot, square(sqrt(x)));
FORMULA(NegatedSquareOfRoot, -2 * square(-sqrt(x)));
FORMULA(RootTimesRoot, sqrt(x) * sqrt(x));
FORMULA(CosineOfRoot, cos(sqrt(x)));
FORMULA(RootOfCube, pow(x* x* x, 1.0 / 3));
FORMULA(RootOfPower, sqrt(pow(x, 1.5)));
FORMULA(PowerOfItself, pow(x, x));
FORMULA(Softplus, log1p(exp(x)));
FORMULA(Underflow, sg::cast<double>(sqrt(x)) * -1e-60);
FORMULA(Gaussian, exp(-sqrt(sg::sum(x* x)) * sqrt(sg::sum(x * x))));
FORMULA(GaussianOfPowers, exp(-square(sqrt(pow(x, 2) + 3 * square(x)))));
FORMULA(ProductOfFirstTwo, x[0] * x[1]);
FORMULA(LargestRoot, sg::max(sqrt(x)));

#undef FORMULA

struct Product {
  template <class A, class B>
  KOKKOS_FUNCTION auto operator()(const A& a, const B& b) const {
    return a * b;
  }
};

}  // namespace

TEST_CASE("A loser, a flat side, a branch not taken and a constant 0 clear an infinite slope on either side") {
  CHECK(has_slopes(RootOfWinner{}, {-1, 4}, {0, 0.75}));
  CHECK(has_slopes(RootOfFlatSide{}, {-1, 4}, {0, 1.75}));
  CHECK(has_slopes(RootThatLoses{}, {0, 4}, {0, -0.25}));
  CHECK(has_slopes(RootNotTaken{}, {-1, 0, 4}, {0, 0, 0.75}));
  CHECK(has_slopes(TimesZero{}, {0, 4}, {1, 1}));
}

TEST_CASE("A computed zero does not hide an infinite slope") {
  CHECK(has_slopes(SquareOfRoot{}, {0, 4}, {unknown, 1}));
  CHECK(has_slopes(NegatedSquareOfRoot{}, {0, 4}, {unknown, -2}));
  CHECK(has_slopes(RootTimesRoot{}, {0, 4}, {unknown, 1}));
  CHECK(has_slopes(CosineOfRoot{}, {0}, {unknown}));
  CHECK(has_slopes(RootOfCube{}, {0, 2}, {unknown, 1}));
  CHECK(has_slopes(RootOfPower{}, {0, 16}, {unknown, 0.375}));
  CHECK(has_slopes(PowerOfItself{}, {0, 1}, {unknown, 1}));
  CHECK(has_slopes(Softplus{}, std::vector<float>{100, 0}, {unknown, 0.5}));
  CHECK(has_slopes(Underflow{}, std::vector<float>{0}, {unknown}));
  CHECK(has_gradient(sqrt(x_at<float>({0})) * 1e-30 * -1e-30, {unknown}));

  const auto root = sqrt(x_at({0, 0}));
  CHECK(has_gradient(exp(root) - root, {unknown, unknown}));
  CHECK(has_gradient(sg::segment_softmax(log(x_at({0, 1})), vector_of<int>({0, 0})) * vector_of<double>({1, 0}),
                     {unknown, 0}));
}

TEST_CASE("A sum of upstreams is absent only if all of them are, by every schedule") {
  Random random(24);
  for (const auto& [rows, entries, width] : {std::tuple(9, 12, 1),
                                             {9, 900, 1},
                                             {9, 900, 5},
                                             {40'000, 30'000, 1},
                                             {300, 200, 40},
                                             {7, 70'000, 1},
                                             {7, 9'000, 40}}) {
    CAPTURE(rows, entries, width);
    // Row 0 has no entry, the odd rows only those that are masked, and the others a computed zero.
    std::vector<int> ids = random.ids(entries, rows - 1);
    std::vector<double> expected(static_cast<std::size_t>(rows * width));
    for (int& id : ids) {
      if (++id % 2 == 0) std::fill_n(expected.begin() + std::ptrdiff_t{id} * width, width, unknown);
    }
    const auto x = sg::variable<"x">(sg::eval(sg::zeros<double>(sg::shape(rows, width))));
    const auto is_even = sg::expand_dims<1>(vector_of(ids) % 2 == 0);
    const auto masked = [&](const auto& by) { return sg::where(is_even, square(sg::gather(sqrt(x), by)), 0); };
    CHECK(has_gradient(masked(vector_of(ids)), expected));
    CHECK(has_gradient(masked(sg::unsorted_segments(vector_of(ids), rows)), expected));
    if (width > 1) continue;
    const auto flat =
        sg::gather(sqrt(sg::variable<"x">(vector_of(std::vector<double>(expected.size())))), vector_of(ids));
    CHECK(has_gradient(sg::where(vector_of(ids) % 2 == 0, square(flat), 0), expected));
  }
}

TEST_CASE("What is dropped, filled, sliced off or not chosen contributes 0") {
  const auto root = sqrt(x_at({0, 4, 16}));
  const auto ids = vector_of<int>({-1, 0, 0});
  const auto drop = sg::on_bad_index::drop;
  CHECK(has_gradient(sg::segment_mean(root, ids, 1, drop), {0, 0.125, 0.0625}));
  CHECK(has_gradient(sg::segment_cumsum(root, ids, 1, drop), {0, 0.5, 0.125}));
  CHECK(has_gradient(sg::segment_logsumexp(root - vector_of<double>({0, 2, 4}), ids, 1, drop), {0, 0.125, 0.0625}));
  CHECK(has_gradient(sg::segment_softmax(root, sg::segments(ids, 1, drop)) * vector_of<double>({1, 0, 0}), {0, 0, 0}));
  CHECK(has_gradient(sg::gather(root, vector_of<int>({1, 7}), sg::on_bad_index::fill(2)), {0, 0.25, 0}));
  CHECK(has_gradient(sg::slice(root, 1, 2), {0, 0.25, 0}));
  CHECK(has_gradient(sg::max(root), {0, 0, 0.125}));
  CHECK(has_gradient(sg::segment_quantile(-root, vector_of<int>({0, 0, 0}), 1, 0.5), {0, -0.25, 0}));
  CHECK(has_gradient(sg::cumsum(sqrt(x_at({4, 0})), sg::exclusive), {0.25, 0}));
}

TEST_CASE("A 0 in the user's upstream or in a constant contributes 0, through broadcasts too") {
  const auto root = sqrt(x_at({0, 0, 4}));
  CHECK(gives(sg::vjp<"x">(-root, vector_of<double>({0, -0.0, 1})), {0, 0, -0.25}));
  CHECK(gives(sg::vjp<"x">(sg::sum(root), 0), {0, 0, 0}));
  CHECK(gives(
      sg::sparse_vjp<"x">(sqrt(sg::gather(x_at({0, 4}), vector_of<int>({0, 1}))), vector_of<double>({0, 1})).values,
      {0, 0.25}));
  // Terms that cancel are no such zero.
  CHECK(
      gives(sg::vjp<"x">(sg::gather(root, vector_of<int>({0, 0, 1})), vector_of<double>({1, -1, 0})), {unknown, 0, 0}));

  const auto weights = matrix_of<double>(2, 3, {0, 1, 1, 0, 0, 1});
  CHECK(has_gradient(weights * root, {0, unknown, 0.5}));
  CHECK(has_gradient(sg::zeros<double>(sg::shape(900)) * sqrt(x_at({0})), {0}));
  CHECK(has_gradient(sg::zeros<double>(sg::shape(900)) * sqrt(sg::variable<"x">(sg::scalar(0.0))), {0}));
}

TEST_CASE("An operand of rowwise is a constant only if it depends on no variable") {
  const auto root = sqrt(x_at({0, 4}));
  CHECK(has_gradient(sg::rowwise(Product{}, root, vector_of<double>({0, 1})), {0, 0.25}));
  CHECK(has_gradient(sg::rowwise(Product{}, root, root), {unknown, 1}));
  const auto pair = sg::variable<"x">(sg::tensor<double>({{0}, {4}}));
  CHECK(has_gradient(sg::rowwise(ProductOfFirstTwo{}, sg::concat<1>(sqrt(pair), sqrt(pair))), {unknown, 1}));
  CHECK(has_gradient(sg::rowwise(LargestRoot{}, sg::variable<"x">(sg::tensor<double>({{0, 4}}))), {0, 0.25}));
}

TEST_CASE("A function of a length has its first derivative at 0, and no wrong second one") {
  const auto x = sg::variable<"x">(sg::tensor<double>({{1, 2, 3}, {1, 2, 3}}));
  const auto d = sg::gather(x, vector_of<int>({0})) - sg::gather(x, vector_of<int>({1}));
  const auto along = sg::tensor<double>({{1, 0, 0}, {0, 0, 0}});
  const auto check = [&](const auto& energy) {
    const auto gradient = sg::vjp<"x">(sg::sum(energy), 1);
    CHECK(equals(gradient, {0, 0, 0, 0, 0, 0}));
    const std::vector<double> product = sg::to_vector(sg::vjp<"x">(gradient, along));
    CHECK(!std::isfinite(product[0]));
    CHECK(!std::isfinite(product[3]));
  };
  const auto r = sqrt(sg::sum<1>(d * d));
  check(exp(-r * r));
  check(sg::rowwise(Gaussian{}, d));
  CHECK(equals(sg::vjp<"x">(GaussianOfPowers{}(x_at({0})), vector_of<double>({1})), {0}));
  CHECK(equals(sg::vjp<"x">(sg::rowwise(GaussianOfPowers{}, x_at({0})), vector_of<double>({1})), {0}));

  // These only look like sums of squares.
  const auto p = x_at({0});
  CHECK(has_gradient(square(sqrt((p + 0) * (p + 1))), {unknown}));
  CHECK(has_gradient(square(sqrt(square(p + 1) + -1)), {unknown}));
  CHECK(has_gradient(square(sqrt(square(sqrt(p)))), {unknown}));
}

TEST_CASE("A second derivative keeps what takes no part at 0, and goes on through a factor of 0") {
  const auto x = x_at({-1, 0, 4});
  const auto ones = vector_of<double>({1, 1, 1});
  CHECK(gives(sg::vjp<"x">(sg::vjp<"x">(sg::where(x > 0, sqrt(x), 0), ones), ones), {0, 0, -0.03125}));
  CHECK(
      gives(sg::vjp<"x">(sg::vjp<"x">(sg::rowwise(RootOfWinner{}, x_at({-1, -2, 4})), ones), ones), {0, 0, -0.09375}));

  const auto w = sg::variable<"w">(vector_of<double>({0, 0, 0}));
  CHECK(gives(sg::vjp<"w">(sg::vjp<"x">(w * square(x) + w / (x + 2), ones), ones), {-3, -0.25, 8 - 1.0 / 36}));
  CHECK(gives(sg::vjp<"w">(sg::vjp<"x">(square(x + 2), w), ones), {2, 4, 12}));
}

TEST_CASE("The gradient of a matrix product leaves out the terms that take no part") {
  const auto x = sg::variable<"x">(matrix_of<double>(2, 2, {0, 0, 4, 0}));
  const auto weights = matrix_of<double>(2, 2, {1, 2, 0, 0});
  const auto is_second = sg::expand_dims<1>(sg::arange(2) == 1);
  CHECK(has_gradient(sg::where(is_second, sg::matmul(sqrt(x), weights), 0), {0, 0, 0.75, 0}));
  CHECK(has_gradient(square(sg::matmul(sqrt(x), weights)), {unknown, 0, 5, 0}));

  const auto spoilt = matrix_of<double>(2, 2, {unknown, infinity, 1, 2});
  CHECK(has_gradient(sg::where(is_second, sg::matmul(spoilt, x), 0), {1, 1, 2, 2}));
  CHECK(has_gradient(sg::matmul(spoilt, x), {unknown, unknown, unknown, unknown}));
  CHECK(has_gradient(sg::where(sg::arange(2) == 1, sg::matmul(x, sg::transpose(spoilt)), 0), {1, 2, 1, 2}));

  const auto plan = sg::unsorted_segments(vector_of<int>({-1, 1}), 2, sg::on_bad_index::drop);
  const auto stack = tensor_of<Kokkos::LayoutRight, double>({0, 0, 0, 0, 1, 2, 0, 0}, sg::shape(2, 2, 2));
  CHECK(has_gradient(sg::segment_matmul(sqrt(x), plan, stack), {0, 0, 0.75, 0}));
  CHECK(has_gradient(sg::segment_matmul(spoilt, plan, sqrt(sg::variable<"x">(stack))),
                     {0, 0, 0, 0, 0.5, std::sqrt(0.125), unknown, unknown}));
}

TEST_CASE("The zeros of a with_vjp rule keep their kind") {
  const auto root = sqrt(x_at({0, 4}));
  const auto passed = sg::with_vjp(root, root, [](const auto& u) { return -2 * u; });
  CHECK(has_gradient(sg::where(root > 0, passed, 0), {0, -0.5}));
  CHECK(has_gradient(square(passed), {unknown, -2}));
  CHECK(has_gradient(sg::with_vjp(sg::sum(root), root, [](const auto& u) { return u * sg::arange<double>(2); }),
                     {0, 0.25}));
}

}  // namespace zero_upstreams_test
