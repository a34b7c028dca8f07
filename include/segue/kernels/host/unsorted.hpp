#pragma once

#include <cstdint>
#include <segue/kernels/host/partition.hpp>
#include <segue/kernels/host/tables.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Heavy work on rows outweighs a sort, so it is not compiled a second time for the kernels here.
template <class R, class E>
constexpr bool allows_own_order(std::type_identity<HostCall> /*backend*/) {
  return !reducers::is_positional<R> && (E::rank == 1 || E::weight <= 4 || is_buffered<E>);
}

/// The table's row for each id, as a `Source` that refers to this object.
template <class Ids>
class TableRows {
 public:
  TableRows(const Ids& ids, const ReductionSizes& sizes)
      : rows_(mapped_within<std::uint32_t>(ToTableRow{{}, static_cast<std::uint32_t>(sizes.segments)}, ids),
              {sizes.entries}),
        in_memory_(contiguous_data(ids, {sizes.entries})) {}

  Source<std::uint32_t> source() const {
    return {nullptr, rows_, false, in_memory_, in_memory_ != nullptr ? index_t{sizeof(value_t<Ids>)} : 0};
  }

 private:
  EvaluatorSource<decltype(mapped_within<std::uint32_t>(ToTableRow{}, std::declval<Ids>()))> rows_;
  const void* in_memory_;
};

/// Reduces entries in their own order, by tables or by a partition.
template <class R, class E, class Ids>
void reduce_in_own_order(HostCall& call, Schedule schedule, const ReductionSizes& sizes, const char* name,
                         const R& reducer, const E& data, const Index<E::rank>& extents, const Ids& ids,
                         const IndexSpec& spec, bool refuses_bad, const Sink<typename R::Result>& sink) {
  const index_t entries = sizes.entries;
  const EvaluatorSource values(data, extents);
  const auto indices = index_source<index_t>(ids, {entries});
  if (schedule == Schedule::partition)
    return reduce_by_partition(call, name, reducer, values.source(), indices.source(), entries, spec, refuses_bad,
                               sink);

  const TableRows rows(ids, sizes);
  const TableReduction<R> tables(call, reducer, schedule, sizes);
  if (tables.fill(name, rows.source(), values.source(), refuses_bad)) refuse_source(spec, entries, indices.source());
  tables.fold(sink);
}

}  // namespace segue::detail::inline SEGUE_TARGET
