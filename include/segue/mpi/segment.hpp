#pragma once

// `mpi::segment_*(data, route[, options...])`: this rank's rows of the reduction of every rank's `data`.
//
// One fused kernel reduces into the slots. The remote slots go to their owners, who then rewrite only the rows for
// which something came.

#include <segue/mpi/require.hpp>
#include <segue/mpi/route_gradients.hpp>
#include <segue/mpi/sum.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/run/require.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// This rank's block of the slots. It stays where it is, unless it would keep more than twice its own size alive.
template <class Space, class Slots, class MemorySpace>
Slots own_block(const Space& instance, const RouteState<MemorySpace>& route, const Slots& slots) {
  if (route.remote == 0) return slots;
  const Slots block = rows_in(slots, route.own());
  return route.remote <= route.rows.count() ? block : copy_to<typename Slots::memory_space>(instance, block);
}

template <Routed Kind, class Space, class Data, class MemorySpace, class... Options>
auto reduce_routed(const Space& instance, const char* operation, const Data& operand,
                   const mpi::Route<MemorySpace>& given, const Options&... options) {
  using T = element_t<Data>;
  const ProfilingRegion region(operation);
  const RouteState<MemorySpace>& route = given.state();
  const auto data = checked_node(route.channel(), operation, operand);
  // Partial sums of 16-bit floats would lose digits, or overflow, so they travel as `float`.
  const auto reduce_here = [&] {
    return segue::eval(instance, reduce_as<Kind, gradient_t<T>>(data, route.by_slot, route.divisors, options...));
  };
  using Slots = decltype(reduce_here());
  using Result = std::conditional_t<ShortReal<T>, T, typename Slots::value_type>;
  constexpr bool notes_winners = has_variable<Data> && (Kind == Routed::max || Kind == Routed::min);
  using Counting = std::conditional_t<notes_winners, Matrix<bool, typename Space::memory_space>, AllCount>;

  Slots slots;
  const auto make_slots = [&] {
    require_prefix(operation, "the route must have one id for each row of data", Index<1>{given.entry_count()},
                   data.extents());
    slots = reduce_here();
    return as_matrix(slots);
  };
  const auto finish = [&](const auto& partial, const auto& delivered) {
    ReducedOnRoute<Kind, MemorySpace, Counting> rule{{given.shared_state(), {}}};
    if constexpr (notes_winners)
      rule.counting = segue::eval(instance, ones<bool>(with_rows(partial, partial.extent(0) + delivered.extent(0))));
    merge_delivered<Kind>(instance, route, partial, delivered, rule.counting);
    return tracked(operation, rule, stored_as<Result>(instance, own_block(instance, route, slots)), data);
  };
  const Collective call{operation, route.number, describe_rows<T>(data.extents()), has_users_code<Data>};
  return deliver_remote_slots(instance, route, call, make_slots, finish);
}

}  // namespace segue::detail::inline SEGUE_TARGET

// clang-format off
#define SEGUE_ROUTED_REDUCTION(operation, kind, Reducer, Concept) \
  SEGUE_REQUIRE_DATA(operation, Concept, Data) \
  SEGUE_REQUIRE_ROUTE(operation, Space, Data, AnyRoute) \
  SEGUE_REQUIRE(operation, "its options are empty_value(v) and any_order", \
             detail::takes_options<detail::option::empty_value | detail::option::any_order, Rest...>) \
  SEGUE_REQUIRE(operation, "the value of empty_value(v) must suit the result's element type", \
             detail::option_values_suit<typename detail::reducers::Reducer<detail::element_t<Data>>::Result, Rest...>) { \
    const auto runner = detail::checked_runner(route.state().channel(), operation, instance); \
    return detail::reduce_routed<detail::Routed::kind>(runner, operation, data, route, options...); \
  }

namespace segue::mpi::inline SEGUE_TARGET {

/// For each row of this rank, the sum of all ranks' `data` that the route sends there.
template <detail::Executor Space, class Data, class AnyRoute, class... Rest>
auto segment_sum(const Space& instance, const Data& data, const AnyRoute& route, const Rest&... options) {
  SEGUE_ROUTED_REDUCTION("mpi::segment_sum", sum, Sum, NumberOrBoolean)
}
/// The same, on the default instance.
template <class Space = void>
auto segment_sum(const detail::NoInstance auto& data, const auto& route, const auto&... options) {
  SEGUE_ROUTED(segment_sum, data)
}
/// For each row of this rank, the mean of all ranks' `data` that the route sends there.
template <detail::Executor Space, class Data, class AnyRoute, class... Rest>
auto segment_mean(const Space& instance, const Data& data, const AnyRoute& route, const Rest&... options) {
  SEGUE_ROUTED_REDUCTION("mpi::segment_mean", mean, Mean, Inexact)
}
/// The same, on the default instance.
template <class Space = void>
auto segment_mean(const detail::NoInstance auto& data, const auto& route, const auto&... options) {
  SEGUE_ROUTED(segment_mean, data)
}
/// For each row of this rank, the largest of all ranks' `data` that the route sends there.
template <detail::Executor Space, class Data, class AnyRoute, class... Rest>
auto segment_max(const Space& instance, const Data& data, const AnyRoute& route, const Rest&... options) {
  SEGUE_ROUTED_REDUCTION("mpi::segment_max", max, Max, Ordered)
}
/// The same, on the default instance.
template <class Space = void>
auto segment_max(const detail::NoInstance auto& data, const auto& route, const auto&... options) {
  SEGUE_ROUTED(segment_max, data)
}
/// For each row of this rank, the smallest of all ranks' `data` that the route sends there.
template <detail::Executor Space, class Data, class AnyRoute, class... Rest>
auto segment_min(const Space& instance, const Data& data, const AnyRoute& route, const Rest&... options) {
  SEGUE_ROUTED_REDUCTION("mpi::segment_min", min, Min, Ordered)
}
/// The same, on the default instance.
template <class Space = void>
auto segment_min(const detail::NoInstance auto& data, const auto& route, const auto&... options) {
  SEGUE_ROUTED(segment_min, data)
}
// clang-format on

}  // namespace segue::mpi::inline SEGUE_TARGET
