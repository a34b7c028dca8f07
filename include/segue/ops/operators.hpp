#pragma once

// Operators broadcast by NumPy's rules. A C++ scalar takes the element type of the tensor beside it.

#include <segue/ops/elementwise.hpp>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue::inline SEGUE_TARGET {

// clang-format off
SEGUE_BINARY(operator+,  OperatorArguments, "add",           "AddV2",        Add,          NumberOrBoolean, same_t)
SEGUE_BINARY(operator-,  OperatorArguments, "subtract",      "Sub",          Subtract,     Number,          same_t)
SEGUE_BINARY(operator*,  OperatorArguments, "multiply",      "Mul",          Multiply,     NumberOrBoolean, same_t)
SEGUE_BINARY(operator/,  OperatorArguments, "divide",        "Div",          Divide,       Number,          same_t)
SEGUE_BINARY(operator%,  OperatorArguments, "remainder",     "Mod",          Remainder,    RealOrInteger,   same_t)
SEGUE_UNARY (operator-,  OperatorArguments, "negative",      "Neg",          Negate,       Number,          same_t)

SEGUE_BINARY(operator==, OperatorArguments, "equal",         "Equal",        Equal,        Element,         truth_t)
SEGUE_BINARY(operator!=, OperatorArguments, "not_equal",     "NotEqual",     NotEqual,     Element,         truth_t)
SEGUE_BINARY(operator<,  OperatorArguments, "less",          "Less",         Less,         Ordered,         truth_t)
SEGUE_BINARY(operator<=, OperatorArguments, "less_equal",    "LessEqual",    LessEqual,    Ordered,         truth_t)
SEGUE_BINARY(operator>,  OperatorArguments, "greater",       "Greater",      Greater,      Ordered,         truth_t)
SEGUE_BINARY(operator>=, OperatorArguments, "greater_equal", "GreaterEqual", GreaterEqual, Ordered,         truth_t)

SEGUE_BINARY(operator&&, OperatorArguments, "logical_and",   "LogicalAnd",   And,          Ordered,         truth_t)
SEGUE_BINARY(operator||, OperatorArguments, "logical_or",    "LogicalOr",    Or,           Ordered,         truth_t)
SEGUE_UNARY (operator!,  OperatorArguments, "logical_not",   "LogicalNot",   Not,          Ordered,         truth_t)
// clang-format on

/// The numbers and rows of `rowwise` are values and can be changed. A tensor is a handle, and cannot.
#define SEGUE_COMPOUND(compound, plain)                                                       \
  template <detail::EntryValue A, class B>                                                    \
  constexpr A& operator compound(A & a, const B & b) {                                        \
    const auto result = a plain b;                                                            \
    constexpr bool fits = std::is_same_v<decltype(result), const A>;                          \
    static_assert(fits || detail::any_refused<decltype(result)>,                              \
                  "segue::operator" #compound ": a row does not fit a number");               \
    if constexpr (fits) a = result;                                                           \
    return a;                                                                                 \
  }                                                                                           \
  template <Expression A, class B>                                                            \
  void operator compound(const A& /*a*/, const B& /*b*/) {                                    \
    static_assert(detail::never<A>, "segue::operator" #compound ": write assign(x, x " #plain \
                                    " e), or accumulate(x, e) to add in place");              \
  }

// clang-format off
SEGUE_COMPOUND(+=, +)
SEGUE_COMPOUND(-=, -)
SEGUE_COMPOUND(*=, *)
SEGUE_COMPOUND(/=, /)
SEGUE_COMPOUND(%=, %)
// clang-format on

#undef SEGUE_COMPOUND

}  // namespace segue::inline SEGUE_TARGET

#include <segue/ops/end_rules.hpp>
