#pragma once

#include <cstdint>
#include <segue/kernels/host/partition.hpp>
#include <segue/kernels/host/tables.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Heavy work on rows outweighs a sort, so it is not compiled a second time for the kernels here.
template <class R, class E>
constexpr bool allows_own_order(std::type_identity<HostCall> /*backend*/) {
  return !R::is_positional && (E::rank == 1 || E::weight <= 4 || is_buffered<E>);
}

/// Reduces entries in their own order, by tables or by a partition.
template <class R, class E, class Ids>
void reduce_in_own_order(HostCall& call, Schedule schedule, const char* name, const R& reducer, const E& data,
                         const Index<E::rank>& extents, const Ids& ids, const IndexRule& rule, bool refuses_bad,
                         const Sink<typename R::Result>& sink) {
  const index_t entries = extents[0];
  const index_t segments = rule.limits[0];
  const EvaluatorSource values(data, extents);
  const auto indices = index_source<index_t>(ids, {entries});
  if (schedule == Schedule::partition)
    return reduce_by_partition(call, name, reducer, values.source(), indices.source(), entries, rule, refuses_bad,
                               sink);

  const EvaluatorSource rows(mapped_within<std::uint32_t>(ToTableRow{{}, static_cast<std::uint32_t>(segments)}, ids),
                             {entries});
  const TableReduction<R> tables(call, reducer, entries, segments, product(extents, 1));
  if (tables.fill(name, rows.source(), values.source(), refuses_bad)) refuse_source(rule, entries, indices.source());
  tables.fold(sink);
}

}  // namespace segue::detail::inline SEGUE_TARGET
