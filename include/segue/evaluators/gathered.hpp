#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/evaluators/strided.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether indices cost so much to work out that a gather takes them a pack at a time.
template <class Indices>
inline constexpr bool are_computed = Indices::weight >= 12;

/// `Table` read at `Indices`, which pick along `Count` axes from `First` on. Unless `IsGuarded`, the indices have been
/// checked or vouched for.
template <int First, int Count, bool AreTuples, bool IsGuarded, class Table, class Indices>
struct Gathered : Evaluator<value_t<Table>, Table::rank - Count + Indices::rank - (AreTuples ? 1 : 0),
                            simd::widest(Table::lane_bytes, are_computed<Indices> ? Indices::lane_bytes : 0),
                            Table::weight + Indices::weight> {
  using T = value_t<Table>;
  static constexpr int index_axes = Indices::rank - (AreTuples ? 1 : 0);
  static constexpr int slice_axes = Table::rank - First - Count;
  static constexpr int rank = First + index_axes + slice_axes;

  Table table;
  Indices indices;
  Index<Count> limits;
  T fill;
  /// The table is small enough to stay in some cache, so it is not fetched from far ahead.
  bool is_cached;

  SEGUE_INLINE T get(const Index<rank>& at) const {
    Index<Table::rank> source = around_picks(at);
    if (!pick(at, source)) return fill;
    return table.get(source);
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<rank>& at, Lanes<W, N> lanes) const {
    if constexpr (table_axis(Axis) == no_axis && picks_by_packs<W> && are_computed<Indices>) {
      auto picks = simd::spill(indices.template load<Axis - First>(index_position(at), lanes), lanes);
      return simd::tabulate<T>(lanes, [&](int i) SEGUE_INLINE_LAMBDA { return get_picked(at, picks[i]); });
    } else if constexpr (table_axis(Axis) == no_axis) {
      return load_by_element<Axis>(*this, at, lanes);
    } else {
      Index<Table::rank> source = around_picks(at);
      if (!pick(at, source)) return simd::splat_tile(fill, lanes);
      return table.template load<table_axis(Axis)>(source, lanes);
    }
  }

  template <int W>
  static constexpr bool picks_by_packs = Count == 1 && !AreTuples && W <= simd::lanes_for<Indices::lane_bytes>;

  /// Rows of tensors, or of element-wise work on them, one for each index.
  template <int Axis, int K, int W>
    requires(picks_by_packs<W> && First == 0 && Axis < index_axes && slice_axes > 0 && HasPickedRows<Table, W>)
  SEGUE_INLINE Columns<T, W, K> columns(const Index<rank>& at, Lanes<W, 1> lanes) const {
    if constexpr (W > 1) prefetch<no_axis, Cache::first>(moved<Axis>(at, entries_ahead), Lanes<1, 1>{});
    auto picks = simd::spill(Tile<value_t<Indices>, W, 1>{load_pack<Axis>(indices, index_position(at), lanes)}, lanes);
    bool are_good = lanes.count() == W;
    Array<index_t, W> rows;
    SEGUE_UNROLL
    for (int i = 0; i < W; ++i) {
      rows[i] = simd::convert<index_t>(picks[i]);
      if constexpr (IsGuarded) are_good &= in_range(rows[i], limits[0]);
    }
    if (__builtin_expect(are_good, 1)) return table.template picked<K>(around_picks(at), rows);
    return columns_by_element<K>(at, lanes, [&](int i, int) SEGUE_INLINE_LAMBDA { return picks[i]; });
  }

  /// A stencil: a row of indices for each entry.
  template <int Axis, int K, int W>
    requires(picks_by_packs<W> && First == 0 && slice_axes == 0)
  SEGUE_INLINE Columns<T, W, K> columns(const Index<rank>& at, Lanes<W, 1> lanes) const {
    auto picks = simd::spill(load_columns<Axis, K>(indices, at, lanes), Lanes<W, K>{});
    const auto pick_at = [&](int i, int k) SEGUE_INLINE_LAMBDA { return picks[k * W + i]; };
    if (Table::weight > 2 || __builtin_expect(lanes.count() < W, 0)) return columns_by_element<K>(at, lanes, pick_at);
    Columns<T, W, K> result;
    SEGUE_UNROLL
    for (int k = 0; k < K; ++k) {
      result[k] = simd::assemble<T, W>([&](int i) SEGUE_INLINE_LAMBDA { return get_picked(at, pick_at(i, k)); });
    }
    return result;
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<rank>& at, Lanes<W, N> lanes) const {
    if constexpr (table_axis(Axis) == no_axis)
      indices.template prefetch<no_axis, Into>(index_position(at), Lanes<1, 1>{});
    if constexpr (First > 0 && slice_axes == 0 && Count == 1 && Axis == rank - 1 && Into == Cache::second &&
                  is_plain_table) {
      // The picks jump about within a line, so the next one is fetched as this one is walked.
      Index<Table::rank> next = moved<First - 1>(around_picks(at), 1);
      next[First] = at[Axis];
      table.template prefetch<no_axis, Cache::first>(next, Lanes<1, 1>{});
    }
    if (Into == Cache::second && is_cached) return;
    if constexpr (table_axis(Axis) != no_axis) {
      prefetch_picked<table_axis(Axis), Into>(at, lanes);
    } else if constexpr (Axis != no_axis && Into == Cache::second && !are_computed<Indices>) {
      for (int i = 0; i < lanes.count(); ++i) {
        if constexpr (W > 1) simd::keep_loop(i);
        prefetch_picked<no_axis, Into>(moved<Axis>(at, i), Lanes<1, 1>{});
      }
    }
  }

  int join(const Index<rank>& extents) {
    if constexpr (slice_axes > 1) return fewer(slice_axes, table.join(around_picks(extents)));
    return 1;
  }

  static constexpr int table_axis(int axis) {
    if (axis < First) return axis;
    return axis < First + index_axes ? no_axis : axis - index_axes + Count;
  }

 private:
  /// Asking for a place outside it reads nothing.
  static constexpr bool is_plain_table = std::is_same_v<Table, Strided<T, Table::rank>>;

  SEGUE_INLINE static Index<Table::rank> around_picks(const Index<rank>& at) {
    Index<Table::rank> source{};
    SEGUE_UNROLL
    for (int axis = 0; axis < rank; ++axis) {
      if (table_axis(axis) != no_axis) source[table_axis(axis)] = at[axis];
    }
    return source;
  }

  SEGUE_INLINE static Index<Indices::rank> index_position(const Index<rank>& at) {
    Index<Indices::rank> position{};
    SEGUE_UNROLL
    for (int axis = 0; axis < index_axes; ++axis) position[axis] = at[First + axis];
    return position;
  }

  SEGUE_INLINE T get_picked(const Index<rank>& at, value_t<Indices> index) const {
    Index<Table::rank> source = around_picks(at);
    source[First] = simd::convert<index_t>(index);
    if (IsGuarded && !in_range(source[First], limits[0])) return fill;
    return table.get(source);
  }

  /// `pick_at(i, k)` is the index for lane `i` of column `k`.
  template <int K, int W, class PickAt>
  SEGUE_INLINE Columns<T, W, K> columns_by_element(const Index<rank>& at, Lanes<W, 1> lanes,
                                                   const PickAt& pick_at) const {
    Columns<T, W, K> result;
    for (int k = 0; k < K; ++k) {
      simd::keep_loop(k);
      result[k] = simd::tabulate<T>(
          lanes, [&](int i) SEGUE_INLINE_LAMBDA { return get_picked(moved<rank - 1>(at, k), pick_at(i, k)); })[0];
    }
    return result;
  }

  template <int TableAxis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch_picked(const Index<rank>& at, Lanes<W, N> lanes) const {
    Index<Table::rank> source = around_picks(at);
    if (pick(at, source)) table.template prefetch<TableAxis, Into>(source, lanes);
  }

  /// Fills in the picked coordinates, and tells whether they are good.
  SEGUE_INLINE bool pick(const Index<rank>& at, Index<Table::rank>& source) const {
    [[maybe_unused]] Index<Indices::rank> position = index_position(at);
    bool is_good = true;
    SEGUE_UNROLL
    for (int k = 0; k < Count; ++k) {
      if constexpr (AreTuples) position[index_axes] = k;
      source[First + k] = simd::convert<index_t>(indices.get(position));
      if constexpr (IsGuarded) is_good = is_good && in_range(source[First + k], limits[k]);
    }
    return is_good;
  }
};

