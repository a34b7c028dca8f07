#pragma once

#include <cstddef>
#include <segue/kernels/product.hpp>
#include <vector>

namespace segue::detail {

/// A tile of one segment's result, and the part of its sums that one task adds up.
struct ProductBlock {
  static constexpr index_t no_slot = -1;

  index_t segment;
  Range rows;
  Range columns;
  Range inner;
  /// If several blocks share the tile, each leaves its sums in a slot of its own. Their numbers follow each other.
  index_t slot = no_slot;
};

struct ProductBlocks {
  explicit ProductBlocks(const ProductSizes& product);

  struct SharedTile {
    ProductBlock first;
    index_t slots;
  };

  std::vector<ProductBlock> blocks;
  /// Task `i` has the blocks from `task_bounds[i]` up to the next bound.
  std::vector<std::size_t> task_bounds{0};
  std::vector<SharedTile> shared_tiles;
  index_t slots = 0;
  /// The largest of any block.
  index_t rows = 0;
  index_t columns = 0;
  index_t inner = 0;
};

}  // namespace segue::detail
