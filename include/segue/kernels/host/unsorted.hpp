#pragma once

#include <cstdint>
#include <segue/kernels/host/partition.hpp>
#include <segue/kernels/host/tables.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Reduces narrow entries by unsorted ids without grouping them. Returns false if grouping them is the better way.
/// The choice depends on types and sizes alone.
template <class R, class E, class Ids>
bool try_reduce_ungrouped(HostCall& call, const char* name, const R& reducer, const E& data,
                          const Index<E::rank>& extents, const Ids& ids, const IndexRule& rule, bool refuses_bad,
                          const Sink<typename R::Result>& sink) {
  // Heavy work on rows outweighs the sort, so it is not compiled a second time.
  if constexpr (E::rank == 1 || E::weight <= 4) {
    const index_t entries = extents[0];
    const index_t segments = rule.limits[0];
    const index_t width = product(extents, 1);
    const EvaluatorSource values(data, extents);
    const auto indices = index_source<index_t>(ids, {entries});
    if (TableReduction<R>::suits(entries, segments, width)) {
      const EvaluatorSource rows(mapped<std::uint32_t>(ToTableRow{{}, static_cast<std::uint32_t>(segments)}, ids),
                                 {entries});
      const TableReduction<R> tables(call, reducer, entries, segments, width);
      if (tables.fill(name, rows.source(), values.source(), refuses_bad))
        refuse_source(rule, entries, indices.source());
      tables.fold(sink);
      return true;
    }
    if (width == 1) {
      reduce_by_partition(call, name, reducer, values.source(), indices.source(), entries, rule, refuses_bad, sink);
      return true;
    }
  }
  return false;
}

}  // namespace segue::detail::inline SEGUE_TARGET
