#pragma once

#include <segue/lower/plan.hpp>
#include <segue/ops/plan.hpp>
#include <segue/run/omitted_size.hpp>
#include <segue/run/require.hpp>
#include <tuple>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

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
    if constexpr (is_device<Space>) plan.grouping.longest = longest_segment(call, plan.grouping);
  });
  for_each_if_failed(instance, plan_label, segments + 1, FillIndices{offsets.data(), 0});
  for_each_if_failed(instance, plan_label, segments, FillIndices{counts.data(), 0});
  if (plan.grouping.order != nullptr)
    for_each_if_failed(instance, plan_label, plan.grouping.entries, ListEntries{{}, plan.grouping.order});
  plan.may_have_failed = runner_of(instance).backlog != nullptr;
  plan.grouping.offsets_owner = Owner::of(offsets.view());
  return Segments<typename Space::memory_space>(Owner::of(std::move(plan)), offsets, counts);
}

/// Room for `count` indices below `limit`. A plan lasts, so it takes no temporary, which may be far too large.
template <class Space>
std::pair<IndexPointer, Owner> room_for_indices(const Space& instance, Name name, const char* label, index_t count,
                                                index_t limit) {
  const auto room = [&]<class Id>(Id /*type*/) -> std::pair<IndexPointer, Owner> {
    const auto kept =
        new_tensor<Tensor<Id, Shape<dyn>, typename Space::memory_space>>(instance, name, label, shape(count));
    return {kept.data(), Owner::of(kept.view())};
  };
  return IndexPointer::fits_narrow(limit) ? room(IndexPointer::Narrow{}) : room(index_t{});
}

/// The plan keeps its ids in `room`, which may be their own memory.
template <class Space, class By, class Ids>
auto segments_in(const Space& instance, Name name, const By& by, const Ids& ids,
                 const std::pair<IndexPointer, Owner>& room) {
  const Plan empty{{{by.segments, ids.size()}, {}, {}}, room.first, room.second, {}};
  auto plan = make_segments(instance, name, by.segments, empty, [&](auto& call, index_t* offsets) {
    Plan made = plan_from_ids(call, name, by, untangled(call, ids), offsets, empty);
    OwnedGrouping& grouping = made.grouping;
    if (grouping.order != nullptr) {
      const auto kept = room_for_indices(instance, name, "segue::plan_order", ids.size(), ids.size());
      for_each(call, plan_label, ids.size(), ListEntries{grouping, kept.first});
      std::tie(grouping.order, grouping.order_owner) = kept;
    }
    return made;
  });
  for_each_if_failed(instance, plan_label, ids.size(), FillIndices{empty.ids, -1});
  return plan;
}

template <class Space, class By, class Ids>
auto segments_by(const Space& instance, Name name, const By& by, const Ids& ids) {
  return segments_in(instance, name, by, ids,
                     room_for_indices(instance, name, "segue::plan_ids", ids.size(), by.segments));
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `segments(ids[, n][, on_bad_index])`: a plan for ids that never decrease.
template <detail::Executor Space, class Ids, class... Rest>
auto segments(const Space& instance, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_PLAN("segments", "ids", Space, Ids)
  SEGUE_REQUIRE("segments", "after ids may come an integer n, and then on_bad_index::error, ::drop or ::unchecked",
                detail::is_size_then_options<detail::option::for_ids, Rest...>)
  {
    const detail::ProfilingRegion region("segments");
    const auto& node = detail::to_node(ids);
    const auto runner = detail::has_size<Rest...> ? detail::runner_of(instance) : detail::settled(instance);
    return detail::segments_by(runner, "segments", detail::by_sorted_ids(runner, "segments", node, rest...).first,
                               node);
  }
}

/// `unsorted_segments(ids, n[, on_bad_index])`: a plan for ids in any order.
template <detail::Executor Space, class Ids, class... Rest>
auto unsorted_segments(const Space& instance, const Ids& ids, const Rest&... rest) {
  SEGUE_REQUIRE_PLAN("unsorted_segments", "ids", Space, Ids)
  SEGUE_REQUIRE("unsorted_segments",
                "after ids must come an integer n, and then may come on_bad_index::error, ::drop or ::unchecked",
                detail::has_size<Rest...> && detail::is_size_then_options<detail::option::for_ids, Rest...>)
  {
    const detail::ProfilingRegion region("unsorted_segments");
    const detail::op::ByUnsortedIds<detail::bad_index_policy<detail::BadIndex::error, Rest...>> by{
        detail::given_size("unsorted_segments", rest...), "ids"};
    return detail::segments_by(instance, "unsorted_segments", by, detail::to_node(ids));
  }
}

/// Segment `s` has the entries `[offsets[s], offsets[s + 1])`. The plan takes memory by segments only.
template <detail::Executor Space, class Offsets>
auto segments_from_offsets(const Space& instance, const Offsets& offsets) {
  SEGUE_REQUIRE_PLAN("segments_from_offsets", "offsets", Space, Offsets)
  {
    constexpr detail::Name name = "segments_from_offsets";
    const detail::ProfilingRegion region(name);
    const auto& node = detail::to_node(offsets);
    if (node.size() == 0) detail::throw_shape_error(name, "offsets must start at 0, but is empty", node.extents());
    return detail::make_segments(detail::settled(instance), name, node.size() - 1, {}, [&](auto& call, index_t* to) {
      return detail::plan_from_offsets(call, name, detail::untangled(call, node), to);
    });
  }
}

/// Segment `s` has the next `lengths[s]` entries. The plan takes memory by segments only.
template <detail::Executor Space, class Lengths>
auto segments_from_lengths(const Space& instance, const Lengths& lengths) {
  SEGUE_REQUIRE_PLAN("segments_from_lengths", "lengths", Space, Lengths)
  {
    constexpr detail::Name name = "segments_from_lengths";
    const detail::ProfilingRegion region(name);
    const auto& node = detail::to_node(lengths);
    return detail::make_segments(detail::settled(instance), name, node.size(), {}, [&](auto& call, index_t* to) {
      return detail::plan_from_lengths(call, name, detail::untangled(call, node), to);
    });
  }
}

// clang-format off
/// `segments` on the default instance.
template <class Space = void>
auto segments(const detail::NoInstance auto& ids, const auto&... rest) { SEGUE_ON_DEFAULT_INSTANCE(segments, ids) }
/// `unsorted_segments` on the default instance.
template <class Space = void>
auto unsorted_segments(const detail::NoInstance auto& ids, const auto&... rest) {
  SEGUE_ON_DEFAULT_INSTANCE(unsorted_segments, ids)
}
// clang-format on

/// `segments_from_offsets` on the default instance.
template <class Space = void, class Offsets>
auto segments_from_offsets(const Offsets& offsets) {
  return segue::segments_from_offsets(detail::instance_for<Space, Offsets>("segments_from_offsets"), offsets);
}

/// `segments_from_lengths` on the default instance.
template <class Space = void, class Lengths>
auto segments_from_lengths(const Lengths& lengths) {
  return segue::segments_from_lengths(detail::instance_for<Space, Lengths>("segments_from_lengths"), lengths);
}

}  // namespace segue::inline SEGUE_TARGET
