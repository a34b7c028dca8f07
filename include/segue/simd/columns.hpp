#pragma once

// Short rows of `W` entries, held with the lanes across the entries: one pack for each column.

#include <segue/simd/tile.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET::simd {

/// An array of packs that is copied a pack at a time. If it could be copied as bytes, g++ would keep it in memory, and
/// move it in halves that the next load has to wait for.
///
/// The copies are constexpr so that the implicit ones of a class that holds these are too. nvcc takes any other
/// implicit copy for host code if only constexpr functions use it, and then drops the rest of the kernel in silence.
template <class V, int N>
struct Registers : Array<V, N> {
  Registers() = default;
  SEGUE_INLINE constexpr Registers(const Registers& other) {
    copy(other, std::make_integer_sequence<int, N>{});
  }  // NOLINT(bugprone-copy-constructor-init)
  SEGUE_INLINE constexpr Registers& operator=(const Registers& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    copy(other, std::make_integer_sequence<int, N>{});
    return *this;
  }

 private:
  template <int... K>
  SEGUE_INLINE constexpr void copy(const Registers& other, std::integer_sequence<int, K...> /*positions*/) {
    ((this->items[K] = other.items[K]), ...);
  }
};

template <class T, int W, int K>
using Columns = Registers<Pack<T, W>, K>;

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

/// Fills `Count` columns, from `first` on, from contiguous rows.
template <int Count, class T, int W, int K>
SEGUE_INLINE void load_transposed(const Array<const T*, W>& rows, int first, Columns<T, W, K>& columns) {
  if constexpr (2 * Count <= W && W >= 4 && !Boolean<T>) {
    // Two rows fit one pack, which is the first step of the transposition.
    Array<Pack<T, W>, W / 2> half;
    SEGUE_UNROLL
    for (int i = 0; i < W / 2; ++i)
      half[i] = joined(load_first<W / 2>(rows[i] + first, Count), load_first<W / 2>(rows[i + W / 2] + first, Count));
    transpose<W / 4>(half);
    SEGUE_UNROLL
    for (int k = 0; k < Count; ++k) columns[first + k] = half[k];
  } else {
    Array<Pack<T, W>, W> square;
    SEGUE_UNROLL
    for (int i = 0; i < W; ++i) square[i] = load_first<W>(rows[i] + first, Count);
    transpose<W / 2>(square);
    SEGUE_UNROLL
    for (int k = 0; k < Count; ++k) columns[first + k] = square[k];
  }
}

/// Reads a row for each lane. The elements of a row lie `step` apart.
template <int K, class T, int W>
SEGUE_INLINE Columns<T, W, K> load_rows(const Array<const T*, W>& rows, index_t step) {
  Columns<T, W, K> columns;
  if constexpr (W > 1 && K > 1) {
    if (__builtin_expect(step == 1, 1)) {
      SEGUE_UNROLL
      for (int first = 0; first + W <= K; first += W) load_transposed<W>(rows, first, columns);
      if constexpr (K % W != 0) load_transposed<K % W>(rows, K - K % W, columns);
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
