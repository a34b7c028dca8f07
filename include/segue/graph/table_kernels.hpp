#pragma once

// Lets a step that reduces by unsorted ids fill its tables in one pass with others.

#include <cstdint>
#include <memory>
#include <segue/graph/fed_tables.hpp>
#include <segue/lower/root.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class N>
inline constexpr bool may_feed_tables = false;
template <class R, BadIndex Policy, class T, class S, class Data, class Ids>
inline constexpr bool may_feed_tables<Node<op::Reduce<R, op::ByUnsortedIds<Policy, false>>, T, S, Data, Ids>> =
    is_read_in_blocks<op_t<Data>> && !reducers::is_positional<R>;

template <class R, class Ids>
class FedTablesOf final : public FedTables {
 public:
  FedTablesOf(HostCall& call, const R& reducer, const ReductionSizes& sizes, const Ids& ids, typename R::Result* result)
      : tables_(call, reducer, Schedule::tables, sizes), rows_(ids, sizes), result_(result) {}

  void take(index_t chunk, const Range& entries, const void* rows) const override {
    tables_.fill_part(chunk, entries, rows_.source(), static_cast<const typename R::Input*>(rows));
  }

  void write_result() const override { tables_.fold({result_, {}}); }

 private:
  TableReduction<R> tables_;
  TableRows<Ids> rows_;
  typename R::Result* result_;
};

template <class N>
ReductionSizes sizes_in_blocks(const HostCall& call, const N& node) {
  using Data = std::remove_cvref_t<decltype(operand<0>(node))>;
  return reduction_sizes<decltype(node.op().reducer), InBlocks<typename Data::value_type, Data::rank>>(
      call, node.op().by, operand<0>(node).extents(), ReductionSizes::Ids::unsorted);
}

template <class N>
SEGUE_COLD std::unique_ptr<FedTables> open_tables(Call& erased_call, const void* erased, void* to) {
  const N& node = *static_cast<const N*>(erased);
  auto& call = static_cast<HostCall&>(erased_call);
  const auto ids = lower_ids(call, operand<1>(node), node.name());
  if constexpr (refuses_bad<HostCall, decltype(node.op().by)>)
    check_once(call, ids.evaluator, {ids.count()}, spec_for(node.op().by, ids));
  const ReductionSizes sizes = sizes_in_blocks(call, node);
  call.note_schedule(node.name(), Schedule::tables);
  return std::unique_ptr<FedTables>(
      new FedTablesOf(call, node.op().reducer, sizes, ids.evaluator, static_cast<typename N::value_type*>(to)));
}

}  // namespace segue::detail::inline SEGUE_TARGET
