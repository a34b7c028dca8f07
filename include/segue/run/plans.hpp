#pragma once

#include <segue/lower/plan.hpp>
#include <segue/ops/plan.hpp>
#include <segue/run/omitted_size.hpp>
#include <utility>

#include <segue/ops/rules.hpp>
#include <segue/run/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// `build(call, offsets)` gives the plan. If a deferred call fails, `plan` is what is left, with every entry dropped.
template <class Space, class Build>
auto make_segments(const Space& instance, const char* operation, index_t segments, Plan plan, const Build& build) {
  using Vector = Tensor<index_t, Shape<dyn>, typename Space::memory_space>;
  const auto offsets = new_tensor<Vector>(instance, operation, "segue::plan_offsets", shape(offsets_for(segments)));
  const auto counts = new_tensor<Vector>(instance, operation, "segue::plan_counts", shape(segments));
  plan.grouping.offsets = offsets.data();
  run_call(instance, [&](auto& call) {
    plan = build(call, offsets.data());
    for_each(call, plan_label, segments, KeepCounts{offsets.data(), counts.data()});
  });
  for_each_if_failed(instance, plan_label, segments + 1, FillIndices{offsets.data(), 0});
  for_each_if_failed(instance, plan_label, segments, FillIndices{counts.data(), 0});
  if (plan.grouping.order != nullptr)
    for_each_if_failed(instance, plan_label, plan.grouping.entries, CountUp{const_cast<index_t*>(plan.grouping.order)});
  plan.may_have_failed = runner_of(instance).backlog != nullptr;
  plan.grouping.offsets_owner = Owner::of(offsets.view());
  return Segments<typename Space::memory_space>(Owner::of(std::move(plan)), offsets, counts);
}

template <class Space, class By, class Ids>
auto segments_by(const Space& instance, Name name, const By& by, const Ids& ids) {
  using Vector = Tensor<index_t, Shape<dyn>, typename Space::memory_space>;
  const auto kept = new_tensor<Vector>(instance, name.operation, "segue::plan_ids", shape(ids.size()));
  const Buffer<index_t> plan_ids{kept.data(), Owner::of(kept.view())};
  const Plan empty{{{by.segments, ids.size()}, {}, {}}, {plan_ids.data, plan_ids.owner}, {}};
  auto plan = make_segments(instance, name.operation, by.segments, empty, [&](auto& call, index_t* offsets) {
    return plan_from_ids(call, name, by, untangled(call, ids), offsets, plan_ids);
  });
  for_each_if_failed(instance, plan_label, ids.size(), FillIndices{kept.data(), -1});
  return plan;
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `segments(ids[, n][, on_bad_index])`: a plan for ids that never decrease.
template <detail::Executor Space, class Ids, class... Rest>
auto segments(const Space& instance, const Ids& ids, const Rest&... rest) {
  SEGUE_PLAN_RULES("segments", "ids", Space, Ids)
  SEGUE_RULE("segments", "after ids may come an integer n, and then on_bad_index::error, ::drop or ::unchecked",
             detail::is_size_then_options<detail::option::for_ids, Rest...>)
  {
    const auto& node = detail::to_node(ids);
    const auto runner = detail::has_size<Rest...> ? detail::runner_of(instance) : detail::settled(instance);
    return detail::segments_by(runner, {"segments", ""}, detail::by_sorted_ids(runner, "segments", node, rest...).first,
                               node);
  }
}

/// `unsorted_segments(ids, n[, on_bad_index])`: a plan for ids in any order.
template <detail::Executor Space, class Ids, class... Rest>
auto unsorted_segments(const Space& instance, const Ids& ids, const Rest&... rest) {
  SEGUE_PLAN_RULES("unsorted_segments", "ids", Space, Ids)
  SEGUE_RULE("unsorted_segments",
             "after ids must come an integer n, and then may come on_bad_index::error, ::drop or ::unchecked",
             detail::has_size<Rest...> && detail::is_size_then_options<detail::option::for_ids, Rest...>)
  {
    const detail::op::ByUnsortedIds<detail::bad_index_policy<detail::BadIndex::error, Rest...>> by{
        detail::given_size("unsorted_segments", rest...), "ids"};
    return detail::segments_by(instance, {"unsorted_segments", ""}, by, detail::to_node(ids));
  }
}

/// Segment `s` has the entries `[offsets[s], offsets[s + 1])`. The plan takes memory by segments only.
template <detail::Executor Space, class Offsets>
auto segments_from_offsets(const Space& instance, const Offsets& offsets) {
  SEGUE_PLAN_RULES("segments_from_offsets", "offsets", Space, Offsets)
  {
    const detail::Name name{"segments_from_offsets", ""};
    const auto& node = detail::to_node(offsets);
    if (node.size() == 0)
      detail::throw_shape_error(name.operation, "offsets must start at 0, but is empty", node.extents());
    return detail::make_segments(detail::settled(instance), name.operation, node.size() - 1, {},
                                 [&](auto& call, index_t* to) {
                                   return detail::plan_from_offsets(call, name, detail::untangled(call, node), to);
                                 });
  }
}

/// Segment `s` has the next `lengths[s]` entries. The plan takes memory by segments only.
template <detail::Executor Space, class Lengths>
auto segments_from_lengths(const Space& instance, const Lengths& lengths) {
  SEGUE_PLAN_RULES("segments_from_lengths", "lengths", Space, Lengths)
  {
    const detail::Name name{"segments_from_lengths", ""};
    const auto& node = detail::to_node(lengths);
    return detail::make_segments(detail::settled(instance), name.operation, node.size(), {},
                                 [&](auto& call, index_t* to) {
                                   return detail::plan_from_lengths(call, name, detail::untangled(call, node), to);
                                 });
  }
}

SEGUE_ON_DEFAULT_INSTANCE(segments)
SEGUE_ON_DEFAULT_INSTANCE(unsorted_segments)
SEGUE_ON_DEFAULT_INSTANCE(segments_from_offsets)
SEGUE_ON_DEFAULT_INSTANCE(segments_from_lengths)

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
