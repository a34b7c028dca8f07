#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <segue/segue.hpp>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"

namespace sg = segue;
using namespace support;

namespace {

template <class T, index_t K>
struct RowsOf {
  using type = T;
  static constexpr index_t length = K;
};

using ShortRowTypes =
    std::conditional_t<full_matrix,
                       std::tuple<RowsOf<double, 3>, RowsOf<float, 1>, RowsOf<float, 32>, RowsOf<std::int16_t, 9>>,
                       std::tuple<RowsOf<float, 3>, RowsOf<std::int64_t, 9>>>;

template <class T, class Combine>
std::vector<T> fold_rows(const std::vector<T>& values, index_t length, Combine combine) {
  std::vector<T> result;
  for (index_t i = 0; const T& value : values) {
    if (i++ % length == 0) {
      result.push_back(value);
    } else {
      result.back() = static_cast<T>(combine(result.back(), value));
    }
  }
  return result;
}

/// The product of each entry's matrices.
template <class A, class B>
auto times(const A& a, const B& b) {
  return sg::sum<2>(sg::expand_dims<3>(a) * sg::expand_dims<1>(b));
}

/// The same for matrices of three columns, of which those of `b` are square.
std::vector<double> times_by_loops(const std::vector<double>& a, const std::vector<double>& b, std::size_t rows) {
  std::vector<double> result(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) result[i] += a[i / 3 * 3 + k] * b[i / (3 * rows) * 9 + 3 * k + i % 3];
  }
  return result;
}

auto matrices(index_t n) { return sg::shape(n, sg::fixed<3>, sg::fixed<3>); }

}  // namespace

TEMPLATE_LIST_TEST_CASE("A short static axis is reduced in place, in any layout", "", ShortRowTypes) {
  using T = typename TestType::type;
  constexpr index_t length = TestType::length;
  Random random(141);
  for (const index_t n : {0, 1, 7, 16, 5003}) {
    for (const Layout layout : layouts) {
      CAPTURE(n, layout);
      const auto values = random.whole_numbers<T>(n * length);
      const auto x = tensor_of(values, sg::shape(n, sg::fixed<length>), layout);
      const auto sums = fold_rows(values, length, std::plus{});
      const auto peaks = fold_rows(values, length, [](T a, T b) { return std::max(a, b); });
      const auto picks = random.ids(n, n);
      CHECK(equals(sg::sum<1>(sg::gather(x, vector_of(picks))), take_rows(sums, picks)));

      auto expected = values;
      for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = static_cast<T>(values[i] - peaks[i / length]);
      const auto below_peak = x - sg::expand_dims<1>(sg::max<1>(x));
      CHECK(stores_nothing(below_peak));
      CHECK(record([&] { sg::assign(x, below_peak); }).bytes() == 0);
      CHECK(equals(x, expected));
    }
  }
}

TEST_CASE("Reductions of a short axis keep the meaning of long ones") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const auto x = sg::tensor<float>({{1, 2, 6}, {nan, 0, 3}});
  CHECK(equals(sg::mean<1>(x), {3, nan}));
  CHECK(equals(sg::min<-1>(x), {1, nan}));
  CHECK(equals(sg::sum<1>(x > 1), {2, 1}));
  CHECK(equals(sg::max<1>(x > 3), {true, false}));
  CHECK(equals(sg::sum<1>(sg::sum<2>(sg::tensor<int>({{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}))), {10, 26}));
  // Added in 16 bits, each 1 would be lost.
  CHECK(equals(sg::sum<1>(sg::tensor<sg::float16>({{2048, 1, 1}})), {2050}));
}

TEST_CASE("A short sum that is broadcast along the rows reads the old values of all of them") {
  const auto x = sg::tensor<float>({{1, 2}, {3, 4}});
  sg::assign(x, x + sg::sum<1>(x));
  CHECK(equals(x, {4, 9, 6, 11}));
}

