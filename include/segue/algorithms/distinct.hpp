#pragma once

#include <cstdint>
#include <optional>
#include <segue/algorithms/backend.hpp>
#include <segue/expr/grouping.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Sorted keys, seen as runs of equal ones.
struct KeyRuns {
  const index_t* keys;
  index_t count;
  /// Keys at the limit belong to no run.
  bool drops_limit;
  index_t limit;
  /// How many runs begin before each position.
  index_t* runs_before;

  SEGUE_INLINE bool is_kept(index_t position) const {
    return position < count && !(drops_limit && keys[position] == limit);
  }
  SEGUE_INLINE bool is_border(index_t position) const {
    return position == 0 || (is_kept(position - 1) && (position == count || keys[position] != keys[position - 1]));
  }
};

struct MarkRuns : KeyRuns {
  SEGUE_INLINE void operator()(index_t position) const {
    runs_before[position] = is_kept(position) && is_border(position) ? 1 : 0;
  }
};

struct ListRuns : KeyRuns {
  index_t* values;
  index_t* offsets;

  SEGUE_INLINE void operator()(index_t position) const {
    if (!is_border(position)) return;
    offsets[runs_before[position]] = position;
    if (is_kept(position)) values[runs_before[position]] = keys[position];
  }
};

/// Fills the room after the last run with empty segments, whose value is -1.
struct PadRuns {
  const index_t* runs;
  index_t* values;
  index_t* offsets;

  SEGUE_INLINE void operator()(index_t segment) const {
    if (segment < *runs) return;
    values[segment] = -1;
    offsets[segment + 1] = offsets[*runs];
  }
};

/// A grouping with one segment for each key that occurs. Its cost does not depend on the range of the keys, but for the
/// number of their digits.
struct Distinct {
  OwnedGrouping grouping;
  /// Ascending.
  Buffer<index_t> values;
  Buffer<index_t> runs_before;
};

/// Keys are unsigned. Those past `limit` count as `limit`. If it is given `room` for all that can occur, it pads that,
/// and need not wait to hear how many do.
template <class AnyCall, class E>
Distinct distinct(AnyCall& call, const E& keys, index_t count, std::uint64_t limit, bool drops_limit,
                  std::optional<index_t> room = {}) {
  const Label label{"unique", "runs of equal keys"};
  const SortedKeys sorted = sort_keys(call, keys, count, limit);
  const Buffer<index_t> runs_before = call.template scratch<index_t>("runs", count + 1);
  const KeyRuns runs{sorted.keys.data, count, drops_limit, static_cast<index_t>(limit), runs_before.data};
  for_each(call, label, count, MarkRuns{runs});
  exclusive_scan(call, runs_before.data, count);

  const index_t segments = room ? *room : read_back(call, runs_before.data + count);
  const Buffer<index_t> values = call.template scratch<index_t>("distinct", segments);
  const Buffer<index_t> offsets = call.template scratch<index_t>("offsets", segments + 1);
  for_each(call, label, count + 1, ListRuns{runs, values.data, offsets.data});
  if (room) for_each(call, label, segments, PadRuns{runs_before.data + count, values.data, offsets.data});
  return {{{segments, count, offsets.data, sorted.order.data}, offsets.owner, sorted.order.owner}, values, runs_before};
}

template <class Key>
struct RestoreKeys {
  const index_t* distances;
  std::uint64_t lowest;
  Key* to;

  SEGUE_INLINE void operator()(index_t i) const {
    to[i] = static_cast<Key>(static_cast<std::uint64_t>(distances[i]) + lowest);
  }
};

struct NumberEntries {
  IndexPointer order;
  const index_t* runs_before;
  index_t* to;

  SEGUE_INLINE void operator()(index_t position) const { to[order[position]] = runs_before[position + 1] - 1; }
};

struct LastEntries {
  Grouping grouping;
  index_t* to;

  SEGUE_INLINE void operator()(index_t segment) const {
    const index_t end = grouping.begin(segment + 1);
    to[segment] = end > grouping.begin(segment) ? grouping.entry(end - 1) : -1;
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
