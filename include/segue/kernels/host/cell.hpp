#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/kernels/host/sink.hpp>
#include <segue/kernels/host/source.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

struct NoCount {};

/// One result in the making, in the wide type, for kernels that meet a segment's entries one at a time.
template <class R>
struct Cell {
  using Total = typename R::Total;

  /// A `float` would halve a table, but could not keep the promise of accuracy at any length.
  Total state;
  [[no_unique_address]] std::conditional_t<reducers::needs_count<R>, index_t, NoCount> count;

  SEGUE_HOST_INLINE static Cell empty(const R& reducer) { return {simd::convert<Total>(reducer.identity()), {}}; }

  SEGUE_HOST_INLINE void add(const R& reducer, const typename R::Input& value) {
    state = reducer.combine(state, simd::convert<Total>(reducer.lift(value)));
    if constexpr (reducers::needs_count<R>) ++count;
  }

  SEGUE_HOST_INLINE void merge(const R& reducer, const Cell& other) {
    state = reducer.combine(state, other.state);
    if constexpr (reducers::needs_count<R>) count += other.count;
  }

  SEGUE_HOST_INLINE typename R::Result result(const R& reducer) const {
    if constexpr (reducers::needs_count<R>) return reducers::result_of(reducer, state, count);
    return reducers::finish(reducer, state, 0);
  }
};

/// Whether a row of cells is a row of numbers, which packs can update.
template <class R>
inline constexpr bool has_packed_cells =
    !reducers::needs_count<R> && reducers::takes_packs<R> && RealOrInteger<typename R::Total>;

template <class R>
inline constexpr int cell_lanes =
    simd::lanes_for<simd::lane_bytes<typename R::Total>, simd::lane_bytes<typename R::Input>>;

template <int W, class R>
SEGUE_HOST_INLINE void add_pack(const R& reducer, Cell<R>* cells, const typename R::Input* values) {
  static_assert(sizeof(Cell<R>) == sizeof(typename R::Total));
  const auto terms = simd::convert<typename R::Total>(reducer.lift(simd::load<W>(values)));
  simd::store(&cells->state, reducer.combine(simd::load<W>(&cells->state), terms));
}

/// Adds one entry, of `width` elements, to its segment's cells.
template <class R>
SEGUE_HOST_INLINE void add_row(const R& reducer, Cell<R>* cells, const typename R::Input* values, int width) {
  int k = 0;
  if constexpr (has_packed_cells<R>) {
    // Whole packs only, in falling sizes: the next entry's load would stall behind a masked store.
    constexpr int lanes = cell_lanes<R>;
    for (; k + lanes <= width; k += lanes) add_pack<lanes>(reducer, cells + k, values + k);
    if constexpr (lanes > simd::narrowest_pack && Real<typename R::Total> && sizeof(typename R::Input) >= 4) {
      for (; k + simd::narrowest_pack <= width; k += simd::narrowest_pack)
        add_pack<simd::narrowest_pack>(reducer, cells + k, values + k);
    }
  }
  for (; k < width; ++k) {
    if (!__builtin_constant_p(width)) simd::keep_loop(k);
    cells[k].add(reducer, values[k]);
  }
}

/// Writes the results of `count` cells, which begin at the row-major position `first`.
template <class R>
void write_cells(const R& reducer, const Cell<R>* cells, index_t first, index_t count,
                 const Sink<typename R::Result>& sink) {
  for_each_block(0, count, sink.capacity, [&](index_t begin, index_t length) {
    sink.write(first + begin, length, [&](typename R::Result* __restrict to) {
      for (index_t i = 0; i < length; ++i) to[i] = cells[begin + i].result(reducer);
    });
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
