#pragma once

// These mean what NumPy's functions of the same names mean.

#include <segue/functions/math.hpp>
#include <segue/ops/elementwise.hpp>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {

// clang-format off
SEGUE_UNARY(abs,     AnyOperand, "abs",     "Abs",     Abs,           Number,        real_t)
SEGUE_UNARY(square,  AnyOperand, "square",  "Square",  Square,        Number,        same_t)
SEGUE_UNARY(sqrt,    AnyOperand, "sqrt",    "Sqrt",    Sqrt,          Inexact,       same_t)
SEGUE_UNARY(rsqrt,   AnyOperand, "rsqrt",   "Rsqrt",   Rsqrt,         Real,          same_t)
SEGUE_UNARY(exp,     AnyOperand, "exp",     "Exp",     Exp,           Inexact,       same_t)
SEGUE_UNARY(log,     AnyOperand, "log",     "Log",     Log,           Inexact,       same_t)
SEGUE_UNARY(log1p,   AnyOperand, "log1p",   "Log1p",   Log1p,         Real,          same_t)
SEGUE_UNARY(tanh,    AnyOperand, "tanh",    "Tanh",    Tanh,          Inexact,       same_t)
SEGUE_UNARY(sigmoid, AnyOperand, "sigmoid", "Sigmoid", Sigmoid,       Real,          same_t)
SEGUE_UNARY(sin,     AnyOperand, "sin",     "Sin",     Sin,           Inexact,       same_t)
SEGUE_UNARY(cos,     AnyOperand, "cos",     "Cos",     Cos,           Inexact,       same_t)
SEGUE_UNARY(floor,   AnyOperand, "floor",   "Floor",   Floor,         RealOrInteger, same_t)
SEGUE_UNARY(ceil,    AnyOperand, "ceil",    "Ceil",    Ceil,          RealOrInteger, same_t)
SEGUE_UNARY(round,   AnyOperand, "round",   "Round",   Round,         RealOrInteger, same_t)
SEGUE_UNARY(relu,    AnyOperand, "relu",    "Relu",    Relu,          RealOrInteger, same_t)
SEGUE_UNARY(real,    AnyOperand, "real",    "Real",    RealPart,      Complex,       real_t)
SEGUE_UNARY(imag,    AnyOperand, "imag",    "Imag",    ImaginaryPart, Complex,       real_t)

SEGUE_BINARY(leaky_relu, AnyOperand, "leaky_relu", "LeakyRelu", LeakyRelu, RealOrInteger, same_t)
SEGUE_BINARY(pow,        AnyOperand, "pow",        "Pow",       Power,     Number,        same_t)
SEGUE_BINARY(minimum,    AnyOperand, "minimum",    "Minimum",   Minimum,   Ordered,       same_t)
SEGUE_BINARY(maximum,    AnyOperand, "maximum",    "Maximum",   Maximum,   Ordered,       same_t)
SEGUE_BINARY(mod,        AnyOperand, "mod",        "FloorMod",  Modulo,    RealOrInteger, same_t)
// clang-format on

}  // namespace segue

#include <segue/ops/end_rules.hpp>
