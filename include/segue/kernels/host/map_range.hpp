#pragma once

// The inner loops of a map.

#include <cstdint>
#include <segue/evaluators/assignment.hpp>
#include <segue/evaluators/gathered.hpp>
#include <segue/kernels/host/map_rows.hpp>
#include <segue/kernels/host/tiling.hpp>
#include <segue/simd/stream.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class E>
inline constexpr int map_lanes = reads_by_element<E> ? 1 : simd::lanes_for<E::lane_bytes>;

/// Large tiles cost compile time, but finding a gathered row pays only for a whole cache line.
template <class E>
inline constexpr int map_packs = E::weight <= 4 && !Text<value_t<E>>                                              ? 4
                                 : E::rank > 1 && map_lanes<E> > 1 && simd::register_bytes < 64 && E::weight <= 8 ? 2
                                                                                                                  : 1;

/// Tiles at equal distances along one axis.
template <int Rank>
struct Walk {
  Index<Rank> start;
  Index<Rank> step;
  index_t steps;
  /// How many more steps would stay within the extents.
  index_t spare_steps;
  bool may_stream = false;
};

/// Whether every tile of a walk fills whole cache lines of the target.
template <class T, int Rank, int W, int N>
bool fills_lines(const Target<T, Rank>& target, const Walk<Rank>& walk, Lanes<W, N> lanes) {
  return lanes.count() == W * N && target.rows == nullptr && target.strides[Rank - 1] == 1 &&
         reinterpret_cast<std::uintptr_t>(target.address(walk.start)) % 64 == 0 &&
         dot(walk.step, target.strides) * index_t{sizeof(T)} % 64 == 0;
}

template <class E, int W, int N>
SEGUE_NOINLINE void map_tiles(const Assignment<E>& shared, const Walk<E::rank>& walk, const Lanes<W, N> lanes) {
  constexpr int last = E::rank - 1;
  // Copies, so that the compiler need not fear that a store has changed them.
  const Assignment<E> work = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  // A tile of single elements is so soon done that they must be asked for from further ahead.
  constexpr index_t far = reads_by_element<E> ? 2 * far_steps : far_steps;
  const index_t last_with_prefetch = far - walk.spare_steps;
  // Heavier work does not wait for memory.
  constexpr bool can_stream = E::weight <= 4 && simd::can_stream<value_t<E>, W, N>;
  bool streams = false;
  if constexpr (can_stream) streams = walk.may_stream && fills_lines(work.target, walk, lanes);
  const auto loop = [&](const Lanes<W, N> form, const Index<E::rank> step) SEGUE_INLINE_LAMBDA {
    Index<E::rank> at = walk.start;
    for (index_t left = walk.steps; left > 0; --left, at = advanced(at, step, 1)) {
      if (__builtin_expect(left > last_with_prefetch, 1)) {
        if constexpr (reads_by_element<E>)
          work.source.template prefetch<no_axis, Cache::first>(advanced(at, step, 3 * far), form);
        work.source.template prefetch<last, Cache::second>(advanced(at, step, far), form);
        if constexpr (last > 0) work.source.template prefetch<last, Cache::first>(advanced(at, step, near_steps), form);
      }
      const auto tile = work.source.template load<last>(at, form);
      if constexpr (can_stream) {
        if (streams) {
          stream_tile(work.target.address(at), tile, form);
          continue;
        }
      }
      work.target.store(at, tile, form);
    }
  };
  if constexpr (is_stored_rows<E> && N == 1 && W > 1) {
    // Narrow rows are nothing but bookkeeping, and in this copy of the loop the compiler knows most of it.
    const bool is_down_column = walk.step[0] == 1 && walk.step[1] == 0;
    if (is_down_column && has_unit_steps(work.source) && work.target.strides[1] == 1 && work.target.rows == nullptr) {
      // As in the private tables, each width that fills no pack has a loop of its own.
      const auto unrolled = [&]<int... Less>(std::integer_sequence<int, Less...>) SEGUE_INLINE_LAMBDA {
        constexpr int most = fewer(W, simd::narrowest_pack) - 1;
        return ((lanes.count() == most - Less && (loop({most - Less}, {1, 0}), true)) || ...);
      };
      if (unrolled(std::make_integer_sequence<int, fewer(W, simd::narrowest_pack) - 2>{})) return;
      return loop(lanes, {1, 0});
    }
  } else if constexpr (reads_by_element<E> && N == map_packs<E> && N > 1) {
    // So are single elements.
    if (walk.step[last] == N && has_unit_steps(work.source) && work.target.strides[last] == 1 &&
        work.target.rows == nullptr)
      return loop(lanes, moved<last>(Index<E::rank>{}, N));
  }
  loop(lanes, walk.step);
}

