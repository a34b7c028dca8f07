#pragma once

// Turns a tree into an evaluator. On the way it checks each index argument and runs each nested stage, operands first
// and left to right. `deferred` names a stage that the caller will run itself, with the evaluator as its epilogue.

#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/concatenated.hpp>
#include <segue/evaluators/gathered.hpp>
#include <segue/evaluators/generated.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/evaluators/reshaped.hpp>
#include <segue/evaluators/sliced.hpp>
#include <segue/evaluators/strided.hpp>
#include <segue/expr/traverse.hpp>
#include <segue/functions/logic.hpp>
#include <segue/lower/checks.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline Call::Key result_key(const void* stage) { return {stage, {}}; }

/// Runs a stage, unless this call already has, and tells where its result lies.
template <class AnyCall, class N>
SEGUE_NOINLINE const typename N::value_type* stored_result(AnyCall& call, const N& stage) {
  using Result = Buffer<typename N::value_type>;
  if (const auto* known = call.template recall<Result>(result_key(stage.identity()))) return known->data;
  Result result = call.template scratch<typename N::value_type>(stage.name().operation, stage.size());
  store_stage(call, stage.op(), stage, result.data);
  return call.remember(result_key(stage.identity()), std::move(result)).data;
}

template <class AnyCall, class N>
auto lower(AnyCall& call, const N& node, const void* deferred = nullptr) {
  using Op = typename N::operation_type;
  if constexpr (IsStage<Op>) {
    return row_major(node.identity() == deferred ? nullptr : stored_result(call, node), node.extents());
  } else if constexpr (is_apply<Op>) {
    return lower_apply(call, node.op().function, node, node.operands(), deferred);
  } else {
    return lower_op(call, node.op(), node);
  }
}

/// Lowers an operand of an element-wise function of rank `Rank`.
template <int Rank, class AnyCall, class N>
auto lower_broadcast(AnyCall& call, const N& node, const void* deferred) {
  if constexpr (N::rank == Rank) {
    return lower(call, node, deferred);
  } else {
    return with_rank<Rank>(lower(call, node));
  }
}

template <class AnyCall, class F, class N, class Operands>
auto lower_apply(AnyCall& call, const F& function, const N& node, const Operands& operands, const void* deferred) {
  if constexpr (std::is_base_of_v<fn::Marker, F>) {
    return lower(call, operand<0>(node), deferred);
  } else {
    return hana::unpack(operands, [&](const auto&... below) {
      using Result = Mapped<F, typename N::value_type, decltype(lower_broadcast<N::rank>(call, below, deferred))...>;
      return Result{{lower_broadcast<N::rank>(call, below, deferred)}..., function};
    });
  }
}

template <class AnyCall, class T, int Rank, class MemorySpace, class N>
Strided<T, Rank> lower_op(AnyCall& /*call*/, const op::Stored<T, Rank, MemorySpace>& stored, const N& /*node*/) {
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

template <class AnyCall, class MemorySpace, class N>
SegmentIds lower_op(AnyCall& /*call*/, const op::PlanIds<MemorySpace>& ids, const N& node) {
  const Plan& plan = ids.plan();
  return {{}, plan.ids.data, plan.grouping.offsets, plan.signposts.data, plan.signpost_shift, step_along<0>(node)};
}

template <class AnyCall, int... Axes, class N>
auto lower_op(AnyCall& call, op::Arrange<Axes...> /*arrange*/, const N& node) {
  return arranged<N::rank, Axes...>(lower(call, operand<0>(node)));
}

template <class AnyCall, int Kept, class N>
auto lower_op(AnyCall& call, op::Reshape<Kept> /*reshape*/, const N& node) {
  return reshaped<Kept>(lower(call, operand<0>(node)), operand<0>(node).extents(), node.extents());
}

template <class AnyCall, int Axis, class N>
auto lower_op(AnyCall& call, op::Slice<Axis> slice, const N& node) {
  const auto inner = lower(call, operand<0>(node));
  return Sliced<Axis, std::remove_const_t<decltype(inner)>>{{}, inner, slice.begin, step_along<Axis>(node)};
}

template <class AnyCall, int Axis, class N>
auto lower_op(AnyCall& call, op::Concat<Axis> /*concat*/, const N& node) {
  auto first = lower(call, operand<0>(node));
  auto second = lower(call, operand<1>(node));
  const index_t split = operand<1>(node).extent(Axis) == 0 ? max_index : operand<0>(node).extent(Axis);
  return concatenated<Axis, AnyCall::on_device>(first, second, split);
}

template <int Axis, int Count, class N>
Index<Count> picked_extents(const N& gather) {
  Index<Count> limits{};
  for (int k = 0; k < Count; ++k) limits[k] = operand<0>(gather).extent(Axis + k);
  return limits;
}

template <class AnyCall, int Axis, int Count, bool AreTuples, BadIndex Policy, class T, class N, class Indices>
void check_gather(AnyCall& call, const op::Gather<Axis, Count, AreTuples, Policy, T>& gather, const N& node,
                  const Indices& indices) {
  const auto& index_node = operand<1>(node);
  const Index<Count> limits = picked_extents<Axis, Count>(node);
  if constexpr (policy_on<AnyCall>(Policy) == BadIndex::error) {
    check_once(call, indices, index_node.extents(),
               rule_for<value_t<Indices>>(node.name(), gather.argument, IndexRule::Kind::indices, limits));
  } else if constexpr (Policy == BadIndex::planned) {
    check_plan_within(call, node.name(), index_node.op().plan(), indices, limits[0]);
  }
}

template <class AnyCall, int Axis, int Count, bool AreTuples, BadIndex Policy, class T, class N>
auto lower_op(AnyCall& call, const op::Gather<Axis, Count, AreTuples, Policy, T>& gather, const N& node) {
  constexpr BadIndex policy = policy_on<AnyCall>(Policy);
  constexpr bool is_guarded = policy == BadIndex::error ? AnyCall::on_device : policy != BadIndex::unchecked;
  auto table = lower(call, operand<0>(node));
  auto indices = lower(call, operand<1>(node));
  check_gather(call, gather, node, indices);
  return Gathered<Axis, Count, AreTuples, is_guarded, decltype(table), decltype(indices)>{
      {},          table,
      indices,     picked_extents<Axis, Count>(node),
      gather.fill, operand<0>(node).size() <= simd::shared_cache_bytes / index_t{sizeof(T)}};
}

template <class AnyCall, int Count, BadIndex Policy, class N>
auto lower_op(AnyCall& call, const op::Flatten<Count, Policy>& flatten, const N& node) {
  auto indices = lower(call, operand<0>(node));
  if constexpr (policy_on<AnyCall>(Policy) == BadIndex::error) {
    check_once(call, indices, operand<0>(node).extents(),
               rule_for<value_t<decltype(indices)>>(node.name(), "indices", IndexRule::Kind::indices, flatten.limits));
  }
  return Flattened<Count, decltype(indices)>{{}, indices, flatten.limits};
}

}  // namespace segue::detail::inline SEGUE_TARGET
