#pragma once

// These mean what C's or NumPy's functions of the same names mean, for real numbers.

#include <segue/functions/special.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require.hpp>
#include <segue/ops/require_elementwise.hpp>
#include <type_traits>

namespace segue::inline SEGUE_TARGET {

// NOLINTBEGIN(performance-unnecessary-value-param): see GivesWay.
// clang-format off
/// The tangent of an angle in radians.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto tan(A e, detail::GivesWay auto...) { SEGUE_UNARY("tan", Tan, Real, same_t) }
/// The angle from -pi/2 to pi/2 whose sine is `e`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto asin(A e, detail::GivesWay auto...) { SEGUE_UNARY("asin", Asin, Real, same_t) }
/// The angle from 0 to pi whose cosine is `e`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto acos(A e, detail::GivesWay auto...) { SEGUE_UNARY("acos", Acos, Real, same_t) }
/// The angle from -pi/2 to pi/2 whose tangent is `e`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto atan(A e, detail::GivesWay auto...) { SEGUE_UNARY("atan", Atan, Real, same_t) }
/// The angle from -pi to pi of the point whose y is `a` and whose x is `b`.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto atan2(A a, B b, detail::GivesWay auto...) { SEGUE_BINARY("atan2", Atan2, Real, same_t) }

/// The hyperbolic sine.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto sinh(A e, detail::GivesWay auto...) { SEGUE_UNARY("sinh", Sinh, Real, same_t) }
/// The hyperbolic cosine.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto cosh(A e, detail::GivesWay auto...) { SEGUE_UNARY("cosh", Cosh, Real, same_t) }
/// `exp(e) - 1`, accurate for a small `e` too.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto expm1(A e, detail::GivesWay auto...) { SEGUE_UNARY("expm1", Expm1, Real, same_t) }
/// The logarithm to base 2.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto log2(A e, detail::GivesWay auto...) { SEGUE_UNARY("log2", Log2, Real, same_t) }
/// The error function.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto erf(A e, detail::GivesWay auto...) { SEGUE_UNARY("erf", Erf, Real, same_t) }
/// `1 - erf(e)`, accurate for a large `e` too.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto erfc(A e, detail::GivesWay auto...) { SEGUE_UNARY("erfc", Erfc, Real, same_t) }
/// The real cube root.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto cbrt(A e, detail::GivesWay auto...) { SEGUE_UNARY("cbrt", Cbrt, Real, same_t) }
/// `sqrt(a * a + b * b)`, with no square out of range.
template <class A, detail::FunctionArguments<A> B>
SEGUE_ANYWHERE auto hypot(A a, B b, detail::GivesWay auto...) { SEGUE_BINARY("hypot", Hypot, Real, same_t) }

/// -1, 0 or 1, and NaN for NaN.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto sign(A e, detail::GivesWay auto...) { SEGUE_UNARY("sign", Sign, RealOrInteger, same_t) }
/// Where `e` is NaN, as `bool`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto isnan(A e, detail::GivesWay auto...) { SEGUE_UNARY("isnan", IsNan, Real, truth_t) }
/// Where `e` is neither NaN nor infinite, as `bool`.
template <detail::FunctionArguments A>
SEGUE_ANYWHERE auto isfinite(A e, detail::GivesWay auto...) { SEGUE_UNARY("isfinite", IsFinite, Real, truth_t) }
// clang-format on
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace segue::inline SEGUE_TARGET
