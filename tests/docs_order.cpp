// The samples of scans, sorts and selections in the docs, with the results that their comments give.
#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>

#include "support/compare.hpp"

namespace docs_order_test {

namespace sg = segue;
using support::equals;

struct LastNonzero {
  KOKKOS_FUNCTION int identity() const { return 0; }
  KOKKOS_FUNCTION int operator()(int earlier, int later) const { return later != 0 ? later : earlier; }
};

TEST_CASE("docs: order within segments") {
  auto data = sg::tensor<float>({5, 1, 3, 4});
  auto ids = sg::tensor<int>({0, 0, 0, 2});

  auto running = sg::segment_cumsum(data, ids, 3);                // {5, 6, 9, 4}
  auto before = sg::segment_cumsum(data, ids, 3, sg::exclusive);  // {0, 5, 6, 0}
  CHECK(equals(running, {5, 6, 9, 4}));
  CHECK(equals(before, {0, 5, 6, 0}));

  auto filled = sg::segment_scan(LastNonzero{}, sg::tensor<int>({7, 0, 0, 0}), ids, 3);  // {7, 7, 7, 0}
  CHECK(equals(filled, {7, 7, 7, 0}));

  auto positions = sg::segment_argsort(data, ids, 3);  // {1, 2, 0, 3}
  auto sorted = sg::gather(data, positions);           // {1, 3, 5, 4}
  CHECK(equals(positions, {1, 2, 0, 3}));
  CHECK(equals(sorted, {1, 3, 5, 4}));

  auto best = sg::segment_argtopk(data, ids, 3, 2);                 // {{0, 2}, {-1, -1}, {3, -1}}
  auto values = sg::gather(data, best, sg::on_bad_index::fill(0));  // {{5, 3}, {0, 0}, {4, 0}}
  CHECK(equals(best, {0, 2, -1, -1, 3, -1}));
  CHECK(equals(values, {5, 3, 0, 0, 4, 0}));

  auto medians = sg::segment_quantile(data, ids, 3, 0.5);     // {3, 0, 4}
  auto quartiles = sg::segment_quantile(data, ids, 3, 0.25);  // {2, 0, 4}
  CHECK(equals(medians, {3, 0, 4}));
  CHECK(equals(quartiles, {2, 0, 4}));

  auto large = sg::nonzero(data > 3);   // {0, 3}
  auto kept = sg::gather(data, large);  // {5, 4}
  CHECK(equals(large, {0, 3}));
  CHECK(equals(kept, {5, 4}));
}

TEST_CASE("docs: running sums along an axis") {
  auto x = sg::tensor<float>({{1, -2}, {3, 4}});
  auto down = sg::cumsum(x);                      // {{1, -2}, {4, 2}}
  auto across = sg::cumsum<1>(x, sg::exclusive);  // {{0, 1}, {0, 3}}
  CHECK(equals(down, {1, -2, 4, 2}));
  CHECK(equals(across, {0, 1, 0, 3}));
}

TEST_CASE("docs: the order of a plan") {
  auto cells = sg::unsorted_segments(sg::tensor<int>({1, 0, 1, 0}), 2);
  auto by_cell = sg::gather(sg::tensor<float>({10, 20, 30, 40}), cells.order());  // {20, 40, 10, 30}
  CHECK(equals(by_cell, {20, 40, 10, 30}));
}

}  // namespace docs_order_test