/// Rows read straight from memory, in their own order or by index.
template <class E>
inline constexpr bool is_stored_rows = std::is_same_v<E, Strided<value_t<E>, 2>>;
template <bool IsGuarded, class T, class Indices>
inline constexpr bool is_stored_rows<Gathered<0, 1, false, IsGuarded, Strided<T, 2>, Indices>> = Indices::rank == 1;

template <int First, int Count, bool AreTuples, bool IsGuarded, class Table, class Indices>
SEGUE_HOST_INLINE bool has_unit_steps(const Gathered<First, Count, AreTuples, IsGuarded, Table, Indices>& gathered) {
  return has_unit_steps(gathered.table) && has_unit_steps(gathered.indices);
}

/// The only column of gathered rows is a gather of elements.
template <bool IsGuarded, class T, class Indices>
auto only_column(const Gathered<0, 1, false, IsGuarded, Strided<T, 2>, Indices>& rows) {
  return Gathered<0, 1, false, IsGuarded, Strided<T, 1>, Indices>{
      {}, only_column(rows.table), rows.indices, rows.limits, rows.fill, rows.is_cached};
}

/// The row-major cell that each tuple along the last axis of `Indices` names, or -1.
template <int Count, class Indices>
struct Flattened : Evaluator<index_t, Indices::rank - 1, 0, Count * Indices::weight> {
  using At = Index<Indices::rank - 1>;
  Indices indices;
  Index<Count> limits;

