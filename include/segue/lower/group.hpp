#pragma once

// Turns each way of naming segments into a checked `Grouping`.

#include <segue/kernels/grouping_steps.hpp>
#include <segue/lower/checks.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// The ids of a stage: their node, and what it lowered to.
template <class N, class E>
struct LoweredIds {
  const N& node;
  E evaluator;
  Name name;

  index_t count() const { return node.extent(0); }
};

template <BadIndex Policy, class N, class E>
IndexSpec spec_for(const op::BySortedIds<Policy>& by, const LoweredIds<N, E>& ids) {
  const auto kind = Policy == BadIndex::skip ? IndexSpec::Kind::kept_ids : IndexSpec::Kind::ids;
  IndexSpec spec = spec_for<value_t<E>>(ids.name, "ids", kind, Index<1>{by.segments});
  spec.limit_is_inferred = by.is_inferred;
  spec.has_unsorted_form = by.has_unsorted_form;
  return spec;
}

template <BadIndex Policy, bool RefusesRepeats, class N, class E>
IndexSpec spec_for(const op::ByUnsortedIds<Policy, RefusesRepeats>& by, const LoweredIds<N, E>& ids) {
  return spec_for<value_t<E>>(ids.name, by.argument, IndexSpec::Kind::indices, Index<1>{by.segments});
}

template <class N, class E>
IndexSpec spec_for(op::ByPlan by, const LoweredIds<N, E>& ids) {
  return spec_for<index_t>(ids.name, "the plan", IndexSpec::Kind::plan_ids, Index<1>{by.segments});
}

template <class AnyCall, class By>
inline constexpr bool refuses_bad = policy_on<AnyCall>(By::policy) == BadIndex::error;

template <class AnyCall, class By, class N, class E>
Call::Key grouping_key(const LoweredIds<N, E>& ids, const IndexSpec& spec) {
  const index_t variant = 2 * static_cast<index_t>(spec.kind) + (refuses_bad<AnyCall, By> ? 1 : 0);
  return key_for(ids.evaluator, {ids.count()}, spec, variant);
}

template <class AnyCall, class By, class N, class E, class Make>
const OwnedGrouping& group_once(AnyCall& call, const LoweredIds<N, E>& ids, const IndexSpec& spec, const Make& make) {
  const Call::Key key = grouping_key<AnyCall, By>(ids, spec);
  const auto* known = call.template recall<OwnedGrouping>(key);
  return known != nullptr ? *known : call.remember(key, make());
}

template <class AnyCall, BadIndex Policy, class N, class E>
OwnedGrouping group(AnyCall& call, const op::BySortedIds<Policy>& by, const LoweredIds<N, E>& ids) {
  using By = op::BySortedIds<Policy>;
  const IndexSpec spec = spec_for(by, ids);
  return group_once<AnyCall, By>(call, ids, spec, [&] {
    if constexpr (Policy == BadIndex::skip) {
      OwnedGrouping grouping = group_unsorted(call, ids.evaluator, ids.count(), spec, false);
      require_all(call, ids.count(), KeptOrder{grouping}, FlatIndices<E>{ids.evaluator, {ids.count()}}, spec);
      return grouping;
    } else {
      return group_sorted(call, ids.evaluator, ids.count(), spec);
    }
  });
}

template <class AnyCall, BadIndex Policy, bool RefusesRepeats, class N, class E>
OwnedGrouping group(AnyCall& call, const op::ByUnsortedIds<Policy, RefusesRepeats>& by, const LoweredIds<N, E>& ids) {
  using By = op::ByUnsortedIds<Policy, RefusesRepeats>;
  const IndexSpec spec = spec_for(by, ids);
  return group_once<AnyCall, By>(call, ids, spec, [&] {
    return group_unsorted(call, ids.evaluator, ids.count(), spec, refuses_bad<AnyCall, By>);
  });
}

template <class AnyCall, class N, class E>
void check_ids(AnyCall& call, op::ByPlan by, const LoweredIds<N, E>& ids) {
  check_plan_within(call, ids.name, ids.node.op().plan(), ids.evaluator, by.segments);
}

/// The gradient of a gather has a segment for each row of the table, which may be more or fewer than the plan's.
template <class AnyCall, class N, class E>
OwnedGrouping group(AnyCall& call, op::ByPlan by, const LoweredIds<N, E>& ids) {
  check_ids(call, by, ids);
  OwnedGrouping grouping = ids.node.op().plan().grouping;
  if (by.segments > grouping.segments) {
    const Buffer<index_t> offsets = call.template scratch<index_t>("offsets", offsets_for(by.segments));
    for_each(call, {"offsets", "the plan's, for a longer table"}, by.segments + 1, PadOffsets{grouping, offsets.data});
    grouping.offsets = offsets.data;
    grouping.offsets_owner = offsets.owner;
  }
  grouping.segments = by.segments;
  return grouping;
}

/// Checks ids that need no grouping, because the result has no elements.
template <class AnyCall, class By, class N, class E>
void check_ids(AnyCall& call, const By& by, const LoweredIds<N, E>& ids) {
  if constexpr (refuses_bad<AnyCall, By>) {
    check_spec(call, ids.evaluator, {ids.count()}, spec_for(by, ids));
  } else if constexpr (std::is_same_v<By, op::BySortedIds<BadIndex::skip>>) {
    group(call, by, ids);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
