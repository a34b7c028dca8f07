// The requirements that element-wise functions share. They last until ops/end_require.hpp.

#pragma GCC system_header
#include <segue/ops/require.hpp>

#define SEGUE_REQUIRE_ARGUMENT(operation, ...)                                                                   \
  SEGUE_UNLESS_REFUSED(__VA_ARGS__)                                                                              \
  SEGUE_REQUIRE(operation,                                                                                       \
                "inside rowwise it takes numbers, rows and C++ scalars; pass a tensor as an operand of rowwise", \
                !detail::AnyEntryValue<__VA_ARGS__> || detail::are_entry_values_or_scalars<__VA_ARGS__>)         \
  SEGUE_REQUIRE(operation, "each operand must be a tensor, an expression, a Kokkos::View or a C++ scalar",       \
                detail::AnyEntryValue<__VA_ARGS__> || detail::are_operands_or_scalars<__VA_ARGS__>)

#define SEGUE_REQUIRE_ONE_TYPE(operation, ...)                                                                 \
  SEGUE_REQUIRE(operation, "the operands must have one element type; use cast<T>()",                           \
                detail::have_one_element_type<__VA_ARGS__>)                                                    \
  SEGUE_REQUIRE(                                                                                               \
      operation,                                                                                               \
      "a scalar takes the tensor's element type, so it must not be floating-point beside integers or complex " \
      "beside reals",                                                                                          \
      detail::scalars_suit<__VA_ARGS__>)

#define SEGUE_REQUIRE_BROADCAST(operation, ...)                                          \
  SEGUE_REQUIRE(operation, "the static extents of the operands must broadcast together", \
                detail::may_broadcast<__VA_ARGS__>())

/// The body of a function of `e`. `Concept` says what elements it needs, and `result` maps their type.
#define SEGUE_UNARY(operation, F, Concept, result)                                                 \
  using E = std::remove_cvref_t<decltype(e)>;                                                      \
  SEGUE_UNLESS_REFUSED(E)                                                                          \
  SEGUE_REQUIRE_ELEMENT(operation, "e", Concept, detail::element_t<E>)                             \
  {                                                                                                \
    return detail::apply_alike<detail::result<detail::element_t<E>>, detail::fn::F>(operation, e); \
  }

#define SEGUE_BINARY(operation, F, Concept, result)                                \
  using T = detail::common_t<A, B>;                                                \
  SEGUE_REQUIRE_ARGUMENT(operation, A, B)                                          \
  SEGUE_REQUIRE_ONE_TYPE(operation, A, B)                                          \
  SEGUE_REQUIRE_ELEMENT(operation, "the operands", Concept, T)                     \
  SEGUE_REQUIRE_BROADCAST(operation, detail::shape_t<A>, detail::shape_t<B>)       \
  {                                                                                \
    return detail::apply_alike<detail::result<T>, detail::fn::F>(operation, a, b); \
  }
