#pragma once

#include <cstdint>
#include <segue/evaluators/strided.hpp>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/device/check.hpp>
#include <segue/kernels/device/sort.hpp>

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
OwnedGrouping group_sorted(DeviceCall<Space>& call, const E& ids, index_t count, const IndexRule& rule) {
  const index_t segments = rule.limits[0];
  const Buffer<index_t> offsets = call.template scratch<index_t>("offsets", offsets_for(segments));
  const FindOffsets<E> find{{ids, {count}}, segments, segments, offsets.data};
  require_all(call, find.threads(), find, find.ids, rule,
              {"offsets", "checks the ids and finds where each segment begins"});
  return {{segments, count, offsets.data}, offsets.owner, {}};
}

template <class Space, class E>
OwnedGrouping group_unsorted(DeviceCall<Space>& call, const E& ids, index_t count, const IndexRule& rule,
                             bool refuses_bad) {
  const index_t segments = rule.limits[0];
  const Buffer<index_t> offsets = call.template scratch<index_t>("offsets", offsets_for(segments));
  if (refuses_bad) check_rule(call, ids, {count}, rule);
  const SortedKeys sorted = sort_keys(call, ids, count, static_cast<std::uint64_t>(segments));
  const FindOffsets<Strided<index_t, 1>> find{
      {row_major<index_t, 1>(sorted.keys.data, {count}), {count}}, segments, segments + 1, offsets.data};
  for_each(call, {"offsets", "finds where each segment begins"}, find.threads(), find);
  return {{segments, count, offsets.data, sorted.order.data}, offsets.owner, sorted.order.owner};
}

}  // namespace segue::detail::inline SEGUE_TARGET
