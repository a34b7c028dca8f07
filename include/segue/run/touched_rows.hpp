#pragma once

// Nodes on the result of `distinct`, for operations that work on a few rows of a large table.

#include <segue/algorithms/distinct.hpp>
#include <segue/run/plans.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class MemorySpace>
auto index_list(const Buffer<index_t>& indices, index_t count) {
  return stored_node<MemorySpace>(indices.data, shape(count), row_major_strides(Index<1>{count}), indices.owner);
}

/// One row for each distinct key.
template <class MemorySpace, class R, class Rows>
auto reduce_by_distinct(Name name, const R& reducer, const Rows& rows, const Distinct& keys) {
  const index_t count = keys.grouping.segments;
  return reduce_node(name, reducer, op::ByPlan{count}, replace_axes<0, 1>(rows.shape(), shape(count)), rows,
                     plan_ids_node<MemorySpace>(Owner::of(Plan{keys.grouping, {}, {}, {}})));
}

}  // namespace segue::detail::inline SEGUE_TARGET
