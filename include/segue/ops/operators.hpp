#pragma once

// Operators broadcast by NumPy's rules. A C++ scalar takes the element type of the tensor beside it.

#include <segue/functions/bitwise.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require_elementwise.hpp>

namespace segue::inline SEGUE_TARGET {

// clang-format off
/// The sum, or for `bool` the logical or.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator+(const A& a, const B& b) { SEGUE_BINARY("add", Add, NumberOrBoolean, same_t) }
/// The difference.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator-(const A& a, const B& b) { SEGUE_BINARY("subtract", Subtract, Number, same_t) }
/// The product of each pair of elements, or for `bool` the logical and.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator*(const A& a, const B& b) { SEGUE_BINARY("multiply", Multiply, NumberOrBoolean, same_t) }
/// The quotient. Integers truncate, as in C++.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator/(const A& a, const B& b) { SEGUE_BINARY("divide", Divide, Number, same_t) }
/// The remainder with the sign of `a`, as in C++.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator%(const A& a, const B& b) { SEGUE_BINARY("remainder", Remainder, RealOrInteger, same_t) }
/// The opposite of each element.
SEGUE_ANYWHERE auto operator-(const detail::OperatorArguments auto& e) {
  SEGUE_UNARY("negative", Negate, Number, same_t)
}

/// Where the elements are equal, as `bool`.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator==(const A& a, const B& b) { SEGUE_BINARY("equal", Equal, Element, truth_t) }
/// Where the elements differ, as `bool`.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator!=(const A& a, const B& b) { SEGUE_BINARY("not_equal", NotEqual, Element, truth_t) }
/// Where `a` is below `b`, as `bool`.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator<(const A& a, const B& b) { SEGUE_BINARY("less", Less, Ordered, truth_t) }
/// Where `a` is at most `b`, as `bool`.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator<=(const A& a, const B& b) { SEGUE_BINARY("less_equal", LessEqual, Ordered, truth_t) }
/// Where `a` is above `b`, as `bool`.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator>(const A& a, const B& b) { SEGUE_BINARY("greater", Greater, Ordered, truth_t) }
/// Where `a` is at least `b`, as `bool`.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator>=(const A& a, const B& b) { SEGUE_BINARY("greater_equal", GreaterEqual, Ordered, truth_t) }

/// Where neither is 0. Both are always evaluated.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator&&(const A& a, const B& b) { SEGUE_BINARY("logical_and", And, Ordered, truth_t) }
/// Where either is not 0. Both are always evaluated.
template <class A, detail::OperatorArguments<A> B>
SEGUE_ANYWHERE auto operator||(const A& a, const B& b) { SEGUE_BINARY("logical_or", Or, Ordered, truth_t) }
/// Where `e` is 0.
SEGUE_ANYWHERE auto operator!(const detail::OperatorArguments auto& e) {
  SEGUE_UNARY("logical_not", Not, Ordered, truth_t)
}

/// The bits that both have.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto operator&(const A& a, const B& b) { SEGUE_BINARY("bitwise_and", BitwiseAnd, Integral, same_t) }
/// The bits that either has.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto operator|(const A& a, const B& b) { SEGUE_BINARY("bitwise_or", BitwiseOr, Integral, same_t) }
/// The bits that just one has.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto operator^(const A& a, const B& b) { SEGUE_BINARY("bitwise_xor", BitwiseXor, Integral, same_t) }
/// Every bit flipped, or for `bool` the logical not.
SEGUE_ANYWHERE auto operator~(const detail::OperatorArguments auto& e) {
  SEGUE_UNARY("invert", Invert, Integral, same_t)
}
/// `a` shifted left by `b` bits. It is 0 if `b` is negative, or the width or more.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto operator<<(const A& a, const B& b) { SEGUE_BINARY("left_shift", LeftShift, Integer, same_t) }
/// `a` shifted right by `b` bits, keeping its sign. It is 0 or -1 if `b` is negative, or the width or more.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto operator>>(const A& a, const B& b) { SEGUE_BINARY("right_shift", RightShift, Integer, same_t) }
// clang-format on

#define SEGUE_COMPOUND(plain)                                                                                          \
  if constexpr (Expression<A>) {                                                                                       \
    static_assert(detail::never<A>,                                                                                    \
                  "segue::operator" #plain "=: write assign(x, x " #plain " e), or accumulate(x, e) to add in place"); \
  } else {                                                                                                             \
    constexpr bool fits = std::is_same_v<decltype(a plain b), std::remove_reference_t<A>>;                             \
    static_assert(fits || detail::any_refused<decltype(a plain b)>,                                                    \
                  "segue::operator" #plain "=: a row does not fit a number");                                          \
    if constexpr (fits) a = a plain b;                                                                                 \
  }                                                                                                                    \
  return a;

// clang-format off
/// `a = a + b`, inside `rowwise`. Its numbers and rows are values. A tensor is a handle, and is refused.
template <detail::OperatorArguments A, class B>
SEGUE_ANYWHERE auto& operator+=(A&& a, const B& b) { SEGUE_COMPOUND(+) }
/// `a = a - b`, inside `rowwise`.
template <detail::OperatorArguments A, class B>
SEGUE_ANYWHERE auto& operator-=(A&& a, const B& b) { SEGUE_COMPOUND(-) }
/// `a = a * b`, inside `rowwise`.
template <detail::OperatorArguments A, class B>
SEGUE_ANYWHERE auto& operator*=(A&& a, const B& b) { SEGUE_COMPOUND(*) }
/// `a = a / b`, inside `rowwise`.
template <detail::OperatorArguments A, class B>
SEGUE_ANYWHERE auto& operator/=(A&& a, const B& b) { SEGUE_COMPOUND(/) }
/// `a = a % b`, inside `rowwise`.
template <detail::OperatorArguments A, class B>
SEGUE_ANYWHERE auto& operator%=(A&& a, const B& b) { SEGUE_COMPOUND(%) }
/// `a = a & b`, inside `rowwise`.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto& operator&=(A&& a, const B& b) { SEGUE_COMPOUND(&) }
/// `a = a | b`, inside `rowwise`.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto& operator|=(A&& a, const B& b) { SEGUE_COMPOUND(|) }
/// `a = a ^ b`, inside `rowwise`.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto& operator^=(A&& a, const B& b) { SEGUE_COMPOUND(^) }
/// `a = a << b`, inside `rowwise`.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto& operator<<=(A&& a, const B& b) { SEGUE_COMPOUND(<<) }
/// `a = a >> b`, inside `rowwise`.
template <class A, detail::BitArguments<A> B>
SEGUE_ANYWHERE auto& operator>>=(A&& a, const B& b) { SEGUE_COMPOUND(>>) }
// clang-format on

}  // namespace segue::inline SEGUE_TARGET