/// Does the part of an assignment at the row-major positions `[first, first + count)`. Long lines are walked along.
/// Short ones are walked across, one column of tiles after another, so that the inner loop has one form of tile.
/// A caller that sets `may_stream` must then call `simd::finish_streams`.
template <class E>
SEGUE_NOINLINE void map_range(const Assignment<E>& work, index_t first, index_t count, bool may_stream = false) {
  constexpr int last = E::rank - 1;
  // Single elements gain nothing from a walk across, and a walk along has a loop of its own.
  constexpr index_t max_slab = reads_by_element<E> ? 31 : 512;
  // So few that they stay in the cache from one column of tiles to the next.
  constexpr index_t max_elements_across = 4096;
  const Index<E::rank>& extents = work.extents;

  while (count > 0) {
    Index<E::rank> at = unravel(first, extents);
    // A slab is all that has one coordinate on `axis`.
    int axis = last;
    index_t slab = 1;
    while (axis > 0 && at[axis] == 0 && slab * extents[axis] <= smaller(count, max_slab)) slab *= extents[axis--];
    const index_t room = extents[axis] - at[axis];
    const index_t slabs = smaller(room, axis == last ? count : smaller(count, max_elements_across) / slab);

    const auto walk_tiles = [&](index_t column, index_t tiles, auto lanes) {
      Walk<E::rank> walk{at, {}, slabs, room - slabs, may_stream};
      walk.start[last] = column;
      walk.step[axis] = 1;
      if (axis == last) {
        constexpr index_t whole_tile = decltype(lanes){}.elements;
        walk.step[last] = whole_tile;
        walk.steps = std::exchange(tiles, 1);
        walk.spare_steps = (extents[last] - column) / whole_tile - walk.steps;
      }
      for (; tiles > 0; --tiles, walk.start[last] += lanes.count()) map_tiles(work, walk, lanes);
    };
    const index_t columns = axis == last ? slabs : extents[last];
    for (index_t done = 0; done < slab; done += columns, next_line(at, extents))
      cover_with_tiles<map_lanes<E>, map_packs<E>>(at[last], at[last] + columns, walk_tiles);
    first += slabs * slab;
    count -= slabs * slab;
  }
}

template <int K, bool IsRowwise, class E>
void map_range(const Assignment<ShortRows<K, IsRowwise, E>>& work, index_t first, index_t count,
               bool may_stream = false) {
  if constexpr (!IsRowwise) {
    // Lanes along a row need no shuffles, so they are better where it fills them, unless it is so short that the work
    // for each entry, which they would do one entry at a time, is most of the cost.
    constexpr int lanes = simd::lanes_for<E::lane_bytes>;
    const bool is_along_memory =
        work.target.strides[1] == 1 &&
        (is_stored_rows<E> || K > (E::weight <= 4 ? lanes / 2 : simd::lanes_for<row_lane_bytes>));
    if (work.extents[0] == 1 || is_along_memory)
      return map_range(Assignment<E>{work.source.rows(), work.extents, work.target}, first, count, may_stream);
  }
  map_rows<K>(work.source.rows(), work.target, first, count);
}

}  // namespace segue::detail::inline SEGUE_TARGET
