#pragma once

// Turns a tree into an evaluator. On the way it checks each index argument and runs each nested stage, operands first
// and left to right. A stage lowers its own operands, so the functions here call each other. Those of other headers
// call back through lower/operands.hpp.

#include <segue/algorithms/sum_repeats.hpp>
#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/concatenated.hpp>
#include <segue/evaluators/drawn.hpp>
#include <segue/evaluators/either.hpp>
#include <segue/evaluators/folded.hpp>
#include <segue/evaluators/generated.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/evaluators/reshaped.hpp>
#include <segue/evaluators/sliced.hpp>
#include <segue/evaluators/strided.hpp>
#include <segue/expr/traverse.hpp>
#include <segue/functions/chain.hpp>
#include <segue/functions/logic.hpp>
#include <segue/lower/indexed.hpp>
#include <segue/lower/reduce.hpp>
#include <segue/lower/rowwise.hpp>
#include <segue/lower/softmax.hpp>
#include <segue/lower/whole_reads.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class AnyCall, class N>
auto lower_ids(AnyCall& call, const N& ids, Name name) {
  return LoweredIds<N, decltype(lower_in_order(call, ids))>{ids, lower_in_order(call, ids), name};
}

template <class AnyCall, class N, class E, class Sink>
void reduce_lowered(AnyCall& call, const N& node, const E& data, const Sink& sink) {
  if constexpr (N::operand_count == 2) {
    reduce_by(call, node.op().reducer, node.op().by, data, node, sink, lower_ids(call, operand<1>(node), node.name()));
  } else {
    reduce_by(call, node.op().reducer, node.op().by, data, node, sink);
  }
}

// Each kind of stage overloads `run_stage`. A fusable one takes a sink, and any other the memory for its result.

template <class AnyCall, class R, class By, class N, class Sink>
SEGUE_NOINLINE void run_stage(AnyCall& call, const op::Reduce<R, By>& /*reduce*/, const N& node, const Sink& sink) {
  using Data = std::remove_cvref_t<decltype(operand<0>(node))>;
  if (AnyCall::on_device && reads_every_entry(node)) will_read_whole(call, operand<0>(node));
  if constexpr (is_read_in_blocks<op_t<Data>> && !AnyCall::on_device) {
    operand<0>(node).op().value->read_in_blocks([&](ReadInOrder read) {
      reduce_lowered(call, node, InBlocks<typename Data::value_type, Data::rank>{{}, read}, sink);
    });
  } else if constexpr (N::operand_count == 1 && N::rank > 0) {
    reduce_lowered(call, node, lower_for_kernel(call, operand<0>(node)), sink);
  } else {
    reduce_lowered(call, node, lower_in_order(call, operand<0>(node)), sink);
  }
}

template <class AnyCall, class By, class N>
void run_stage(AnyCall& call, const op::Softmax<By>& softmax, const N& node, typename N::value_type* result) {
  const auto data = lower_for_kernel(call, operand<0>(node));
  run_softmax(call, softmax, node, data, lower_ids(call, operand<1>(node), node.name()), result);
}

template <class AnyCall, class N>
void store_stage(AnyCall& call, const N& node, typename N::value_type* result) {
  const auto to = [&] {
    if constexpr (IsFusableStage<op_t<N>>) {
      return sink_to(call, result);
    } else {
      return result;
    }
  }();
  constexpr bool has_kernel = requires { run_stage(call, node.op(), node, to); };
  static_assert(has_kernel, "segue: a stage needs run_stage(call, op, node, result)");
  if constexpr (has_kernel) run_stage(call, node.op(), node, to);
}

/// Stores a stage, or rows that cannot be read by elements, unless this call already has, and tells where its result
/// lies.
template <class AnyCall, class N>
SEGUE_NOINLINE const typename N::value_type* stored_result(AnyCall& call, const N& stage) {
  using Result = Buffer<typename N::value_type>;
  if (const auto* known = call.template recall<Result>(result_key(stage.identity()))) return known->data;
  Result result = call.template scratch<typename N::value_type>(stage.name(), stage.size());
  if constexpr (IsStage<op_t<N>>) {
    store_stage(call, stage, result.data);
  } else {
    run_map(call, {stage.name(), "fused map, of a whole row at a time"},
            assignment(lower_for_kernel(call, stage), stage.extents(), row_major_target(result.data, stage.extents())));
  }
  return call.remember(result_key(stage.identity()), std::move(result)).data;
}

