#pragma once

// Recognises a sum of squares. Its root is a length, whose slope is bounded even where the root's own is infinite.

#include <segue/expr/traverse.hpp>
#include <segue/functions/logic.hpp>
#include <segue/functions/math.hpp>
#include <segue/functions/reducers.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// `std::false_type` if the types alone rule it out, and otherwise a `bool`. A scalar counts unless it is negative.
/// The paths through a network double with each layer, so this gives up after a number of `forks`.
template <class N>
auto is_sum_of_squares(const N& node, int forks = 16);

template <class X>
inline constexpr bool may_be_sum_of_squares = false;
template <class X>
  requires is_node<X>
inline constexpr bool may_be_sum_of_squares<X> =
    std::is_same_v<decltype(is_sum_of_squares(std::declval<const typename X::node_type&>())), bool>;

/// Whether a condition holds, and each of the nodes is a sum of squares.
template <class... N>
auto are_squares_if([[maybe_unused]] bool condition, [[maybe_unused]] int forks, [[maybe_unused]] const N&... nodes) {
  if constexpr ((may_be_sum_of_squares<N> && ...)) {
    return (condition && ... && is_sum_of_squares(nodes, forks));
  } else {
    return std::false_type{};
  }
}

template <class F, class A, class B>
auto gives_squares([[maybe_unused]] const A& a, [[maybe_unused]] const B& b, [[maybe_unused]] int forks) {
  if constexpr (std::is_same_v<F, fn::Multiply> && std::is_same_v<A, B>) {
    return is_same_value(a, b) || are_squares_if(forks > 0, forks - 1, a, b);
  } else if constexpr (std::is_same_v<F, fn::Power> && is_fill<B>) {
    return b.op().value == 2;
  } else if constexpr (OneOf<F, fn::Add, fn::Multiply> || (std::is_same_v<F, fn::Divide> && is_fill<B>)) {
    return are_squares_if(forks > 0, forks - 1, a, b);
  } else {
    return std::false_type{};
  }
}

template <class N>
auto is_sum_of_squares([[maybe_unused]] const N& node, [[maybe_unused]] int forks) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  if constexpr (Real<T> && is_fill<N>) {
    return node.op().value >= 0;
  } else if constexpr (Real<T> && std::is_same_v<Op, op::Apply<fn::Square>>) {
    return true;
  } else if constexpr (Real<T> && is_apply<Op> && N::operand_count == 2) {
    return gives_squares<decltype(node.op().function)>(operand<0>(node), operand<1>(node), forks);
  } else if constexpr (Real<T> && (Op::properties.only_moves || std::is_same_v<Op, op::Apply<fn::Cast>>)) {
    return is_sum_of_squares(operand<0>(node), forks);
  } else if constexpr (Real<T> && is_gather<Op> && requires { node.op().fill; }) {
    return are_squares_if(!(node.op().fill < 0), forks, operand<0>(node));
  } else if constexpr (Real<T> && Op::properties.only_adds) {
    return are_squares_if(!(reducers::result_of(node.op().reducer, T{}, 0) < 0), forks, operand<0>(node));
  } else {
    return std::false_type{};
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
