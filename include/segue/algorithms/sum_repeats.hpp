#pragma once

// Undoes a broadcast that only the run-time extents show. Most gradients must compile this and few ever run it, so it
// reads one element at a time, which keeps it small.

#include <segue/algorithms/backend.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// Item `i` sums one chunk of the repeats of one cell.
template <class E>
struct SumChunk {
  E data;
  Index<E::rank> cells;
  Index<E::rank> repeats;
  index_t chunk;
  double* to;

  SEGUE_INLINE void operator()(index_t i) const {
    const Index<E::rank> cell = unravel(i % product(cells), cells);
    const index_t first = i / product(cells) * chunk;
    Index<E::rank> repeat = unravel(first, repeats);
    // Adding to -0 changes nothing, not even the sign of a zero.
    double total = -0.0;
    for (index_t left = smaller(chunk, product(repeats) - first); left > 0; --left) {
      total += simd::convert<double>(data.get(advanced(cell, repeat, 1)));
      if (++repeat[E::rank - 1] < repeats[E::rank - 1]) continue;
      repeat[E::rank - 1] = 0;
      next_line(repeat, repeats);
    }
    to[i] = total;
  }
};

template <class T>
struct SumChunks {
  const double* chunk_totals;
  index_t chunks;
  index_t cells;
  double start;
  T* to;

  SEGUE_INLINE void operator()(index_t cell) const {
    double total = start;
    for (index_t chunk = 0; chunk < chunks; ++chunk) total += chunk_totals[chunk * cells + cell];
    to[cell] = simd::convert<T>(total);
  }
};

/// Sums `data`, of the extents `whole`, along the axes on which `cells` differs from them.
template <class AnyCall, class E>
SEGUE_NOINLINE void sum_repeats(AnyCall& call, const E& data, const Index<E::rank>& whole, const Index<E::rank>& cells,
                                double start, value_t<E>* result) {
  constexpr index_t max_chunks = 1024;
  Index<E::rank> repeats{};
  for (int axis = 0; axis < E::rank; ++axis) repeats[axis] = cells[axis] == whole[axis] ? 1 : whole[axis];
  const index_t chunk = larger(block_entries, ceil_div(product(repeats), max_chunks));
  const index_t chunks = ceil_div(product(repeats), chunk);
  const index_t count = product(cells);
  const Buffer<double> totals = call.template scratch<double>("pieces", chunks, count);
  for_each(call, {"unbroadcast", "fused sums of repeated elements"}, chunks * count,
           SumChunk<E>{data, cells, repeats, chunk, totals.data}, larger(1, smaller(chunk, product(repeats))));
  for_each(call, {"fold", "pieces of long segments"}, count,
           SumChunks<value_t<E>>{totals.data, chunks, count, start, result});
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
