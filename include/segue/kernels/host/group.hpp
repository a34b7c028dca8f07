#pragma once

#include <cstdint>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/host/offsets.hpp>
#include <segue/kernels/host/sort.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Id>
OwnedGrouping group_sorted(HostCall& call, const Source<Id>& ids, index_t count, const IndexSpec& spec) {
  const index_t segments = spec.limits[0];
  Buffer<index_t> offsets = call.scratch<index_t>("offsets", offsets_for(segments));
  if (call.will_run(offsets_label) && !try_offsets(call, ids, count, segments, offsets.data))
    refuse_source(spec, count, ids);
  return {{segments, count, offsets.data}, std::move(offsets.owner), {}};
}

inline OwnedGrouping group_unsorted(HostCall& call, const Source<index_t>& ids, index_t count, const IndexSpec& spec,
                                    bool refuses_bad) {
  const index_t segments = spec.limits[0];
  Buffer<index_t> offsets = call.scratch<index_t>("offsets", offsets_for(segments));
  // Ids are often sorted after all, as a graph's targets are in a gradient. Others fail this within a block.
  if (call.will_run({"offsets", "if the ids are sorted after all"}) &&
      try_offsets(call, ids, count, segments, offsets.data)) {
    return {{segments, count, offsets.data}, std::move(offsets.owner), {}};
  }
  EntryOrder sorted = order_by_id(call, ids, count, segments, offsets.data);
  if (refuses_bad && sorted.has_bad_id) refuse_source(spec, count, ids);
  return {{segments, count, offsets.data, sorted.order.data}, std::move(offsets.owner), std::move(sorted.order.owner)};
}

/// Finding the offsets is the check, so the host makes it whether or not the ids are vouched for.
template <class E>
OwnedGrouping group_sorted(HostCall& call, const E& ids, index_t count, const IndexSpec& spec) {
  return group_sorted(call, index_source<packed_id_t<E>>(ids, {count}).source(), count, spec);
}

/// Entries whose ids are out of range are refused or dropped.
template <class E>
OwnedGrouping group_unsorted(HostCall& call, const E& ids, index_t count, const IndexSpec& spec, bool refuses_bad) {
  return group_unsorted(call, index_source<index_t>(ids, {count}).source(), count, spec, refuses_bad);
}

template <class E>
SortedKeys sort_keys(HostCall& call, const E& keys, index_t count, std::uint64_t limit) {
  return radix_sort(call, index_source<index_t>(keys, {count}).source(), count, limit);
}

}  // namespace segue::detail::inline SEGUE_TARGET
