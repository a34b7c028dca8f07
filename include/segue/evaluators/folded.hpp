#pragma once

#include <segue/evaluators/generated.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/functions/reducers.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// `Inner` reduced along its last axis, of length `K`, from left to right.
template <class R, int K, class Inner>
struct Folded : Generator<typename R::Result, Inner::rank - 1, simd::widest(row_lane_bytes, Inner::lane_bytes),
                          Inner::weight + max_inlined_weight / 2> {
  using T = typename R::Result;
  using At = Index<Inner::rank - 1>;

  R reducer;
  Inner inner;

  SEGUE_INLINE T get(const At& at) const { return fold<0>(at, Lanes<1, 1>{}); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const At& at, Lanes<W, N> lanes) const {
    return load_by_pack<T, Axis>(
        at, lanes, [&](const At& there, Lanes<W, 1> some) SEGUE_INLINE_LAMBDA { return fold<Axis>(there, some); });
  }

  static int join(const At& /*extents*/) { return 1; }

 private:
  template <int Axis, int W>
  SEGUE_INLINE simd::Pack<T, W> fold(const At& at, Lanes<W, 1> lanes) const {
    Index<Inner::rank> start{};
    SEGUE_UNROLL
    for (int axis = 0; axis < Inner::rank - 1; ++axis) start[axis] = at[axis];
    const auto columns = load_columns<Axis, K>(inner, start, lanes);
    auto state = reducer.lift(columns[0]);
    SEGUE_UNROLL
    for (int k = 1; k < K; ++k) state = simd::as_written(reducer.combine(state, reducer.lift(columns[k])));

    // A `finish` that can only give one value is called for each lane.
    if constexpr (std::is_same_v<decltype(reducers::finish(reducer, state, K)), simd::Pack<T, W>>) {
      return reducers::finish(reducer, state, K);
    } else {
      return simd::tabulate<T>(
          lanes, [&](int i) SEGUE_INLINE_LAMBDA { return reducers::finish(reducer, simd::lane(state, i), K); })[0];
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
