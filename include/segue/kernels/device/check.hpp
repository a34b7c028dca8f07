#pragma once

#include <segue/core/find_fault.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/kernels/device/call.hpp>
#include <segue/kernels/rule_holds.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Holds>
struct CheckKernel {
  Holds holds;
  Findings* findings;
  Findings::Word number;

  SEGUE_INLINE void operator()(index_t position) const {
    if (findings->failed_check < number || holds(position)) return;
    findings->failed_check = number;
    Kokkos::atomic_fetch_min(&findings->position, static_cast<Findings::Word>(position));
  }
};

/// One thread keeps all that the message will need, since later work may overwrite the indices.
template <class E>
struct InquiryKernel {
  FlatIndices<E> indices;
  IndexRule rule;
  Findings* findings;
  Findings::Word number;

  SEGUE_INLINE void operator()(index_t /*only*/) const {
    if (findings->failed_check != number) return;
    findings->rule = rule;
    findings->fault = find_fault(rule, static_cast<index_t>(findings->position), product(indices.extents), indices);
  }
};

template <class Space, class Holds, class E>
auto inquiry_for(DeviceCall<Space>& call, const Label& label, index_t count, const Holds& holds,
                 const FlatIndices<E>& indices, const IndexRule& rule) {
  return [&call, label, count, holds, indices, rule](Findings::Word number) {
    launch(call.instance(), label, count, CheckKernel<Holds>{holds, call.findings(), number});
    launch(call.instance(), check_label, 1, InquiryKernel<E>{indices, rule, call.findings(), number});
  };
}

/// Queues a check that `holds(i)` for each of `count` positions. The error is the first fault that `indices` have.
template <class Space, class Holds, class E>
void require_all(DeviceCall<Space>& call, index_t count, const Holds& holds, const FlatIndices<E>& indices,
                 const IndexRule& rule, const Label& label = check_label) {
  if (count == 0) return;
  const auto inquiry = inquiry_for(call, label, count, holds, indices, rule);
  const Findings::Word number = call.add_check(inquiry);
  if (call.is_deferred()) return inquiry(number);
  if (call.will_run(label)) launch(call.instance(), label, count, CheckKernel<Holds>{holds, call.findings(), number});
}

template <class Space, class E>
void check_range(DeviceCall<Space>& call, const E& indices, const Index<E::rank>& extents, const IndexRule& rule) {
  check_rule(call, indices, extents, rule);
}

/// Passes indices on to a gather, and says in `has_met_bad_index`, unless that is null, if one is out of range.
struct NoteBadIndex : OnScalars {
  static constexpr bool keeps_types = true;
  static constexpr int weight = 0;
  index_t limit;
  unsigned* has_met_bad_index;

  template <class T>
  SEGUE_INLINE T operator()(T index) const {
    if (!in_range(simd::convert<index_t>(index), limit) && has_met_bad_index != nullptr) *has_met_bad_index = 1;
    return index;
  }
};

/// Leaves a check to a kernel that will read every index anyway, and tells it where to note a bad one.
template <class Space, class E>
unsigned* check_while_reading(DeviceCall<Space>& call, const FlatIndices<E>& indices, const IndexRule& rule) {
  call.add_check(inquiry_for(call, check_label, product(indices.extents), RuleHolds<E>(indices, rule), indices, rule),
                 true);
  return call.is_dry_run() ? nullptr : &call.findings()->has_met_bad_index;
}

}  // namespace segue::detail::inline SEGUE_TARGET
