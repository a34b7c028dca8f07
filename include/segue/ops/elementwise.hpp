#pragma once

// What all element-wise functions share, and those that have rules of their own.

#include <segue/functions/arithmetic.hpp>
#include <segue/functions/logic.hpp>
#include <segue/ops/build.hpp>
#include <type_traits>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail {

/// Keeps segue's functions and operators out of the way of calls on plain numbers.
template <class... X>
concept AnyOperand = (Operand<X> || ...) || any_refused<X...>;

/// An operator must leave two Views alone, since Kokkos has its own.
template <class... X>
concept AnyExpression = (Expression<X> || ...) || any_refused<X...>;

/// The element type of the first tensor, or what the scalars have in common.
template <class First, class... Rest>
constexpr auto common_element() {
  if constexpr (Operand<First> || sizeof...(Rest) == 0) {
    return std::type_identity<element_t<First>>{};
  } else if constexpr ((Operand<Rest> || ...) || Adoptable<First, typename decltype(common_element<Rest...>())::type>) {
    return common_element<Rest...>();
  } else {
    return std::type_identity<element_t<First>>{};
  }
}

template <class... X>
using common_t = typename decltype(common_element<X...>())::type;

template <class... X>
inline constexpr bool are_operands_or_scalars = ((Operand<X> || Scalar<X>) && ...);
template <class... X>
inline constexpr bool have_one_element_type = ((!Operand<X> || std::is_same_v<element_t<X>, common_t<X...>>) && ...);
template <class... X>
inline constexpr bool scalars_suit = ((Operand<X> || Adoptable<X, common_t<X...>>) && ...);

template <class Result, class F, class... X>
auto elementwise_node(Name name, const X&... x) {
  return apply_node<Result>(name, F{}, to_node_of<common_t<X...>>(name.operation, x)...);
}

template <class T>
using same_t = T;
template <class T>
using truth_t = bool;

}  // namespace detail

/// `a` where `condition` holds and `b` elsewhere. Either may be a C++ scalar.
template <class C, class A, class B>
auto where(const C& condition, const A& a, const B& b) {
  SEGUE_UNLESS_REFUSED(C)
  SEGUE_RULE("where", "condition must have bool elements", detail::Boolean<detail::element_t<C>>)
  SEGUE_ELEMENTWISE_RULES("where", A, B)
  SEGUE_BROADCAST_RULE("where", detail::shape_t<C>, detail::shape_t<A>, detail::shape_t<B>)
  {
    using T = detail::common_t<A, B>;
    return detail::apply_node<T>({"where", "SelectV2"}, detail::fn::Where{},
                                 detail::to_node_of<bool>("where", condition), detail::to_node_of<T>("where", a),
                                 detail::to_node_of<T>("where", b));
  }
}

/// Floats truncate and saturate on their way to an integer type, and NaN becomes its lowest value. Integers wrap.
template <class T, class E>
auto cast(const E& e) {
  SEGUE_OPERAND_RULE("cast", "e", E)
  SEGUE_RULE("cast", "e and T must be numeric or bool",
             detail::NumberOrBoolean<T> && detail::NumberOrBoolean<detail::element_t<E>>)
  SEGUE_RULE("cast", "a complex e casts only to a complex T; use real(), imag() or abs()",
             detail::Complex<T> || !detail::Complex<detail::element_t<E>>)
  {
    return detail::cast_node<T>(detail::to_node(e));
  }
}

/// `minimum(maximum(e, low), high)`.
template <class E, class Low, class High>
  requires detail::AnyOperand<E, Low, High>
auto clamp(const E& e, const Low& low, const High& high) {
  using T = detail::common_t<E, Low, High>;
  SEGUE_ELEMENTWISE_RULES("clamp", E, Low, High)
  SEGUE_ELEMENT_RULE("clamp", "the operands", RealOrInteger, T)
  SEGUE_BROADCAST_RULE("clamp", detail::shape_t<E>, detail::shape_t<Low>, detail::shape_t<High>)
  {
    return detail::elementwise_node<T, detail::fn::Clamp>({"clamp", "ClipByValue"}, e, low, high);
  }
}

/// `f(e...)` for each element. The operands may differ in type, and `f` gives the result's. `f` must be pure, and for a
/// GPU callable there, as a `KOKKOS_LAMBDA` is.
template <class F, class... E>
auto elementwise(const F& f, const E&... e) {
  SEGUE_UNLESS_REFUSED(E...)
  SEGUE_RULE("elementwise", "it takes f and then one or more tensors, expressions, Kokkos::Views or C++ scalars",
             sizeof...(E) > 0 && detail::are_operands_or_scalars<E...>)
  SEGUE_RULE("elementwise", "f must be callable with one element of each operand",
             std::is_invocable_v<const std::decay_t<F>&, const detail::element_t<E>&...>)
  SEGUE_RULE("elementwise", "f must return a number, bool or std::string",
             detail::Element<
                 std::remove_cvref_t<std::invoke_result_t<const std::decay_t<F>&, const detail::element_t<E>&...>>>)
  SEGUE_BROADCAST_RULE("elementwise", detail::shape_t<E>...)
  {
    using Function = std::decay_t<F>;
    using T = std::remove_cvref_t<std::invoke_result_t<const Function&, const detail::element_t<E>&...>>;
    return detail::apply_node<T>({"elementwise", "Elementwise"}, detail::fn::User<Function>{{}, f},
                                 detail::to_node_of<detail::element_t<E>>("elementwise", e)...);
  }
}

}  // namespace segue

#include <segue/ops/end_rules.hpp>
