#pragma once

#include <cstdint>
#include <limits>
#include <segue/evaluators/assignment.hpp>
#include <segue/evaluators/gathered.hpp>
#include <segue/evaluators/generated.hpp>
#include <segue/functions/logic.hpp>
#include <segue/kernels/host/stream.hpp>
#include <segue/kernels/host/tasks.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// How many steps ahead a kernel prefetches into each cache.
inline constexpr index_t far_steps = 32;
inline constexpr index_t near_steps = 14;

/// Covers the columns `[begin, end)` with tiles of at most `N` packs. Calls `f(first, tiles, lanes)` for each stretch
/// of equal tiles.
template <int W, int N, class F>
SEGUE_HOST_INLINE void cover_with_tiles(index_t begin, index_t end, const F& f) {
  while (end - begin >= Lanes<W, N>::fewest) {
    const Lanes<W, N> lanes{smaller(index_t{N} * W, end - begin)};
    const index_t tiles = larger(1, (end - begin) / (index_t{N} * W));
    f(begin, tiles, lanes);
    begin += tiles * lanes.count();
  }
  if constexpr (N > 1) cover_with_tiles<W, N / 2>(begin, end, f);
}

/// Tiles at equal distances along one axis.
template <int Rank>
struct Walk {
  Index<Rank> start;
  Index<Rank> step;
  index_t steps;
  /// How many more steps would stay within the extents.
  index_t spare_steps;
};

template <class E, int W, int N>
SEGUE_NOINLINE void map_tiles(const Assignment<E>& shared, const Walk<E::rank>& walk, const Lanes<W, N> lanes) {
  constexpr int last = E::rank - 1;
  // Copies, so that the compiler need not fear that a store has changed them.
  const Assignment<E> work = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  const Index<E::rank> step = walk.step;
  const index_t last_with_prefetch = far_steps - walk.spare_steps;
  const auto loop = [&]() SEGUE_INLINE_LAMBDA {
    Index<E::rank> at = walk.start;
    for (index_t left = walk.steps; left > 0; --left, at = advanced(at, step, 1)) {
      if (__builtin_expect(left > last_with_prefetch, 1)) {
        work.source.template prefetch<last, Cache::second>(advanced(at, step, far_steps), lanes);
        if constexpr (last > 0)
          work.source.template prefetch<last, Cache::first>(advanced(at, step, near_steps), lanes);
      }
      work.target.store(at, work.source.template load<last>(at, lanes), lanes);
    }
  };
  if constexpr (is_plain_rows<E> && N == 1 && W > 1) {
    // Narrow rows are nothing but bookkeeping, and in this copy of the loop the compiler knows most of it.
    const bool is_down_column = step[0] == 1 && step[1] == 0;
    if (is_down_column && has_unit_steps(work.source) && work.target.strides[1] == 1 && work.target.rows == nullptr)
      return loop();
  }
  loop();
}

/// Does the part of an assignment at the row-major positions `[first, first + count)`. Long lines are walked along.
/// Short ones are walked across, one column of tiles after another, so that the inner loop has one form of tile.
template <class E>
SEGUE_NOINLINE void map_range(const Assignment<E>& work, index_t first, index_t count) {
  constexpr int last = E::rank - 1;
  constexpr int width = reads_by_element<E> ? 1 : simd::lanes_for<E::lane_bytes>;
  // Large tiles cost compile time, but finding a gathered row pays only for a whole cache line.
  constexpr bool needs_two = last > 0 && width > 1 && simd::register_bytes < 64 && E::weight <= 8;
  constexpr int packs = E::weight <= 4 && !Text<value_t<E>> ? 4 : needs_two ? 2 : 1;
  constexpr index_t max_slab = 512;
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
      Walk<E::rank> walk{at, {}, slabs, room - slabs};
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
      cover_with_tiles<width, packs>(at[last], at[last] + columns, walk_tiles);
    first += slabs * slab;
    count -= slabs * slab;
  }
}

template <class E>
void run_map(HostCall& call, const Label& label, const Assignment<E>& work) {
  if constexpr (is_plain_rows<E>) {
    if (work.extents[1] == 1) {
      const Target<value_t<E>, 1> column{work.target.data, {work.target.strides[0]}, work.target.rows};
      return run_map(call, label, assignment(only_column(work.source), Index<1>{work.extents[0]}, column));
    }
  }
  call.run_shares(label, Shares::by_work(product(work.extents)),
                  [&](index_t begin, index_t end) { map_range(work, begin, end - begin); });
}

/// Makes an evaluator a `Source`, which refers to this object.
template <class E>
class Stream {
  using T = value_t<E>;
  using Work = decltype(assignment(std::declval<E>(), Index<E::rank>{}, Target<T, E::rank>{}));

 public:
  Stream(const E& evaluator, const Index<E::rank>& extents)
      : work_(assignment(evaluator, extents, row_major_target<T>(nullptr, extents))),
        in_memory_(contiguous_data(evaluator, extents)) {}

  void operator()(index_t first, index_t count, T* to) const {
    Work work = work_;
    work.target.data = simd::displaced(to, -first);
    map_range(work, first, count);
  }

  Source<T> source() const { return {in_memory_, *this, is_constant<E>}; }

 private:
  Work work_;
  const T* in_memory_;
};

/// Indices as a stream of `Id`. An unsigned one that does not fit `index_t` reads as negative.
template <class Id, class E>
auto index_stream(const E& indices, const Index<E::rank>& extents) {
  if constexpr (std::is_same_v<value_t<E>, Id>) {
    return Stream(indices, extents);
  } else {
    return Stream(mapped<Id>(fn::Cast{}, indices), extents);
  }
}

/// The kernels that look at every index a pack at a time take two types, so that 32-bit ones fill twice the lanes.
template <class E>
using packed_id_t = std::conditional_t<(std::numeric_limits<value_t<E>>::digits < 32), std::int32_t, index_t>;

template <class T>
Sink<T> sink_to(HostCall& /*call*/, T* data) {
  return {data, {}};
}

/// Calls `run(sink)` with a sink that feeds a stage's results, of type `T`, to the assignment that waits for them.
template <class T, class E, class Run>
void with_epilogue(HostCall& /*call*/, const Assignment<E>& epilogue, const Run& run) {
  const auto finish = [&](index_t first, index_t count, const T* values) {
    Assignment<E> work = epilogue;
    point_at(work.source, simd::displaced(values, -first));
    map_range(work, first, count);
  };
  run(Sink<T>{nullptr, finish});
}

}  // namespace segue::detail::inline SEGUE_TARGET
