#pragma once

// For `y = f(a...)` with the upstream `u`, `pull_back<I>(f, u, y, a...)` is the gradient of argument `I`, at `y`'s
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

#define SEGUE_RULE_OF_1(F, ...)                                                                                  \
  template <int I, class U, class Y, class A>                                                                    \
  constexpr auto pull_back(const fn::F&, const U& u, [[maybe_unused]] const Y& y, [[maybe_unused]] const A& a) { \
    return __VA_ARGS__;                                                                                          \
  }

#define SEGUE_RULE_OF_2(F, for_a, for_b)                                                                       \
  template <int I, class U, class Y, class A, class B>                                                         \
  constexpr auto pull_back(const fn::F&, const U& u, [[maybe_unused]] const Y& y, [[maybe_unused]] const A& a, \
                           [[maybe_unused]] const B& b) {                                                      \
    if constexpr (I == 0)                                                                                      \
      return for_a;                                                                                            \
    else                                                                                                       \
      return for_b;                                                                                            \
  }

// clang-format off
SEGUE_RULE_OF_1(Marker,       u)
SEGUE_RULE_OF_1(OneForZero,   u)
SEGUE_RULE_OF_1(Cast,         cast_unless_same<gradient_t<element_t<A>>>(u))
SEGUE_RULE_OF_1(Negate,       -u)
SEGUE_RULE_OF_1(Square,       chain(u, 2 * a))
SEGUE_RULE_OF_1(Abs,          chain(u, cast<element_t<A>>(a > 0) - cast<element_t<A>>(a < 0)))
SEGUE_RULE_OF_1(Relu,         where(a > 0, u, 0))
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

SEGUE_RULE_OF_2(Add,       u,                       u)  // NOLINT(bugprone-branch-clone)
SEGUE_RULE_OF_2(Subtract,  u,                       -u)
SEGUE_RULE_OF_2(BelowPeak, u,                       -u)
SEGUE_RULE_OF_2(Multiply,  chain(u, b),             chain(u, a))
SEGUE_RULE_OF_2(Chain,     chain(u, b),             chain(a, u))
SEGUE_RULE_OF_2(Vanishing, vanishing(u, b),         vanishing(a, u))
SEGUE_RULE_OF_2(Divide,    chain(u, 1 / b),         chain(u, -y / b))
SEGUE_RULE_OF_2(Modulo,    u,                       chain(u, -round((a - y) / b)))
SEGUE_RULE_OF_2(Remainder, u,                       chain(u, -round((a - y) / b)))
SEGUE_RULE_OF_2(Maximum,   chain(u, winnings(a, b)),   chain(u, winnings(b, a)))
SEGUE_RULE_OF_2(Minimum,   chain(u, winnings(b, a)),   chain(u, winnings(a, b)))
SEGUE_RULE_OF_2(LeakyRelu, chain(u, where(a > 0, 1, b)), chain(u, minimum(a, 0)))
SEGUE_RULE_OF_2(Power,     chain(u, vanishing(b, pow(a, b - 1))), chain(u, where(a == 0, 0, vanishing(y, log(a)))))
SEGUE_RULE_OF_2(ExpBelowPeak, chain(u, y),          chain(u, -y))
// clang-format on

#undef SEGUE_RULE_OF_1
#undef SEGUE_RULE_OF_2

template <int I, class U, class Y, class C, class A, class B>
constexpr auto pull_back(const fn::Where& /*f*/, const U& u, const Y& /*y*/, const C& condition, const A& /*a*/,
                         const B& /*b*/) {
  if constexpr (I == 1) {
    return where(condition, u, 0);
  } else {
    return where(condition, 0, u);
  }
}

/// At a bound the gradient goes to `a`.
template <int I, class U, class Y, class A, class Low, class High>
constexpr auto pull_back(const fn::Clamp& /*f*/, const U& u, const Y& /*y*/, const A& a, const Low& low,
                         const High& high) {
  if constexpr (I == 0) {
    return where(a >= low && a <= high, u, 0);
  } else if constexpr (I == 1) {
    return where(a < low && low <= high, u, 0);
  } else {
    return where(maximum(a, low) > high, u, 0);
  }
}

template <int I, class U, class Y, class A, class B, class Share>
constexpr auto pull_back(const fn::Between& /*f*/, const U& u, const Y& /*y*/, const A& /*a*/, const B& /*b*/,
                         const Share& t) {
  static_assert(I < 2, "the share comes from counts, which have no gradient");
  if constexpr (I == 0) {
    return chain(u, 1 - t);
  } else {
    return chain(u, t);
  }
}

/// The rule for arguments of any type. A 16-bit `y` has been rounded, or has overflowed, so it is computed again.
template <int I, class F, class U, class Y, class... A>
constexpr auto pull_back_widened(const F& f, const U& u, const Y& y, const A&... a) {
  if constexpr (ShortReal<element_t<Y>>) {
    return pull_back<I>(f, u, apply_function<float, F>({"unrounded", "Identity"}, in_gradient_type(a)...),
                        in_gradient_type(a)...);
  } else {
    return pull_back<I>(f, u, y, a...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
