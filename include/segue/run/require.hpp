// The requirements that calls that run share. They last until ops/end_require.hpp.

#pragma GCC system_header
#include <segue/ops/require.hpp>

#define SEGUE_REQUIRE_SPACE(operation, Space, ...)                                                              \
  SEGUE_REQUIRE_DEPTH(operation, __VA_ARGS__)                                                                   \
  SEGUE_REQUIRE(operation,                                                                                      \
                "the execution space must be able to reach the memory of every operand; to_space() copies one", \
                detail::can_read<Space, __VA_ARGS__>)

#define SEGUE_REQUIRE_OUTPUT(operation, Space, Out, E)                                            \
  SEGUE_UNLESS_REFUSED(Out, E)                                                                    \
  SEGUE_REQUIRE(operation, "out must be a tensor or a Kokkos::View whose elements are not const", \
                detail::Writable<Out>)                                                            \
  SEGUE_REQUIRE(operation, "the value must have out's element type; use cast<T>()",               \
                detail::Operand<E> ? std::is_same_v<detail::element_t<E>, detail::element_t<Out>> \
                                   : detail::Adoptable<E, detail::element_t<Out>>)                \
  SEGUE_REQUIRE_SPACE(operation, Space, detail::node_t<Out>, detail::node_t<E>)

#define SEGUE_REQUIRE_PLAN(operation, argument, Space, X)                         \
  SEGUE_REQUIRE_INDEX(operation, argument, X)                                     \
  SEGUE_REQUIRE(operation, argument " must have rank 1", detail::rank_of<X> == 1) \
  SEGUE_REQUIRE_SPACE(operation, Space, detail::node_t<X>)

/// The body of `function(x, rest...)`, by the form that takes an instance.
#define SEGUE_ON_DEFAULT_INSTANCE(function, x)                                                               \
  return segue::function(                                                                                    \
      detail::instance_for<Space, std::remove_cvref_t<decltype(x)>, std::remove_cvref_t<decltype(rest)>...>( \
          #function),                                                                                        \
      x, rest...);

/// Calls `function` again with the elements of each `std::tuple` written out.
#define SEGUE_SPREAD_TUPLES(function, E)                                                       \
  if constexpr (((detail::tuple_size<E> >= 0) || ...)) {                                       \
    return std::apply([&](const auto&... each) { return segue::function(instance, each...); }, \
                      std::tuple_cat(detail::spread(e)...));                                   \
  } else
