#pragma once

// Element-wise work on tensors can be walked with its axes in reverse, by reversing the strides. The evaluator keeps
// its type, so column-major data needs no kernel of its own.

#include <algorithm>
#include <segue/evaluators/nearer_axis.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class E>
inline constexpr bool is_tensor_read = std::is_base_of_v<Strided<value_t<E>, E::rank>, E>;

template <class E>
inline constexpr bool is_reversible = is_tensor_read<E> || is_constant<E>;
template <int Rank, class Scalar>
inline constexpr bool is_reversible<Arranged<Rank, Scalar>> = true;
template <class F, class T, class Sequence, class... Operands>
inline constexpr bool is_reversible<MappedBy<F, T, Sequence, Operands...>> = (is_reversible<Operands> && ...);

/// Calls `visit` on each tensor that lies below nothing but element-wise functions.
template <class E, class Visitor>
void for_each_tensor([[maybe_unused]] E& evaluator, [[maybe_unused]] const Visitor& visit) {
  if constexpr (is_tensor_read<E>) {
    visit(static_cast<Strided<value_t<E>, E::rank>&>(evaluator));
  } else if constexpr (is_mapped<E>) {
    evaluator.for_each_operand([&](auto& below) { for_each_tensor(below, visit); });
  }
}

template <int Rank>
Index<Rank> reversed_axes(Index<Rank> values) {
  std::ranges::reverse(values.items);
  return values;
}

/// In place, since an evaluator that holds a user's closure cannot be assigned.
template <class E>
  requires is_reversible<E>
void reverse(E& evaluator, Index<E::rank>& extents) {
  for_each_tensor(evaluator, [](auto& tensor) { tensor.strides = reversed_axes(tensor.strides); });
  extents = reversed_axes(extents);
}

}  // namespace segue::detail::inline SEGUE_TARGET
