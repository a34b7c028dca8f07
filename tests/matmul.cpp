// Most values are small whole numbers, so that their products are exact in any order.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <segue/matmul.hpp>
#include <vector>

#include "plain/products.hpp"
#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"
#include "support/groups.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"

namespace matmul_test {
namespace {

namespace sg = segue;
using namespace support;
using plain::one_segment;

struct Sizes {
  index_t n;
  index_t k;
  index_t m;
};

/// Empty extents, single lines, and each extent past one block.
const std::vector<Sizes> all_sizes{{0, 3, 2},   {3, 0, 2},     {3, 2, 0},    {1, 1, 1},   {1, 9, 5},
                                   {7, 1, 5},   {7, 9, 1},     {33, 17, 29}, {530, 5, 7}, {5, 600, 7},
                                   {6, 5, 600}, {260, 2, 530}, {2, 9000, 3}};

Layout any_layout(Random& random) { return layouts.at(static_cast<std::size_t>(random.below(4))); }

}  // namespace

TEMPLATE_LIST_TEST_CASE("matmul matches a plain loop in every shape and layout", "", RealTypes) {
  Random random(201);
  for (const auto& [n, k, m] : all_sizes) {
    const auto a = random.whole_numbers<TestType>(n * k);
    const auto b = random.whole_numbers<TestType>(k * m);
    const auto expected = plain::rows_times_matrices(a, one_segment(n), b, k, m);
    for (const Layout of_a : layouts) {
      const Layout of_b = any_layout(random);
      CAPTURE(n, k, m, of_a, of_b);
      const auto left = tensor_of(a, sg::shape(n, k), of_a);
      const auto right = tensor_of(b, sg::shape(k, m), of_b);
      CHECK(is_close(sg::matmul(left, right), expected, 0));
      CHECK(is_close(sg::transpose(sg::matmul(sg::transpose(right), sg::transpose(left))), expected, 0));
      if (of_a == Layout::right) CHECK(is_close(sg::matmul(-left, -right) + 0, expected, 0));
    }
  }
}

TEST_CASE("segment_matmul and its gradients match plain loops") {
  Random random(202);
  for (std::size_t turn = 0; const auto& [n, k, m] : all_sizes) {
    for (const index_t segments : {1, 5}) {
      const auto ids = uneven_ids(random, n, segments, id_kinds.at(++turn % 3));
      const auto a = random.whole_numbers<float>(n * k);
      const auto w = random.whole_numbers<float>(segments * k * m);
      const auto u = random.whole_numbers<float>(n * m);
      const auto plan = plan_of(ids, segments);
      const auto rows = tensor_of(a, sg::shape(n, k), any_layout(random));
      const auto weights = tensor_of(w, sg::shape(segments, k, m), any_layout(random));
      CAPTURE(n, k, m, segments, turn);
      const auto expected = plain::rows_times_matrices(a, ids, w, k, m);
      CHECK(is_close(sg::segment_matmul(rows, plan, weights), expected, 0));
      const auto lazy = sg::segment_matmul(-rows, plan, -sg::variable<"w">(weights));
      CHECK(is_close(lazy + 0, expected, 0));
      CHECK(is_close(sg::vjp<"w">(lazy, matrix_of(n, m, u)), plain::sums_of_outer_products(a, ids, u, segments, k, m),
                     0));
    }
  }
}

TEST_CASE("A dropped entry gives 0 whatever its row holds, even with no segments") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const auto plan = [](index_t segments) {
    return sg::unsorted_segments(vector_of<int>({-1, 0, 7}), segments, sg::on_bad_index::drop);
  };
  const auto rows = matrix_of<float>(3, 1, {nan, 2, nan});
  CHECK(equals(sg::segment_matmul(rows, plan(1), tensor_of<>(std::vector<float>{3}, sg::shape(1, 1, 1))), {0, 6, 0}));
  CHECK(equals(sg::segment_matmul(rows, plan(0), tensor_of<>(std::vector<float>{}, sg::shape(0, 1, 1))), {0, 0, 0}));
}

