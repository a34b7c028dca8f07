#pragma once

// `mpi::segment_*(data, route[, options...])`: this rank's rows of the reduction of every rank's `data`.
//
// One fused kernel reduces into the slots. The remote slots go to their owners, who then rewrite only the rows for
// which something came.

#include <segue/mpi/arguments.hpp>
#include <segue/mpi/route.hpp>
#include <segue/mpi/transfer.hpp>
#include <segue/mpi/users_code.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/segment.hpp>
#include <segue/ops/shaping.hpp>
#include <segue/run/scatter_in_place.hpp>
#include <type_traits>

#include <segue/mpi/rules.hpp>
#include <segue/ops/reduction_rules.hpp>
#include <segue/ops/rules.hpp>
#include <segue/run/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

enum class Routed { sum, mean, max, min };

/// The type in which partial sums travel. Those of 16-bit floats would lose digits, or overflow.
template <class T>
using partial_sum_t = std::conditional_t<ShortReal<T>, float, T>;

template <class T, class E>
auto as_type(const E& e) {
  if constexpr (std::is_same_v<element_t<E>, T>) {
    return e;
  } else {
    return segue::cast<T>(e);
  }
}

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
    return segue::segment_sum(as_type<Sum>(data), plan, options...);
  } else {
    return segue::segment_sum(as_type<Sum>(data), plan, options...) /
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
  const auto merged = as_type<T>(reduce_as<Kind, wide_t<T>>(parts, route.by_shared_slot, route.shared_counts));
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
  const auto data = checked_node(route.channel(), operation, operand);
  const auto reduce_here = [&] {
    return segue::eval(instance, reduce_as<Kind, partial_sum_t<T>>(data, route.by_slot, route.divisors, options...));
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

}  // namespace detail::inline SEGUE_TARGET

// clang-format off
#define SEGUE_ROUTED_REDUCTION(function, kind, Reducer, Concept) \
  template <detail::Executor Space, class Data, class AnyRoute, class... Rest> \
  auto function(const Space& instance, const Data& data, const AnyRoute& route, const Rest&... options) { \
    SEGUE_DATA_RULES("mpi::" #function, Concept, Data) \
    SEGUE_ROUTE_RULES("mpi::" #function, Space, Data, AnyRoute) \
    SEGUE_RULE("mpi::" #function, "its options are empty_value(v) and any_order", \
               detail::takes_options<detail::option::empty_value | detail::option::any_order, Rest...>) \
    SEGUE_RULE("mpi::" #function, "the value of empty_value(v) must suit the result's element type", \
               detail::option_values_suit<typename detail::reducers::Reducer<detail::element_t<Data>>::Result, Rest...>) { \
      const auto runner = detail::checked_runner(route.state().channel(), "mpi::" #function, instance); \
      return detail::reduce_routed<detail::Routed::kind>(runner, "mpi::" #function, data, route.state(), options...); \
    } \
  } \
  SEGUE_ROUTED_ON_DEFAULT_INSTANCE(function)

namespace mpi::inline SEGUE_TARGET {

SEGUE_ROUTED_REDUCTION(segment_sum,  sum,  Sum,  NumberOrBoolean)
SEGUE_ROUTED_REDUCTION(segment_mean, mean, Mean, Inexact)
SEGUE_ROUTED_REDUCTION(segment_max,  max,  Max,  Ordered)
SEGUE_ROUTED_REDUCTION(segment_min,  min,  Min,  Ordered)
// clang-format on

#undef SEGUE_ROUTED_REDUCTION

}  // namespace mpi::inline SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