TEST_CASE("Short rows broadcast, also from run-time extents of 1") {
  Random random(142);
  const index_t n = 30'001;
  const auto values = random.whole_numbers<double>(3 * n);
  const auto weights = random.whole_numbers<double>(n);
  const std::vector<double> bias{1, 2, 3};
  auto expected = values;
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = values[i] * weights[i / 3] + bias[i % 3];
  const auto ids = random.sorted_ids(n, 100);
  for (const Layout layout : layouts) {
    CAPTURE(layout);
    const auto x = tensor_of(values, sg::shape(n, sg::fixed<3>), layout);
    const auto e = x * matrix_of(n, 1, weights) + matrix_of(1, 3, bias);
    CHECK(equals(e, expected));
    CHECK(equals(sg::segment_sum(e, vector_of(ids), 100), add_rows<double>(expected, ids, 100, 3)));
  }
}

TEST_CASE("A stencil reads and writes through a short row of indices") {
  Random random(143);
  for (const index_t n : {1, 13, 20'000}) {
    CAPTURE(n);
    const auto grid = random.whole_numbers<double>(200);
    const auto weights = random.whole_numbers<double>(5 * n);
    auto cells = random.ids(5 * n, 200);
    const auto w = tensor_of(weights, sg::shape(n, sg::fixed<5>));
    const auto at = tensor_of(cells, w.shape(), Layout::left);
    auto terms = take_rows(grid, cells);
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] *= weights[i];

    const auto sampled = sg::sum<1>(sg::gather(vector_of(grid), at) * w);
    CHECK(equals(sampled, fold_rows(terms, 5, std::plus{})));
    CHECK(equals(sg::unsorted_segment_sum(w, at, 200), add_rows<double>(weights, cells, 200)));

    cells.back() = 200;
    support::fill(at, cells);
    CHECK(bad_position(sampled) == 5 * n - 1);
    terms.back() = 9 * weights.back();
    CHECK(equals(sg::sum<1>(sg::gather(vector_of(grid), at, sg::on_bad_index::fill(9)) * w),
                 fold_rows(terms, 5, std::plus{})));
  }
}

TEST_CASE("Rows that a gather fills in take part in a short sum") {
  const auto x = sg::tensor<float>({{1, 2}, {3, 4}});
  const auto picks = vector_of<int>({1, -1, 0, 2, 1, 1, 0, 7, 0});
  CHECK(equals(sg::sum<1>(sg::gather(x, picks, sg::on_bad_index::fill(5))), {7, 10, 3, 10, 7, 7, 3, 10, 3}));
}

TEST_CASE("select takes one position of an axis") {
  const auto x = matrix_of<int>(2, 3, {1, 2, 3, 4, 5, 6});
  CHECK(equals(sg::select<0>(x, 1), {4, 5, 6}));
  CHECK(equals(sg::select<-1>(x, 2), {3, 6}));
  CHECK(sg::item(sg::select(sg::select(x, 0), 1U)) == 2);
  CHECK(throws<sg::IndexError>([&] { sg::select<1>(x, 3); }, {"select", "value 3", "[0, 3)"}));
  CHECK(throws<sg::IndexError>([&] { sg::select<1>(x, -1); }, {"select", "value -1"}));
}

TEST_CASE("Gradients pass through short axes and select") {
  Random random(144);
  const auto values = random_tensor(random, sg::shape(5, sg::fixed<3>));
  const auto x = sg::variable<"x">(values);
  CHECK(matches_differences(sg::sum<1>(x) * sg::max<1>(x) + sg::mean<1>(x) * sg::select<1>(x, 1), values));
}

TEST_CASE("Each of two short axes is reduced in place") {
  Random random(145);
  for (const index_t n : {0, 1, 1003}) {
    for (const Layout layout : layouts) {
      CAPTURE(n, layout);
      const auto a = random.whole_numbers<double>(9 * n);
      const auto b = random.whole_numbers<double>(9 * n);
      const auto x = tensor_of(a, matrices(n), layout);
      const auto y = tensor_of(b, matrices(n));
      CHECK(equals(times(x, y), times_by_loops(a, b, 3)));
      CHECK(equals(times(times(x, y), y), times_by_loops(times_by_loops(a, b, 3), b, 3)));

      std::vector<double> peaks(a.size() / 3, -std::numeric_limits<double>::infinity());
      for (std::size_t i = 0; i < a.size(); ++i) peaks[i / 9 * 3 + i % 3] = std::max(peaks[i / 9 * 3 + i % 3], a[i]);
      CHECK(equals(sg::max<1>(x), peaks));
      sg::assign(x, times(y, x));
      CHECK(equals(x, times_by_loops(b, a, 3)));
    }
  }
}

