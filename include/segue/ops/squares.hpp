#pragma once

// Recognises a sum of squares. Its root is a length, whose slope is bounded even where the root's own is infinite.

#include <segue/expr/traverse.hpp>
#include <segue/functions/logic.hpp>
#include <segue/functions/math.hpp>
#include <segue/functions/reducers.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// `std::false_type` if the types alone rule it out, and otherwise a `bool`. A scalar counts unless it is negative.
template <class N>
auto is_sum_of_squares(const N& node);

template <class A, class B>
auto both_hold([[maybe_unused]] A a, [[maybe_unused]] B b) {
  if constexpr (std::is_same_v<A, bool> && std::is_same_v<B, bool>) {
    return a && b;
  } else {
    return std::false_type{};
  }
}

template <class F, class A, class B>
auto gives_squares([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
  if constexpr (std::is_same_v<F, fn::Multiply> && std::is_same_v<A, B>) {
    return is_same_value(a, b) || both_hold(is_sum_of_squares(a), is_sum_of_squares(b));
  } else if constexpr (std::is_same_v<F, fn::Power> && is_fill<B>) {
    return b.op().value == 2;
  } else if constexpr (OneOf<F, fn::Add, fn::Multiply> || (std::is_same_v<F, fn::Divide> && is_fill<B>)) {
    return both_hold(is_sum_of_squares(a), is_sum_of_squares(b));
  } else {
    return std::false_type{};
  }
}

template <class N>
auto is_sum_of_squares([[maybe_unused]] const N& node) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  if constexpr (!Real<T>) {
    return std::false_type{};
  } else if constexpr (is_fill<N>) {
    return node.op().value >= 0;
  } else if constexpr (std::is_same_v<Op, op::Apply<fn::Square>>) {
    return true;
  } else if constexpr (is_apply<Op> && N::operand_count == 2) {
    return gives_squares<decltype(node.op().function)>(operand<0>(node), operand<1>(node));
  } else if constexpr (only_moves<Op> || std::is_same_v<Op, op::Apply<fn::Cast>>) {
    return is_sum_of_squares(operand<0>(node));
  } else if constexpr (is_gather<Op>) {
    return both_hold(!(node.op().fill < 0), is_sum_of_squares(operand<0>(node)));
  } else if constexpr (requires { requires std::is_base_of_v<reducers::Sum<T>, decltype(node.op().reducer)>; }) {
    return both_hold(!(node.op().reducer.empty() < 0), is_sum_of_squares(operand<0>(node)));
  } else {
    return std::false_type{};
  }
}

template <class X>
inline constexpr bool may_be_sum_of_squares = false;
template <class X>
  requires is_node<X>
inline constexpr bool may_be_sum_of_squares<X> =
    std::is_same_v<decltype(is_sum_of_squares(std::declval<const typename X::node_type&>())), bool>;

}  // namespace segue::detail::inline SEGUE_TARGET
