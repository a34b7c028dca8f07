#pragma once

// Runs a reduction whose operands have been lowered, by the schedule that kernels/schedule.hpp chooses.

#include <algorithm>
#include <cstdint>
#include <segue/functions/reducers.hpp>
#include <segue/lower/group.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A grouping of `segments` runs of `length` entries each.
inline Grouping even_runs(index_t segments, index_t length) {
  return {segments, segments * length, nullptr, nullptr, length};
}

template <class AnyCall, class R, class E, class N, class Sink>
void reduce_by(AnyCall& call, const R& reducer, op::OverEverything /*by*/, E data, const N& node, const Sink& sink) {
  Index<E::rank> extents = operand<0>(node).extents();
  if constexpr (E::rank > 1 && is_reversible<E> && !reducers::is_positional<R>) {
    if (votes_for_first_axis(data) > 0) reverse(data, extents);
  }
  reduce_flat(call, node.name(), reducer, data, extents, even_runs(1, product(extents)), sink);
}

/// The axes up to `Axis` become one, in which every segment has the same length.
template <int Axis, class AnyCall, class R, class E, class Sink>
void reduce_along(AnyCall& call, const char* name, const R& reducer, const E& data, const Index<E::rank>& extents,
                  const Sink& sink) {
  const Grouping grouping = even_runs(product(extents, 0, Axis), extents[Axis]);
  if constexpr (Axis == E::rank - 1) {
    reduce_flat(call, name, reducer, data, extents, grouping, sink);
  } else if constexpr (Axis == 0) {
    reduce_grouped(call, name, reducer, data, extents, grouping, sink);
  } else {
    Index<E::rank - Axis> rows{grouping.entries};
    for (int axis = 1; axis < E::rank - Axis; ++axis) rows[axis] = extents[Axis + axis];
    reduce_grouped(call, name, reducer, reshaped<E::rank - Axis - 1>(data, extents, rows), rows, grouping, sink);
  }
}

/// Reduces column-major data as its transpose. A result of several axes then comes out transposed too.
template <int Axis, class R, class E, class N>
void reduce_reversed(HostCall& call, const R& reducer, E data, const N& node, const Sink<typename R::Result>& sink) {
  using Result = typename R::Result;
  const char* const name = node.name();
  Index<E::rank> extents = operand<0>(node).extents();
  reverse(data, extents);
  const Buffer<Result> turned = N::rank > 1 ? call.scratch<Result>(name, node.size()) : Buffer<Result>{};
  reduce_along<E::rank - 1 - Axis>(call, name, reducer, data, extents, N::rank > 1 ? sink_to(call, turned.data) : sink);
  if constexpr (N::rank > 1) {
    const Strided<Result, N::rank> by_columns{
        {}, turned.data, reversed_axes(row_major_strides(reversed_axes(node.extents())))};
    const EvaluatorSource results(by_columns, node.extents());
    call.run_parts({name, "puts the result's axes in order"}, Split::by_work(node.size()),
                   [&](index_t begin, index_t end) {
                     for_each_block(begin, end, sink.capacity, [&](index_t first, index_t count) {
                       sink.write(first, count, [&](Result* to) { results(first, count, to); });
                     });
                   });
  }
}

template <class AnyCall, class R, int Axis, class E, class N, class Sink>
void reduce_by(AnyCall& call, const R& reducer, op::AlongAxis<Axis> /*by*/, const E& data, const N& node,
               const Sink& sink) {
  if (node.size() == 0) return;
  // It takes a second kernel, which only light work is worth.
  if constexpr (!AnyCall::on_device && E::rank > 1 && is_reversible<E> && E::weight <= 2) {
    if (votes_for_first_axis(data) > 0) return reduce_reversed<Axis>(call, reducer, data, node, sink);
  }
  reduce_along<Axis>(call, node.name(), reducer, data, operand<0>(node).extents(), sink);
}

template <class By>
inline constexpr bool is_by_unsorted_ids = false;
template <BadIndex Policy, bool RefusesRepeats>
inline constexpr bool is_by_unsorted_ids<op::ByUnsortedIds<Policy, RefusesRepeats>> = true;

/// Whether the host can take these ids a stretch at a time.
template <class AnyCall, class By, class Ids>
inline constexpr bool has_stretches = false;
template <BadIndex Policy, class N, class E>
inline constexpr bool has_stretches<HostCall, op::BySortedIds<Policy>, LoweredIds<N, E>> =
    Policy != BadIndex::skip && OneOf<value_t<E>, std::int32_t, index_t>;

/// Whether the kernels that take entries in their own order are compiled. For a plan they are only where another order
/// would leave the lanes empty, or would read a cache line for each element to be added.
template <class AnyCall, class R, class By, class E>
inline constexpr bool has_own_order =
    (is_by_unsorted_ids<By> || (std::is_same_v<By, op::ByPlan> && !AnyCall::on_device &&
                                (is_buffered<E> || (E::rank == 1 && reducers::keeps_sums<R>)))) &&
    allows_own_order<R, E>(std::type_identity<AnyCall>{});

