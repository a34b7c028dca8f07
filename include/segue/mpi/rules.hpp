// The rules that calls that take a route share. They last until ops/end_rules.hpp.

#pragma GCC system_header

// clang-format off
#define SEGUE_ROUTE_RULES(operation, Space, X, AnyRoute) \
  SEGUE_UNLESS_REFUSED(AnyRoute) \
  SEGUE_RULE(operation, "route must come from mpi::route()", detail::is_route<AnyRoute>) \
  SEGUE_SPACE_RULE(operation, Space, detail::node_t<const X&>, detail::node_t<const detail::route_column_t<AnyRoute>&>)

/// Defines `function(x, route, options...)` and `function<Space>(...)` by the form that takes an instance.
#define SEGUE_ROUTED_ON_DEFAULT_INSTANCE(function) \
  template <class Space = void, detail::NoInstance X, class AnyRoute, class... Rest> \
  auto function(const X& x, const AnyRoute& route, const Rest&... rest) { \
    return mpi::function(detail::SpaceFor<Space, const X&, const detail::route_column_t<AnyRoute>&>{}, x, route, rest...); \
  }

// clang-format on
