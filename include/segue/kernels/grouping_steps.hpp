#pragma once

// Small kernels, for `for_each` and `require_all`, that check and keep groupings.

#include <segue/expr/grouping.hpp>
#include <segue/kernels/meets_spec.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A stable grouping leaves the kept entries in their own order exactly if their ids were sorted.
struct KeptOrder {
  Grouping grouping;

  SEGUE_INLINE bool operator()(index_t position) const {
    return position + 1 >= grouping.begin(grouping.segments) || grouping.entry(position) < grouping.entry(position + 1);
  }
};

/// The offsets of a grouping with empty segments added at its end.
struct PadOffsets {
  Grouping grouping;
  index_t* to;

  SEGUE_INLINE void operator()(index_t segment) const {
    to[segment] = grouping.begin(smaller(segment, grouping.segments));
  }
};

template <class E>
struct KeepIds {
  FlatIndices<E> ids;
  index_t segments;
  IndexPointer to;

  SEGUE_INLINE void operator()(index_t entry) const {
    const index_t id = ids(entry);
    to.set(entry, in_range(id, segments) ? id : -1);
  }
};

/// Lists the entry at each position.
struct ListEntries {
  Grouping grouping;
  IndexPointer to;

  SEGUE_INLINE void operator()(index_t position) const { to.set(position, grouping.entry(position)); }
};

struct FillIndices {
  IndexPointer to;
  index_t value;

  SEGUE_INLINE void operator()(index_t i) const { to.set(i, value); }
};

struct KeepCounts {
  const index_t* offsets;
  index_t* to;

  SEGUE_INLINE void operator()(index_t segment) const { to[segment] = offsets[segment + 1] - offsets[segment]; }
};

struct PlaceSignposts {
  Grouping grouping;
  int shift;
  index_t* to;

  SEGUE_INLINE void operator()(index_t i) const {
    const index_t last = grouping.entries - 1;
    to[i] = grouping.segment_at(i > (last >> shift) ? last : i << shift, 0, grouping.segments - 1);
  }
};

/// A negative length, or a sum that has wrapped round, shows as a fall.
struct OffsetsRise {
  const index_t* offsets;

  SEGUE_INLINE bool operator()(index_t segment) const { return offsets[segment] <= offsets[segment + 1]; }
};

}  // namespace segue::detail::inline SEGUE_TARGET
