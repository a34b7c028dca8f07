#pragma once

// Runs the stages that depend on the order within a segment.

#include <segue/kernels/device/choose.hpp>
#include <segue/kernels/device/scan.hpp>
#include <segue/kernels/host/choose.hpp>
#include <segue/kernels/host/scan.hpp>
#include <segue/lower/lower.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// The grouping of a stage's rows. It checks the ids.
template <class AnyCall, class By, class N>
OwnedGrouping grouping_of(AnyCall& call, const By& by, const N& node) {
  return group(call, by, lower_ids(call, operand<1>(node), node.name()));
}

template <class AnyCall, int Axis, class N>
OwnedGrouping grouping_of(AnyCall& /*call*/, op::AlongAxis<Axis> /*by*/, const N& node) {
  const auto& extents = operand<0>(node).extents();
  return {even_runs(product(extents, 0, Axis), extents[Axis]), {}, {}};
}

template <class AnyCall, class N>
OwnedGrouping grouping_of(AnyCall& /*call*/, op::OverEverything /*by*/, const N& node) {
  return {even_runs(1, operand<0>(node).size()), {}, {}};
}

template <class AnyCall, class R, class By, class N>
void run_stage(AnyCall& call, const op::Scan<R, By>& scan, const N& node, typename R::Result* result) {
  const auto data = lower_for_kernel(call, operand<0>(node));
  const OwnedGrouping grouping = grouping_of(call, scan.by, node);
  if (node.size() == 0) return;
  scan_rows(call, node.name(), scan.reducer, data, node.extents(), Traversal{grouping, scan.is_reversed},
            node.size() / grouping.entries, scan.is_exclusive, result);
}

template <class AnyCall, class By, class N>
void run_stage(AnyCall& call, const op::Choose<By>& choose, const N& node, index_t* result) {
  const auto data = lower(call, operand<0>(node));
  const OwnedGrouping grouping = grouping_of(call, choose.by, node);
  if constexpr (std::is_same_v<By, op::BySortedIds<BadIndex::skip>> && N::rank == 1) {
    const Index<1> one{1};
    check_spec(call, row_major(simd::displaced(grouping.offsets, grouping.segments), one), one,
               spec_for<index_t>(node.name(), "ids", IndexSpec::Kind::kept, node.extents()));
  }
  if (node.size() == 0) return;
  const fn::OrderKey key{{}, choose.choice.kind == Choice::Kind::top};
  choose_ranks(call, node.name(), mapped<order_key_t<value_t<decltype(data)>>>(key, data), grouping, choose.choice,
               result);
}

}  // namespace segue::detail::inline SEGUE_TARGET