  SEGUE_INLINE index_t get(const At& at) const {
    Index<Indices::rank> position = first_of_tuple(at);
    index_t cell = 0;
    SEGUE_UNROLL
    for (int k = 0; k < Count; ++k) {
      position[Indices::rank - 1] = k;
      const index_t coordinate = simd::convert<index_t>(indices.get(position));
      if (!in_range(coordinate, limits[k])) return -1;
      cell = cell * limits[k] + coordinate;
    }
    return cell;
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<index_t, W, N> load(const At& at, Lanes<W, N> lanes) const {
    return load_by_element<Axis>(*this, at, lanes);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch([[maybe_unused]] const At& at, Lanes<W, N> /*lanes*/) const {
    if constexpr (Axis == no_axis) indices.template prefetch<no_axis, Into>(first_of_tuple(at), Lanes<1, 1>{});
  }

  static int join(const At& /*extents*/) { return 1; }

 private:
  SEGUE_INLINE static Index<Indices::rank> first_of_tuple(const At& at) {
    Index<Indices::rank> position{};
    SEGUE_UNROLL
    for (int axis = 0; axis < Indices::rank - 1; ++axis) position[axis] = at[axis];
    return position;
  }
};

/// Whether a pack along the last axis would be filled one element at a time, only to be stored again.
template <class E>
inline constexpr bool reads_by_element = false;
template <int First, int Count, bool AreTuples, bool IsGuarded, class Table, class Indices>
inline constexpr bool reads_by_element<Gathered<First, Count, AreTuples, IsGuarded, Table, Indices>> =
    Table::rank == First + Count && Indices::rank > (AreTuples ? 1 : 0) && !are_computed<Indices>;
template <int Count, class Indices>
inline constexpr bool reads_by_element<Flattened<Count, Indices>> = true;

}  // namespace segue::detail::inline SEGUE_TARGET
