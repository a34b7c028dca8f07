#pragma once

// Finds the last slope on each path to a variable, down to which an upstream's zeros must be marked.

#include <segue/grad/paths.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether a slope that may not be finite lies at a node or between it and the variables.
template <class V, class N>
inline constexpr bool has_slope_below = false;
template <class V, class Op, class T, class S, class... Operands>
  requires(reaches<V, Node<Op, T, S, Operands...>> && sizeof...(Operands) > 0 &&
           (V::count > 1 || !V::template is_target<Op>))
inline constexpr bool has_slope_below<V, Node<Op, T, S, Operands...>> = Op::properties.slope > Slope::bounded ||
                                                                        (has_slope_below<V, open_t<Operands>> || ...);
template <class V, Read How, unsigned Tapes, class T, class S>
inline constexpr bool has_slope_below<V, Node<op::Shared<How, Tapes>, T, S>> = (Tapes & V::slope_bit) != 0;
template <class V, class... Variables, class T, class S>
inline constexpr bool has_slope_below<V, Node<op::State<Variables...>, T, S>> =
    reaches<V, Node<op::State<Variables...>, T, S>>;

/// How the upstream of the node `N` goes on to its operand `I`.
template <class V, class N, int I, class Operand = std::remove_cvref_t<decltype(operand<I>(std::declval<N>()))>>
using WayTo = Way<(has_slope_below<V, Operand> ? Marks::go_on
                   : has_slope_below<V, N>     ? Marks::end_here
                                               : Marks::none),
                  std::integral_constant<unsigned, (reached_operands<V, N> & ~(1U << I))>, V::is_upstream>;

}  // namespace segue::detail::inline SEGUE_TARGET