/// Lowers an operand of an element-wise function of rank `Rank`.
template <int Rank, class AnyCall, class N, class Stage>
auto lower_broadcast(AnyCall& call, const N& node, Pending<Stage> pending) {
  if constexpr (N::rank == Rank) {
    return lower(call, node, pending);
  } else {
    return with_rank<Rank>(lower_for_repeats(call, node));
  }
}

template <class N, class AnyCall, class F, int... I, class... Below, class Stage>
auto lower_apply(AnyCall& call, const F& function, const Operands<std::integer_sequence<int, I...>, Below...>& below,
                 Pending<Stage> pending) {
  if constexpr (std::is_base_of_v<fn::Marker, F>) {
    return lower(call, in_slot<0>(below), pending);
  } else {
    using Result =
        Mapped<F, typename N::value_type, decltype(lower_broadcast<N::rank>(call, in_slot<I>(below), pending))...>;
    return Result{{lower_broadcast<N::rank>(call, in_slot<I>(below), pending)}..., function};
  }
}

template <class AnyCall, class N, class Stage>
auto lower_unbroadcast(AnyCall& call, const N& node, Pending<Stage> pending) {
  using T = typename N::value_type;
  const bool sums = sums_repeats(node);
  const auto whole = lower(call, operand<0>(node), sums ? Pending<Stage>{} : pending);
  const Call::Key key = result_key(node.identity());
  const auto* total = sums ? call.template recall<Buffer<T>>(key) : nullptr;
  if (sums && total == nullptr) {
    total = &call.remember(key, call.template scratch<T>("unbroadcast", node.size()));
    sum_repeats(call, whole, operand<0>(node).extents(), node.extents(), node.op().start, total->data);
  }
  return either(!sums, whole, row_major<T>(sums ? total->data : nullptr, node.extents()));
}

template <class AnyCall, class N, class Stage>
auto lower(AnyCall& call, const N& node, Pending<Stage> pending) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  if constexpr (std::is_same_v<N, Stage>) {
    const bool is_pending = node.identity() == pending.identity;
    using Result = std::conditional_t<AnyCall::on_device, Handed<T, N::rank>, Awaited<T, N::rank>>;
    return Result{Awaited<T, N::rank>{row_major<T>(is_pending ? nullptr : stored_result(call, node), node.extents()),
                                      is_pending}};
  } else if constexpr (IsStage<Op>) {
    return row_major(stored_result(call, node), node.extents());
  } else if constexpr (is_apply<Op>) {
    return lower_apply<N>(call, node.op().function, node.operands(), pending);
  } else if constexpr (std::is_same_v<Op, op::Unbroadcast>) {
    return lower_unbroadcast(call, node, pending);
  } else {
    return lower_op(call, node.op(), node);
  }
}

inline Place place_of(Call& /*call*/, SharedValue& value) { return value.stored(); }

template <class AnyCall, Read How, unsigned Tapes, class N>
auto lower_op(AnyCall& call, op::Shared<How, Tapes> shared, const N& /*node*/) {
  using T = typename N::value_type;
  const Place& place = place_of(call, *shared.value);
  Strided<T, N::rank> result{{}, static_cast<const T*>(place.data), {}};
  for (int axis = 0; axis < N::rank; ++axis) result.strides[axis] = place.strides[axis];
  if constexpr (AnyCall::on_device && N::rank == 0) {
    return either(!place.is_on_host, result, Constant<T, 0>{{}, place.is_on_host ? *result.data : T{}});
  } else {
    return result;
  }
}

template <class AnyCall, class... Variables, class N>
auto lower_op(AnyCall& /*call*/, const op::State<Variables...>& /*state*/, const N& /*node*/) {
  static_assert(never<N>, "segue::iterate: the state that a step is given has no value outside the result of iterate");
  return Strided<typename N::value_type, N::rank>{};
}

template <class AnyCall, class N>
auto lower_op(AnyCall& call, op::Switch state, const N& node) {
  using T = typename N::value_type;
  return either(state.is_on, lower(call, operand<0>(node)), Constant<T, N::rank>{{}, static_cast<T>(absent())});
}

