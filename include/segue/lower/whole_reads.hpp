#pragma once

// Every index must be checked, but on a device that need not be a pass of its own. A gather whose every element is read
// meets each index anyway. That is too late only where an output of the user's would have been written by then.

#include <segue/expr/operations.hpp>
#include <segue/kernels/call.hpp>

namespace segue::detail::inline SEGUE_TARGET {

Call::Key whole_read_key(const auto& gather) { return {gather.identity(), {-1}}; }

/// Says that a kernel of this call will read every element of a node.
template <class AnyCall, class N>
void will_read_whole([[maybe_unused]] AnyCall& call, [[maybe_unused]] const N& node) {
  if constexpr (AnyCall::on_device) {
    if (node.size() == 0 || call.protects_output() || call.is_deferred()) return;
    if constexpr (is_gather<op_t<N>>) {
      call.remember(whole_read_key(node), true);
    } else if constexpr (op_t<N>::properties.reads_operands_whole) {
      hana::unpack(node.operands(), [&](const auto&... below) { (will_read_whole(call, below), ...); });
    }
  }
}

template <class N>
bool is_read_whole(const Call& call, const N& gather) {
  return call.recall<bool>(whole_read_key(gather)) != nullptr;
}

/// Whether a reduction drops no entry, unless it fails.
template <class N>
bool reads_every_entry(const N& reduction) {
  using By = decltype(reduction.op().by);
  if (reduction.size() == 0) return false;
  if constexpr (std::is_same_v<By, op::ByPlan>) {
    const Plan& plan = operand<1>(reduction).op().plan();
    return plan.grouping.order == nullptr && !plan.may_have_failed;
  } else if constexpr (N::operand_count == 2) {
    return By::policy == BadIndex::error;
  } else {
    return true;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
