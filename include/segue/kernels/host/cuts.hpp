#pragma once

#include <segue/expr/grouping.hpp>
#include <vector>

namespace segue::detail {

/// Where one task's part of a grouping ends and the next begins.
struct Cut {
  static constexpr index_t between_segments = -1;

  index_t segment;
  index_t position;
  /// A cut inside a segment has two slots for partial results: this one for the piece before it, if it is the
  /// segment's first cut, and the next for the piece after it.
  index_t slot = between_segments;

  bool is_inside() const { return slot != between_segments; }
};

/// Splits entries plus segments evenly. Only a segment longer than a part is cut, and only between granules.
/// The cuts depend on the arguments alone, never on the number of threads, which is why the bits repeat.
std::vector<Cut> cut_evenly(const Grouping& grouping, index_t parts, index_t granule = block_entries);

}  // namespace segue::detail
