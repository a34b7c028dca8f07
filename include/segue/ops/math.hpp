#pragma once

// These mean what NumPy's functions of the same names mean.

#include <segue/functions/math.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require_elementwise.hpp>
#include <segue/ops/squares.hpp>

namespace segue::inline SEGUE_TARGET {

// clang-format off
/// The absolute value, or the modulus of a complex number.
SEGUE_ANYWHERE auto abs(const detail::FunctionArguments auto& e) { SEGUE_UNARY("abs", Abs, Number, real_t) }
/// `e * e`.
SEGUE_ANYWHERE auto square(const detail::FunctionArguments auto& e) { SEGUE_UNARY("square", Square, Number, same_t) }
/// `1 / sqrt(e)`.
SEGUE_ANYWHERE auto rsqrt(const detail::FunctionArguments auto& e) { SEGUE_UNARY("rsqrt", Rsqrt, Real, same_t) }
/// The exponential.
SEGUE_ANYWHERE auto exp(const detail::FunctionArguments auto& e) { SEGUE_UNARY("exp", Exp, Inexact, same_t) }
/// The natural logarithm.
SEGUE_ANYWHERE auto log(const detail::FunctionArguments auto& e) { SEGUE_UNARY("log", Log, Inexact, same_t) }
/// `log(1 + e)`, accurate for a small `e` too.
SEGUE_ANYWHERE auto log1p(const detail::FunctionArguments auto& e) { SEGUE_UNARY("log1p", Log1p, Real, same_t) }
/// The hyperbolic tangent.
SEGUE_ANYWHERE auto tanh(const detail::FunctionArguments auto& e) { SEGUE_UNARY("tanh", Tanh, Inexact, same_t) }
/// `1 / (1 + exp(-e))`, with no overflow.
SEGUE_ANYWHERE auto sigmoid(const detail::FunctionArguments auto& e) { SEGUE_UNARY("sigmoid", Sigmoid, Real, same_t) }
/// The sine of an angle in radians.
SEGUE_ANYWHERE auto sin(const detail::FunctionArguments auto& e) { SEGUE_UNARY("sin", Sin, Inexact, same_t) }
/// The cosine of an angle in radians.
SEGUE_ANYWHERE auto cos(const detail::FunctionArguments auto& e) { SEGUE_UNARY("cos", Cos, Inexact, same_t) }
/// Rounds down.
SEGUE_ANYWHERE auto floor(const detail::FunctionArguments auto& e) {
  SEGUE_UNARY("floor", Floor, RealOrInteger, same_t)
}
/// Rounds up.
SEGUE_ANYWHERE auto ceil(const detail::FunctionArguments auto& e) { SEGUE_UNARY("ceil", Ceil, RealOrInteger, same_t) }
/// Rounds to the nearest whole number, and a half to the even one.
SEGUE_ANYWHERE auto round(const detail::FunctionArguments auto& e) {
  SEGUE_UNARY("round", Round, RealOrInteger, same_t)
}
/// `maximum(e, 0)`.
SEGUE_ANYWHERE auto relu(const detail::FunctionArguments auto& e) { SEGUE_UNARY("relu", Relu, RealOrInteger, same_t) }
/// The real part.
SEGUE_ANYWHERE auto real(const detail::FunctionArguments auto& e) { SEGUE_UNARY("real", RealPart, Complex, real_t) }
/// The imaginary part.
SEGUE_ANYWHERE auto imag(const detail::FunctionArguments auto& e) {
  SEGUE_UNARY("imag", ImaginaryPart, Complex, real_t)
}

/// `a` where it is positive, and `a * b` elsewhere.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto leaky_relu(const A& a, const B& b) { SEGUE_BINARY("leaky_relu", LeakyRelu, RealOrInteger, same_t) }
/// `a` to the power `b`.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto pow(const A& a, const B& b) { SEGUE_BINARY("pow", Power, Number, same_t) }
/// The smaller of each pair, or NaN if either is.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto minimum(const A& a, const B& b) { SEGUE_BINARY("minimum", Minimum, Ordered, same_t) }
/// The larger of each pair, or NaN if either is.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto maximum(const A& a, const B& b) { SEGUE_BINARY("maximum", Maximum, Ordered, same_t) }
/// The remainder with the sign of `b`, as in Python.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto mod(const A& a, const B& b) { SEGUE_BINARY("mod", Modulo, RealOrInteger, same_t) }
// clang-format on

/// The square root.
template <detail::FunctionArguments E>
SEGUE_ANYWHERE auto sqrt(const E& e) {
  using T = detail::element_t<E>;
  SEGUE_UNLESS_REFUSED(E)
  SEGUE_REQUIRE_ELEMENT("sqrt", "e", Inexact, T)
  if constexpr (detail::may_be_sum_of_squares<E>) {
    const auto& node = detail::to_node(e);
    return detail::apply_node<T>("sqrt", detail::fn::Length{{}, detail::is_sum_of_squares(node)}, node);
  } else {
    return detail::apply_alike<T, detail::fn::Sqrt>("sqrt", e);
  }
}

}  // namespace segue::inline SEGUE_TARGET
