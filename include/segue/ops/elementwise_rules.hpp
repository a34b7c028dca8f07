// The rules that element-wise functions share. They last until ops/end_rules.hpp.

#pragma GCC system_header

#define SEGUE_ARGUMENT_RULES(operation, ...)                                                                  \
  SEGUE_UNLESS_REFUSED(__VA_ARGS__)                                                                           \
  SEGUE_RULE(operation,                                                                                       \
             "inside rowwise it takes numbers, rows and C++ scalars; pass a tensor as an operand of rowwise", \
             !detail::AnyEntryValue<__VA_ARGS__> || detail::are_entry_values_or_scalars<__VA_ARGS__>)         \
  SEGUE_RULE(operation, "each operand must be a tensor, an expression, a Kokkos::View or a C++ scalar",       \
             detail::AnyEntryValue<__VA_ARGS__> || detail::are_operands_or_scalars<__VA_ARGS__>)

#define SEGUE_ONE_TYPE_RULES(operation, ...)                                                                          \
  SEGUE_RULE(operation, "the operands must have one element type; use cast<T>()",                                     \
             detail::have_one_element_type<__VA_ARGS__>)                                                              \
  SEGUE_RULE(operation,                                                                                               \
             "a scalar takes the tensor's element type, so it must not be floating-point beside integers or complex " \
             "beside reals",                                                                                          \
             detail::scalars_suit<__VA_ARGS__>)

#define SEGUE_BROADCAST_RULE(operation, ...)                                          \
  SEGUE_RULE(operation, "the static extents of the operands must broadcast together", \
             detail::may_broadcast<__VA_ARGS__>())

/// Defines `function(e)`. `Takes` says when it applies, `Concept` what elements it needs, and `result` maps their type.
#define SEGUE_UNARY(function, Takes, operation, tensorflow, F, Concept, result)                                    \
  template <class E>                                                                                               \
    requires detail::Takes<E>                                                                                      \
  constexpr auto function(const E& e) {                                                                            \
    SEGUE_UNLESS_REFUSED(E)                                                                                        \
    SEGUE_ELEMENT_RULE(operation, "e", Concept, detail::element_t<E>)                                              \
    {                                                                                                              \
      return detail::apply_alike<detail::result<detail::element_t<E>>, detail::fn::F>({operation, tensorflow}, e); \
    }                                                                                                              \
  }

#define SEGUE_BINARY(function, Takes, operation, tensorflow, F, Concept, result)                   \
  template <class A, class B>                                                                      \
    requires detail::Takes<A, B>                                                                   \
  constexpr auto function(const A& a, const B& b) {                                                \
    using T = detail::common_t<A, B>;                                                              \
    SEGUE_ARGUMENT_RULES(operation, A, B)                                                          \
    SEGUE_ONE_TYPE_RULES(operation, A, B)                                                          \
    SEGUE_ELEMENT_RULE(operation, "the operands", Concept, T)                                      \
    SEGUE_BROADCAST_RULE(operation, detail::shape_t<A>, detail::shape_t<B>)                        \
    {                                                                                              \
      return detail::apply_alike<detail::result<T>, detail::fn::F>({operation, tensorflow}, a, b); \
    }                                                                                              \
  }