template <class AnyCall, class R, int Axis, class N>
auto lower_op(AnyCall& call, const op::Fold<R, Axis>& fold, const N& node) {
  constexpr int length = std::remove_cvref_t<decltype(operand<0>(node))>::shape_type::static_extent(Axis);
  using Rows = decltype(with_axis_last<Axis>(lower(call, operand<0>(node))));
  return Folded<R, length, Rows>{{}, fold.reducer, with_axis_last<Axis>(lower(call, operand<0>(node)))};
}

template <class AnyCall, class T, int Rank, class MemorySpace, class N>
Strided<T, Rank> lower_op(AnyCall& call, const op::Stored<T, Rank, MemorySpace>& stored, const N& node) {
  call.require_memory(stored.data, node.extents());
  call.keep_operand(stored.data, stored.owner);
  return {{}, stored.data, stored.strides};
}

template <class AnyCall, class T, class N>
Constant<T, N::rank> lower_op(AnyCall& /*call*/, const op::Fill<T>& fill, const N& /*node*/) {
  return {{}, fill.value};
}

template <int Axis, class N>
index_t step_along(const N& node) {
  return node.extent(Axis) == 1 ? 0 : 1;
}

template <class AnyCall, class N>
Counting<typename N::value_type> lower_op(AnyCall& /*call*/, op::Arange /*arange*/, const N& node) {
  return {{}, step_along<0>(node)};
}

template <class AnyCall, class Distribution, class N>
auto lower_op(AnyCall& /*call*/, op::Random<Distribution> random, const N& node) {
  return Drawn<Distribution, typename N::value_type, N::rank>{{}, random.seed, row_major_strides(node.extents())};
}

template <class AnyCall, class MemorySpace, class N>
SegmentIds lower_op(AnyCall& call, const op::PlanIds<MemorySpace>& ids, const N& node) {
  const Plan& plan = ids.plan();
  call.keep_operand(plan.grouping.offsets, ids.owner, &plan);
  return ids_of_plan(plan, step_along<0>(node));
}

template <class AnyCall, class MemorySpace, class N>
EntriesInOrder lower_op(AnyCall& call, const op::PlanOrder<MemorySpace>& order, const N& node) {
  const Plan& plan = order.ids.plan();
  call.keep_operand(plan.grouping.offsets, order.ids.owner, &plan);
  return {{}, plan.grouping.order, step_along<0>(node)};
}

template <class AnyCall, int... Axes, class N>
auto lower_op(AnyCall& call, op::Arrange<Axes...> /*arrange*/, const N& node) {
  const auto& given = operand<0>(node);
  if constexpr (N::rank == 1 && std::is_same_v<op_t<std::remove_cvref_t<decltype(given)>>, op::Slice<1>>) {
    // One column of rows that are made whole needs each only once.
    return arranged<1, Axes...>(sliced<1>(lower(call, operand<0>(given)), given.op().begin, step_along<1>(given)));
  } else if constexpr (N::rank > sizeof...(Axes)) {
    return arranged<N::rank, Axes...>(lower_for_repeats(call, given));
  } else {
    return arranged<N::rank, Axes...>(lower_by_elements(call, given));
  }
}

template <class AnyCall, int Kept, class N>
auto lower_op(AnyCall& call, op::Reshape<Kept> /*reshape*/, const N& node) {
  const auto& given = operand<0>(node);
  if constexpr (reshapes_made_rows<N> || folds_inner_axis<before_reshapes_t<N>>) {
    return row_major(stored_result(call, before_reshapes(node)), node.extents());
  } else {
    return reshaped<Kept>(lower_for_kernel(call, given), given.extents(), node.extents());
  }
}

template <class AnyCall, int Axis, class N>
auto lower_op(AnyCall& call, op::Slice<Axis> slice, const N& node) {
  if constexpr (Axis == 0) {
    return sliced<0>(lower(call, operand<0>(node)), slice.begin, step_along<0>(node));
  } else {
    return sliced<Axis>(lower_by_elements(call, operand<0>(node)), slice.begin, step_along<Axis>(node));
  }
}

template <class AnyCall, int Axis, class N>
auto lower_op(AnyCall& call, op::Concat<Axis> /*concat*/, const N& node) {
  auto first = lower_by_elements(call, operand<0>(node));
  auto second = lower_by_elements(call, operand<1>(node));
  const index_t split = operand<1>(node).extent(Axis) == 0 ? max_index : operand<0>(node).extent(Axis);
  return concatenated<Axis, AnyCall::on_device>(first, second, split);
}

}  // namespace segue::detail::inline SEGUE_TARGET
