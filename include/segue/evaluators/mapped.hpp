#pragma once

#include <segue/core/element.hpp>
#include <segue/evaluators/evaluator.hpp>
#include <segue/functions/function.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// Inlining a long chain into each of its own links would make compile time quadratic, so chains are cut at this
/// weight.
inline constexpr int max_inlined_weight = 24;

SEGUE_NOINLINE SEGUE_FUNCTION auto call_out_of_line(const auto& f) { return f(); }

template <class F, class T, class Sequence, class... Operands>
struct MappedBy;

/// An element-wise function of evaluators of one rank, converted to `T`.
template <class F, class T, int... I, class... Operands>
struct MappedBy<F, T, std::integer_sequence<int, I...>, Operands...> : Slot<I, Operands>... {
  F function;

  using value_type = T;
  static constexpr int rank = simd::widest(Operands::rank...);
  static constexpr int lane_bytes = simd::widest(simd::lane_bytes<T>, F::lane_bytes, Operands::lane_bytes...);
  static constexpr bool is_cut = (F::weight + ... + Operands::weight) > max_inlined_weight;
  // A cut chain counts as heavy, so that kernels keep to small tiles.
  static constexpr int weight = is_cut ? max_inlined_weight / 2 : (F::weight + ... + Operands::weight);

  SEGUE_INLINE T get(const Index<rank>& at) const {
    return inline_unless_cut([&]() SEGUE_INLINE_LAMBDA { return apply(Slot<I, Operands>::operand.get(at)...); });
  }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const Index<rank>& at, Lanes<W, N> lanes) const {
    return inline_unless_cut([&]() SEGUE_INLINE_LAMBDA {
      return apply_to_tiles(lanes, Slot<I, Operands>::operand.template load<Axis>(at, lanes)...);
    });
  }

  template <int Axis, int K, int W>
  SEGUE_INLINE Columns<T, W, K> columns(const Index<rank>& at, Lanes<W, 1> lanes) const {
    return inline_unless_cut([&]() SEGUE_INLINE_LAMBDA {
      return apply_to_columns<K>(lanes, load_columns<Axis, K>(Slot<I, Operands>::operand, at, lanes)...);
    });
  }

  template <int K, int W>
    requires(!is_cut && W <= simd::lanes_for<lane_bytes> && (HasPickedRows<Operands, W> && ...))
  SEGUE_INLINE Columns<T, W, K> picked(const Index<rank>& at, const Array<index_t, W>& picks) const {
    return apply_to_columns<K>(Lanes<W, 1>{}, Slot<I, Operands>::operand.template picked<K>(at, picks)...);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const Index<rank>& at, Lanes<W, N> lanes) const {
    inline_unless_cut([&]() SEGUE_INLINE_LAMBDA {
      if constexpr (is_cut) simd::keep_call();
      (Slot<I, Operands>::operand.template prefetch<Axis, Into>(at, lanes), ...);
    });
  }

  int join(const Index<rank>& extents) {
    int axes = rank;
    ((axes = fewer(axes, Slot<I, Operands>::operand.join(extents))), ...);
    return axes;
  }

  template <class Visitor>
  SEGUE_INLINE void for_each_operand(const Visitor& visit) {
    (visit(Slot<I, Operands>::operand), ...);
  }

 private:
  template <class Body>
  SEGUE_INLINE static auto inline_unless_cut(const Body& body) {
    if constexpr (is_cut) {
      return call_out_of_line(body);
    } else {
      return body();
    }
  }

  SEGUE_INLINE auto apply(const auto&... packs) const { return call_on_packs<T>(function, packs...); }

  template <int W, int N, class... Tiles>
  SEGUE_INLINE Tile<T, W, N> apply_to_tiles(Lanes<W, N> lanes, const Tiles&... tiles) const {
    if constexpr (W == 1 || F::template takes_packs<T>) {
      Tile<T, W, N> result;
      SEGUE_UNROLL
      for (int k = 0; k < N; ++k) result[k] = apply(tiles[k]...);
      return result;
    } else {
      return apply_to_lanes(lanes, simd::spill(tiles, lanes)...);
    }
  }

  template <int K, int W, class... Packs>
  SEGUE_INLINE Columns<T, W, K> apply_to_columns(Lanes<W, 1> lanes, const Array<Packs, K>&... operands) const {
    Columns<T, W, K> result;
    SEGUE_UNROLL
    for (int k = 0; k < K; ++k) result[k] = apply_to_tiles(lanes, Array<Packs, 1>{operands[k]}...)[0];
    return result;
  }

  template <int W, int N, class... Arrays>
  SEGUE_INLINE Tile<T, W, N> apply_to_lanes(Lanes<W, N> lanes, const Arrays&... values) const {
    return simd::tabulate<T>(lanes, [&](int i) SEGUE_INLINE_LAMBDA { return apply(values[i]...); });
  }
};

template <class F, class T, int... I, class... Operands>
SEGUE_HOST_INLINE bool has_unit_steps(const MappedBy<F, T, std::integer_sequence<int, I...>, Operands...>& map) {
  return (has_unit_steps(map.Slot<I, Operands>::operand) && ...);
}

template <class E>
inline constexpr bool is_mapped = false;
template <class F, class T, class Sequence, class... Operands>
inline constexpr bool is_mapped<MappedBy<F, T, Sequence, Operands...>> = true;

template <class F, class T, class... Operands>
using Mapped = MappedBy<F, T, std::make_integer_sequence<int, static_cast<int>(sizeof...(Operands))>, Operands...>;

template <class T, class F, class... Operands>
Mapped<F, T, Operands...> mapped(const F& function, const Operands&... operands) {
  return {{operands}..., function};
}

}  // namespace segue::detail::inline SEGUE_TARGET
