#pragma once

// Builds what a `Segments` holds.

#include <bit>
#include <cstdint>
#include <segue/lower/lower.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr Label plan_label{"plan", "keeps what a plan knows"};

// Each of these fills `offsets`, which the caller owns.

/// `plan` has the memory for the ids.
template <class AnyCall, class By, class N>
Plan plan_from_ids(AnyCall& call, Name name, const By& by, const N& node, index_t* offsets, Plan plan) {
  const auto ids = lower_ids(call, node, name);
  OwnedGrouping& grouping = plan.grouping;
  grouping = group(call, by, ids);
  for_each(call, plan_label, by.segments + 1, PadOffsets{grouping, offsets});
  grouping.offsets = offsets;
  for_each(call, plan_label, ids.count(),
           KeepIds<decltype(ids.evaluator)>{{ids.evaluator, {ids.count()}}, by.segments, plan.ids});
  plan.may_drop = By::policy == BadIndex::skip;
  return plan;
}

template <class AnyCall>
Plan plan_from_checked_offsets(AnyCall& call, index_t segments, const index_t* offsets) {
  Plan plan{{{segments, read_back(call, offsets + segments), offsets}, {}, {}}, {}, {}, {}};
  const index_t entries = plan.grouping.entries;
  if (entries == 0) return plan;
  // About one signpost for each segment, so that few segments lie between two.
  plan.signpost_shift = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(entries / segments) | 1U)) - 1;
  const index_t count = ((entries - 1) >> plan.signpost_shift) + 2;
  const Buffer<index_t> signposts = call.template scratch<index_t>("plan_signposts", count);
  for_each(call, plan_label, count, PlaceSignposts{plan.grouping, plan.signpost_shift, signposts.data});
  plan.signposts = {signposts.data, signposts.owner};
  return plan;
}

template <class AnyCall, class N>
Plan plan_from_offsets(AnyCall& call, Name name, const N& node, index_t* offsets) {
  using E = decltype(lower(call, node));
  const FlatIndices<E> given{lower(call, node), node.extents()};
  check_spec(call, given.indices, node.extents(),
             spec_for<value_t<E>>(name, "offsets", IndexSpec::Kind::offsets, Index<0>{}));
  for_each(call, plan_label, node.size(), CopyIndices<E>{given, 0, offsets});
  return plan_from_checked_offsets(call, node.size() - 1, offsets);
}

template <class AnyCall, class N>
Plan plan_from_lengths(AnyCall& call, Name name, const N& node, index_t* offsets) {
  using E = decltype(lower(call, node));
  const FlatIndices<E> lengths{lower(call, node), node.extents()};
  for_each(call, plan_label, node.size(), CopyIndices<E>{lengths, 0, offsets});
  exclusive_scan(call, offsets, node.size());
  require_all(call, node.size(), OffsetsRise{offsets}, lengths,
              spec_for<value_t<E>>(name, "lengths", IndexSpec::Kind::lengths, Index<0>{}));
  return plan_from_checked_offsets(call, node.size(), offsets);
}

}  // namespace segue::detail::inline SEGUE_TARGET
