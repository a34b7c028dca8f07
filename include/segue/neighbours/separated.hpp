#pragma once

// The evaluators of a list of pairs.

#include <segue/lower/lower.hpp>
#include <segue/neighbours/pair_list.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

template <class T, int D>
struct RowsOfPairs : Generator<T, 2> {
  PairRows<T> rows;
  /// 0 for one pair, which broadcasts.
  index_t step;

  SEGUE_INLINE index_t row_of(index_t pair) const { return rows.numbers != nullptr ? rows.numbers[pair] : pair; }

  SEGUE_INLINE T get(const Index<2>& at) const {
    return rows.table != nullptr ? rows.table[row_of(at[0] * step) * D + (D > 1 ? at[1] : 0)] : T{};
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<2>& at, Lanes<W, N> lanes) const {
    return load_by_element<Axis>(*this, at, lanes);
  }

  static int join(const Index<2>& /*extents*/) { return 1; }
};

/// The rows `x[j] - x[i] + shift`. A shift of nothing is stored as -0, so leaving it out changes no bit.
template <class T, int D>
struct Separated : Evaluator<T, 2, row_lane_bytes, 6> {
  Strided<T, 2> x;
  const index_t* offsets;
  const PointNumber* i;
  const PointNumber* j;
  RowsOfPairs<T, D> shifts;

  SEGUE_INLINE T get(const Index<2>& at) const {
    const index_t pair = at[0] * shifts.step;
    const T difference = difference_of(x.get({j[pair], at[1]}), x.get({i[pair], at[1]}));
    return shifts.rows.table != nullptr ? difference + shifts.get(at) : difference;
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<2>& at, Lanes<W, N> lanes) const {
    return load_by_element<Axis>(*this, at, lanes);
  }

  template <int Axis, int K, int W>
    requires(Axis == 0 && K == D && W > 1)
  SEGUE_INLINE Columns<T, W, K> columns(const Index<2>& at, Lanes<W, 1> lanes) const {
    if (__builtin_expect(lanes.count() < W || shifts.step == 0, 0)) return columns_by_element(at, lanes);
    const index_t first = at[0];
    Columns<T, W, D> rows = x.template picked<D>({}, picks<W>(j + first));
    const Columns<T, W, D> own = own_rows<W>(first);
    SEGUE_UNROLL
    for (int k = 0; k < D; ++k) rows[k] = difference_of(rows[k], own[k]);
    if (has_shifts<W>(first)) {
      const Strided<T, 2> table{{}, shifts.rows.table, {D, 1}};
      const Columns<T, W, D> shift = shifts.rows.numbers != nullptr
                                         ? table.template picked<D>({}, picks<W>(shifts.rows.numbers + first))
                                         : table.template columns<0, D>({first, 0}, lanes);
      SEGUE_UNROLL
      for (int k = 0; k < D; ++k) rows[k] = rows[k] + shift[k];
    }
    return rows;
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<2>& /*at*/, Lanes<W, N> /*lanes*/) const {}

  static int join(const Index<2>& /*extents*/) { return 1; }

 private:
  /// `x` may be an upstream, whose two kinds of zero this keeps apart.
  template <class V>
  SEGUE_INLINE static V difference_of(const V& a, const V& b) {
    return a + fn::Opposite{}(b);
  }

  template <int W, class Number>
  SEGUE_INLINE static Index<W> picks(const Number* numbers) {
    Index<W> rows;
    SEGUE_UNROLL
    for (int lane = 0; lane < W; ++lane) rows[lane] = numbers[lane];
    return rows;
  }

  /// The pairs of a pack mostly begin at one point or two.
  template <int W>
  SEGUE_INLINE Columns<T, W, D> own_rows(index_t first) const {
    const index_t early = i[first];
    const index_t late = i[first + W - 1];
    const index_t border = offsets[early + 1];
    if (__builtin_expect(offsets[late] > border, 0)) return x.template picked<D>({}, picks<W>(i + first));
    const auto is_early = simd::count_from<W>(index_t{0}) < simd::splat<W>(border - first);
    Columns<T, W, D> rows;
    SEGUE_UNROLL
    for (int k = 0; k < D; ++k)
      rows[k] = simd::select(is_early, simd::splat<W>(x.get({early, k})), simd::splat<W>(x.get({late, k})));
    return rows;
  }

  template <int W>
  SEGUE_INLINE bool has_shifts(index_t first) const {
    if (shifts.rows.numbers == nullptr) return shifts.rows.table != nullptr;
    const auto words = bits_as<Array<std::uint32_t, W / 2>>(simd::load<W>(shifts.rows.numbers + first));
    std::uint32_t any = 0;
    SEGUE_UNROLL
    for (int k = 0; k < W / 2; ++k) any |= words[k];
    return any != 0;
  }

  template <int W>
  SEGUE_INLINE Columns<T, W, D> columns_by_element(const Index<2>& at, Lanes<W, 1> lanes) const {
    Columns<T, W, D> rows;
    for (int k = 0; k < D; ++k) {
      simd::keep_loop(k);
      rows[k] = load<0>({at[0], k}, lanes)[0];
    }
    return rows;
  }
};

template <class N>
inline constexpr int dimensions_of = static_cast<int>(N::shape_type::static_extent(1));

template <class AnyCall, class T, class MemorySpace>
const PairList<T>& kept_list(AnyCall& call, const op::OnPairs<T, MemorySpace>& pairs) {
  call.keep_operand(pairs.list().j, pairs.owner, &pairs.list());
  return pairs.list();
}

template <class AnyCall, class T, class MemorySpace, class N>
auto lower_op(AnyCall& call, const op::CellMultiples<T, MemorySpace>& pairs, const N& node) {
  return RowsOfPairs<T, dimensions_of<N>>{{}, kept_list(call, pairs).multiples, step_along<0>(node)};
}

/// Each row is read many times, so one that is computed is stored first.
template <class AnyCall, class T, class MemorySpace, class N>
auto lower_op(AnyCall& call, const op::Separate<T, MemorySpace>& pairs, const N& node) {
  const PairList<T>& list = kept_list(call, pairs);
  const auto& x = operand<0>(node);
  const auto rows = lower_or_store<!std::is_same_v<decltype(lower(call, x)), Strided<T, 2>>>(call, x);
  const RowsOfPairs<T, dimensions_of<N>> shifts{
      {}, pairs.adds_shifts ? list.shifts : PairRows<T>{}, step_along<0>(node)};
  return Separated<T, dimensions_of<N>>{{}, rows, list.by_i.offsets, list.i, list.j, shifts};
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