TEST_CASE("A product of small matrices is stored only if it would be computed again") {
  const auto x = sg::eval(sg::ones<double>(matrices(1000)));
  CHECK(stores_nothing(sg::sum<1>(sg::sum<1>(times(x, x)))));
  CHECK(occurrences(sg::explain(times(times(times(x, x), x), x)), "72000 bytes") == 2);
}

TEST_CASE("Gradients pass through a short axis that is not the last") {
  Random random(146);
  const auto values = random_tensor(random, sg::shape(5, sg::fixed<4>, sg::fixed<3>));
  const auto x = sg::variable<"x">(values);
  CHECK(matches_differences(sg::max<1>(x) * sg::mean<1>(x), values));
}

TEST_CASE("A graph takes small matrices through moves and sums a block at a time") {
  Random random(147);
  for (const index_t n : {0, 1, 1003}) {
    CAPTURE(n);
    constexpr index_t nodes = 50;
    const auto positions = random.whole_numbers<double>(3 * nodes);
    const auto rest = random.whole_numbers<double>(9 * n);
    const auto corners = random.ids(4 * n, nodes);

    // An element's energy is |f|^2 + f01 * f20 + f12 + edge00 * edge21, with f = edges * rest.
    const auto q = take_rows(positions, corners, 3);
    std::vector<double> edges(rest.size());
    auto transposed = rest;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      edges[i] = q[i / 9 * 12 + 3 + i % 9] - q[i / 9 * 12 + i % 3];
      transposed[i] = rest[i / 9 * 9 + i % 3 * 3 + i % 9 / 3];
    }
    const auto f = times_by_loops(edges, rest, 3);
    std::vector<double> energies(f.size() / 9);
    for (std::size_t i = 0; i < f.size(); ++i)
      energies[i / 9] += f[i] * f[i] + (i % 9 == 0 ? f[i + 1] * f[i + 6] + f[i + 5] + edges[i] * edges[i + 7] : 0);
    std::vector<double> stress(f.size());
    for (std::size_t i = 0; i < f.size(); ++i)
      stress[i] = 2 * f[i] + (i % 9 == 1 ? f[i + 5] : 0) + (i % 9 == 6 ? f[i - 5] : 0) + (i % 9 == 5 ? 1 : 0);
    const auto by_edges = times_by_loops(stress, transposed, 3);
    std::vector<double> by_corners(q.size());
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const double slope = by_edges[i] + (i % 9 == 0 ? edges[i + 7] : 0) + (i % 9 == 7 ? edges[i - 7] : 0);
      by_corners[i / 9 * 12 + 3 + i % 9] += energies[i / 9] * slope;
      by_corners[i / 9 * 12 + i % 3] -= energies[i / 9] * slope;
    }

    const auto x = sg::variable<"x">(tensor_of(positions, sg::shape(nodes, sg::fixed<3>)));
    const auto at = sg::gather(x, tensor_of(corners, sg::shape(n, sg::fixed<4>)));
    const auto d = sg::slice<1>(at, 1, 4) - sg::slice<1>(at, 0, 1);
    const auto g = times(d, tensor_of(rest, matrices(n), Layout::left));
    const auto flat = sg::reshape(g, sg::shape(n, sg::fixed<9>));
    // The elements of these rows are not evenly spaced, so no strides can flatten them.
    const auto turned = sg::reshape(sg::permute<0, 2, 1>(d), flat.shape());
    const auto energy = sg::sum<1>(sg::sum<2>(g * g)) + sg::select<1>(flat, 1) * sg::select<1>(flat, 6) +
                        sg::select<1>(sg::select<2>(g, 2), 1) + sg::select<1>(turned, 0) * sg::select<1>(turned, 5);
    // This is the gradient of half its square, so the graph must compute the energy too.
    const auto gradient = sg::vjp<"x">(energy, energy);
    CHECK(equals(gradient, add_rows<double>(by_corners, corners, nodes, 3)));
    if (n > 1 && !on_device) CHECK(occurrences(sg::explain(gradient), "steps of a graph") == 1);
  }
}
