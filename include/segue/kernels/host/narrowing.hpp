#pragma once

// Where few ranks are wanted, finds two keys between which they lie. All that it does for each key is done on packs.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <segue/core/range.hpp>
#include <segue/simd/columns.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Key>
inline constexpr int key_lanes = simd::lanes_for<sizeof(Key)>;

/// The keys from `low` to `high`, both included.
template <class Key>
struct KeyBounds {
  Key low;
  Key high;

  KeyBounds with(const KeyBounds& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

/// Such bounds, and how many keys lie below them.
template <class Key>
struct KeyWindow : KeyBounds<Key> {
  index_t below;
};

template <int Distance, class V, class Combine>
SEGUE_HOST_INLINE auto across_lanes(const V& pack, const Combine& combine) {
  if constexpr (Distance == 0) {
    return simd::lane(pack, 0);
  } else {
    return across_lanes<Distance / 2>(combine(pack, simd::partners<Distance, true>(pack, pack)), combine);
  }
}

template <class V>
SEGUE_HOST_INLINE auto lowest_lane(const V& pack) {
  return across_lanes<simd::lanes_of<V> / 2>(pack, [](V a, V b) SEGUE_INLINE_LAMBDA { return simd::minimum(a, b); });
}

template <class V>
SEGUE_HOST_INLINE auto highest_lane(const V& pack) {
  return across_lanes<simd::lanes_of<V> / 2>(pack, [](V a, V b) SEGUE_INLINE_LAMBDA { return simd::maximum(a, b); });
}

/// A few keys, with which every key of a run is compared.
template <class Key>
class Pivots {
  static constexpr int width = key_lanes<Key>;
  static constexpr int packs = width >= 16 ? 1 : 2;
  static constexpr Key lowest = std::numeric_limits<Key>::lowest();
  static constexpr Key highest = std::numeric_limits<Key>::max();
  using Keys = simd::Pack<Key, width>;

 public:
  static constexpr index_t count = index_t{packs} * width;

  /// Bounds of the keys that have these `ranks`. There are more keys than pivots, and their number fits a `Key`.
  SEGUE_HOST_INLINE static KeyWindow<Key> window(const Key* keys, index_t length, const Range& ranks) {
    return ranks.end() <= count * 3 / 4 ? for_first_ranks(keys, length, ranks.end()) : by_sample(keys, length, ranks);
  }

 private:
  using Tile = Array<Keys, packs>;

  /// How many of the keys are below each pivot.
  SEGUE_HOST_INLINE static Tile tally(const Tile& pivots, const Key* keys, index_t length) {
    // Several counts take the keys in turn, so that none waits for the one before.
    constexpr int turns = 4 / packs;
    Array<Tile, turns> counts;
    for (Tile& tile : counts.items) tile = simd::splat_tile(Key{0}, simd::Lanes<width, packs>{});
    const auto meet = [&](Tile& tile, Key key) SEGUE_INLINE_LAMBDA {
      SEGUE_UNROLL
      for (int k = 0; k < packs; ++k) tile[k] = simd::select(pivots[k] > Keys(key), tile[k] + Keys(1), tile[k]);
    };
    const index_t odd = length % turns;
    for (index_t i = 0; i < odd; ++i) meet(counts[0], keys[i]);
    for (index_t i = odd; i < length; i += turns) {
      SEGUE_UNROLL
      for (int turn = 0; turn < turns; ++turn) meet(counts[turn], keys[i + turn]);
    }
    SEGUE_UNROLL
    for (int k = 0; k < (turns - 1) * packs; ++k)
      counts[0][k % packs] = counts[0][k % packs] + counts[1 + k / packs][k % packs];
    return counts[0];
  }

  /// The pivots are the least keys of separate parts. So there are `wanted` keys up to the pivot of that rank.
  SEGUE_HOST_INLINE static KeyWindow<Key> for_first_ranks(const Key* keys, index_t length, index_t wanted) {
    constexpr simd::Lanes<width, packs> lanes;
    Tile least = simd::load_tile(keys, lanes);
    for (index_t i = count; i + count <= length; i += count) {
      SEGUE_UNROLL
      for (int k = 0; k < packs; ++k) least[k] = simd::minimum(least[k], simd::load<width>(keys + i + k * width));
    }
    const Tile below = tally(least, simd::spill(least, lanes).items, count);
    Keys high(lowest);
    SEGUE_UNROLL
    for (int k = 0; k < packs; ++k)
      high = simd::select(below[k] < Keys(static_cast<Key>(wanted)), simd::maximum(high, least[k]), high);
    return {{lowest, highest_lane(high)}, 0};
  }

  SEGUE_HOST_INLINE static KeyWindow<Key> by_sample(const Key* keys, index_t length, const Range& ranks) {
    const index_t step = length / count;
    Tile pivots;
    SEGUE_UNROLL
    for (int k = 0; k < packs; ++k)
      pivots[k] = simd::assemble<Key, width>([&](int i) SEGUE_INLINE_LAMBDA { return keys[(k * width + i) * step]; });
    const Tile below = tally(pivots, keys, length);
    Keys low(lowest);
    Keys high(highest);
    Keys skipped(0);
    SEGUE_UNROLL
    for (int k = 0; k < packs; ++k) {
      const auto is_early = below[k] <= Keys(static_cast<Key>(ranks.first));
      low = simd::select(is_early, simd::maximum(low, pivots[k]), low);
      skipped = simd::select(is_early, simd::maximum(skipped, below[k]), skipped);
      high = simd::select(below[k] >= Keys(static_cast<Key>(ranks.end())),
                          simd::minimum(high, simd::subtract(pivots[k], Keys(1))), high);
    }
    return {{highest_lane(low), lowest_lane(high)}, highest_lane(skipped)};
  }
};

/// Calls `take(i)` for each key within the bounds, in order. There is at least a pack of keys.
template <class Key, class Take>
SEGUE_HOST_INLINE void for_each_within(const Key* keys, index_t length, const KeyBounds<Key>& bounds,
                                       const Take& take) {
  constexpr int width = key_lanes<Key>;
  using Keys = simd::Pack<Key, width>;
  // One signed comparison does, once the lower bound has been moved to the lowest key.
  const Key offset = simd::subtract(bounds.low, std::numeric_limits<Key>::lowest());
  const Keys limit(simd::subtract(bounds.high, offset));
  for (index_t first = 0; first < length; first += 64) {
    const index_t count = smaller(64, length - first);
    std::uint64_t outside = 0;
    for (index_t lane = 0; lane < count; lane += width) {
      const index_t overlap = larger(lane + width - count, 0);
      const Keys moved = simd::subtract(simd::load<width>(keys + first + lane - overlap), Keys(offset));
      outside |= simd::lanes_below(limit, moved) >> overlap << lane;
    }
    for (std::uint64_t bits = ~outside & ~std::uint64_t{0} >> (64 - count); bits != 0; bits &= bits - 1)
      take(first + std::countr_zero(bits));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
