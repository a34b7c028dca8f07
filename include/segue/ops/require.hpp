// A public function opens with its requirements, one to a line, and then has its body in braces. The first requirement
// that fails gives the only error: the body is not compiled, and the `Refused` that comes back silences whatever takes
// it.
//
// Each public header ends with ops/end_require.hpp, so that no macro reaches a user. That is why neither has a guard.

// Otherwise g++ follows the error with six lines for each level of macro.
#pragma GCC system_header

#define SEGUE_REQUIRE(operation, wanted, ...)                                     \
  if constexpr (!(__VA_ARGS__)) {                                                 \
    static_assert(detail::holds<(__VA_ARGS__)>, "segue::" operation ": " wanted); \
    return detail::Refused{};                                                     \
  } else

#define SEGUE_UNLESS_REFUSED(...)                   \
  if constexpr (detail::any_refused<__VA_ARGS__>) { \
    return detail::Refused{};                       \
  } else

#define SEGUE_REQUIRE_DEPTH(operation, ...)                                                                       \
  SEGUE_REQUIRE(operation,                                                                                        \
                "an expression may be at most 200 operations deep; eval() part of it, and go on from the result", \
                !detail::any_too_deep<__VA_ARGS__>)

#define SEGUE_REQUIRE_OPERAND(operation, argument, X)                                                                \
  SEGUE_UNLESS_REFUSED(X)                                                                                            \
  SEGUE_REQUIRE(operation, argument " must be a tensor, an expression or a Kokkos::View; wrap() takes other memory", \
                detail::Operand<X>)

#define SEGUE_REQUIRE_INDEX(operation, argument, X)                                                               \
  SEGUE_UNLESS_REFUSED(X)                                                                                         \
  SEGUE_REQUIRE(operation,                                                                                        \
                argument " must be a tensor, an expression or a Kokkos::View of an integer type other than bool", \
                detail::Operand<X>&& detail::Integer<detail::element_t<X>>)

#define SEGUE_REQUIRE_ELEMENT(operation, argument, Concept, T) \
  SEGUE_REQUIRE(operation, argument " must have " SEGUE_ELEMENTS_##Concept, detail::Concept<T>)
#define SEGUE_ELEMENTS_Real "floating-point elements; use cast<T>()"
#define SEGUE_ELEMENTS_Integer "integer elements"
#define SEGUE_ELEMENTS_Integral "integer or bool elements"
#define SEGUE_ELEMENTS_Complex "complex elements"
#define SEGUE_ELEMENTS_Inexact "floating-point or complex elements; use cast<T>()"
#define SEGUE_ELEMENTS_RealOrInteger "integer or floating-point elements"
#define SEGUE_ELEMENTS_Ordered "integer, floating-point or bool elements"
#define SEGUE_ELEMENTS_Number "integer, floating-point or complex elements"
#define SEGUE_ELEMENTS_NumberOrBoolean "numeric or bool elements"
#define SEGUE_ELEMENTS_Element "numeric, bool or string elements"

#define SEGUE_REQUIRE_IDS_OR_PLAN(operation, argument, X)                                                           \
  SEGUE_UNLESS_REFUSED(X)                                                                                           \
  SEGUE_REQUIRE(operation,                                                                                          \
                argument                                                                                            \
                " must be a plan, or a tensor, an expression or a Kokkos::View of an integer type other than bool", \
                detail::AnyPlan<X> || (detail::Operand<X> && detail::Integer<detail::element_t<X>>))
