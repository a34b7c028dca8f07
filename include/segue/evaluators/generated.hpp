#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/expr/grouping.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// The base of evaluators that have no memory worth asking for.
template <class T, int Rank, int LaneBytes = 0, int Weight = 1>
struct Generator : Evaluator<T, Rank, LaneBytes, Weight> {
  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<Rank>& /*at*/, Lanes<W, N> /*lanes*/) const {}

  int join(const Index<Rank>& /*extents*/) { return Rank; }
};

template <class T, int Rank>
struct Constant : Generator<T, Rank, 0, 0> {
  T value;

  SEGUE_INLINE const T& get(const Index<Rank>& /*at*/) const { return value; }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<Rank>& /*at*/, Lanes<W, N> lanes) const {
    return simd::splat_tile(value, lanes);
  }

  template <int Axis, int K, int W>
  SEGUE_INLINE Columns<T, W, K> columns(const Index<Rank>& /*at*/, Lanes<W, 1> /*lanes*/) const {
    return repeated<K>(simd::splat<W>(value));
  }

  template <int K, int W>
  SEGUE_INLINE Columns<T, W, K> picked(const Index<Rank>& /*at*/, const Array<index_t, W>& /*picks*/) const {
    return repeated<K>(simd::splat<W>(value));
  }
};

template <class E>
inline constexpr bool is_constant = false;
template <class T, int Rank>
inline constexpr bool is_constant<Constant<T, Rank>> = true;

template <class T>
struct Counting : Generator<T, 1, 8> {
  index_t step;

  SEGUE_INLINE T get(const Index<1>& at) const { return simd::convert<T>(at[0] * step); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<1>& at, Lanes<W, N> lanes) const {
    if (step == 0) return simd::splat_tile(get(at), lanes);
    Tile<T, W, N> tile;
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) tile[k] = simd::convert<T>(simd::count_from<W>(at[0] + lanes.offset(k)));
    return tile;
  }
};

template <int W, int N>
SEGUE_INLINE Tile<index_t, W, N> load_widened(const IndexPointer::Narrow* from, Lanes<W, N> lanes) {
  const auto narrow = simd::load_tile(from, lanes);
  Tile<index_t, W, N> tile;
  SEGUE_UNROLL
  for (int k = 0; k < N; ++k) tile[k] = simd::convert<index_t>(narrow[k]);
  return tile;
}

/// The entry at each position of a plan.
struct EntriesInOrder : Generator<index_t, 1, 8> {
  IndexPointer order;
  index_t step;

  SEGUE_INLINE index_t get(const Index<1>& at) const { return order != nullptr ? order[at[0] * step] : at[0] * step; }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<index_t, W, N> load(const Index<1>& at, Lanes<W, N> lanes) const {
    if (order.is_narrow() && step == 1) return load_widened(order.narrow() + at[0], lanes);
    return load_by_element<0>(*this, at, lanes);
  }
};

/// The segment of each entry of a plan.
struct SegmentIds : Evaluator<index_t, 1> {
  IndexPointer ids;
  const index_t* offsets;
  const index_t* signposts;
  int signpost_shift;
  index_t step;

  SEGUE_INLINE index_t get(const Index<1>& at) const {
    const index_t entry = at[0] * step;
    if (__builtin_expect(ids.is_narrow(), 1)) return ids.narrow()[entry];
    if (ids != nullptr) return ids.wide()[entry];
    const index_t* around = signposts + (entry >> signpost_shift);
    return Grouping{0, 0, offsets}.segment_at(entry, around[0], around[1]);
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<index_t, W, N> load(const Index<1>& at, Lanes<W, N> lanes) const {
    if (ids.is_narrow() && step == 1) return load_widened(ids.narrow() + at[0], lanes);
    if (ids == nullptr) {
      // Without ids each entry is a search, and most tiles lie within one segment.
      const index_t first = get(at);
      if (at[0] * step + lanes.count() <= offsets[first + 1]) return simd::splat_tile(first, lanes);
    }
    return load_by_element<0>(*this, at, lanes);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<1>& at, Lanes<W, N> /*lanes*/) const {
    if (ids.is_narrow()) simd::prefetch<Into>(simd::displaced(ids.narrow(), at[0]));
  }

  static int join(const Index<1>& /*extents*/) { return 1; }
};

inline SegmentIds ids_of_plan(const Plan& plan, index_t step) {
  return {{}, plan.ids, plan.grouping.offsets, plan.signposts.data, plan.signpost_shift, step};
}

SEGUE_HOST_INLINE bool has_unit_steps(const SegmentIds& plan) { return plan.ids.is_narrow() && plan.step == 1; }

}  // namespace segue::detail::inline SEGUE_TARGET
