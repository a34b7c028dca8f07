#pragma once

// What all element-wise functions share, and those that have requirements of their own. They take tensors, or the
// numbers and rows of `rowwise`. They are `constexpr` because that lets a device call them on the latter.

#include <segue/functions/arithmetic.hpp>
#include <segue/functions/logic.hpp>
#include <segue/ops/build.hpp>
#include <segue/ops/require_elementwise.hpp>
#include <segue/rows/apply.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Keeps segue's functions and operators out of the way of calls on plain numbers.
template <class... X>
concept AnyOperand = (Operand<X> || ...) || any_refused<X...>;

template <class... X>
concept FunctionArguments = AnyOperand<X...> || AnyEntryValue<X...>;

/// Nothing meets this, so `GivesWay auto...` is a last parameter that is always empty. It makes a function lose to any
/// other that fits a call as well, so an unqualified call of a user's own `sign` or `norm` means theirs. The parameters
/// before it must be values: a reference would beat a user's `auto&&`.
template <class X>
concept GivesWay = never<X>;

/// An operator must leave two Views alone, since Kokkos has its own.
template <class... X>
concept OperatorArguments = (Expression<X> || ...) || AnyEntryValue<X...> || any_refused<X...>;

/// Unlike a C++ scalar, which takes the type of what stands beside it.
template <class X>
concept HasElementType = Operand<X> || EntryValue<X>;

/// Streams and pipes use the operators on bits too, so those take no other kind of argument.
template <class... X>
concept BitArguments = OperatorArguments<X...> && ((HasElementType<X> || NumberOrBoolean<X> || any_refused<X>) && ...);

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
SEGUE_ANYWHERE decltype(auto) argument([[maybe_unused]] const char* operation, const X& x) {
  if constexpr (!AnyEntryValue<All...>) {
    return to_node_of<T>(operation, x);
  } else if constexpr (EntryValue<X>) {
    return x;
  } else {
    return Deepest<All...>::template constant_of<T>::constant(x);
  }
}

template <class Result, class F, class... Arguments>
SEGUE_ANYWHERE auto apply_function([[maybe_unused]] Name name, const Arguments&... arguments) {
  if constexpr (AnyEntryValue<Arguments...>) {
    return on_entries<Result, F>(arguments...);
  } else {
    return apply_node<Result>(name, F{}, arguments...);
  }
}

/// A function of arguments of one element type.
template <class Result, class F, class... X>
SEGUE_ANYWHERE auto apply_alike(Name name, const X&... x) {
  return apply_function<Result, F>(name, argument<common_t<X...>, X...>(name, x)...);
}

/// `cast<T>`, but nothing at all if `x` has that type.
template <class T, class X>
SEGUE_ANYWHERE auto cast_unless_same(const X& x) {
  if constexpr (std::is_same_v<element_t<X>, T>) {
    return x;
  } else {
    return apply_alike<T, fn::Cast>("cast", x);
  }
}

template <class T>
using same_t = T;
template <class T>
using truth_t = bool;

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `a` where `condition` holds and `b` elsewhere. Either may be a C++ scalar.
template <class C, class A, class B>
SEGUE_ANYWHERE auto where(const C& condition, const A& a, const B& b) {
  SEGUE_REQUIRE_ARGUMENT("where", C, A, B)
  SEGUE_REQUIRE("where", "condition must have bool elements", detail::Boolean<detail::element_t<C>>)
  SEGUE_REQUIRE_ONE_TYPE("where", A, B)
  SEGUE_REQUIRE_BROADCAST("where", detail::shape_t<C>, detail::shape_t<A>, detail::shape_t<B>)
  {
    using T = detail::common_t<A, B>;
    return detail::apply_function<T, detail::fn::Where>("where", detail::argument<bool, C, A, B>("where", condition),
                                                        detail::argument<T, C, A, B>("where", a),
                                                        detail::argument<T, C, A, B>("where", b));
  }
}

/// Floats truncate and saturate on their way to an integer type, and NaN becomes its lowest value. Integers wrap.
template <class T, class E>
SEGUE_ANYWHERE auto cast(const E& e) {
  SEGUE_UNLESS_REFUSED(E)
  SEGUE_REQUIRE("cast", "e must be a tensor, an expression or a Kokkos::View; wrap() takes other memory",
                detail::HasElementType<E>)
  SEGUE_REQUIRE("cast", "e and T must be numeric or bool",
                detail::NumberOrBoolean<T> && detail::NumberOrBoolean<detail::element_t<E>>)
  SEGUE_REQUIRE("cast", "a complex e casts only to a complex T; use real(), imag() or abs()",
                detail::Complex<T> || !detail::Complex<detail::element_t<E>>)
  {
    return detail::apply_alike<T, detail::fn::Cast>("cast", e);
  }
}

/// `minimum(maximum(e, low), high)`.
template <class E, class Low, class High>
  requires detail::FunctionArguments<E, Low, High>
SEGUE_ANYWHERE auto clamp(const E& e, const Low& low, const High& high) {
  using T = detail::common_t<E, Low, High>;
  SEGUE_REQUIRE_ARGUMENT("clamp", E, Low, High)
  SEGUE_REQUIRE_ONE_TYPE("clamp", E, Low, High)
  SEGUE_REQUIRE_ELEMENT("clamp", "the operands", RealOrInteger, T)
  SEGUE_REQUIRE_BROADCAST("clamp", detail::shape_t<E>, detail::shape_t<Low>, detail::shape_t<High>)
  {
    return detail::apply_alike<T, detail::fn::Clamp>("clamp", e, low, high);
  }
}

/// `f(e...)` for each element. The operands may differ in type, and `f` gives the result's. `f` must be pure, and for a
/// GPU callable there, as a `KOKKOS_LAMBDA` is.
template <class F, class... E>
auto elementwise(const F& f, const E&... e) {
  SEGUE_UNLESS_REFUSED(E...)
  SEGUE_REQUIRE("elementwise", "it takes f and then one or more tensors, expressions, Kokkos::Views or C++ scalars",
                sizeof...(E) > 0 && detail::are_operands_or_scalars<E...>)
  SEGUE_REQUIRE("elementwise", "f must be callable with one element of each operand",
                std::is_invocable_v<const std::decay_t<F>&, const detail::element_t<E>&...>)
  SEGUE_REQUIRE("elementwise", "f must return a number, bool or std::string",
                detail::Element<
                    std::remove_cvref_t<std::invoke_result_t<const std::decay_t<F>&, const detail::element_t<E>&...>>>)
  SEGUE_REQUIRE_BROADCAST("elementwise", detail::shape_t<E>...)
  {
    using Function = std::decay_t<F>;
    using T = std::remove_cvref_t<std::invoke_result_t<const Function&, const detail::element_t<E>&...>>;
    return detail::apply_node<T>("elementwise", detail::fn::User<Function>{{}, f},
                                 detail::to_node_of<detail::element_t<E>>("elementwise", e)...);
  }
}

}  // namespace segue::inline SEGUE_TARGET
