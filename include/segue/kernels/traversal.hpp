#pragma once

#include <segue/expr/grouping.hpp>

namespace segue::detail {

/// A grouping's kept entries, from first to last or the other way. Positions and segments count in that direction.
struct Traversal {
  Grouping grouping;
  bool is_reversed = false;

  SEGUE_INLINE index_t begin(index_t segment) const {
    return is_reversed ? grouping.kept() - grouping.begin(grouping.segments - segment) : grouping.begin(segment);
  }
  SEGUE_INLINE index_t entry(index_t position) const { return grouping.entry(forwards(position)); }

  SEGUE_INLINE index_t segment_at(index_t position) const {
    const index_t last = grouping.segments - 1;
    const index_t segment = grouping.segment_at(forwards(position), 0, last);
    return is_reversed ? last - segment : segment;
  }

  /// Whether each entry stands at its own position.
  bool is_straight() const { return !is_reversed && grouping.order == nullptr; }

  SEGUE_INLINE index_t forwards(index_t position) const {
    return is_reversed ? grouping.kept() - 1 - position : position;
  }
};

}  // namespace segue::detail
