#pragma once

// For `y = f(a...)` with the upstream `u`, `pull_back<I>(f, way, u, y, a...)` is the gradient of argument `I`, at `y`'s
// shape.

#include <segue/functions/order.hpp>
#include <segue/grad/chain.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Y>
constexpr auto sigmoid_slope(const Y& y) {
  return apply_alike<element_t<Y>, fn::SigmoidSlope>({"sigmoid_slope", "SigmoidGrad"}, y);
}

/// What `a` gets of the gradient of `maximum(a, b)`: all, half or nothing.
template <class A, class B>
constexpr auto winnings(const A& a, const B& b) {
  return where(a == b, 0.5, cast<element_t<A>>(a > b));
}

/// `a^b` has the slope 0 along `b` wherever it is 0, even if the logarithm is infinite.
template <class Y, class A>
constexpr auto slope_along_exponent(const Y& y, const A& a) {
  return where(y == 0, 0, y * log(a));
}

#define SEGUE_RULE_OF_1(F, ...)                                                                                  \
  template <int I, class W, class U, class Y, class A>                                                           \
  constexpr auto pull_back(const fn::F&, [[maybe_unused]] const W& way, const U& u, [[maybe_unused]] const Y& y, \
                           [[maybe_unused]] const A& a) {                                                        \
    return __VA_ARGS__;                                                                                          \
  }

#define SEGUE_RULE_OF_2(F, for_a, for_b)                                                                         \
  template <int I, class W, class U, class Y, class A, class B>                                                  \
  constexpr auto pull_back(const fn::F&, [[maybe_unused]] const W& way, const U& u, [[maybe_unused]] const Y& y, \
                           [[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {                           \
    if constexpr (I == 0)                                                                                        \
      return for_a;                                                                                              \
    else                                                                                                         \
      return for_b;                                                                                              \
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

SEGUE_RULE_OF_2(Add,          u, u)  // NOLINT(bugprone-branch-clone)
SEGUE_RULE_OF_2(Subtract,     u, way.opposite(u))
SEGUE_RULE_OF_2(BelowPeak,    u, way.opposite(u))
SEGUE_RULE_OF_2(ExpBelowPeak, chain(u, y), chain(u, -y))
SEGUE_RULE_OF_2(Multiply,     way.times(u, b), way.times(u, a))
SEGUE_RULE_OF_2(Divide,       way.times(u, 1 / b), way.with_factor(chain(u, -y / b), a))
SEGUE_RULE_OF_2(Modulo,       u, chain<Zeros::constant>(u, -round((a - y) / b)))
SEGUE_RULE_OF_2(Remainder,    u, chain<Zeros::constant>(u, -round((a - y) / b)))
SEGUE_RULE_OF_2(Maximum,      chain<Zeros::constant>(u, winnings(a, b)), chain<Zeros::constant>(u, winnings(b, a)))
SEGUE_RULE_OF_2(Minimum,      chain<Zeros::constant>(u, winnings(b, a)), chain<Zeros::constant>(u, winnings(a, b)))
SEGUE_RULE_OF_2(LeakyRelu,    way.times(u, where(a > 0, 1, b)), chain<Zeros::constant>(u, minimum(a, 0)))
SEGUE_RULE_OF_2(Power,        on_upstream<fn::WithFactor>(chain(u, b * pow(a, b - 1)), b),
                              way.with_factor(chain(u, slope_along_exponent(y, a)), a * (a - 1)))
// The second argument of these only tells the kind of a zero, so it gets nothing.
SEGUE_RULE_OF_2(MarkZerosLike, u, on_upstream<fn::WithFactor>(u, 0))
SEGUE_RULE_OF_2(WithFactor,   way.with_factor(u, b), on_upstream<fn::WithFactor>(u, 0))
// clang-format on

#undef SEGUE_RULE_OF_1
#undef SEGUE_RULE_OF_2

template <int I, class W, class U, class Y, class A>
constexpr auto pull_back(const fn::Length& root, const W& /*way*/, const U& u, const Y& y, const A& /*a*/) {
  return on_upstream<fn::ChainAtLength>(u, 0.5 / y, root.is_certain);
}

template <int I, Zeros OfSlope, bool Marks, class W, class U, class Y, class Upstream, class Slope>
constexpr auto pull_back(const fn::Chain<OfSlope, Marks>& /*f*/, [[maybe_unused]] const W& way, const U& u,
                         const Y& /*y*/, [[maybe_unused]] const Upstream& upstream,
                         [[maybe_unused]] const Slope& slope) {
  if constexpr (I == 1) {
    return chain<Zeros::marked>(u, upstream);
  } else if constexpr (OfSlope == Zeros::marked) {
    return chain<Zeros::marked>(u, slope);
  } else {
    return way.times(u, slope);
  }
}

template <int I, class W, class U, class Y, class Upstream, class Slope, class Flag>
constexpr auto pull_back(const fn::ChainAtLength& /*f*/, const W& way, const U& u, const Y& y, const Upstream& upstream,
                         const Slope& slope, const Flag& /*is_length*/) {
  return pull_back<I>(fn::Chain<Zeros::computed>{}, way, u, y, upstream, slope);
}

template <int I, class W, class U, class Y, class C, class A, class B>
constexpr auto pull_back(const fn::Where& /*f*/, const W& way, const U& u, const Y& /*y*/, const C& condition,
                         const A& /*a*/, const B& /*b*/) {
  if constexpr (I == 1) {
    return where(condition, u, way.nothing());
  } else {
    return where(condition, way.nothing(), u);
  }
}

/// At a bound the gradient goes to `a`.
template <int I, class W, class U, class Y, class A, class Low, class High>
constexpr auto pull_back(const fn::Clamp& /*f*/, const W& way, const U& u, const Y& /*y*/, const A& a, const Low& low,
                         const High& high) {
  if constexpr (I == 0) {
    return where(a >= low && a <= high, u, way.nothing());
  } else if constexpr (I == 1) {
    return where(a < low && low <= high, u, way.nothing());
  } else {
    return where(maximum(a, low) > high, u, way.nothing());
  }
}

template <int I, class W, class U, class Y, class A, class B, class Share>
constexpr auto pull_back(const fn::Between& /*f*/, const W& /*way*/, const U& u, const Y& /*y*/, const A& /*a*/,
                         const B& /*b*/, const Share& t) {
  static_assert(I < 2, "the share comes from counts, which have no gradient");
  if constexpr (I == 0) {
    return chain<Zeros::constant>(u, 1 - t);
  } else {
    return chain<Zeros::constant>(u, t);
  }
}

/// The rule for arguments of any type. A 16-bit `y` has been rounded, or has overflowed, so it is computed again.
template <int I, class F, class W, class U, class Y, class... A>
constexpr auto pull_back_widened(const F& f, const W& way, const U& u, const Y& y, const A&... a) {
  if constexpr (ShortReal<element_t<Y>>) {
    return pull_back<I>(f, way, u, apply_function<float, F>({"unrounded", "Identity"}, in_gradient_type(a)...),
                        in_gradient_type(a)...);
  } else {
    return pull_back<I>(f, way, u, y, a...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
