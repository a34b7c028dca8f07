#pragma once

// Operators broadcast by NumPy's rules. A C++ scalar takes the element type of the tensor beside it.

#include <segue/ops/elementwise.hpp>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {

// clang-format off
SEGUE_BINARY(operator+,  AnyExpression, "add",           "AddV2",        Add,          NumberOrBoolean, same_t)
SEGUE_BINARY(operator-,  AnyExpression, "subtract",      "Sub",          Subtract,     Number,          same_t)
SEGUE_BINARY(operator*,  AnyExpression, "multiply",      "Mul",          Multiply,     NumberOrBoolean, same_t)
SEGUE_BINARY(operator/,  AnyExpression, "divide",        "Div",          Divide,       Number,          same_t)
SEGUE_BINARY(operator%,  AnyExpression, "remainder",     "Mod",          Remainder,    RealOrInteger,   same_t)
SEGUE_UNARY (operator-,  AnyExpression, "negative",      "Neg",          Negate,       Number,          same_t)

SEGUE_BINARY(operator==, AnyExpression, "equal",         "Equal",        Equal,        Element,         truth_t)
SEGUE_BINARY(operator!=, AnyExpression, "not_equal",     "NotEqual",     NotEqual,     Element,         truth_t)
SEGUE_BINARY(operator<,  AnyExpression, "less",          "Less",         Less,         Ordered,         truth_t)
SEGUE_BINARY(operator<=, AnyExpression, "less_equal",    "LessEqual",    LessEqual,    Ordered,         truth_t)
SEGUE_BINARY(operator>,  AnyExpression, "greater",       "Greater",      Greater,      Ordered,         truth_t)
SEGUE_BINARY(operator>=, AnyExpression, "greater_equal", "GreaterEqual", GreaterEqual, Ordered,         truth_t)

SEGUE_BINARY(operator&&, AnyExpression, "logical_and",   "LogicalAnd",   And,          Ordered,         truth_t)
SEGUE_BINARY(operator||, AnyExpression, "logical_or",    "LogicalOr",    Or,           Ordered,         truth_t)
SEGUE_UNARY (operator!,  AnyExpression, "logical_not",   "LogicalNot",   Not,          Ordered,         truth_t)
// clang-format on

}  // namespace segue

#include <segue/ops/end_rules.hpp>
