#pragma once

// Finds the last slope on each path to a variable, down to which an upstream's zeros must be marked.

#include <segue/grad/paths.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether an operation's rule multiplies its upstream by something that may not be finite.
template <class Op>
inline constexpr bool has_slope = !(is_gather<Op> || only_moves<Op> || OneOf<Op, op::Unbroadcast, op::Switch>);
template <int Axis>
inline constexpr bool has_slope<op::Concat<Axis>> = false;
template <class F>
inline constexpr bool has_slope<op::Apply<F>> =
    !(std::is_base_of_v<fn::Marker, F> ||
      OneOf<F, fn::Cast, fn::Add, fn::Subtract, fn::Negate, fn::Where, fn::Relu, fn::Clamp, fn::BelowPeak,
            fn::OneForZero, fn::MarkZeros, fn::Unmark, fn::Opposite, fn::Narrow>);
template <class Op>
  requires requires(Op op) { op.reducer; }
inline constexpr bool has_slope<Op> = [] {
  using R = decltype(Op::reducer);
  using T = typename R::Input;
  return !(std::is_base_of_v<reducers::Sum<T>, R> || OneOf<typename R::Monoid, reducers::Max<T>, reducers::Min<T>>);
}();

/// Whether such an operation lies at a node or between it and the variables.
template <class V, class N>
inline constexpr bool has_slope_below = false;
template <class V, class Op, class T, class S, class... Operands>
  requires(reaches<V, Node<Op, T, S, Operands...>> && sizeof...(Operands) > 0 &&
           (V::count > 1 || !V::template is_target<Op>))
inline constexpr bool has_slope_below<V, Node<Op, T, S, Operands...>> =
    has_slope<Op> || (has_slope_below<V, open_t<Operands>> || ...);
template <class V, bool IsStored, unsigned Tapes, class T, class S>
inline constexpr bool has_slope_below<V, Node<op::Shared<IsStored, Tapes>, T, S>> = (Tapes & V::slope_bit) != 0;

/// How the upstream of the node `N` goes on to its operand `I`.
template <class V, class N, int I, class Operand = std::remove_cvref_t<decltype(operand<I>(std::declval<N>()))>>
using WayTo = Way<(has_slope_below<V, Operand> ? Marks::go_on
                   : has_slope_below<V, N>     ? Marks::end_here
                                               : Marks::none),
                  std::integral_constant<unsigned, (reached_operands<V, N> & ~(1U << I))>>;

}  // namespace segue::detail::inline SEGUE_TARGET
