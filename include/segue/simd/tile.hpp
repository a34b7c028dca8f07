#pragma once

#include <segue/core/array.hpp>
#include <segue/simd/memory.hpp>

namespace segue::detail::inline SEGUE_TARGET::simd {

/// The form of a tile: `N` packs of `W` lanes. A single pack may be partly used. Several are all full, and cover fewer
/// than `N * W` elements by overlapping: half of them start at the tile's first element, and half end at its last. So
/// whatever is left of a line takes one tile, and no mask.
template <int W, int N>
struct Lanes {
  /// The fewest elements that this form can cover.
  static constexpr int fewest = W == 1 ? N : N / 2 * W + 1;

  index_t elements = index_t{N} * W;

  SEGUE_INLINE int count() const { return W == 1 ? N : static_cast<int>(elements); }
  /// Where pack `k` begins.
  SEGUE_INLINE index_t offset(int k) const {
    return W == 1 || 2 * k < N ? index_t{k} * W : elements - index_t{N - k} * W;
  }
};

/// The fewest elements that are worth a pack.
inline constexpr int narrowest_pack = 4;

/// Consecutive elements of one line. A kernel holds a tile in registers.
template <class T, int W, int N>
using Tile = Array<Pack<T, W>, N>;

template <class T, int W, int N>
SEGUE_INLINE Tile<T, W, N> splat_tile(const T& value, Lanes<W, N> /*lanes*/) {
  Tile<T, W, N> tile;
  SEGUE_UNROLL
  for (int k = 0; k < N; ++k) tile[k] = splat<W>(value);
  return tile;
}

template <class T, int W, int N>
SEGUE_INLINE Tile<T, W, N> load_tile(const T* from, Lanes<W, N> lanes) {
  Tile<T, W, N> tile;
  SEGUE_UNROLL
  for (int k = 0; k < N; ++k)
    tile[k] = N == 1 ? load_short_line<W>(from, lanes.count()) : load<W>(from + lanes.offset(k));
  return tile;
}

template <class T, int W, int N>
SEGUE_INLINE void store_tile(T* to, const Tile<T, W, N>& tile, Lanes<W, N> lanes) {
  if constexpr (N == 1) {
    store_short_line(to, tile[0], lanes.count());
  } else {
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) store(to + lanes.offset(k), tile[k]);
  }
}

/// The form in which a tile passes through an array of its own, which has room for every lane.
template <int W, int N>
SEGUE_INLINE Lanes<W, N> unmasked(Lanes<W, N> lanes) {
  return N == 1 ? Lanes<W, N>{} : lanes;
}

/// Keeps a loop over lanes a plain loop. Unrolled or vectorised, these fallbacks would be most of a kernel's code.
template <class Counter>
SEGUE_INLINE void keep_loop([[maybe_unused]] Counter& counter) {
#ifdef SEGUE_SIMD_BYTES
  asm("" : "+r"(counter));
#endif
}

/// The tile, never empty, whose lane `i` is `element(i)`. Unused lanes are 0, and `element` never sees them.
template <class T, int W, int N, class F>
SEGUE_INLINE Tile<T, W, N> tabulate(Lanes<W, N> lanes, const F& element) {
  if constexpr (W == 1) {
    Tile<T, W, N> tile;
    for (int i = 0; i < N; ++i) tile[i] = element(i);
    return tile;
  } else {
    Array<T, W * N> values;
    if constexpr (N == 1) store(&values[0], splat<W>(T{}));
    const int count = lanes.count();
    int i = 0;
    do {
      keep_loop(i);
      values[i] = element(i);
    } while (++i < count);
    return load_tile(&values[0], unmasked(lanes));
  }
}

/// A tile's elements as plain values.
template <class V, int W, int N>
SEGUE_INLINE Array<element_of<V>, W * N> spill(const Array<V, N>& tile, Lanes<W, N> lanes) {
  Array<element_of<V>, W * N> values;
  store_tile(&values[0], tile, unmasked(lanes));
  return values;
}

/// Fetches every cache line of a tile, which need not start on one.
template <Cache Into, class T, int W, int N>
SEGUE_INLINE void prefetch_tile(const T* from, Lanes<W, N> lanes) {
  constexpr int packs_per_line = W * sizeof(T) < 64 ? static_cast<int>(64 / (W * sizeof(T))) : 1;
  SEGUE_UNROLL
  for (int k = 0; k < N; k += packs_per_line) prefetch<Into>(displaced(from, lanes.offset(k)));
  if constexpr (W * N > 1 && Into != Cache::first) {
    if (Into == Cache::second || lanes.count() < W * N) prefetch<Into>(displaced(from, lanes.count() - 1));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
