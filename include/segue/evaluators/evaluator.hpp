#pragma once

// An evaluator is what a kernel sees of a tree: a flat value of pointers and strides, with these members.
//
//   get(at)                    One element.
//   load<Axis>(at, lanes)      A tile of elements from `at` on along `Axis`. Indices are read, and addresses worked
//                              out, once for the whole tile.
//   prefetch<Axis, Into>(at, lanes)
//                              Asks for the memory of that tile. With `no_axis` it asks for what `get` reads first,
//                              such as a gather's index. It may read indices, so the tile must exist.
//   join(extents)              How many trailing axes of a walk over `extents` can be walked as one line along
//                              the last.
//   columns<Axis, K>(at, lanes)
//                              Optional. A pack along `Axis` for each of the `K` places on the last axis, where that is
//                              cheaper than `K` loads.
//   picked<K>(at, picks)       Optional. The same, where lane `i` has the row `picks[i]` of the first axis.
//
// The coordinate of an axis of extent 1 is ignored, so broadcasting needs no code of its own.

#include <segue/core/array.hpp>
#include <segue/expr/operations.hpp>
#include <segue/simd/columns.hpp>

namespace segue::detail::inline SEGUE_TARGET {

using simd::Cache;
using simd::Columns;
using simd::Lanes;
using simd::Tile;

template <class T, int Rank, int LaneBytes = 0, int Weight = 1>
struct Evaluator {
  using value_type = T;
  static constexpr int rank = Rank;
  /// The widest lane of any pack that `load` makes.
  static constexpr int lane_bytes = simd::widest(simd::lane_bytes<T>, LaneBytes);
  /// The size of the code that one `load` inlines, in units of about one tensor's.
  static constexpr int weight = Weight;
};

template <class E>
using value_t = typename E::value_type;

template <int Axis, int Rank>
SEGUE_INLINE Index<Rank> moved(Index<Rank> at, index_t distance) {
  at[Axis] += distance;
  return at;
}

template <int Rank>
SEGUE_INLINE Index<Rank> advanced(Index<Rank> at, const Index<Rank>& step, index_t steps) {
  SEGUE_UNROLL
  for (int axis = 0; axis < Rank; ++axis) at[axis] += steps * step[axis];
  return at;
}

/// The load that is always right, for lines whose elements lie apart.
template <int Axis, class E, int W, int N>
SEGUE_INLINE Tile<value_t<E>, W, N> load_by_element(const E& evaluator, const Index<E::rank>& at, Lanes<W, N> lanes) {
  return simd::tabulate<value_t<E>>(lanes,
                                    [&](int i) SEGUE_INLINE_LAMBDA { return evaluator.get(moved<Axis>(at, i)); });
}

/// Work on short rows takes as many lanes as indices do, whatever its own types are.
inline constexpr int row_lane_bytes = 8;

/// How far ahead work on short rows asks for what it reads in order. Its loads are masked, and those do not set off
/// every processor's own prefetcher.
inline constexpr index_t entries_ahead = 128;

template <int Axis, class E, int W>
SEGUE_INLINE simd::Pack<value_t<E>, W> load_pack(const E& evaluator, const Index<E::rank>& at, Lanes<W, 1> lanes) {
  if constexpr (W == 1) {
    return evaluator.get(at);
  } else {
    return evaluator.template load<Axis>(at, lanes)[0];
  }
}

/// A tile from `pack(at, lanes)`, for evaluators that make one pack at a time.
template <class T, int Axis, int Rank, int W, int N, class F>
SEGUE_INLINE Tile<T, W, N> load_by_pack(const Index<Rank>& at, Lanes<W, N> lanes, const F& pack) {
  if constexpr (N == 1) {
    return {pack(at, lanes)};
  } else {
    Tile<T, W, N> tile;
    for (int k = 0; k < N; ++k) {
      simd::keep_loop(k);
      tile[k] = pack(moved<Axis>(at, lanes.offset(k)), Lanes<W, 1>{});
    }
    return tile;
  }
}

/// The whole rows of a pack of entries, which lie along `Axis`. The last coordinate of `at` is 0.
template <int Axis, int K, class E, int W>
SEGUE_INLINE Columns<value_t<E>, W, K> load_columns(const E& evaluator, const Index<E::rank>& at, Lanes<W, 1> lanes) {
  if constexpr (requires { evaluator.template columns<Axis, K>(at, lanes); }) {
    return evaluator.template columns<Axis, K>(at, lanes);
  } else {
    Columns<value_t<E>, W, K> columns;
    for (int k = 0; k < K; ++k) {
      if constexpr (W > 1) simd::keep_loop(k);
      columns[k] = load_pack<Axis>(evaluator, moved<E::rank - 1>(at, k), lanes);
    }
    return columns;
  }
}

template <class E, int W>
concept HasPickedRows = requires(const E& evaluator, Index<E::rank> at, Array<index_t, W> picks) {
  evaluator.template picked<1>(at, picks);
};

template <int K, class V>
SEGUE_INLINE simd::Registers<V, K> repeated(const V& pack) {
  simd::Registers<V, K> packs;
  SEGUE_UNROLL
  for (int k = 0; k < K; ++k) packs[k] = pack;
  return packs;
}

/// `join` for anything that is addressed by strides.
template <int Rank>
SEGUE_HOST_INLINE int join_strides(Index<Rank>& strides, const Index<Rank>& extents) {
  index_t line = extents[Rank - 1];
  for (int axis = Rank - 2; axis >= 0; --axis) {
    if (extents[axis] == 1) continue;
    // A line of one element has had no use for its step.
    if (line == 1) strides[Rank - 1] = strides[axis];
    if (strides[axis] != strides[Rank - 1] * line) return Rank - 1 - axis;
    line *= extents[axis];
  }
  return Rank;
}

/// The extents of a walk whose last `axes` axes are joined into the last.
template <int Rank>
Index<Rank> joined_extents(Index<Rank> extents, int axes) {
  for (int axis = Rank - 2; axis >= 0 && axis >= Rank - axes; --axis) {
    extents[Rank - 1] *= extents[axis];
    extents[axis] = 1;
  }
  return extents;
}

constexpr int fewer(int a, int b) { return b < a ? b : a; }

/// The elements in row-major order, if they already lie so in memory. Evaluators that can, overload it.
template <class E>
const value_t<E>* contiguous_data(const E& /*evaluator*/, const Index<E::rank>& /*extents*/) {
  return nullptr;
}

/// Whether the tensors that it reads have a step of 1 along their last axis. In a copy of a loop under this test, the
/// compiler drops their multiplications and branches. Evaluators without an overload just keep theirs.
SEGUE_HOST_INLINE bool has_unit_steps(const auto& /*evaluator*/) { return true; }

}  // namespace segue::detail::inline SEGUE_TARGET
