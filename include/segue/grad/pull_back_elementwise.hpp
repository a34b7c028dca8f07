#pragma once

// For `y = f(a...)` with the upstream `u`, `pull_back<I>(f, way, u, y, a...)` is the gradient of argument `I`, at `y`'s
// shape.

#include <numbers>
#include <segue/functions/order.hpp>
#include <segue/grad/chain.hpp>
#include <segue/ops/activations.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/special.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Y>
SEGUE_ANYWHERE auto sigmoid_slope(const Y& y) {
  return apply_alike<element_t<Y>, fn::SigmoidSlope>("sigmoid_slope", y);
}

/// What `a` gets of the gradient of `maximum(a, b)`: all, half or nothing.
template <class A, class B>
SEGUE_ANYWHERE auto slope_of_maximum(const A& a, const B& b) {
  return where(a == b, 0.5, cast<element_t<A>>(a > b));
}

/// `a^b` has the slope 0 along `b` wherever it is 0, even if the logarithm is infinite.
SEGUE_ANYWHERE auto slope_along_exponent(const auto& y, const auto& a) { return where(y == 0, 0, y * log(a)); }

/// A slope that has a function of its own, so that its tree names each argument once.
template <class F, class... X>
SEGUE_ANYWHERE auto slope_by(const X&... x) {
  return apply_alike<common_t<X...>, F>("slope", x...);
}

template <class A>
SEGUE_ANYWHERE auto curvature_of_silu(const A& a) {
  const auto gate = sigmoid(a);
  return sigmoid_slope(gate) * (2 + clamp(a, -fn::Activation::far, +fn::Activation::far) * (1 - 2 * gate));
}

template <class A>
SEGUE_ANYWHERE auto curvature_of_gelu(const A& a) {
  const auto squared = square(clamp(a, -fn::Activation::far, +fn::Activation::far));
  return +fn::GeluSlope::peak * exp(-0.5 * squared) * (2 - squared);
}

#define SEGUE_RULE_OF_1(F, ...)                                                                                       \
  template <int I, class W, class U, class Y, class A>                                                                \
  SEGUE_ANYWHERE auto pull_back(const fn::F&, [[maybe_unused]] const W& way, const U& u, [[maybe_unused]] const Y& y, \
                                [[maybe_unused]] const A& a) {                                                        \
    return __VA_ARGS__;                                                                                               \
  }

