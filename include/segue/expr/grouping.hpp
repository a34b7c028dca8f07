#pragma once

#include <segue/core/index.hpp>
#include <segue/core/index_pointer.hpp>
#include <segue/core/macros.hpp>
#include <segue/core/owner.hpp>
#include <segue/core/range.hpp>

namespace segue::detail {

/// The most entries that are added up in the element's own type. 255 roundings of a `float` stay within 2e-5.
inline constexpr index_t block_entries = 256;

/// The number of offsets for a number of segments. It stays too large to allocate where it would overflow.
constexpr index_t offsets_for(index_t segments) { return smaller(segments, max_index - 1) + 1; }

/// Which entries make up each segment. Segment `s` has the positions `[begin(s), begin(s + 1))`, and `entry` says
/// which entry stands at a position. Dropped entries stand after the last segment, so no kernel needs a mask.
struct Grouping {
  index_t segments = 0;
  index_t entries = 0;
  const index_t* offsets = nullptr;  ///< Null if every segment has `length` entries.
  IndexPointer order = nullptr;      ///< Null if the entries stand in their own order.
  index_t length = 0;
  /// No segment has more entries.
  index_t longest = max_index;

  SEGUE_INLINE index_t begin(index_t segment) const { return offsets != nullptr ? offsets[segment] : segment * length; }
  SEGUE_INLINE index_t entry(index_t position) const { return order != nullptr ? order[position] : position; }

  SEGUE_INLINE index_t kept() const { return begin(segments); }
  SEGUE_INLINE Range positions(index_t segment) const { return {begin(segment), begin(segment + 1) - begin(segment)}; }

  /// The last segment in `[low, high]` that begins at or before `position`.
  SEGUE_INLINE index_t segment_at(index_t position, index_t low, index_t high) const {
    while (low < high) {
      const index_t middle = high - (high - low) / 2;
      if (begin(middle) <= position) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
};

struct OwnedGrouping : Grouping {
  Owner offsets_owner;
  Owner order_owner;
};

/// All that a `Segments` knows.
struct Plan {
  OwnedGrouping grouping;
  /// Each entry's segment, or -1. A plan from offsets has none, and searches its offsets from `signposts` instead.
  IndexPointer ids;
  Owner ids_owner;
  /// The segment of every `2^signpost_shift`-th entry.
  Buffer<const index_t> signposts;
  int signpost_shift = 0;
  /// It was made with `on_bad_index::drop`.
  bool may_drop = false;
  /// A deferred call made it, so it may have dropped every entry.
  bool may_have_failed = false;
};

}  // namespace segue::detail
