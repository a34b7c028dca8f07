#include <algorithm>
#include <array>
#include <segue/kernels/host/product_blocks.hpp>
#include <segue/kernels/host/tasks.hpp>

namespace segue::detail {
namespace {

/// The packed rows of a block stay in the second-level cache, while its columns pass by.
constexpr index_t tile_rows = 256;
/// Eigen takes three packs of columns at a time, and this is a multiple of that at every width.
constexpr index_t tile_columns = 528;
/// A tile is shared only if it has more than this part of the work, since each part costs a pass over a slot.
constexpr double max_slots = 64;
constexpr index_t min_shared_inner = 1024;

/// In element operations. A SIMD unit does many multiplications in the time of one.
double cost_of(index_t rows, index_t inner, index_t columns) {
  constexpr double products_in_one = 16;
  const auto [r, i, c] =
      std::array{static_cast<double>(rows), static_cast<double>(inner), static_cast<double>(columns)};
  return r * i * c / products_in_one + r * i + i * c + r * c;
}

}  // namespace

ProductBlocks::ProductBlocks(const ProductSizes& product) {
  const Grouping& grouping = product.grouping;
  const double total = cost_of(grouping.entries, product.a_width, product.b_width);
  const double task_cost = std::max<double>(total / max_tasks, task_grain);
  const double slot_cost = std::max<double>(total / max_slots, task_grain);

  double open_cost = 0;
  const auto add = [&](const ProductBlock& block) {
    if (open_cost >= task_cost) {
      task_bounds.push_back(blocks.size());
      open_cost = 0;
    }
    open_cost += cost_of(block.rows.count, block.inner.count, block.columns.count);
    blocks.push_back(block);
    rows = larger(rows, block.rows.count);
    columns = larger(columns, block.columns.count);
    inner = larger(inner, block.inner.count);
  };
  const auto add_tile = [&](ProductBlock tile) {
    const Range whole = tile.inner;
    const double cost = cost_of(tile.rows.count, whole.count, tile.columns.count);
    const index_t parts = smaller(static_cast<index_t>(cost / slot_cost), whole.count / min_shared_inner);
    if (parts < 2) return add(tile);
    tile.slot = slots;
    shared_tiles.push_back({tile, 0});
    for_each_part(whole, ceil_div(whole.count, parts * block_entries) * block_entries, [&](const Range& part) {
      add({tile.segment, tile.rows, tile.columns, part, slots++});
      ++shared_tiles.back().slots;
    });
  };
  const auto add_matrix = [&](index_t segment, const Range& all_rows, const Range& all_inner) {
    for_each_part(all_rows, tile_rows, [&](const Range& some_rows) {
      for_each_part({0, product.b_width}, tile_columns,
                    [&](const Range& some_columns) { add_tile({segment, some_rows, some_columns, all_inner}); });
    });
  };

  const bool is_by_rows = product.form == ProductForm::by_rows;
  const Range width{0, product.a_width};
  for (index_t segment = 0; segment < grouping.segments; ++segment) {
    const Range entries = grouping.positions(segment);
    add_matrix(segment, is_by_rows ? entries : width, is_by_rows ? width : entries);
  }
  if (is_by_rows) {
    // A dropped entry's row is a sum of nothing.
    const index_t kept = grouping.segments > 0 ? grouping.kept() : 0;
    add_matrix(0, {kept, grouping.entries - kept}, {});
  }
  task_bounds.push_back(blocks.size());
}

}  // namespace segue::detail
