#pragma once

#include <segue/evaluators/aligned.hpp>
#include <segue/evaluators/assignment.hpp>
#include <segue/evaluators/nearer_axis.hpp>
#include <segue/evaluators/short_rows.hpp>
#include <segue/kernels/device/call.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// How many neighbouring elements make one 16-byte load. Heavy expressions are not bound by their loads, and keep to
/// one.
template <class E>
inline constexpr int device_tile =
    E::weight < max_inlined_weight / 2 && sizeof(value_t<E>) >= 2 && sizeof(value_t<E>) <= 8
        ? static_cast<int>(16 / sizeof(value_t<E>))
        : 1;

/// One thread takes a whole row that is computed at once.
template <int K, class E>
inline constexpr int device_tile<ShortRows<K, true, E>> = K;

/// Whether a tile is 16 aligned bytes, and not such a row.
template <class E, int N>
inline constexpr bool is_wide = N > 1 && !is_short_rows<E>;

template <bool IsWide, class T, int Rank, int N>
SEGUE_INLINE void store_at(const Target<T, Rank>& target, const Index<Rank>& at, const Array<T, N>& tile) {
  if constexpr (IsWide) {
    store_aligned(target.address(at), tile);
  } else {
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) *target.address(moved<Rank - 1>(at, k)) = tile[k];
  }
}

template <int N, class E>
SEGUE_INLINE Array<value_t<E>, N> tile_at(const E& evaluator, const Index<E::rank>& at) {
  if constexpr (N == 1) {
    return {evaluator.get(at)};
  } else {
    return evaluator.template load<E::rank - 1>(at, Lanes<1, N>{});
  }
}

/// Whether aligned tiles of `N` cover the target of an assignment.
template <int N, class E>
bool takes_tiles(const Assignment<E>& work) {
  return work.extents[E::rank - 1] % N == 0 && has_aligned_tiles<N>(work.target.data, work.target.strides) &&
         (E::rank > 1 || work.target.rows == nullptr);
}

/// Neighbouring threads take neighbouring tiles, so their loads and stores coalesce.
template <class E, int N>
struct MapKernel {
  Assignment<E> work;
  bool is_column_major = false;

  SEGUE_INLINE void operator()(index_t tile) const {
    const Index<E::rank> at = unravel(tile * N, work.extents, N == 1 && is_column_major);
    if (work.target.has_place_for(at)) store_at<is_wide<E, N>>(work.target, at, tile_at<N>(work.source, at));
  }
};

template <class Space, class E>
void run_map(DeviceCall<Space>& call, const Label& label, const Assignment<E>& work) {
  constexpr int tile = device_tile<E>;
  const index_t size = product(work.extents);
  if constexpr (is_wide<E, tile>) {
    bool can = takes_tiles<tile>(work);
    const auto source = aligned<tile>(work.source, can);
    if (can)
      return for_each(call, label, size / tile,
                      MapKernel<std::remove_const_t<decltype(source)>, tile>{{source, work.extents, work.target}});
  } else if constexpr (tile > 1) {
    return for_each(call, label, size / tile, MapKernel<E, tile>{work});
  }
  if constexpr (is_wide<E, tile> || tile == 1) {
    // Scattered stores cost more than scattered loads, so the target breaks a tie.
    const int target = E::rank > 1 ? vote_of_strides(work.target.strides[0], work.target.strides[E::rank - 1]) : 0;
    for_each(call, label, size, MapKernel<E, 1>{work, 2 * votes_for_first_axis(work.source) + 3 * target > 0});
  }
}

/// Several assignments at one coordinate. All the values are read before any is written.
template <class... E>
struct Assignments {
  SEGUE_INLINE static void at(const auto& /*at*/) {}
};

template <class First, class... Rest>
struct Assignments<First, Rest...> {
  First source;
  Target<value_t<First>, First::rank> target;
  Assignments<Rest...> rest;

  SEGUE_INLINE void at(const Index<First::rank>& at) const {
    const value_t<First> value = source.get(at);
    rest.at(at);
    *target.address(at) = value;
  }
};

template <class First, class... Rest>
Assignments<First, Rest...> followed_by(const First& source, const Target<value_t<First>, First::rank>& target,
                                        const Assignments<Rest...>& rest) {
  return {source, target, rest};
}

template <class Work, int Rank>
struct SeveralMapsKernel {
  Work work;
  Index<Rank> extents;
  bool is_column_major;

  SEGUE_INLINE void operator()(index_t position) const { work.at(unravel(position, extents, is_column_major)); }
};

template <class Space, int Rank, class... E>
void run_maps(DeviceCall<Space>& call, const Label& label, const Index<Rank>& extents, const Assignments<E...>& work) {
  const bool is_column_major = vote_of_strides(work.target.strides[0], work.target.strides[Rank - 1]) > 0;
  for_each(call, label, product(extents), SeveralMapsKernel<Assignments<E...>, Rank>{work, extents, is_column_major});
}

// A reduction's results go to a store, as `store.write<IsWide>(position, tile)`.

template <class T>
struct StoreResult {
  T* data;

  template <int N>
  bool takes() const {
    return has_aligned_tiles<N>(data, Index<1>{1});
  }

  template <bool IsWide, int N>
  SEGUE_INLINE void write(index_t position, const Array<T, N>& results) const {
    store_at<IsWide>(Target<T, 1>{data, {1}}, {position}, results);
  }
};

/// Runs the element-wise work that is fused onto a stage, on results that are still in registers.
template <class T, class E>
struct FinishResult {
  Assignment<E> epilogue;

  template <int N>
  bool takes() const {
    return takes_tiles<N>(epilogue);
  }

  template <bool IsWide, int N>
  SEGUE_INLINE void write(index_t position, const Array<T, N>& results) const {
    if constexpr (IsWide || N == 1) {
      E source = epilogue.source;
      for_each_pending<T>(source, [&](auto& handed) SEGUE_INLINE_LAMBDA {
        SEGUE_UNROLL
        for (int k = 0; k < N; ++k) handed.values[k] = results[k];
      });
      const Index<E::rank> at = unravel(position, epilogue.extents);
      if (epilogue.target.has_place_for(at)) store_at<IsWide>(epilogue.target, at, tile_at<N>(source, at));
    } else {
      SEGUE_UNROLL
      for (int k = 0; k < N; ++k) write<false>(position + k, Array<T, 1>{results[k]});
    }
  }
};

template <class Space, class T>
StoreResult<T> sink_to(DeviceCall<Space>& /*call*/, T* data) {
  return {data};
}

template <class T, class Space, class E, class Run>
void with_epilogue(DeviceCall<Space>& /*call*/, const Assignment<E>& epilogue, const Run& run) {
  run(FinishResult<T, E>{epilogue});
}

}  // namespace segue::detail::inline SEGUE_TARGET