TEMPLATE_LIST_TEST_CASE("16-bit products accumulate in float", "", HalfTypes) {
  // Neither type can count to 4,096 in steps of 1.
  const auto a = sg::variable<"a">(sg::ones<TestType>(sg::shape(2, 4096)));
  const auto product = sg::matmul(a, sg::ones<TestType>(sg::shape(4096, 3)));
  STATIC_REQUIRE(std::is_same_v<typename decltype(product)::value_type, TestType>);
  CHECK(sg::op_name(product) == "matmul");
  CHECK(is_close(product, std::vector<double>(6, 4096), 0));
  CHECK(is_close(sg::vjp<"a">(product, sg::ones<TestType>(product.shape())), std::vector<double>(8192, 3), 0));
}

TEST_CASE("A product's out may be one of its operands") {
  Random random(203);
  constexpr index_t n = 260;
  const auto a = random.whole_numbers<float>(n * n);
  const auto x = matrix_of(n, n, a);
  sg::assign(x, sg::matmul(x, x) + 0);
  CHECK(is_close(x, plain::rows_times_matrices(a, one_segment(n), a, n, n), 0));

  const auto y = matrix_of<float>(2, 2, {1, 2, 3, 4});
  sg::accumulate(y, sg::matmul(y, y));
  CHECK(equals(y, {8, 12, 18, 26}));
}

TEST_CASE("A layer with a product stores neither its gathered rows nor its sums") {
  Random random(204);
  constexpr index_t edges = 20'000;
  const auto x = random.whole_numbers<float>(50 * 8);
  const auto w = random.whole_numbers<float>(8 * 6);
  const auto bias = random.whole_numbers<float>(6);
  auto src = random.ids(edges, 50);
  const auto of_node = plain::rows_times_matrices(x, one_segment(50), w, 8, 6);
  const auto expected = plain::generate<double>(edges * 6, [&](index_t i) {
    return std::max(0.0, plain::at(of_node, plain::at(src, i / 6) * 6 + i % 6) + plain::at(bias, i % 6));
  });

  const auto indices = vector_of(src);
  const auto layer =
      sg::relu(sg::matmul(sg::gather(matrix_of(50, 8, x), indices), matrix_of(8, 6, w)) + vector_of(bias));
  const sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>> out(layer.shape());
  sg::assign(out, layer);
  CHECK(is_close(out, expected, 0));
  if (!on_device) {
    Recording seen;
    {
      const Recorder recorder(seen);
      sg::assign(Kokkos::DefaultExecutionSpace{}, out, layer);
    }
    CHECK(seen.bytes() == seen.bytes("segue::product_blocks"));
    CHECK(seen.bytes() <= 256 * 32 * 4 * Kokkos::DefaultExecutionSpace{}.concurrency());
  }

  src.back() = 50;
  support::fill(indices, src);
  CHECK(throws<sg::IndexError>([&] { sg::assign(out, layer); }, {"gather", "50"}));
  CHECK(is_close(out, expected, 0));
}

