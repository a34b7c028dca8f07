// A public function opens with its rules, one to a line, and then has its body in braces. The first rule that fails
// gives the only error: the body is not compiled, and the `Refused` that comes back silences whatever takes it.
//
// A header includes this after all its other includes, and ops/end_rules.hpp on its last line, so that no macro reaches
// a user. That is why neither has a guard.

// Otherwise g++ follows the error with six lines for each level of macro.
#pragma GCC system_header

#define SEGUE_RULE(operation, rule, ...)                                        \
  if constexpr (!(__VA_ARGS__)) {                                               \
    static_assert(detail::holds<(__VA_ARGS__)>, "segue::" operation ": " rule); \
    return detail::Refused{};                                                   \
  } else

#define SEGUE_UNLESS_REFUSED(...)                   \
  if constexpr (detail::any_refused<__VA_ARGS__>) { \
    return detail::Refused{};                       \
  } else

#define SEGUE_DEPTH_RULE(operation, ...)                                                                       \
  SEGUE_RULE(operation,                                                                                        \
             "an expression may be at most 200 operations deep; eval() part of it, and go on from the result", \
             !detail::any_too_deep<__VA_ARGS__>)

#define SEGUE_OPERAND_RULE(operation, argument, X)                                                                \
  SEGUE_UNLESS_REFUSED(X)                                                                                         \
  SEGUE_RULE(operation, argument " must be a tensor, an expression or a Kokkos::View; wrap() takes other memory", \
             detail::Operand<X>)

#define SEGUE_INDEX_RULE(operation, argument, X)                                                               \
  SEGUE_UNLESS_REFUSED(X)                                                                                      \
  SEGUE_RULE(operation,                                                                                        \
             argument " must be a tensor, an expression or a Kokkos::View of an integer type other than bool", \
             detail::Operand<X>&& detail::Integer<detail::element_t<X>>)

#define SEGUE_ELEMENT_RULE(operation, argument, Concept, T) \
  SEGUE_RULE(operation, argument " must have " SEGUE_ELEMENTS_##Concept, detail::Concept<T>)
#define SEGUE_ELEMENTS_Real "floating-point elements; use cast<T>()"
#define SEGUE_ELEMENTS_Complex "complex elements"
#define SEGUE_ELEMENTS_Inexact "floating-point or complex elements; use cast<T>()"
#define SEGUE_ELEMENTS_RealOrInteger "integer or floating-point elements"
#define SEGUE_ELEMENTS_Ordered "integer, floating-point or bool elements"
#define SEGUE_ELEMENTS_Number "integer, floating-point or complex elements"
#define SEGUE_ELEMENTS_NumberOrBoolean "numeric or bool elements"
#define SEGUE_ELEMENTS_Element "numeric, bool or string elements"

#define SEGUE_IDS_OR_PLAN_RULE(operation, argument, X)                                                           \
  SEGUE_UNLESS_REFUSED(X)                                                                                        \
  SEGUE_RULE(operation,                                                                                          \
             argument                                                                                            \
             " must be a plan, or a tensor, an expression or a Kokkos::View of an integer type other than bool", \
             detail::AnyPlan<X> || (detail::Operand<X> && detail::Integer<detail::element_t<X>>))