#define SEGUE_RULE_OF_2(F, for_a, for_b)                                                                              \
  template <int I, class W, class U, class Y, class A, class B>                                                       \
  SEGUE_ANYWHERE auto pull_back(const fn::F&, [[maybe_unused]] const W& way, const U& u, [[maybe_unused]] const Y& y, \
                                [[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {                           \
    if constexpr (I == 0) return for_a;                                                                               \
    if constexpr (I == 1) return for_b;                                                                               \
  }

#define SEGUE_RULE_OF_3(F, for_a, for_b, for_c)                                                    \
  template <int I, class W, class U, class Y, class A, class B, class C>                           \
  SEGUE_ANYWHERE auto pull_back(const fn::F&, [[maybe_unused]] const W& way, const U& u, const Y&, \
                                [[maybe_unused]] const A& a, [[maybe_unused]] const B& b,          \
                                [[maybe_unused]] const C& c) {                                     \
    if constexpr (I == 0) return for_a;                                                            \
    if constexpr (I == 1) return for_b;                                                            \
    if constexpr (I == 2) return for_c;                                                            \
  }

// clang-format off
SEGUE_RULE_OF_1(Marker,       u)
SEGUE_RULE_OF_1(OneForZero,   u)
SEGUE_RULE_OF_1(MarkZeros,    u)
SEGUE_RULE_OF_1(Unmark,       u)
SEGUE_RULE_OF_1(Cast,         cast_upstream<gradient_t<element_t<A>>>(u))
SEGUE_RULE_OF_1(Narrow,       cast<double>(u))
SEGUE_RULE_OF_1(Negate,       way.opposite(u))
SEGUE_RULE_OF_1(Opposite,     way.opposite(u))
SEGUE_RULE_OF_1(Square,       chain(u, 2 * a))
SEGUE_RULE_OF_1(Abs,          chain(u, cast<element_t<A>>(a > 0) - cast<element_t<A>>(a < 0)))
SEGUE_RULE_OF_1(Relu,         where(a > 0, u, way.nothing()))
SEGUE_RULE_OF_1(Sqrt,         chain(u, 0.5 / y))
SEGUE_RULE_OF_1(Rsqrt,        chain(u, -0.5 * y / a))
SEGUE_RULE_OF_1(Exp,          chain(u, y))
SEGUE_RULE_OF_1(Log,          chain(u, 1 / a))
SEGUE_RULE_OF_1(Log1p,        chain(u, 1 / (1 + a)))
SEGUE_RULE_OF_1(Tanh,         chain(u, 1 - square(y)))
SEGUE_RULE_OF_1(Sigmoid,      chain(u, sigmoid_slope(y)))
SEGUE_RULE_OF_1(SigmoidSlope, chain(u, 1 - 2 * a))
SEGUE_RULE_OF_1(Sin,          chain(u, cos(a)))
SEGUE_RULE_OF_1(Cos,          chain(u, -sin(a)))
SEGUE_RULE_OF_1(Tan,          chain(u, 1 + square(y)))
SEGUE_RULE_OF_1(Asin,         chain(u, rsqrt((1 - a) * (1 + a))))
SEGUE_RULE_OF_1(Acos,         chain(u, -rsqrt((1 - a) * (1 + a))))
SEGUE_RULE_OF_1(Atan,         chain(u, 1 / (1 + square(a))))
// These two would give way to a user's functions.
SEGUE_RULE_OF_1(Sinh,         chain(u, segue::cosh(a)))
SEGUE_RULE_OF_1(Cosh,         chain(u, segue::sinh(a)))
SEGUE_RULE_OF_1(Expm1,        chain(u, exp(a)))
SEGUE_RULE_OF_1(Log2,         chain(u, +std::numbers::log2e / a))
SEGUE_RULE_OF_1(Erf,          chain(u, 2 * std::numbers::inv_sqrtpi * exp(-square(a))))
SEGUE_RULE_OF_1(Erfc,         chain(u, -2 * std::numbers::inv_sqrtpi * exp(-square(a))))
SEGUE_RULE_OF_1(Cbrt,         chain(u, 1 / (3 * square(y))))
SEGUE_RULE_OF_1(NormRoot,     chain(u, slope_by<fn::FractionOfTotal>(0.5, y)))
SEGUE_RULE_OF_1(Softplus,     chain(u, sigmoid(a)))
SEGUE_RULE_OF_1(Elu,          chain(u, exp(where(a > 0, 0, a))))
SEGUE_RULE_OF_1(Silu,         chain(u, slope_by<fn::SiluSlope>(a)))
SEGUE_RULE_OF_1(SiluSlope,    chain(u, curvature_of_silu(a)))
SEGUE_RULE_OF_1(Gelu,         chain(u, slope_by<fn::GeluSlope>(a)))
SEGUE_RULE_OF_1(GeluSlope,    chain(u, curvature_of_gelu(a)))

SEGUE_RULE_OF_2(Add,          u, u)  // NOLINT(bugprone-branch-clone)
SEGUE_RULE_OF_2(Subtract,     u, way.opposite(u))
SEGUE_RULE_OF_2(BelowPeak,    u, way.opposite(u))
SEGUE_RULE_OF_2(ExpBelowPeak, chain(u, y), chain(u, -y))
SEGUE_RULE_OF_2(Multiply,     way.times(u, b), way.times(u, a))
SEGUE_RULE_OF_2(Divide,       way.times(u, 1 / b), way.with_factor(chain(u, -y / b), a))
SEGUE_RULE_OF_2(Modulo,       u, chain<Zeros::constant>(u, -round((a - y) / b)))
SEGUE_RULE_OF_2(Remainder,    u, chain<Zeros::constant>(u, -round((a - y) / b)))
SEGUE_RULE_OF_2(Maximum,      chain<Zeros::constant>(u, slope_of_maximum(a, b)), chain<Zeros::constant>(u, slope_of_maximum(b, a)))
SEGUE_RULE_OF_2(Minimum,      chain<Zeros::constant>(u, slope_of_maximum(b, a)), chain<Zeros::constant>(u, slope_of_maximum(a, b)))
SEGUE_RULE_OF_2(LeakyRelu,    way.times(u, where(a > 0, 1, b)), chain<Zeros::constant>(u, minimum(a, 0)))
SEGUE_RULE_OF_2(Power,        on_upstream<fn::WithFactor>(chain(u, b * pow(a, b - 1)), b),
                              way.with_factor(chain(u, slope_along_exponent(y, a)), a * (a - 1)))
SEGUE_RULE_OF_2(Atan2,        chain(u, slope_by<fn::OverSquares>(b, a)), chain(u, -slope_by<fn::OverSquares>(a, b)))
SEGUE_RULE_OF_2(OverSquares,  chain(u, square(slope_by<fn::OverSquares>(b, a)) - square(y)),
                              chain(u, -2 * y * slope_by<fn::OverSquares>(b, a)))
SEGUE_RULE_OF_2(Hypot,        chain(u, slope_by<fn::FractionOfTotal>(a, y)), chain(u, slope_by<fn::FractionOfTotal>(b, y)))
// At a total of 0 these are not finite, since a length has no second derivative there.
SEGUE_RULE_OF_2(FractionOfTotal, chain(u, 1 / b), chain(u, -y / b))
SEGUE_RULE_OF_2(WithSlopeOf,  on_upstream<fn::WithFactor>(u, 0), u)
// The second argument of these only tells the kind of a zero, so it gets nothing.
SEGUE_RULE_OF_2(MarkZerosLike, u, on_upstream<fn::WithFactor>(u, 0))
SEGUE_RULE_OF_2(WithFactor,   way.with_factor(u, b), on_upstream<fn::WithFactor>(u, 0))

// A condition has no gradient, and nor has a fraction, which comes from counts.
SEGUE_RULE_OF_3(Where,        u, where(a, u, way.nothing()), where(a, way.nothing(), u))
SEGUE_RULE_OF_3(Between,      chain<Zeros::constant>(u, 1 - c), chain<Zeros::constant>(u, c), u)
// At a bound the gradient goes to `a`.
SEGUE_RULE_OF_3(Clamp,        where(a >= b && a <= c, u, way.nothing()), where(a < b && b <= c, u, way.nothing()),
                              where(maximum(a, b) > c, u, way.nothing()))
// clang-format on

#undef SEGUE_RULE_OF_1
#undef SEGUE_RULE_OF_2
#undef SEGUE_RULE_OF_3

template <int I, class W, class U, class Y, class A>
SEGUE_ANYWHERE auto pull_back(const fn::Length& root, const W& /*way*/, const U& u, const Y& y, const A& /*a*/) {
  return on_upstream<fn::ChainAtLength>(u, 0.5 / y, root.is_certain);
}

template <int I, Zeros OfSlope, bool Marks, class W, class U, class Y, class Upstream, class Factor>
SEGUE_ANYWHERE auto pull_back(const fn::Chain<OfSlope, Marks>& /*f*/, [[maybe_unused]] const W& way, const U& u,
                              const Y& /*y*/, [[maybe_unused]] const Upstream& upstream,
                              [[maybe_unused]] const Factor& slope) {
  if constexpr (I == 1) {
    return chain<Zeros::marked>(u, upstream);
  } else if constexpr (OfSlope == Zeros::marked || W::transposes) {
    return chain<OfSlope>(u, slope);
  } else {
    return way.times(u, slope);
  }
}

template <int I, class W, class U, class Y, class Upstream, class Factor, class Flag>
SEGUE_ANYWHERE auto pull_back(const fn::ChainAtLength& /*f*/, const W& way, const U& u, const Y& y,
                              const Upstream& upstream, const Factor& slope, [[maybe_unused]] const Flag& is_length) {
  if constexpr (W::transposes) {
    return on_upstream<fn::ChainAtLength>(u, slope, is_length);
  } else {
    return pull_back<I>(fn::Chain<Zeros::computed>{}, way, u, y, upstream, slope);
  }
}

template <int I, class W, class U, class Y, class A, class Extents>
auto pull_back(const fn::Repeat& /*f*/, const W& /*way*/, const U& u, const Y& /*y*/, const A& /*a*/,
               const Extents& /*extents*/) {
  return u;
}

/// The rule for arguments of any type. A 16-bit `y` has been rounded, or has overflowed, so it is computed again.
template <int I, class F, class W, class U, class Y, class... A>
SEGUE_ANYWHERE auto pull_back_widened(const F& f, const W& way, const U& u, const Y& y, const A&... a) {
  if constexpr (ShortReal<element_t<Y>>) {
    return pull_back<I>(f, way, u, apply_function<float, F>("unrounded", in_gradient_type(a)...),
                        in_gradient_type(a)...);
  } else {
    return pull_back<I>(f, way, u, y, a...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
