#pragma once

// Finds which of some keys have certain ranks. Few keys are ranked by counting, with no branch on their values. Of
// many, only those near the wanted ranks are kept. If that leaves too many, they are dealt into buckets by their high
// bits, and only the buckets that hold a wanted rank are looked into. Each step is stable.

#include <algorithm>
#include <bit>
#include <segue/core/index_pointer.hpp>
#include <segue/core/range.hpp>
#include <segue/kernels/host/narrowing.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// Counting takes time by the square of the keys, and up to here it is the quicker.
template <class Key>
inline constexpr index_t max_counted_keys = 32 * key_lanes<Key>;

/// Keys in their order of appearance.
template <class Key>
struct KeyRun {
  const Key* keys;
  /// Null if they are the entries from `first_entry` on.
  IndexPointer entries;
  index_t first_entry;
  index_t count;

  index_t entry(index_t i) const { return entries != nullptr ? entries[i] : first_entry + i; }
  KeyRun part(index_t begin, index_t end) const {
    return {keys + begin, entries != nullptr ? entries + begin : nullptr, first_entry + begin, end - begin};
  }
};

/// Memory for a run.
template <class Key>
struct KeyRoom {
  Key* keys;
  index_t* entries;

  KeyRoom from(index_t first) const { return {keys + first, entries + first}; }
};

/// The entry of rank `ranks.first + i` goes to `to[i]`. The ranks may reach past a run at either end.
struct WantedRanks {
  Range ranks;
  index_t* to;

  WantedRanks after(index_t lower_keys) const { return {{ranks.first - lower_keys, ranks.count}, to}; }
};

template <class Key>
KeyBounds<Key> bounds_of(const KeyRun<Key>& run) {
  constexpr int width = key_lanes<Key>;
  using Keys = simd::Pack<Key, width>;
  const index_t odd = (run.count - 1) % width + 1;
  Keys lows = simd::select(simd::first_lanes<width>(static_cast<int>(odd)),
                           simd::load_first<width>(run.keys, static_cast<int>(odd)), Keys(run.keys[0]));
  Keys highs = lows;
  for (index_t i = odd; i < run.count; i += width) {
    const Keys keys = simd::load<width>(run.keys + i);
    lows = simd::minimum(lows, keys);
    highs = simd::maximum(highs, keys);
  }
  return {lowest_lane(lows), highest_lane(highs)};
}

/// Ranks the keys from `first` on, `N` packs of them, by counting those that come before each.
template <int N, class Key>
SEGUE_HOST_INLINE void count_ranks(const KeyRun<Key>& run, index_t first, const WantedRanks& wanted) {
  constexpr int width = key_lanes<Key>;
  using Keys = simd::Pack<Key, width>;
  const index_t end = smaller(first + N * width, run.count);
  Array<Keys, N> own;
  Array<Keys, N> ranks;
  SEGUE_UNROLL
  for (int k = 0; k < N; ++k) {
    own[k] = simd::load_first<width>(run.keys + first + k * width,
                                     static_cast<int>(smaller(width, end - first - k * width)));
    ranks[k] = Keys(static_cast<Key>(end));
  }
  // Each key up to the end of these counts unless it comes after, and each later one if it comes before.
  const auto meet = [&](index_t begin, index_t stop, const auto& change) SEGUE_INLINE_LAMBDA {
    for (index_t other = begin; other < stop; ++other) {
      SEGUE_UNROLL
      for (int k = 0; k < N; ++k) ranks[k] = change(ranks[k], k, other, Keys(run.keys[other]));
    }
  };
  meet(0, first, [&](Keys rank, int k, index_t, Keys key) SEGUE_INLINE_LAMBDA {
    return Keys(rank - simd::convert<Key>(key > own[k]));
  });
  meet(first, end, [&](Keys rank, int k, index_t other, Keys key) SEGUE_INLINE_LAMBDA {
    const auto is_earlier =
        simd::count_from<width>(static_cast<Key>(k) * width) > Keys(static_cast<Key>(other - first));
    return Keys(rank - simd::convert<Key>(key > own[k] || (key == own[k] && !is_earlier)));
  });
  meet(end, run.count, [&](Keys rank, int k, index_t, Keys key) SEGUE_INLINE_LAMBDA {
    return Keys(rank + simd::convert<Key>(key < own[k]));
  });

  const auto found = simd::spill(ranks, simd::Lanes<width, N>{});
  index_t unwanted = 0;
  for (index_t i = first; i < end; ++i) {
    const index_t place = found[static_cast<int>(i - first)] - wanted.ranks.first;
    // An address, so that there is no branch to mispredict.
    *(in_range(place, wanted.ranks.count) ? wanted.to + place : &unwanted) = run.entry(i);
  }
}

template <class Key>
SEGUE_NOINLINE void rank_by_counting(const KeyRun<Key> run, const WantedRanks wanted) {
  constexpr index_t width = key_lanes<Key>;
  index_t first = 0;
  for (; run.count - first > 3 * width; first += 4 * width) count_ranks<4>(run, first, wanted);
  if (run.count - first > width) count_ranks<2>(run, std::exchange(first, first + 2 * width), wanted);
  if (first < run.count) count_ranks<1>(run, first, wanted);
}

/// One stable pass that deals the keys of the wanted buckets into a room, at the places that a full pass would.
template <class Key>
class Deal {
  using Unsigned = std::make_unsigned_t<Key>;

