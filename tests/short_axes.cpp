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
