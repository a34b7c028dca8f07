#pragma once

// `mpi::segment_*(data, route[, options...])`: this rank's rows of the reduction of every rank's `data`.
//
// One fused kernel reduces into the slots. The remote slots go to their owners, who then rewrite only the rows for
// which something came.

#include <segue/mpi/arguments.hpp>
#include <segue/mpi/require.hpp>
#include <segue/mpi/route.hpp>
#include <segue/mpi/transfer.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/ops/shaping.hpp>
#include <segue/run/require.hpp>
#include <segue/run/scatter_in_place.hpp>
#include <segue/segments/segment.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

enum class Routed { sum, mean, max, min };

template <class T, class Space, class AnyTensor>
auto stored_as(const Space& instance, const AnyTensor& tensor) {
  if constexpr (std::is_same_v<element_t<AnyTensor>, T>) {
    return tensor;
  } else {
    return segue::eval(instance, segue::cast<T>(tensor));
  }
}

/// Adds trailing axes, so that each element meets a row.
template <int Rank, class E>
auto along_rows(const E& e) {
  if constexpr (rank_of<E> == Rank) {
    return e;
  } else {
    return along_rows<Rank>(segue::expand_dims<1>(e));
  }
}

/// Sums are taken in the type `Sum`.
template <Routed Kind, class Sum, class Data, class AnyPlan, class Counts, class... Options>
auto reduce_as(const Data& data, const AnyPlan& plan, const Counts& divisors, const Options&... options) {
  if constexpr (Kind == Routed::max) {
    return segue::segment_max(data, plan, options...);
  } else if constexpr (Kind == Routed::min) {
    return segue::segment_min(data, plan, options...);
  } else if constexpr (Kind == Routed::sum) {
    return segue::segment_sum(cast_unless_same<Sum>(data), plan, options...);
  } else {
    return segue::segment_sum(cast_unless_same<Sum>(data), plan, options...) /
           along_rows<rank_of<Data>>(segue::cast<Sum>(divisors));
  }
}

/// A row-major tensor with all axes but the first as one, so that every shape shares the kernels that merge.
template <class T, class S, class MemorySpace>
auto as_matrix(const Tensor<T, S, MemorySpace>& tensor) {
  using Matrix = Tensor<T, Shape<dyn, dyn>, MemorySpace>;
  const Index<2> extents{tensor.extent(0), product(tensor.shape().extents(), 1)};
  return Matrix(make_view<typename Matrix::view_type>("mpi", tensor.data(), extents));
}

template <Routed Kind, class Space, class Matrix, class MemorySpace>
void merge_delivered(const Space& instance, const RouteState<MemorySpace>& route, const Matrix& slots,
                     const Matrix& delivered) {
  using T = typename Matrix::value_type;
  if (route.shared.size() == 0) return;
  const auto parts = segue::gather(segue::concat<0>(slots, delivered), route.merge_sources, on_bad_index::unchecked);
  // The wide type keeps a sum as accurate on many ranks as on one.
  const auto merged = cast_unless_same<T>(reduce_as<Kind, wide_t<T>>(parts, route.by_shared_slot, route.shared_counts));
  segue::scatter_assign(instance, slots, route.shared, segue::eval(instance, merged), on_bad_index::unchecked);
}

/// This rank's block of the slots. It stays where it is, unless it would keep more than twice its own size alive.
template <class Space, class Slots, class MemorySpace>
Slots own_block(const Space& instance, const RouteState<MemorySpace>& route, const Slots& slots) {
  if (route.remote == 0) return slots;
  const Slots block = rows_in(slots, {route.below, route.rows.count()});
  return route.remote <= route.rows.count() ? block : copy_to<typename Slots::memory_space>(instance, block);
}

template <Routed Kind, class Space, class Data, class MemorySpace, class... Options>
auto reduce_routed(const Space& instance, const char* operation, const Data& operand,
                   const RouteState<MemorySpace>& route, const Options&... options) {
  using T = element_t<Data>;
  const ProfilingRegion region(operation);
  const auto data = checked_node(route.channel(), operation, operand);
  // Partial sums of 16-bit floats would lose digits, or overflow, so they travel as `float`.
  const auto reduce_here = [&] {
    return segue::eval(instance, reduce_as<Kind, gradient_t<T>>(data, route.by_slot, route.divisors, options...));
  };
  using Slots = decltype(reduce_here());

  Slots slots;
  Slots delivered;
  const Collective call{operation, route.number, describe_rows<T>(data.extents()), has_users_code<Data>};
  const Transfer<Space> transfer = route.channel().agreed(call, [&] {
    require_prefix(operation, "the route must have one id for each row of data", route.places.shape().extents(),
                   data.extents());
    slots = reduce_here();
    delivered = new_tensor<Slots>(instance, operation, "segue::mpi::delivered", with_rows(data, route.served.size()));
    return Transfer<Space>(instance, slots, delivered, needs_staging<Space>(route.channel()));
  });
  transfer.run(instance, route.channel(), route.traffic.deliver);
  return route.channel().agreed(call, [&] {
    merge_delivered<Kind>(instance, route, as_matrix(slots), as_matrix(delivered));
    using Result = std::conditional_t<ShortReal<T>, T, typename Slots::value_type>;
    return stored_as<Result>(instance, own_block(instance, route, slots));
  });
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
    return detail::reduce_routed<detail::Routed::kind>(runner, operation, data, route.state(), options...); \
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
