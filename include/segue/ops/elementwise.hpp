#pragma once

// What all element-wise functions share, and those that have rules of their own. They take tensors, or the numbers
// and rows of `rowwise`. They are `constexpr` because that lets a device call them on the latter.

#include <segue/functions/arithmetic.hpp>
#include <segue/functions/logic.hpp>
#include <segue/ops/build.hpp>
#include <segue/rows/apply.hpp>
#include <type_traits>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// Keeps segue's functions and operators out of the way of calls on plain numbers.
template <class... X>
concept AnyOperand = (Operand<X> || ...) || any_refused<X...>;

template <class... X>
concept FunctionArguments = AnyOperand<X...> || AnyEntryValue<X...>;

/// An operator must leave two Views alone, since Kokkos has its own.
template <class... X>
concept OperatorArguments = (Expression<X> || ...) || AnyEntryValue<X...> || any_refused<X...>;

/// Unlike a C++ scalar, which takes the type of what stands beside it.
template <class X>
concept HasElementType = Operand<X> || EntryValue<X>;

/// The element type of the first tensor, or what the scalars have in common.
template <class First, class... Rest>
constexpr auto common_element() {
  if constexpr (HasElementType<First> || sizeof...(Rest) == 0) {
    return std::type_identity<element_t<First>>{};
  } else if constexpr ((HasElementType<Rest> || ...) ||
                       Adoptable<First, typename decltype(common_element<Rest...>())::type>) {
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
inline constexpr bool are_entry_values_or_scalars = ((EntryValue<X> || NumberOrBoolean<X>) && ...);
template <class... X>
inline constexpr bool have_one_element_type =
    ((!HasElementType<X> || std::is_same_v<element_t<X>, common_t<X...>>) && ...);
template <class... X>
inline constexpr bool scalars_suit = ((HasElementType<X> || Adoptable<X, common_t<X...>>) && ...);

/// One of the arguments `All` of a function, where a C++ scalar takes the type `T`.
template <class T, class... All, class X>
constexpr decltype(auto) argument([[maybe_unused]] const char* operation, const X& x) {
  if constexpr (!AnyEntryValue<All...>) {
    return to_node_of<T>(operation, x);
  } else if constexpr (EntryValue<X>) {
    return x;
  } else {
    return EntryNumber<T, typename Deepest<All...>::lanes>::constant(x);
  }
}

template <class Result, class F, class... Arguments>
constexpr auto apply_function([[maybe_unused]] Name name, const Arguments&... arguments) {
  if constexpr (AnyEntryValue<Arguments...>) {
    return on_entries<Result, F>(arguments...);
  } else {
    return apply_node<Result>(name, F{}, arguments...);
  }
}

/// A function of arguments of one element type.
template <class Result, class F, class... X>
constexpr auto apply_alike(Name name, const X&... x) {
  return apply_function<Result, F>(name, argument<common_t<X...>, X...>(name.operation, x)...);
}

template <class T>
using same_t = T;
template <class T>
using truth_t = bool;

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `a` where `condition` holds and `b` elsewhere. Either may be a C++ scalar.
template <class C, class A, class B>
constexpr auto where(const C& condition, const A& a, const B& b) {
  SEGUE_ARGUMENT_RULES("where", C, A, B)
  SEGUE_RULE("where", "condition must have bool elements", detail::Boolean<detail::element_t<C>>)
  SEGUE_ONE_TYPE_RULES("where", A, B)
  SEGUE_BROADCAST_RULE("where", detail::shape_t<C>, detail::shape_t<A>, detail::shape_t<B>)
  {
    using T = detail::common_t<A, B>;
    return detail::apply_function<T, detail::fn::Where>(
        {"where", "SelectV2"}, detail::argument<bool, C, A, B>("where", condition),
        detail::argument<T, C, A, B>("where", a), detail::argument<T, C, A, B>("where", b));
  }
}

/// Floats truncate and saturate on their way to an integer type, and NaN becomes its lowest value. Integers wrap.
template <class T, class E>
constexpr auto cast(const E& e) {
  SEGUE_UNLESS_REFUSED(E)
  SEGUE_RULE("cast", "e must be a tensor, an expression or a Kokkos::View; wrap() takes other memory",
             detail::HasElementType<E>)
  SEGUE_RULE("cast", "e and T must be numeric or bool",
             detail::NumberOrBoolean<T> && detail::NumberOrBoolean<detail::element_t<E>>)
  SEGUE_RULE("cast", "a complex e casts only to a complex T; use real(), imag() or abs()",
             detail::Complex<T> || !detail::Complex<detail::element_t<E>>)
  {
    return detail::apply_alike<T, detail::fn::Cast>({"cast", "Cast"}, e);
  }
}

/// `minimum(maximum(e, low), high)`.
template <class E, class Low, class High>
  requires detail::FunctionArguments<E, Low, High>
constexpr auto clamp(const E& e, const Low& low, const High& high) {
  using T = detail::common_t<E, Low, High>;
  SEGUE_ARGUMENT_RULES("clamp", E, Low, High)
  SEGUE_ONE_TYPE_RULES("clamp", E, Low, High)
  SEGUE_ELEMENT_RULE("clamp", "the operands", RealOrInteger, T)
  SEGUE_BROADCAST_RULE("clamp", detail::shape_t<E>, detail::shape_t<Low>, detail::shape_t<High>)
  {
    return detail::apply_alike<T, detail::fn::Clamp>({"clamp", "ClipByValue"}, e, low, high);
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

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
