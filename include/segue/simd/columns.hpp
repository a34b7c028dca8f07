#pragma once

// Short rows of `W` entries, held with the lanes across the entries: one pack for each column.

#include <segue/simd/tile.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET::simd {

template <class T, int W, int K>
using Columns = Array<Pack<T, W>, K>;

/// The pack whose lane `i` is `element(i)`. It is put together in registers: a load would stall behind the stores.
template <class T, int W, class F>
SEGUE_INLINE Pack<T, W> assemble(const F& element) {
  if constexpr (W == 1) {
    return element(0);
#ifdef SEGUE_SIMD_BYTES
  } else {
    using V = Vector<T, W>;
    return [&]<int... I>(std::integer_sequence<int, I...>) SEGUE_INLINE_LAMBDA {
      return V::from(typename V::Register{V::to_lane(element(I))...});
    }(std::make_integer_sequence<int, W>{});
#endif
  }
}

/// Transposes a square of `W` packs. The compiler drops the shuffles whose results are not used.
template <int Distance, class V, int W>
SEGUE_INLINE void transpose(Array<V, W>& packs) {
  if constexpr (Distance > 0) {
    SEGUE_UNROLL
    for (int i = 0; i < W; ++i) {
      if ((i & Distance) != 0) continue;
      const V lower = packs[i];
      packs[i] = partners<Distance, false>(lower, packs[i + Distance]);
      packs[i + Distance] = partners<Distance, true>(lower, packs[i + Distance]);
    }
    transpose<Distance / 2>(packs);
  }
}

/// Reads a row for each lane. The elements of a row lie `step` apart.
template <int K, class T, int W>
SEGUE_INLINE Columns<T, W, K> load_rows(const Array<const T*, W>& rows, index_t step) {
  Columns<T, W, K> columns;
  if constexpr (W > 1 && K > 1) {
    if (__builtin_expect(step == 1, 1)) {
      SEGUE_UNROLL
      for (int first = 0; first < K; first += W) {
        const int count = K - first < W ? K - first : W;
        Array<Pack<T, W>, W> square;
        SEGUE_UNROLL
        for (int i = 0; i < W; ++i) square[i] = load_short_line<W>(rows[i] + first, count);
        transpose<W / 2>(square);
        SEGUE_UNROLL
        for (int k = 0; k < count; ++k) columns[first + k] = square[k];
      }
      return columns;
    }
  }
  // Apart from the result, which can then stay in registers on the path above.
  Columns<T, W, K> scattered;
  for (int k = 0; k < K; ++k) {
    if constexpr (W > 1) keep_loop(k);
    scattered[k] = assemble<T, W>([&](int i) SEGUE_INLINE_LAMBDA { return rows[i][k * step]; });
  }
  return scattered;
}

/// Writes the first `count` lanes as contiguous rows, which begin `step` apart.
template <int W, class T, int K>
SEGUE_INLINE void store_rows(T* to, index_t step, const Columns<T, W, K>& columns, int count) {
  SEGUE_UNROLL
  for (int first = 0; first < K; first += W) {
    const int length = K - first < W ? K - first : W;
    Array<Pack<T, W>, W> square;
    SEGUE_UNROLL
    for (int k = 0; k < W; ++k) square[k] = columns[first + (k < length ? k : 0)];
    transpose<W / 2>(square);
    SEGUE_UNROLL
    for (int i = 0; i < W; ++i) {
      if (i < count) store_short_line(to + i * step + first, square[i], length);
    }
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
