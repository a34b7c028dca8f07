#pragma once

// A pass goes once through the positions of a grouping. It produces the rows of a block, and each of its endings takes
// them while they are in the cache.

#include <cstddef>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/host/tasks.hpp>
#include <span>

namespace segue::detail {

/// Some whole segments, or else some of a piece of a long one.
struct Block {
  Range segments;
  Range positions;
  index_t strip = 0;
  /// Where the row of position 0 would lie.
  const void* rows = nullptr;
  /// The worker's own. Each has room for a row for each position or each segment, and for a pack after those.
  void* const* buffers = nullptr;
  /// For a piece, the totals of its earlier blocks, unless this `is_first`.
  void* totals = nullptr;
  bool is_first = false;
};

/// What a pass does with its blocks. Several threads may call it at once.
class Ending {
 public:
  virtual ~Ending() = default;

  virtual void take(const Block& block) const = 0;
  /// Adds the totals of a piece to those of the pieces before it.
  virtual void merge(index_t /*strip*/, void* /*totals*/, const void* /*later*/) const {}
  virtual void finish(index_t /*strip*/, const void* /*totals*/, index_t /*segment*/) const {}

  index_t bytes_of_totals = 0;
  /// Which of the pass's buffers holds its rows.
  std::size_t buffer = 0;
  /// A reduction of all elements has an entry for each element of a row.
  index_t entries_per_position = 1;
};

struct Pass {
  static constexpr index_t never_cut = max_index;

  Grouping grouping;
  /// For one row of one strip, in element operations.
  index_t work = 1;
  std::span<const Ending* const> endings{};
  /// Fills the buffers, and tells where the rows of the first are, since they may lie in memory already. An ending that
  /// computes its own rows needs none.
  FunctionRef<const void*(const Range& positions, void* const* buffers)> produce{};
  /// For each buffer.
  std::span<const index_t> row_bytes{};
  /// A segment is cut only after a multiple of this many entries.
  index_t granule = block_entries;
  /// Each is a task of its own, for some of the columns.
  index_t strips = 1;

  void run(HostCall& call, const Label& label) const;
};

}  // namespace segue::detail
