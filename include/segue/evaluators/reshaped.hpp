#pragma once

#include <segue/evaluators/evaluator.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// `Inner` in row-major order under other extents. The last `Kept` axes are its own.
template <int Rank, int Kept, class Inner>
struct Reshaped : Evaluator<value_t<Inner>, Rank, Inner::lane_bytes, 2 * Inner::weight + 1> {
  Inner inner;
  Index<Inner::rank> inner_extents;
  /// The row-major position among the regrouped axes. Kept axes have stride 0.
  Index<Rank> strides;
  /// All of `Inner` is one line, so a position needs no division to find.
  bool is_one_line;

  SEGUE_INLINE value_t<Inner> get(const Index<Rank>& at) const { return inner.get(locate(at)); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<Inner>, W, N> load(const Index<Rank>& at, Lanes<W, N> lanes) const {
    if constexpr (Axis >= Rank - Kept) {
      return inner.template load<Axis + shift>(locate(at), lanes);
    } else {
      if constexpr (may_be_one_line) {
        constexpr int last = Inner::rank - 1;
        const Index<Inner::rank> first = locate(at);
        if (strides[Axis] == 1 && (is_one_line || first[last] + lanes.count() <= inner_extents[last]))
          return inner.template load<last>(first, lanes);
      }
      return load_by_element<Axis>(*this, at, lanes);
    }
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<Rank>& at, Lanes<W, N> lanes) const {
    if constexpr (Axis != no_axis && Axis >= Rank - Kept)
      inner.template prefetch<Axis + shift, Into>(locate(at), lanes);
  }

  int join(const Index<Rank>& extents) {
    if constexpr (Kept == 0) {
      return join_strides(strides, extents);
    } else {
      return fewer(Kept, inner.join(with_kept_axes(inner_extents, extents)));
    }
  }

  static constexpr bool may_be_one_line = Kept == 0 && Inner::rank > 0;

 private:
  static constexpr int shift = Inner::rank - Rank;

  SEGUE_INLINE static Index<Inner::rank> with_kept_axes(Index<Inner::rank> to, const Index<Rank>& from) {
    SEGUE_UNROLL
    for (int axis = Rank - Kept; axis < Rank; ++axis) to[axis + shift] = from[axis];
    return to;
  }

  SEGUE_INLINE Index<Inner::rank> locate(const Index<Rank>& at) const {
    const index_t position = dot(at, strides);
    if constexpr (may_be_one_line) {
      if (is_one_line) return moved<Inner::rank - 1>(Index<Inner::rank>{}, position);
    }
    return with_kept_axes(unravel_axes<0, Inner::rank - Kept>(position, inner_extents), at);
  }
};

template <int Kept, class Inner, int Rank>
auto reshaped(const Inner& inner, const Index<Inner::rank>& inner_extents, const Index<Rank>& extents) {
  Index<Rank> regrouped = extents;
  for (int axis = Rank - Kept; axis < Rank; ++axis) regrouped[axis] = 1;
  Reshaped<Rank, Kept, Inner> result{{}, inner, inner_extents, row_major_strides(regrouped), false};
  if constexpr (decltype(result)::may_be_one_line) result.is_one_line = result.inner.join(inner_extents) == Inner::rank;
  return result;
}

template <int Rank, int Kept, class Inner>
const value_t<Inner>* contiguous_data(const Reshaped<Rank, Kept, Inner>& outer, const Index<Rank>& /*extents*/) {
  return contiguous_data(outer.inner, outer.inner_extents);
}

}  // namespace segue::detail::inline SEGUE_TARGET
