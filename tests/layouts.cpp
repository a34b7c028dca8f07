// Maps and reductions give the same values however their tensors lie.

#include <algorithm>
#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>
#include <tuple>
#include <utility>
#include <vector>

#include "plain/array.hpp"
#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace layouts_test {
namespace {

namespace sg = segue;
using namespace support;

struct Scale {
  const float factor;

  KOKKOS_FUNCTION float operator()(float x) const { return factor * x; }
};

/// The first and last axes span one patch or several, with and without whole packs.
const std::vector<std::array<index_t, 3>> all_extents{{2, 1, 2}, {9, 3, 17}, {300, 1, 70}, {3, 2, 3000}, {3000, 1, 3}};

}  // namespace

TEMPLATE_LIST_TEST_CASE("A map is right for every mix of layouts", "", NumberTypes) {
  Random random(271);
  for (const auto& [n, k, m] : all_extents) {
    const auto shape = sg::shape(n, k, m);
    const auto a = random.whole_numbers<TestType>(shape.size());
    const auto b = random.whole_numbers<double>(shape.size());
    const auto row = random.whole_numbers<TestType>(m);
    const auto expected = [&, width = m](bool adds_row) {
      return plain::generate<TestType>(shape.size(), [&](index_t i) {
        return static_cast<TestType>(plain::at(a, i) + (plain::at(b, i) > 0 ? 1 : 0) +
                                     (adds_row ? plain::at(row, i % width) : 0));
      });
    };
    for (int mix = 0; mix < 8; ++mix) {
      CAPTURE(n, k, m, mix);
      const auto layout = [&](int bit) { return (mix >> bit) % 2 == 0 ? Layout::right : Layout::left; };
      const auto x = tensor_of(a, shape, layout(0));
      const auto sum = x + sg::cast<TestType>(tensor_of(b, shape, layout(1)) > 0);
      const auto out = tensor_of(a, shape, layout(2));
      sg::assign(out, sum + vector_of(row));
      CHECK(equals(out, expected(true)));
      sg::assign(out, sum);
      CHECK(equals(out, expected(false)));
      sg::assign(x, sum);
      CHECK(equals(x, expected(false)));
    }
  }
}

TEST_CASE("A function that cannot be assigned takes any layout") {
  const auto x = tensor_of(std::vector<float>{1, 2, 3, 4}, sg::shape(2, 2), Layout::left);
  const auto scaled = sg::elementwise(Scale{2}, x);
  CHECK(equals(scaled, {2, 4, 6, 8}));
  CHECK(equals(sg::sum(scaled), {20}));
}

TEST_CASE("Reductions of column-major data match those of row-major data") {
  Random random(272);
  for (const auto& [n, k, m] : all_extents) {
    CAPTURE(n, k, m);
    const auto values = random.whole_numbers<float>(n * k * m);
    const auto ids = random.sorted_skewed_ids(n, 7);
    const auto results = [&, shape = sg::shape(n, k, m)](Layout layout) {
      const auto x = tensor_of(values, shape, layout);
      const auto matrix = tensor_of(values, sg::shape(shape[0], shape[1] * shape[2]), layout);
      CHECK(equals(sg::segment_sum(matrix, vector_of(ids), 7), add_rows<float>(values, ids, 7, matrix.extent(1))));
      return std::tuple{
          sg::to_vector(sg::sum(x)),        sg::to_vector(sg::sum<0>(x)),         sg::to_vector(sg::sum<1>(x) + 1),
          sg::to_vector(sg::sum<2>(x)),     sg::to_vector(sg::argmax<0>(matrix)), sg::to_vector(sg::argmax<1>(matrix)),
          sg::to_vector(sg::argmax(matrix))};
    };
    CHECK(results(Layout::left) == results(Layout::right));
  }
}

TEST_CASE("A column-major matrix is gathered from and reshaped as a row-major one is") {
  support::Random random(277);
  for (const auto& [rows, columns] : {std::pair{3, 9}, {40, 5}, {37, 21}, {150, 300}}) {
    CAPTURE(rows, columns);
    const auto values = random.reals<float>(sg::index_t{rows} * columns);
    const auto right = support::tensor_of(values, sg::shape(rows, columns));
    const auto left = support::tensor_of<Kokkos::LayoutLeft>(values, right.shape());
    CHECK(support::equals(sg::reshape(left, sg::shape(columns, rows)), values));
    for (const sg::index_t count : {1, 90}) {
      const auto picks = random.ids(count, std::min(rows, columns));
      const auto at = [&](sg::index_t row, sg::index_t column) { return plain::at(values, row * columns + column); };
      CHECK(support::equals(sg::gather(left, support::vector_of(picks)),
                            plain::generate<float>(count * columns, [&](sg::index_t k) {
                              return at(plain::at(picks, k / columns), k % columns);
                            })));
      const auto across = plain::generate<float>(
          rows * count, [&](sg::index_t k) { return at(k / count, plain::at(picks, k % count)); });
      CHECK(support::equals(sg::gather<1>(left, support::vector_of(picks)), across));
      CHECK(support::equals(sg::gather<1>(right, support::vector_of(picks)), across));
    }
  }
}

TEST_CASE("Each coordinate of column-major indices is checked against its own limit") {
  Random random(274);
  constexpr index_t points = 40'001;
  const auto cells = random.ids(points, 5 * 9);
  const auto table = sg::eval(sg::reshape(sg::arange<int>(5 * 9), sg::shape(5, 9)));
  auto coordinates = plain::generate<int>(
      2 * points, [&](index_t i) { return i % 2 == 0 ? plain::at(cells, i / 2) / 9 : plain::at(cells, i / 2) % 9; });
  const auto gathered = [&] {
    return sg::gather_nd<2>(table, tensor_of(coordinates, sg::shape(points, 2), Layout::left), sg::on_bad_index::error);
  };
  CHECK(equals(gathered(), cells));
  for (const auto& [place, bad] : {std::pair<index_t, int>{2 * points - 1, 9}, {points - 1, 5}, {1, -1}}) {
    CAPTURE(place);
    const int good = std::exchange(coordinates[static_cast<std::size_t>(place)], bad);
    CHECK(bad_position(gathered()) == place / 2);
    coordinates[static_cast<std::size_t>(place)] = good;
  }
}

TEST_CASE("A result that is too large for the cache is right, whether or not its rows fill cache lines") {
  Random random(273);
  constexpr index_t rows = 65'539;
  for (const index_t width : {64, 67}) {
    CAPTURE(width);
    const auto values = random.whole_numbers<double>(7 * width);
    const auto found = sg::to_vector(sg::gather(matrix_of(7, width, values), sg::eval(sg::arange<int>(rows) % 7)));
    REQUIRE(std::ssize(found) == rows * width);
    index_t wrong_rows = 0;
    for (index_t row = 0; row < rows; ++row) {
      const auto first = found.begin() + row * width;
      wrong_rows += std::equal(first, first + width, values.begin() + row % 7 * width) ? 0 : 1;
    }
    CHECK(wrong_rows == 0);
  }
}

}  // namespace layouts_test
