#pragma once

// The map kernel for one block of a graph's step. A graph has many small steps whose data is in the cache, so this has
// one form of tile and compiles several times sooner than `map_range`.

#include <segue/kernels/host/map_rows.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// Writes `count` elements along `Axis` to contiguous memory.
template <int Axis, class E>
SEGUE_HOST_INLINE void map_line(const E& source, const Index<E::rank>& at, index_t count, value_t<E>* to) {
  constexpr int width = simd::lanes_for<E::lane_bytes>;
  index_t i = 0;
  if constexpr (E::weight <= 4 && width > 1) {
    for (; i + 2 * width <= count; i += 2 * width)
      simd::store_tile(to + i, source.template load<Axis>(moved<Axis>(at, i), Lanes<width, 2>{}), Lanes<width, 2>{});
  }
  for (; i < count; i += width) {
    const Lanes<width, 1> lanes{smaller(width, count - i)};
    simd::store_first(to + i, load_pack<Axis>(source, moved<Axis>(at, i), lanes), lanes.count());
  }
}

/// Moves to the next element of a row.
template <int Rank>
SEGUE_HOST_INLINE void next_column([[maybe_unused]] Index<Rank>& at, [[maybe_unused]] const Index<Rank>& extents) {
  if constexpr (Rank > 1) {
    if (++at[Rank - 1] < extents[Rank - 1] || Rank == 2) return;
    at[Rank - 1] = 0;
    next_line<1>(at, extents);
  }
}

/// Writes `extents[0]` rows, from `first` on, to a block that is kept by rows or by columns.
template <class E>
SEGUE_NOINLINE void map_block(const E& shared, const Index<E::rank>& extents, index_t first,
                              const Target<value_t<E>, E::rank> to) {
  constexpr int last = E::rank - 1;
  // A copy, so that the compiler need not fear that a store has changed it.
  const E source = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  Index<E::rank> at{};
  if (last == 0 || to.strides[0] == 1) {
    for (index_t columns = product(extents, 1); columns > 0; --columns, next_column(at, extents))
      map_line<0>(source, moved<0>(at, first), extents[0], to.address(at));
  } else if constexpr (last > 0) {
    for (index_t lines = product(extents, 0, last); lines > 0; --lines, next_line(at, extents))
      map_line<last>(source, moved<0>(at, first), extents[last], to.address(at));
  }
}

template <int K, bool IsRowwise, class E>
void map_block(const ShortRows<K, IsRowwise, E>& source, const Index<2>& extents, index_t first,
               Target<value_t<E>, 2> to) {
  if constexpr (!IsRowwise) {
    if (to.strides[0] != 1) return map_block(source.rows(), extents, first, to);
  }
  to.data = simd::displaced(to.data, -first * to.strides[0]);
  map_rows<K>(source.rows(), to, first * K, extents[0] * K);
}

/// Writes the rows `order[0]`, `order[1]` and so on.
template <class E>
void map_block_in_order(const E& source, Index<E::rank> extents, IndexPointer order, Target<value_t<E>, E::rank> to) {
  const index_t rows = std::exchange(extents[0], 1);
  for (index_t i = 0; i < rows; ++i, to.data = simd::displaced(to.data, to.strides[0])) {
    if (E::rank > 1 && to.strides[0] != 1) {
      map_block(source, extents, order[i], to);
    } else {
      Index<E::rank> at{};
      for (index_t columns = product(extents); columns > 0; --columns, next_column(at, extents))
        *to.address(at) = source.get(moved<0>(at, order[i]));
    }
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
