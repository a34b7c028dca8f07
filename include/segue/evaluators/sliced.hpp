#pragma once

#include <segue/evaluators/strided.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Part of `Inner` along the axis `Cut`.
template <int Cut, class Inner>
struct Sliced : Evaluator<value_t<Inner>, Inner::rank, Inner::lane_bytes, Inner::weight + 1> {
  using At = Index<Inner::rank>;
  Inner inner;
  index_t begin;
  index_t step;

  SEGUE_INLINE value_t<Inner> get(const At& at) const { return inner.get(locate(at)); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<Inner>, W, N> load(const At& at, Lanes<W, N> lanes) const {
    if constexpr (Axis == Cut) {
      if (step == 0) return simd::splat_tile(get(at), lanes);
    }
    return inner.template load<Axis>(locate(at), lanes);
  }

  template <int Axis, int K, int W>
    requires(Cut < Inner::rank - 1)
  SEGUE_INLINE Columns<value_t<Inner>, W, K> columns(const At& at, Lanes<W, 1> lanes) const {
    if (Axis != Cut || __builtin_expect(step != 0, 1)) return load_columns<Axis, K>(inner, locate(at), lanes);
    Columns<value_t<Inner>, W, K> result = load_columns<Axis, K>(inner, locate(at), Lanes<W, 1>{1});
    for (int k = 0; k < K; ++k) result[k] = simd::splat<W>(simd::lane(result[k], 0));
    return result;
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const At& at, Lanes<W, N> lanes) const {
    if (Axis != Cut || step != 0) inner.template prefetch<Axis, Into>(locate(at), lanes);
  }

  int join(const At& extents) { return Cut + 2 < Inner::rank ? fewer(Inner::rank - 1 - Cut, inner.join(extents)) : 1; }

 private:
  SEGUE_INLINE At locate(At at) const {
    at[Cut] = begin + at[Cut] * step;
    return at;
  }
};

/// `step` is 0 for a part of extent 1. A part of a tensor is another.
template <int Cut, class Inner>
auto sliced(Inner inner, index_t begin, index_t step) {
  if constexpr (std::is_same_v<Inner, Strided<value_t<Inner>, Inner::rank>>) {
    inner.data = simd::displaced(inner.data, begin * inner.strides[Cut]);
    inner.strides[Cut] *= step;
    return inner;
  } else {
    return Sliced<Cut, Inner>{{}, inner, begin, step};
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
