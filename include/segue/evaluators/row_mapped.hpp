#pragma once

#include <segue/evaluators/generated.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/rows/values.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// An operand of a function of one entry: a row of `Length` numbers, or one number if that is 0. An
/// evaluator of rank 3 gives them as the rows of a matrix, which have `Width` numbers.
template <int Length, class E, int Width = Length>
struct EntryOperand {
  E evaluator;

  template <int W>
  SEGUE_INLINE auto read(index_t entry, Lanes<W, 1> lanes) const {
    using N = EntryNumber<value_t<E>, Fixed<W>>;
    if constexpr (Length == 0) {
      if constexpr (W > 1) evaluator.template prefetch<no_axis, Cache::first>({entry + entries_ahead}, Lanes<1, 1>{});
      return N(load_pack<0>(evaluator, {entry}, lanes));
    } else {
      EntryRow<N, Length> row;
      unrolled<Length / Width>([&](int i) SEGUE_INLINE_LAMBDA {
        const auto columns = load_columns<0, Width>(evaluator, {entry, i}, lanes);
        unrolled<Width>([&](int k) SEGUE_INLINE_LAMBDA { row[i * Width + k] = N(columns[k]); });
      });
      return row;
    }
  }
};

template <class F, class T, int Length, class Sequence, class... Operands>
struct RowMapped;

/// A function of one entry, on packs across the entries. It gives a row of `Length` numbers, or one if that is 0.
template <class F, class T, int Length, int... I, class... Operands>
struct RowMapped<F, T, Length, std::integer_sequence<int, I...>, Operands...>
    : Generator<T, (Length > 0 ? 2 : 1), simd::widest(row_lane_bytes, decltype(Operands::evaluator)::lane_bytes...),
                max_inlined_weight>,
      Slot<I, Operands>... {
  using At = Index<(Length > 0 ? 2 : 1)>;
  static constexpr int count = Length > 0 ? Length : 1;

  F function;

  SEGUE_INLINE T get(const At& at) const { return call(at[0], Lanes<1, 1>{})[column(at)]; }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const At& at, Lanes<W, N> lanes) const {
    if constexpr (Axis == 0) {
      return load_by_pack<T, 0>(at, lanes, [&](const At& there, Lanes<W, 1> some) SEGUE_INLINE_LAMBDA {
        return call(there[0], some)[column(there)];
      });
    } else {
      const auto row = call(at[0], Lanes<1, 1>{});
      return simd::tabulate<T>(lanes, [&](int i) SEGUE_INLINE_LAMBDA { return row[column(moved<1>(at, i))]; });
    }
  }

  template <int Axis, int K, int W>
  SEGUE_INLINE Columns<T, W, K> columns(const At& at, Lanes<W, 1> lanes) const {
    if constexpr (K == count) {
      return call(at[0], lanes);
    } else {
      return repeated<K>(call(at[0], lanes)[0]);
    }
  }

  static int join(const At& /*extents*/) { return 1; }

 private:
  SEGUE_INLINE static int column([[maybe_unused]] const At& at) {
    if constexpr (Length > 1) return static_cast<int>(at[1]);
    return 0;
  }

  template <int W, class Result>
  SEGUE_INLINE static Columns<T, W, count> packs_of(const Result& result) {
    Columns<T, W, count> packs;
    unrolled<count>([&](int k) SEGUE_INLINE_LAMBDA { packs[k] = number_at(result, k).pack; });
    return packs;
  }

  /// The user's function is compiled here, once for each lane count, with all that it calls inlined.
  template <int W>
  SEGUE_FLATTEN Columns<T, W, count> call_exactly(index_t entry, Lanes<W, 1> lanes) const {
    return packs_of<W>(function(Slot<I, Operands>::operand.read(entry, lanes)...));
  }

  /// Each result depends only on its own entry, whichever form of the function gives it.
  template <int W>
  SEGUE_FLATTEN Columns<T, W, count> call_quickly(index_t entry, Lanes<W, 1> lanes) const {
    auto packs = packs_of<W>(function.quickly(Slot<I, Operands>::operand.read(entry, lanes)...));
    auto total = packs[0];
    unrolled<count - 1>([&](int k) SEGUE_INLINE_LAMBDA { total = total + packs[k + 1]; });
    if (__builtin_expect(simd::any(simd::is_nan(total) && simd::first_lanes<W>(lanes.count())), 0)) {
      const auto exact = call_exactly(entry, lanes);
      unrolled<count>([&](int k)
                          SEGUE_INLINE_LAMBDA { packs[k] = simd::select(simd::is_nan(packs[k]), exact[k], packs[k]); });
    }
    return packs;
  }

  template <int W>
  SEGUE_INLINE Columns<T, W, count> call(index_t entry, Lanes<W, 1> lanes) const {
    if constexpr (std::is_base_of_v<WithQuickForm, F>) {
      return call_quickly(entry, lanes);
    } else {
      return call_exactly(entry, lanes);
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
