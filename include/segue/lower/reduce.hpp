#pragma once

// Chooses the kernels of a reduction.

#include <cstdint>
#include <segue/functions/reducers.hpp>
#include <segue/lower/group.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A grouping of `segments` runs of `length` entries each.
inline Grouping even_runs(index_t segments, index_t length) {
  return {segments, segments * length, nullptr, nullptr, length};
}

template <class AnyCall, class R, class E, class N, class Sink>
void reduce_by(AnyCall& call, const R& reducer, op::OverEverything /*by*/, const E& data, const N& node,
               const Sink& sink) {
  const auto& input = operand<0>(node);
  reduce_flat(call, node.name().operation, reducer, data, input.extents(), even_runs(1, input.size()), sink);
}

/// The axes up to `Axis` become one, in which every segment has the same length.
template <class AnyCall, class R, int Axis, class E, class N, class Sink>
void reduce_by(AnyCall& call, const R& reducer, op::AlongAxis<Axis> /*by*/, const E& data, const N& node,
               const Sink& sink) {
  if (node.size() == 0) return;
  const Index<E::rank>& extents = operand<0>(node).extents();
  const Grouping grouping = even_runs(product(extents, 0, Axis), extents[Axis]);
  if constexpr (Axis == E::rank - 1) {
    reduce_flat(call, node.name().operation, reducer, data, extents, grouping, sink);
  } else if constexpr (Axis == 0) {
    reduce_grouped(call, node.name().operation, reducer, data, extents, grouping, sink);
  } else {
    Index<E::rank - Axis> rows{grouping.entries};
    for (int axis = 1; axis < E::rank - Axis; ++axis) rows[axis] = extents[Axis + axis];
    reduce_grouped(call, node.name().operation, reducer, reshaped<E::rank - Axis - 1>(data, extents, rows), rows,
                   grouping, sink);
  }
}

template <class By>
inline constexpr bool is_by_unsorted_ids = false;
template <BadIndex Policy, bool RefusesRepeats>
inline constexpr bool is_by_unsorted_ids<op::ByUnsortedIds<Policy, RefusesRepeats>> = true;

template <class By>
inline constexpr bool is_by_valid_sorted_ids = false;
template <BadIndex Policy>
inline constexpr bool is_by_valid_sorted_ids<op::BySortedIds<Policy>> = Policy != BadIndex::skip;

template <class AnyCall, class R, class By, class E, class Ids, class Sink>
void reduce_by_ids(AnyCall& call, const R& reducer, const By& by, const E& data, const Index<E::rank>& extents,
                   const Ids& ids, const Sink& sink) {
  if (by.segments == 0 || product(extents, 1) == 0) return check_ids(call, by, ids);
  if constexpr (is_by_unsorted_ids<By>) {
    if (try_reduce_ungrouped(call, ids.name.operation, reducer, data, extents, ids.evaluator, rule_for(by, ids),
                             refuses_bad<AnyCall, By>, sink)) {
      return;
    }
  }
  if constexpr (is_by_valid_sorted_ids<By> && !AnyCall::on_device &&
                OneOf<value_t<decltype(ids.evaluator)>, std::int32_t, index_t>) {
    const IndexRule rule = rule_for(by, ids);
    const SortedStretches pieces(call, contiguous_data(ids.evaluator, {ids.count()}), ids.count(), product(extents, 1),
                                 rule);
    if (call.template recall<OwnedGrouping>(grouping_key<AnyCall, By>(ids, rule)) == nullptr && pieces.suit()) {
      LazyGrouping grouping({by.segments, ids.count()});
      grouping.for_each_stretch = pieces;
      return reduce_grouped(call, ids.name.operation, reducer, data, extents, grouping, sink);
    }
  }
  // Single elements never need grouping on the host.
  if constexpr (!is_by_unsorted_ids<By> || E::rank > 1 || AnyCall::on_device) {
    reduce_grouped(call, ids.name.operation, reducer, data, extents, group(call, by, ids), sink);
  }
}

template <class AnyCall, BadIndex Policy, class Ids>
void refuse_repeats(AnyCall& call, const op::ByUnsortedIds<Policy, true>& by, const Ids& ids) {
  const Buffer<index_t>& counts = call.remember({}, call.template scratch<index_t>("counts", by.segments));
  reduce_by_ids(call, reducers::Sum<index_t>{}, by, Constant<index_t, 1>{{}, 1}, {ids.count()}, ids,
                sink_to(call, counts.data));
  check_range(call, row_major<index_t, 1>(counts.data, {by.segments}), {by.segments},
              rule_for<index_t>(ids.name, by.argument, IndexRule::Kind::counts, Index<1>{2}));
}

template <class AnyCall, class R, class By, class E, class N, class Sink>
void reduce_by(AnyCall& call, const R& reducer, const By& by, const E& data, const N& node, const Sink& sink) {
  const auto ids = lower_ids(call, operand<1>(node), node.name());
  if constexpr (requires { refuse_repeats(call, by, ids); }) refuse_repeats(call, by, ids);
  reduce_by_ids(call, reducer, by, data, operand<0>(node).extents(), ids, sink);
}

template <class AnyCall, class N, class Sink>
SEGUE_NOINLINE void run_reduction(AnyCall& call, const N& node, const Sink& sink) {
  reduce_by(call, node.op().reducer, node.op().by, lower(call, operand<0>(node)), node, sink);
}

template <class AnyCall, class R, class By, class N>
void store_stage(AnyCall& call, const op::Reduce<R, By>& /*reduce*/, const N& node, typename N::value_type* result) {
  run_reduction(call, node, sink_to(call, result));
}

}  // namespace segue::detail::inline SEGUE_TARGET