 public:
  /// `each_part(f)` calls `f(number, part)` for the `parts` of the run, which may be at the same time.
  template <class EachPart>
  Deal(index_t count, const KeyBounds<Key>& bounds, const Range& ranks, const KeyRoom<Key>& to, index_t parts,
       const EachPart& each_part)
      : to_(to) {
    // About 16 keys a bucket, and no more buckets than the caches can follow.
    const int bits = std::clamp(static_cast<int>(std::bit_width(static_cast<std::size_t>(count))) - 4, 4, 11);
    const auto low = static_cast<Unsigned>(bounds.low);
    const Unsigned spread = static_cast<Unsigned>(bounds.high) - low;
    const int shift = std::max(static_cast<int>(std::bit_width(spread)) - bits, 0);
    const auto bucket_of = [low, shift](Key key) {
      return static_cast<index_t>((static_cast<Unsigned>(key) - low) >> shift);
    };
    const index_t buckets = bucket_of(bounds.high) + 1;
    cursors_.resize(static_cast<std::size_t>(parts * buckets));
    index_t* const cursors = cursors_.data();

    each_part([&](index_t number, const KeyRun<Key> part) {
      const auto locate = bucket_of;
      index_t* const counts = cursors + number * buckets;
      for (index_t i = 0; i < part.count; ++i) ++counts[locate(part.keys[i])];
    });
    for (index_t bucket = 0, place = 0; bucket < buckets && place < ranks.end(); ++bucket) {
      if (place <= ranks.first || bucket == 0) {
        wanted_.first = bucket;
        begin_ = place;
      }
      wanted_.count = bucket + 1 - wanted_.first;
      for (index_t number = 0; number < parts; ++number)
        place += std::exchange(cursors[number * buckets + bucket], place);
    }
    each_part([&](index_t number, const KeyRun<Key> part) {
      const auto locate = bucket_of;
      const Range wanted = wanted_;
      const KeyRoom<Key> room = to;
      index_t* const places = cursors + number * buckets;
      for (index_t i = 0; i < part.count; ++i) {
        const index_t bucket = locate(part.keys[i]);
        if (!in_range(bucket - wanted.first, wanted.count)) continue;
        const index_t place = places[bucket]++;
        room.keys[place] = part.keys[i];
        room.entries[place] = part.entry(i);
      }
    });
    ends_ = cursors + (parts - 1) * buckets + wanted_.first;
  }

  index_t buckets() const { return wanted_.count; }
  index_t begin(index_t bucket) const { return bucket == 0 ? begin_ : ends_[bucket - 1]; }
  KeyRun<Key> run(index_t bucket) const {
    return KeyRun<Key>{to_.keys, to_.entries, 0, 0}.part(begin(bucket), ends_[bucket]);
  }

 private:
  KeyRoom<Key> to_;
  std::vector<index_t> cursors_;
  Range wanted_;
  index_t begin_ = 0;
  const index_t* ends_ = nullptr;
};

/// Equal keys are ranked as they stand.
template <class Key>
void rank_equal_keys(const KeyRun<Key>& run, const WantedRanks& wanted) {
  for (index_t i = larger(wanted.ranks.first, 0); i < smaller(wanted.ranks.end(), run.count); ++i)
    wanted.to[i - wanted.ranks.first] = run.entry(i);
}

/// Copies the keys near the wanted ranks to a room, and tells how many lie below them.
template <class Key>
SEGUE_NOINLINE std::pair<KeyRun<Key>, index_t> narrowed(const KeyRun<Key> run, const Range& ranks,
                                                        const KeyRoom<Key> to) {
  const KeyWindow<Key> window = Pivots<Key>::window(run.keys, run.count, ranks);
  index_t kept = 0;
  for_each_within(run.keys, run.count, window, [&](index_t i) SEGUE_INLINE_LAMBDA {
    to.keys[kept] = run.keys[i];
    to.entries[kept++] = run.entry(i);
  });
  return {{to.keys, to.entries, 0, kept}, window.below};
}

/// Both rooms are as long as the run, which may lie in `own`.
template <class Key>
void find_ranks(const KeyRun<Key>& run, const WantedRanks& wanted, const KeyRoom<Key>& own, const KeyRoom<Key>& spare) {
  if (run.count <= 1) return rank_equal_keys(run, wanted);
  if constexpr (key_lanes<Key> >= 4) {
    const index_t first = larger(wanted.ranks.first, 0);
    const Range ranks{first, smaller(wanted.ranks.end(), run.count) - first};
    if (ranks.count <= 0) return;
    if (run.count > 2 * Pivots<Key>::count && run.count > 3 * ranks.count && IndexPointer::fits_narrow(run.count)) {
      // Ties, or a sample that is unlike the rest, may leave too many.
      const auto [near, below] = narrowed(run, ranks, spare);
      if (near.count <= run.count / 4 * 3) return find_ranks(near, wanted.after(below), spare, own);
    }
  }
  if (run.count <= max_counted_keys<Key>) return rank_by_counting(run, wanted);
  const KeyBounds<Key> bounds = bounds_of(run);
  if (bounds.low == bounds.high) return rank_equal_keys(run, wanted);
  const Deal<Key> deal(run.count, bounds, wanted.ranks, spare, 1, [&](const auto& f) { f(0, run); });
  for (index_t bucket = 0; bucket < deal.buckets(); ++bucket) {
    const index_t begin = deal.begin(bucket);
    find_ranks(deal.run(bucket), wanted.after(begin), spare.from(begin), own.from(begin));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
