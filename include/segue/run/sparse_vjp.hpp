#pragma once

#include <cstdint>
#include <segue/grad/backward.hpp>
#include <segue/run/touched_rows.hpp>
#include <utility>

#include <segue/grad/rules.hpp>
#include <segue/ops/rules.hpp>
#include <segue/run/rules.hpp>

namespace segue {

/// The rows of a gradient that are not known to be 0.
template <class T, class S, class MemorySpace>
struct SparseGradient {
  /// Ascending and unique.
  Tensor<index_t, Shape<dyn>, MemorySpace> indices;
  /// One row for each index.
  Tensor<T, S, MemorySpace> values;
};

namespace detail::inline SEGUE_TARGET {

template <class V>
struct GathersRowsOf {
  template <class N>
  using Test = std::bool_constant<gathers_rows_of<V, N>>;
};

template <class Gather>
inline constexpr int index_rank = rank_of<decltype(operand<1>(std::declval<Gather>()))>;

/// Sums the upstream rows that have arrived at the gathers, by the distinct indices that those read.
template <class Space, class Use, class... Gathers, class... Upstreams>
auto sum_touched_rows(const Space& instance, const Use& use, const Arrival<Gathers, Upstreams>&... arrival) {
  using MemorySpace = typename Space::memory_space;
  using T = typename Use::value_type;
  const Name name{"sparse_vjp", "UnsortedSegmentSum"};
  const auto rows_shape = [&](index_t count) { return replace_axes<0, 1>(use.shape(), shape(count)); };
  SparseGradient<T, decltype(rows_shape(0)), MemorySpace> result;
  const auto allocate_result = [&](index_t count) {
    result.indices = {Uninitialized{}, name.operation, "segue::result", shape(count)};
    result.values = {Uninitialized{}, name.operation, "segue::result", rows_shape(count)};
  };

  if constexpr (sizeof...(arrival) == 0) {
    allocate_result(0);
  } else {
    (require_one_variable(name.operation, use, operand<0>(*arrival.node)), ...);
    const auto keys =
        concat_node<0>(name, cast_node<index_t>(merge_leading<index_rank<Gathers>>(operand<1>(*arrival.node)))...);
    const auto rows = concat_node<0>(name, merge_leading<index_rank<Gathers>>(arrival.upstream)...);
    run_call(instance, [&](auto& call) {
      (check_gather(call, arrival.node->op(), *arrival.node, lower(call, operand<1>(*arrival.node))), ...);
      const Distinct touched =
          distinct(call, lower(call, keys), keys.size(), static_cast<std::uint64_t>(use.extent(0)), true);
      const index_t count = touched.grouping.segments;
      allocate_result(count);
      write_new(call, index_list<MemorySpace>(touched.values, count), result.indices.data(), {});
      write_new(call, reduce_by_distinct<MemorySpace>(name, reducers::Sum<T>{}, rows, touched), result.values.data(),
                {});
    });
  }
  return result;
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `vjp` for a table that is only ever gathered from on axis 0, as its touched rows. Eager. Its time and memory go by
/// the entries, never by the size of the table.
template <detail::Tag Name, detail::ExecutionSpace Space, class E, class Upstream>
auto sparse_vjp(const Space& instance, const E& e, const Upstream& upstream) {
  using V = detail::fn::Variable<Name>;
  SEGUE_GRADIENT_RULES("sparse_vjp", V, E, Upstream)
  SEGUE_RULE("sparse_vjp", "every use of the variable must be the table of a gather on axis 0; use vjp",
             detail::is_only_gathered<V, E>)
  SEGUE_SPACE_RULE("sparse_vjp", Space, E, detail::node_t<Upstream>)
  {
    return detail::hana::unpack(detail::arrivals<V, detail::GathersRowsOf<V>::template Test>(
                                    e, detail::upstream_for("sparse_vjp", e, upstream)),
                                [&](const auto&... arrival) {
                                  return detail::sum_touched_rows(instance, detail::first_use<V>(e), arrival...);
                                });
  }
}

template <detail::Tag Name, class Space = void, class E, class Upstream>
auto sparse_vjp(const E& e, const Upstream& upstream) {
  return segue::sparse_vjp<Name>(detail::SpaceFor<Space, E, Upstream>{}, e, upstream);
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
