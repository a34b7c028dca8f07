#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/evaluators/generated.hpp>
#include <segue/evaluators/strided.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// `Inner` with its axis `a` at `Axes[a]`. Along any other axis it is one value, which is read once for a tile.
template <int Rank, class Inner, int... Axes>
struct Arranged : Evaluator<value_t<Inner>, Rank, Inner::lane_bytes, Inner::weight> {
  Inner inner;

  SEGUE_INLINE value_t<Inner> get(const Index<Rank>& at) const { return inner.get(pick(at, 0)); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<Inner>, W, N> load(const Index<Rank>& at, Lanes<W, N> lanes) const {
    if constexpr (inner_axis(Axis) == no_axis) {
      return simd::splat_tile(get(at), lanes);
    } else {
      return inner.template load<inner_axis(Axis)>(pick(at, 0), lanes);
    }
  }

  template <int Axis, int K, int W>
  SEGUE_INLINE Columns<value_t<Inner>, W, K> columns(const Index<Rank>& at, Lanes<W, 1> lanes) const {
    if constexpr (inner_axis(Rank - 1) == no_axis) {
      return repeated<K>(load_pack<Axis>(*this, at, lanes));
    } else if constexpr (inner_axis(Rank - 1) == Inner::rank - 1 && inner_axis(Axis) != no_axis) {
      return load_columns<inner_axis(Axis), K>(inner, pick(at, 0), lanes);
    } else {
      Columns<value_t<Inner>, W, K> result;
      for (int k = 0; k < K; ++k) result[k] = load_pack<Axis>(*this, moved<Rank - 1>(at, k), lanes);
      return result;
    }
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<Rank>& at, Lanes<W, N> lanes) const {
    if constexpr (Axis == no_axis || inner_axis(Axis) != no_axis) {
      inner.template prefetch<inner_axis(Axis), Into>(pick(at, 0), lanes);
    }
  }

  int join(const Index<Rank>& extents) {
    constexpr int axes = alike_trailing_axes();
    if constexpr (axes > 1 && inner_axis(Rank - 1) != no_axis) return fewer(axes, inner.join(pick(extents, 1)));
    return axes;
  }

  static constexpr int inner_axis(int axis) {
    const Array<int, Inner::rank> axes{Axes...};
    for (int a = 0; a < Inner::rank; ++a) {
      if (axis != no_axis && axes[a] == axis) return a;
    }
    return no_axis;
  }

 private:
  SEGUE_INLINE static Index<Inner::rank> pick([[maybe_unused]] const Index<Rank>& from,
                                              [[maybe_unused]] index_t absent) {
    return {(Axes == no_axis ? absent : from[Axes == no_axis ? 0 : Axes])...};
  }

  /// How many trailing axes are all absent from `Inner`, or all its own trailing axes.
  static constexpr int alike_trailing_axes() {
    const bool are_absent = inner_axis(Rank - 1) == no_axis;
    int axes = 0;
    while (axes < Rank && (are_absent || axes < Inner::rank) &&
           inner_axis(Rank - 1 - axes) == (are_absent ? no_axis : Inner::rank - 1 - axes)) {
      ++axes;
    }
    return axes > 0 ? axes : 1;
  }
};

template <int Rank, class Inner, int... Axes>
SEGUE_HOST_INLINE bool has_unit_steps(const Arranged<Rank, Inner, Axes...>& outer) {
  return has_unit_steps(outer.inner);
}

template <int Rank, int... Axes, class Inner>
auto arranged(const Inner& inner) {
  if constexpr (is_constant<Inner>) {
    return Constant<value_t<Inner>, Rank>{{}, inner.value};
  } else if constexpr (std::is_same_v<Inner, Strided<value_t<Inner>, Rank>> && ((Axes != no_axis) && ...)) {
    // A transposed tensor is one with other strides.
    Inner result = inner;
    [[maybe_unused]] int axis = 0;
    ((result.strides[Axes] = inner.strides[axis++]), ...);
    return result;
  } else {
    return Arranged<Rank, Inner, Axes...>{{}, inner};
  }
}

template <int Axis, class Inner>
auto with_axis_last(const Inner& inner) {
  constexpr int last = Inner::rank - 1;
  if constexpr (Axis == last) {
    return inner;
  } else {
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      return arranged<Inner::rank, (A < Axis ? A : (A == Axis ? last : A - 1))...>(inner);
    }(std::make_integer_sequence<int, Inner::rank>{});
  }
}

/// Adds leading axes, as broadcasting does.
template <int Rank, class Inner>
auto with_rank(const Inner& inner) {
  if constexpr (Inner::rank == Rank) {
    return inner;
  } else {
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      return arranged<Rank, (Rank - Inner::rank + A)...>(inner);
    }(std::make_integer_sequence<int, Inner::rank>{});
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
