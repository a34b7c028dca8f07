#pragma once

#include <segue/evaluators/evaluator.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// How many steps ahead a kernel prefetches into the second-level cache and into the first. Distances from 6 to 32 are
/// within 15% of each other, and with none a large gather is a fifth slower. The far one can cost very wide rows a
/// fifth on Zen 3, but a test for them in the loop costs narrower rows a twentieth.
inline constexpr index_t far_steps = 32;
inline constexpr index_t near_steps = 14;

/// AMD's processors, which alone have SSE4a, reduce consecutive rows a fifth faster with no prefetch, unless the loads
/// are masked. They reduce gathered rows up to a fifth faster with one prefetch than with two.
#ifdef __SSE4A__
inline constexpr bool prefetches_sparingly = true;
#else
inline constexpr bool prefetches_sparingly = false;
#endif

/// Covers the columns `[begin, end)` with tiles of at most `N` packs. Calls `f(first, tiles, lanes)` for each stretch
/// of equal tiles.
template <int W, int N, class F>
SEGUE_HOST_INLINE void cover_with_tiles(index_t begin, index_t end, const F& f) {
  while (end - begin >= Lanes<W, N>::fewest) {
    const Lanes<W, N> lanes{smaller(index_t{N} * W, end - begin)};
    const index_t tiles = larger(1, (end - begin) / (index_t{N} * W));
    f(begin, tiles, lanes);
    begin += tiles * lanes.count();
  }
  if constexpr (N > 1) cover_with_tiles<W, N / 2>(begin, end, f);
}

}  // namespace segue::detail::inline SEGUE_TARGET
