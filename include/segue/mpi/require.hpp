// The requirements that calls that take a route share. They last until ops/end_require.hpp.

#pragma GCC system_header
#include <segue/ops/require.hpp>

// clang-format off
#define SEGUE_REQUIRE_ROUTE(operation, Space, X, AnyRoute) \
  SEGUE_UNLESS_REFUSED(AnyRoute) \
  SEGUE_REQUIRE(operation, "route must come from mpi::route()", detail::is_route<AnyRoute>) \
  SEGUE_REQUIRE_SPACE(operation, Space, detail::node_t<const X&>, detail::node_t<const detail::route_column_t<AnyRoute>&>)

/// The body of `function(x, route, options...)`, by the form that takes an instance.
#define SEGUE_ROUTED(function, x) \
  using Column = detail::route_column_t<std::remove_cvref_t<decltype(route)>>; \
  return mpi::function(detail::SpaceFor<Space, decltype(x), const Column&>{}, x, route, options...);
// clang-format on
