#pragma once

#include <segue/mpi/require.hpp>
#include <segue/mpi/route_gradients.hpp>
#include <segue/run/require.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Space, class X, class MemorySpace>
auto gather_routed(const Space& instance, const X& operand, const mpi::Route<MemorySpace>& given) {
  using N = node_t<const X&>;
  const char* const operation = "mpi::gather";
  const ProfilingRegion region(operation);
  const RouteState<MemorySpace>& route = given.state();
  const N x = checked_node(route.channel(), operation, operand);
  const Collective call{operation, route.number, describe_rows<element_t<N>>(x.extents()), has_users_code<N>};
  Tensor<element_t<N>, decltype(with_rows(x, 0)), typename Space::memory_space> slots;
  const auto write_own_block = [&] {
    require_same_shape(operation, "x must have this rank's rows", x.extents(),
                       with_rows(x, route.rows.count()).extents());
    slots = new_tensor<decltype(slots)>(instance, operation, "segue::mpi::slots", with_rows(x, route.slot_count()));
    auto matrix = as_matrix(slots);
    run_jobs(instance, nullptr, job_for(x, matrix.data() + route.below * matrix.extent(1)));
    return matrix;
  };
  fill_remote_slots(instance, route, call, write_own_block, AllCount{});
  return route.channel().prepared(operation, [&] {
    if constexpr (has_variable<N>) {
      return segue::gather(across(operation, ToOwners<MemorySpace>{{given.shared_state(), {}}}, slots, x),
                           route.by_slot);
    } else {
      return segue::gather(slots, route.by_slot);
    }
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::mpi::inline SEGUE_TARGET {

/// The row of the global table for each id of the route, where `x` is this rank's block. Each distinct remote row is
/// fetched once, and this rank's are copied, both now. The result is lazy, and reads only those rows.
template <detail::Executor Space, class X, class AnyRoute>
auto gather(const Space& instance, const X& x, const AnyRoute& route) {
  SEGUE_REQUIRE_OPERAND("mpi::gather", "x", X)
  SEGUE_REQUIRE("mpi::gather", "x must have rank 1 or more", detail::rank_of<X> >= 1)
  SEGUE_REQUIRE_ELEMENT("mpi::gather", "x", NumberOrBoolean, detail::element_t<X>)
  SEGUE_REQUIRE_ROUTE("mpi::gather", Space, X, AnyRoute)
  {
    return detail::gather_routed(detail::checked_runner(route.state().channel(), "mpi::gather", instance), x, route);
  }
}

/// The same, on the default instance.
template <class Space = void>
auto gather(const detail::NoInstance auto& x, const auto& route, const auto&... options) {
  SEGUE_ROUTED(gather, x)
}

}  // namespace segue::mpi::inline SEGUE_TARGET
