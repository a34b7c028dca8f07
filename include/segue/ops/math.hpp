#pragma once

// These mean what NumPy's functions of the same names mean.

#include <segue/functions/math.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/squares.hpp>
#include <type_traits>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue::inline SEGUE_TARGET {

// clang-format off
SEGUE_UNARY(abs,     FunctionArguments, "abs",     "Abs",     Abs,           Number,        real_t)
SEGUE_UNARY(square,  FunctionArguments, "square",  "Square",  Square,        Number,        same_t)
SEGUE_UNARY(rsqrt,   FunctionArguments, "rsqrt",   "Rsqrt",   Rsqrt,         Real,          same_t)
SEGUE_UNARY(exp,     FunctionArguments, "exp",     "Exp",     Exp,           Inexact,       same_t)
SEGUE_UNARY(log,     FunctionArguments, "log",     "Log",     Log,           Inexact,       same_t)
SEGUE_UNARY(log1p,   FunctionArguments, "log1p",   "Log1p",   Log1p,         Real,          same_t)
SEGUE_UNARY(tanh,    FunctionArguments, "tanh",    "Tanh",    Tanh,          Inexact,       same_t)
SEGUE_UNARY(sigmoid, FunctionArguments, "sigmoid", "Sigmoid", Sigmoid,       Real,          same_t)
SEGUE_UNARY(sin,     FunctionArguments, "sin",     "Sin",     Sin,           Inexact,       same_t)
SEGUE_UNARY(cos,     FunctionArguments, "cos",     "Cos",     Cos,           Inexact,       same_t)
SEGUE_UNARY(floor,   FunctionArguments, "floor",   "Floor",   Floor,         RealOrInteger, same_t)
SEGUE_UNARY(ceil,    FunctionArguments, "ceil",    "Ceil",    Ceil,          RealOrInteger, same_t)
SEGUE_UNARY(round,   FunctionArguments, "round",   "Round",   Round,         RealOrInteger, same_t)
SEGUE_UNARY(relu,    FunctionArguments, "relu",    "Relu",    Relu,          RealOrInteger, same_t)
SEGUE_UNARY(real,    FunctionArguments, "real",    "Real",    RealPart,      Complex,       real_t)
SEGUE_UNARY(imag,    FunctionArguments, "imag",    "Imag",    ImaginaryPart, Complex,       real_t)

SEGUE_BINARY(leaky_relu, FunctionArguments, "leaky_relu", "LeakyRelu", LeakyRelu, RealOrInteger, same_t)
SEGUE_BINARY(pow,        FunctionArguments, "pow",        "Pow",       Power,     Number,        same_t)
SEGUE_BINARY(minimum,    FunctionArguments, "minimum",    "Minimum",   Minimum,   Ordered,       same_t)
SEGUE_BINARY(maximum,    FunctionArguments, "maximum",    "Maximum",   Maximum,   Ordered,       same_t)
SEGUE_BINARY(mod,        FunctionArguments, "mod",        "FloorMod",  Modulo,    RealOrInteger, same_t)
// clang-format on

template <class E>
  requires detail::FunctionArguments<E>
constexpr auto sqrt(const E& e) {
  using T = detail::element_t<E>;
  SEGUE_UNLESS_REFUSED(E)
  SEGUE_ELEMENT_RULE("sqrt", "e", Inexact, T)
  if constexpr (detail::may_be_sum_of_squares<E>) {
    const auto& node = detail::to_node(e);
    return detail::apply_node<T>({"sqrt", "Sqrt"}, detail::fn::Length{{}, detail::is_sum_of_squares(node)}, node);
  } else {
    return detail::apply_alike<T, detail::fn::Sqrt>({"sqrt", "Sqrt"}, e);
  }
}

}  // namespace segue::inline SEGUE_TARGET

#include <segue/ops/end_rules.hpp>