TEST_CASE("A graph takes blocks of rows through small products, and leaves out the rows that take no part") {
  Random random(263);
  // The second has rows in columns, and the last a matrix that is too large.
  for (const auto& [rows, inner, outer] : {std::tuple(1, 8, 8), {67, 3, 9}, {1030, 20, 53}, {5, 300, 64}}) {
    CAPTURE(rows, inner, outer);
    std::vector<double> values = random.reals<double>(index_t{rows} * inner);
    const auto clean = matrix_of(rows, inner, values);
    values.back() = std::numeric_limits<double>::infinity();
    const auto weights = random_tensor(random, sg::shape(inner, outer));
    const auto takes_part = sg::eval(sg::expand_dims<1>(sg::arange(rows) < rows - 1));

    const auto x = sg::variable<"x">(matrix_of(rows, inner, values));
    const auto y = sg::where(takes_part, sg::matmul(x * x, sg::variable<"w">(weights)), 0);
    const auto upstream = random_tensor(random, y.shape());
    const auto [value, by_x, by_w] = sg::eval(y, sg::vjp<"x", "w">(y, upstream));

    const auto product = [](const auto& a, const auto& b) { return sg::eval(sg::matmul(sg::eval(a), sg::eval(b))); };
    const auto squares = sg::eval(sg::where(takes_part, clean * clean, 0));
    const auto kept = sg::eval(sg::where(takes_part, upstream, 0));
    CHECK(is_close(value, sg::to_vector(product(squares, weights)), 1e-12));
    CHECK(is_close(by_x, sg::to_vector(2 * clean * product(kept, sg::transpose(weights))), 1e-12));
    CHECK(is_close(by_w, sg::to_vector(product(sg::transpose(squares), kept)), 1e-12));
  }
}

TEST_CASE("The gradient of the weights stays accurate over millions of rows") {
  constexpr index_t n = 3'000'000;
  const auto w = sg::variable<"w">(sg::ones<float>(sg::shape(1, 1)));
  const auto x = sg::eval(sg::full<float>(sg::shape(n, 1), 0.1F));
  // A float that adds these up one by one ends 7% off.
  CHECK(is_close(sg::vjp<"w">(sg::matmul(x, w), sg::eval(sg::ones<float>(x.shape()))), std::vector{n * double{0.1F}},
                 2e-5));
}

TEST_CASE("Products refuse extents that do not fit") {
  const auto ones = [](auto... extents) { return sg::ones<float>(sg::shape(extents...)); };
  const auto plan = sg::segments(vector_of<int>({0, 1}), 2);
  CHECK(throws<sg::ShapeError>([&] { sg::matmul(ones(2, 3), ones(1, 4)); }, {"matmul", "[2, 3]", "[1, 4]"}));
  CHECK(
      throws<sg::ShapeError>([&] { sg::segment_matmul(ones(3, 3), plan, ones(2, 3, 4)); }, {"an entry for each row"}));
  CHECK(throws<sg::ShapeError>([&] { sg::segment_matmul(ones(2, 3), plan, ones(1, 3, 4)); },
                               {"a matrix for each segment"}));
  CHECK(throws<sg::ShapeError>([&] { sg::segment_matmul(ones(2, 3), plan, ones(2, 4, 4)); }, {"[2, 3]", "[2, 4, 4]"}));
  STATIC_REQUIRE(
      std::is_same_v<decltype(sg::matmul(ones(sg::fixed<2>, 3), ones(3, sg::fixed<4>)))::shape_type, sg::Shape<2, 4>>);
}

TEST_CASE("First and second derivatives of products match finite differences") {
  Random random(205);
  const auto values = random_tensor(random, sg::shape(4, 4));
  const auto x = sg::variable<"x">(values);
  const auto e = sg::matmul(x, sg::tanh(sg::matmul(sg::transpose(x), x)));
  CHECK(matches_differences(e, values));
  CHECK(matches_differences(sg::vjp<"x">(e, random_tensor(random, e.shape())), values));

  const auto stack = random_tensor(random, sg::shape(3, 3, 3));
  const auto w = sg::variable<"x">(stack);
  const auto plan = sg::unsorted_segments(vector_of<int>({2, 0, -1, 2, 2, 0, 0, 2, 0}), 3, sg::on_bad_index::drop);
  const auto layer = sg::square(sg::segment_matmul(sg::reshape(w, sg::shape(9, 3)), plan, w));
  CHECK(matches_differences(layer, stack));
  CHECK(matches_differences(sg::vjp<"x">(layer, random_tensor(random, layer.shape())), stack));
}

}  // namespace matmul_test
