#pragma once

#include <segue/evaluators/evaluator.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Elements in memory. The step of a line is tested at run time, so layouts and broadcasts need no kernel of their own.
template <class T, int Rank>
struct Strided : Evaluator<T, Rank> {
  const T* data;
  Index<Rank> strides;

  SEGUE_INLINE const T& get(const Index<Rank>& at) const { return data[dot(at, strides)]; }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<Rank>& at, Lanes<W, N> lanes) const {
    const T* first = &get(at);
    const index_t step = strides[Axis];
    if constexpr (W * N > 1) {
      if (__builtin_expect(step == 1, 1)) return simd::load_tile(first, lanes);
      if (W > 1 && step == 0) return simd::splat_tile(*first, lanes);
    }
    return simd::tabulate<T>(lanes, [&](int i) SEGUE_INLINE_LAMBDA { return first[i * step]; });
  }

  template <int Axis, int K, int W>
  SEGUE_INLINE Columns<T, W, K> columns(const Index<Rank>& at, Lanes<W, 1> lanes) const {
    const T* const first = &get(at);
    if constexpr (W > 1) {
      const T* const ahead = simd::displaced(first, entries_ahead * strides[Axis]);
      SEGUE_UNROLL
      for (int k = 0; k < K; ++k)
        simd::prefetch<Cache::first>(simd::displaced(ahead, k * (strides[Axis] == 1 ? strides[Rank - 1] : W)));
      if (strides[Axis] == 1) {
        Columns<T, W, K> result;
        SEGUE_UNROLL
        for (int k = 0; k < K; ++k) result[k] = simd::load_first<W>(first + k * strides[Rank - 1], lanes.count());
        return result;
      }
    }
    Array<const T*, W> rows;
    SEGUE_UNROLL
    for (int i = 0; i < W; ++i) rows[i] = first + (i < lanes.count() ? i : 0) * strides[Axis];
    return simd::load_rows<K>(rows, strides[Rank - 1]);
  }

  template <int K, int W>
  SEGUE_INLINE Columns<T, W, K> picked(const Index<Rank>& at, const Array<index_t, W>& picks) const {
    const T* const origin = simd::displaced(data, dot(at, strides));
    Array<const T*, W> rows;
    SEGUE_UNROLL
    for (int i = 0; i < W; ++i) rows[i] = simd::displaced(origin, simd::multiply(picks[i], strides[0]));
    return simd::load_rows<K>(rows, strides[Rank - 1]);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<Rank>& at, Lanes<W, N> lanes) const {
    simd::prefetch_tile<Into>(simd::displaced(data, dot(at, strides)), lanes);
  }

  int join(const Index<Rank>& extents) { return join_strides(strides, extents); }
};

template <class T, int Rank>
Strided<T, Rank> row_major(const T* data, const Index<Rank>& extents) {
  return {{}, data, row_major_strides(extents)};
}

/// The only column of a matrix, so that lanes can lie across its rows.
template <class T>
Strided<T, 1> only_column(const Strided<T, 2>& matrix) {
  return {{}, matrix.data, {matrix.strides[0]}};
}

template <int Rank>
bool is_row_major(const Index<Rank>& strides, const Index<Rank>& extents) {
  for (int axis = 0; axis < Rank; ++axis) {
    if (extents[axis] != 1 && strides[axis] != product(extents, axis + 1)) return false;
  }
  return true;
}

template <class T, int Rank>
const T* contiguous_data(const Strided<T, Rank>& strided, const Index<Rank>& extents) {
  return is_row_major(strided.strides, extents) ? strided.data : nullptr;
}

template <class T, int Rank>
SEGUE_HOST_INLINE bool has_unit_steps(const Strided<T, Rank>& strided) {
  if constexpr (Rank > 0) return strided.strides[Rank - 1] == 1;
  return true;
}

}  // namespace segue::detail::inline SEGUE_TARGET
