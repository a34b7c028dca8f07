#pragma once

// Chooses the step for a small node, whose operands are tensors and values of the graph, and gives it its kernel.

#include <algorithm>
#include <segue/graph/graph.hpp>
#include <segue/graph/node_steps.hpp>
#include <segue/graph/total_step.hpp>
#include <segue/kernels/host/map_block.hpp>
#include <segue/lower/root.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class N>
Step* step_of(const N& shared) {
  return static_cast<Step*>(shared.op().value);
}

template <class N>
SEGUE_COLD void list_inputs([[maybe_unused]] const N& node, [[maybe_unused]] Inputs& inputs) {
  if constexpr (is_shared<op_t<N>>) {
    inputs.push_back({step_of(node), is_read_in_blocks<op_t<N>>});
  } else if constexpr (N::operand_count > 0) {
    hana::unpack(node.operands(), [&](const auto&... below) { (list_inputs(below, inputs), ...); });
  }
}

template <class N>
Inputs inputs_of(const N& node) {
  Inputs inputs;
  list_inputs(node, inputs);
  return inputs;
}

template <class AnyCall, class N>
void run_whole(Call& call, const void* erased, void* to) {
  const N& node = *static_cast<const N*>(erased);
  auto& backend = static_cast<AnyCall&>(call);
  auto* const result = static_cast<typename N::value_type*>(to);
  if constexpr (std::is_same_v<op_t<N>, op::Unbroadcast>) {
    sum_repeats(backend, lower(backend, operand<0>(node)), operand<0>(node).extents(), node.extents(), node.op().start,
                result);
  } else {
    write_new(backend, node, result, {});
  }
}

template <int Rank>
Index<Rank> leading(const Index<max_rank>& all) {
  Index<Rank> result;
  std::copy_n(all.items, Rank, result.items);
  return result;
}

template <class E>
Target<value_t<E>, E::rank> target_at(const Place& to) {
  return {static_cast<value_t<E>*>(to.data), leading<E::rank>(to.strides)};
}

/// A block of a value of rank 0 has one row.
template <class N>
inline constexpr int block_rank = N::rank > 0 ? N::rank : 1;

template <class E>
SEGUE_NOINLINE void write_block(const E& source, const Index<max_rank>& extents, const Place& to) {
  map_block(source, leading<E::rank>(extents), 0, target_at<E>(to));
}

template <class N>
void run_rows(const void* node, const Index<max_rank>& extents, const Place& to, const BlockInputs& places) {
  const auto source = with_rank<block_rank<N>>(lower(places, *static_cast<const N*>(node)));
  if constexpr (works_on_rows<op_t<N>>) {
    write_block(with_short_rows<HostCall, N>(source), extents, to);
  } else {
    write_block(source, extents, to);
  }
}

template <class N>
using reader_t =
    decltype(with_rank<block_rank<N>>(lower_for_kernel(std::declval<HostCall&>(), std::declval<const N&>())));

template <class N>
SEGUE_COLD Owner lower_reader(Call& call, const void* node) {
  return Owner::of(
      with_rank<block_rank<N>>(lower_for_kernel(static_cast<HostCall&>(call), *static_cast<const N*>(node))));
}

template <class E>
void run_reader(const void* evaluator, const Index<max_rank>& extents, const RowBlock& block, const Place& to) {
  const E& source = *static_cast<const E*>(evaluator);
  if (block.order == nullptr) return map_block(source, leading<E::rank>(extents), block.first, target_at<E>(to));
  map_block_in_order(source, leading<E::rank>(extents), block.order + block.first, target_at<E>(to));
}

template <class AnyCall, class T>
SEGUE_COLD Step& fill_step(Graph& graph, [[maybe_unused]] AnyCall* call, Extents extents, const T& element) {
  const Step::Value value{"scalar", extents, sizeof(T)};
  if constexpr (AnyCall::on_device) {
    const Buffer<T> copy = call->template scratch<T>(value.operation, 1);
    run_map(*call, {value.operation, "fused map"},
            assignment(Constant<T, 0>{{}, element}, {}, Target<T, 0>{copy.data, {}}));
    return graph.add<GivenStep>(value, static_cast<const void*>(copy.data), Extents{}, copy.owner);
  } else {
    const Owner copy = Owner::of(element);
    return graph.add<GivenStep>(value, copy.get(), Extents{}, copy);
  }
}

template <class Op>
inline constexpr bool is_marker = false;
template <class F>
inline constexpr bool is_marker<op::Apply<F>> = std::is_base_of_v<fn::Marker, F>;

template <class N>
using HoldsText = std::bool_constant<Text<typename N::value_type>>;

/// The step that computes the small node of type `N` that `held` owns.
template <class AnyCall, class N>
SEGUE_COLD Step& step_for(Graph& graph, Call* call, const Owner& held) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  const N& node = *static_cast<const N*>(held.get());
  [[maybe_unused]] Step::Value value{node.name().operation, node.extents(),     sizeof(T), 1,
                                     is_apply<Op>,          IsCallbackStage<Op>};
  if constexpr (requires { node.op().strides; }) {
    if (!call->is_dry_run()) require_memory(node.op().data, node.extents());
    static_cast<AnyCall*>(call)->keep_operand(node.op().data, node.op().owner);
    return graph.add<GivenStep>(value, static_cast<const void*>(node.op().data), Extents(node.op().strides), held);
  } else if constexpr (is_fill<N>) {
    return fill_step(graph, static_cast<AnyCall*>(call), value.extents, node.op().value);
  } else if constexpr (is_marker<Op> || has_users_rule<Op>) {
    return *step_of(operand<0>(node));
  } else if constexpr (std::is_same_v<Op, op::Switch>) {
    return node.op().is_on ? *step_of(operand<0>(node))
                           : fill_step(graph, static_cast<AnyCall*>(call), value.extents, static_cast<T>(absent()));
  } else if constexpr (is_total_of_blocks<N> && !AnyCall::on_device) {
    return graph.add<TotalStep<T>>(value.operation, step_of(operand<0>(node)),
                                   static_cast<double>(node.op().reducer.identity()));
  } else if constexpr (IsStage<Op> || std::is_same_v<Op, op::Unbroadcast> || AnyCall::on_device) {
    if constexpr (std::is_same_v<Op, op::Unbroadcast>) {
      if (!sums_repeats(node)) return *step_of(operand<0>(node));
    }
    return graph.add<WholeStep>(value, inputs_of(node), IsStage<Op>, call, held, &run_whole<AnyCall, N>);
  } else if constexpr (keeps_rows<Op> && !any_node<HoldsText, N>) {
    if constexpr (is_entry_function<Op>) value.cost = max_inlined_weight;
    return graph.add<RowStep>(value, inputs_of(node), is_apply<Op> ? N::rank : 1, held, &run_rows<N>);
  } else {
    value.cost += reader_t<N>::weight;
    return graph.add<ReadingStep>(value, inputs_of(node), call, held, &lower_reader<N>, &run_reader<reader_t<N>>);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