template <class AnyCall, class By, class Ids>
ReductionSizes::Ids kind_of_ids([[maybe_unused]] const AnyCall& call, [[maybe_unused]] const By& by,
                                [[maybe_unused]] const Ids& ids) {
  using Kind = ReductionSizes::Ids;
  if constexpr (std::is_same_v<By, op::ByPlan>) {
    const Plan& plan = ids.node.op().plan();
    return plan.grouping.order != nullptr && plan.ids != nullptr ? Kind::shuffled_plan : Kind::grouped;
  } else if constexpr (has_stretches<AnyCall, By, Ids>) {
    if (call.template recall<OwnedGrouping>(grouping_key<AnyCall, By>(ids, spec_for(by, ids))) != nullptr)
      return Kind::grouped;
    return contiguous_data(ids.evaluator, {ids.count()}) != nullptr ? Kind::sorted_in_memory : Kind::sorted;
  } else {
    return is_by_unsorted_ids<By> ? Kind::unsorted : Kind::sorted;
  }
}

template <class R, class E, class AnyCall, class By>
ReductionSizes reduction_sizes(const AnyCall& call, const By& by, const Index<E::rank>& extents,
                               ReductionSizes::Ids ids) {
  return {.entries = extents[0],
          .segments = by.segments,
          .width = product(extents, 1),
          .ids = ids,
          .on_device = AnyCall::on_device,
          .workers = call.workers(),
          .allows_own_order = has_own_order<AnyCall, R, By, E>,
          .has_packed_cells = has_packed_cells<R>,
          .cell_bytes = sizeof(Cell<R>),
          .ignores_order = reducers::ignores_order<R>,
          .is_costly = is_buffered<E>,
          .protects_output = call.protects_output()};
}

template <class AnyCall, class R, class By, class E, class Ids, class Sink>
void reduce_by_ids(AnyCall& call, const R& reducer, const By& by, const E& data, const Index<E::rank>& extents,
                   const Ids& ids, const Sink& sink) {
  constexpr bool allows_own_order = has_own_order<AnyCall, R, By, E>;
  const char* const name = ids.name;
  const ReductionSizes sizes = reduction_sizes<R, E>(call, by, extents, kind_of_ids(call, by, ids));
  Schedule schedule{};
  if constexpr (has_stretches<AnyCall, By, Ids>) {
    const IndexSpec spec = spec_for(by, ids);
    const SortedStretches stretches(call, contiguous_data(ids.evaluator, {ids.count()}), ids.count(), sizes.width,
                                    spec);
    schedule = call.schedule_for(name, sizes, [&] { return stretches.are_alike(); });
    if (schedule == Schedule::stretches) {
      LazyGrouping grouping({by.segments, ids.count()});
      grouping.for_each_stretch = stretches;
      return reduce_grouped(call, name, reducer, data, extents, grouping, sink);
    }
  } else {
    schedule = call.schedule_for(name, sizes);
  }
  if (schedule == Schedule::check_only) return check_ids(call, by, ids);
  if constexpr (allows_own_order) {
    if (schedule != Schedule::grouped && schedule != Schedule::sorting) {
      if constexpr (std::is_same_v<By, op::ByPlan>) check_ids(call, by, ids);
      return reduce_in_own_order(call, schedule, sizes, name, reducer, data, extents, ids.evaluator, spec_for(by, ids),
                                 refuses_bad<AnyCall, By>, sink);
    }
  }
  // Single elements never need sorting on the host, nor on a device if it has atomics for them.
  if constexpr (!(is_by_unsorted_ids<By> && allows_own_order && (E::rank == 1 || AnyCall::on_device))) {
    reduce_grouped(call, name, reducer, data, extents, group(call, by, ids), sink);
  }
}

template <class AnyCall, BadIndex Policy, class Ids>
void refuse_repeats(AnyCall& call, const op::ByUnsortedIds<Policy, true>& by, const Ids& ids, Extents cells) {
  const Buffer<index_t>& counts = call.remember({}, call.template scratch<index_t>("counts", by.segments));
  reduce_by_ids(call, reducers::Sum<index_t>{}, by, Constant<index_t, 1>{{}, 1}, {ids.count()}, ids,
                sink_to(call, counts.data));
  IndexSpec spec = spec_for<index_t>(ids.name, by.argument, IndexSpec::Kind::counts, Index<1>{2});
  std::ranges::copy(cells, spec.cells.begin());
  check_range(call, row_major<index_t, 1>(counts.data, {by.segments}), {by.segments}, spec);
}

template <class AnyCall, class R, class By, class E, class N, class Sink, class Ids>
void reduce_by(AnyCall& call, const R& reducer, const By& by, const E& data, const N& node, const Sink& sink,
               const Ids& ids) {
  if constexpr (requires { refuse_repeats(call, by, ids, Extents{}); })
    refuse_repeats(call, by, ids, Extents(node.extents()).first(N::rank - (E::rank - 1)));
  reduce_by_ids(call, reducer, by, data, operand<0>(node).extents(), ids, sink);
}

}  // namespace segue::detail::inline SEGUE_TARGET
