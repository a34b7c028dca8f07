// The rules that calls that run share. They last until ops/end_rules.hpp.

#pragma GCC system_header

#define SEGUE_SPACE_RULE(operation, Space, ...)                                                              \
  SEGUE_DEPTH_RULE(operation, __VA_ARGS__)                                                                   \
  SEGUE_RULE(operation,                                                                                      \
             "the execution space must be able to reach the memory of every operand; to_space() copies one", \
             detail::can_read<Space, __VA_ARGS__>)

#define SEGUE_OUTPUT_RULES(operation, Space, Out, E)                                                                  \
  SEGUE_UNLESS_REFUSED(Out, E)                                                                                        \
  SEGUE_RULE(operation, "out must be a tensor or a Kokkos::View whose elements are not const", detail::Writable<Out>) \
  SEGUE_RULE(operation, "the value must have out's element type; use cast<T>()",                                      \
             detail::Operand<E> ? std::is_same_v<detail::element_t<E>, detail::element_t<Out>>                        \
                                : detail::Adoptable<E, detail::element_t<Out>>)                                       \
  SEGUE_SPACE_RULE(operation, Space, detail::node_t<Out>, detail::node_t<E>)

#define SEGUE_PLAN_RULES(operation, argument, Space, X)                        \
  SEGUE_INDEX_RULE(operation, argument, X)                                     \
  SEGUE_RULE(operation, argument " must have rank 1", detail::rank_of<X> == 1) \
  SEGUE_SPACE_RULE(operation, Space, detail::node_t<X>)

/// Defines `function(x, rest...)` and `function<Space>(x, rest...)` by the form that takes an instance.
#define SEGUE_ON_DEFAULT_INSTANCE(function)                                                 \
  template <class Space = void, detail::NoInstance X, class... Rest>                        \
  auto function(const X& x, const Rest&... rest) {                                          \
    return segue::function(detail::instance_for<Space, X, Rest...>(#function), x, rest...); \
  }
