#pragma once

#include <cstdint>
#include <segue/evaluators/strided.hpp>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/device/check.hpp>
#include <segue/kernels/device/sort.hpp>
#include <segue/kernels/grouping_steps.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Each position compares its id with the one before, and writes the offsets of the segments that begin there. So that
/// none has millions to write, a block of segments that all begin at one position is left to a thread of its own.
template <class E>
struct FindOffsets {
  static constexpr index_t block = 256;

  FlatIndices<E> ids;
  index_t segments;
  /// Sorted keys may also equal `segments`, which marks a dropped entry.
  index_t limit;
  index_t* offsets;

  index_t threads() const { return ids.extents[0] + 1 + (segments + 1) / block; }

  /// Tells whether the id there is in order and in range.
  SEGUE_INLINE bool operator()(index_t position) const {
    const index_t count = ids.extents[0];
    if (position > count) return fill_block((position - count - 1) * block), true;
    const index_t before = position > 0 ? ids(position - 1) : -1;
    const index_t id = position < count ? ids(position) : segments;
    if (position < count && (!in_range(id, limit) || id < before)) return false;
    // The position before has found that fault.
    if (before < -1 || before >= id) return true;
    for (index_t segment = before + 1; segment <= id; ++segment) {
      if (segment % block == 0) segment += (id + 1 - segment) / block * block;
      if (segment <= id) offsets[segment] = position;
    }
    return true;
  }

 private:
  SEGUE_INLINE void fill_block(index_t first) const {
    index_t low = 0;
    for (index_t high = ids.extents[0]; low < high;) {
      const index_t middle = low + (high - low) / 2;
      if (ids(middle) < first) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low < ids.extents[0] && ids(low) < first + block - 1) return;
    for (index_t segment = first; segment < first + block; ++segment) offsets[segment] = low;
  }
};

/// Finding the offsets is the check, so it is made whether or not the ids are vouched for.
template <class Space, class E>
OwnedGrouping group_sorted(DeviceCall<Space>& call, const E& ids, index_t count, const IndexSpec& spec) {
  const index_t segments = spec.limits[0];
  const Buffer<index_t> offsets = call.template scratch<index_t>("offsets", offsets_for(segments));
  const FindOffsets<E> find{{ids, {count}}, segments, segments, offsets.data};
  require_all(call, find.threads(), find, find.ids, spec, offsets_label);
  return {{segments, count, offsets.data}, offsets.owner, {}};
}

template <class Space, class E>
OwnedGrouping group_unsorted(DeviceCall<Space>& call, const E& ids, index_t count, const IndexSpec& spec,
                             bool refuses_bad) {
  const index_t segments = spec.limits[0];
  const Buffer<index_t> offsets = call.template scratch<index_t>("offsets", offsets_for(segments));
  if (refuses_bad) check_spec(call, ids, {count}, spec);
  const SortedKeys sorted = sort_keys(call, ids, count, static_cast<std::uint64_t>(segments));
  const FindOffsets<Strided<index_t, 1>> find{
      {row_major<index_t, 1>(sorted.keys.data, {count}), {count}}, segments, segments + 1, offsets.data};
  for_each(call, {"offsets", "finds where each segment begins"}, find.threads(), find);
  return {{segments, count, offsets.data, sorted.order.data}, offsets.owner, sorted.order.owner};
}

struct FindLongest {
  const index_t* offsets;
  Findings::Word* longest;

  SEGUE_INLINE void operator()(index_t segment) const {
    const index_t length = offsets[segment + 1] - offsets[segment];
    if (length > block_entries) Kokkos::atomic_fetch_max(longest, static_cast<Findings::Word>(length));
  }
};

/// No segment is longer than this. Only the host can leave out a launch, so a deferred call learns nothing.
template <class Space>
index_t longest_segment(DeviceCall<Space>& call, const Grouping& grouping) {
  if (call.is_deferred() || grouping.entries <= block_entries) return grouping.entries;
  constexpr Label label{"plan", "finds the longest segment"};
  index_t* const longest = call.template scratch<index_t>("plan_longest", 1).data;
  for_each(call, label, 1, FillIndices{longest, block_entries});
  for_each(call, label, grouping.segments, FindLongest{grouping.offsets, reinterpret_cast<Findings::Word*>(longest)});
  return read_back(call, longest);
}

}  // namespace segue::detail::inline SEGUE_TARGET
