#pragma once

// Chooses the step for a small node, whose operands are tensors and values of the graph, and gives it its kernel.

#include <algorithm>
#include <segue/functions/math.hpp>
#include <segue/graph/graph.hpp>
#include <segue/graph/row_kernels.hpp>
#include <segue/graph/table_kernels.hpp>
#include <segue/lower/root.hpp>
#include <utility>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// The values of the graph that a small node reads, and whether it could take each a block at a time.
using Inputs = std::vector<Step::Input>;

Step* step_of(const auto& shared) { return static_cast<Step*>(shared.op().value); }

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
    const auto& terms = operand<0>(node);
    if constexpr (AnyCall::on_device) {
      if (!sums_repeats(node)) return write_new(backend, terms, result, {});
    }
    sum_repeats(backend, lower(backend, terms), terms.extents(), node.extents(), node.op().start, result);
  } else {
    write_new(backend, node, result, {});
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
void run_reader(const void* evaluator, const Index<max_rank>& extents, const RowBlock& block, const Place& to,
                const BlockInputs& /*places*/) {
  const E& source = *static_cast<const E*>(evaluator);
  if (block.order == nullptr) return map_block(source, leading<E::rank>(extents), block.first, target_at<E>(to));
  map_block_in_order(source, leading<E::rank>(extents), block.order + block.first, target_at<E>(to));
}

template <class N>
SEGUE_COLD Ending& end_pass(Call& call, const void* erased, Grouping& grouping, void* to) {
  const N& node = *static_cast<const N*>(erased);
  grouping = call.remember({}, grouping_of(static_cast<HostCall&>(call), node.op().by, node));
  return ending_for<Entries::rows_in_packs>(call, node, grouping, static_cast<typename N::value_type*>(to));
}

template <class By, class Ids>
Step::Groups groups_of(const By& by, const Ids& ids) {
  return {&type_tag<void(By, Ids*)>, by.segments, &ids, [](const void* a, const void* b) {
            return is_same_value(*static_cast<const Ids*>(a), *static_cast<const Ids*>(b));
          }};
}

/// Tables compute the rows in their own order, which saves more than a pass that follows a shuffled plan could.
template <class R, class By, class N>
bool prefers_tables([[maybe_unused]] const op::Reduce<R, By>& reduce, [[maybe_unused]] const N& node) {
  if constexpr (std::is_same_v<By, op::ByPlan>) {
    const Grouping& grouping = operand<1>(node).op().plan().grouping;
    return grouping.order != nullptr && node.size() > 0 &&
           suits_tables(grouping.entries, reduce.by.segments, entry_width(node), has_packed_cells<R>);
  } else {
    return false;
  }
}

template <class N>
inline constexpr bool takes_blocks = false;
template <class Op, class T, class S, class Data, class... Ids>
inline constexpr bool takes_blocks<Node<Op, T, S, Data, Ids...>> = is_read_in_blocks<op_t<Data>>;

/// One element that stands at every coordinate. A device's kernels take it as an argument if it has rank 0.
template <class AnyCall, class T>
SEGUE_COLD Step& fill_step(Graph& graph, [[maybe_unused]] AnyCall* call, Extents extents, const T& element) {
  const Step::Value value{"scalar", extents, sizeof(T)};
  if constexpr (AnyCall::on_device) {
    if (!extents.empty()) {
      const Buffer<T> copy = call->template scratch<T>(value.operation, 1);
      run_map(*call, {value.operation, "fused map"},
              assignment(Constant<T, 0>{{}, element}, {}, Target<T, 0>{copy.data, {}}));
      return graph.add_given(value, copy.owner, copy.data);
    }
  }
  const Owner copy = Owner::of(element);
  Step& step = graph.add_given(value, copy, copy.get());
  step.place.is_on_host = true;
  return step;
}

/// Whether the step of an operation can be that of its first operand.
template <class Op>
inline constexpr bool takes_operands_step = is_marker<Op> || std::is_same_v<Op, op::Switch>;

template <class N>
using MovesElements = std::bool_constant<(N::operand_count > 0) && !is_apply<op_t<N>>>;

template <class N>
using IsMoreThanArithmetic =
    std::bool_constant<(N::rank > 0) || CallsUser<N>::value ||
                       !has_kind<op_t<N>, OpKind::elementwise, OpKind::constant, OpKind::graph_value>>;

/// The step of a device, which is one kernel unless the host can work it out.
template <class AnyCall, class N>
Step& device_step(Graph& graph, [[maybe_unused]] AnyCall& call, const Step::Value& value, const Owner& held) {
  const N& node = *static_cast<const N*>(held.get());
  Inputs inputs = inputs_of(node);
  if constexpr (std::is_same_v<op_t<N>, op::Unbroadcast>) {
    if constexpr (is_shared<op_t<std::remove_cvref_t<decltype(operand<0>(node))>>>) {
      if (!sums_repeats(node)) return *inputs.front().step;
    }
  } else if constexpr (!any_node<IsMoreThanArithmetic, N>) {
    if (std::ranges::all_of(inputs, [](const Step::Input& input) { return input.step->place.is_on_host; }))
      return fill_step(graph, &call, value.extents, lower(call, node).get({}));
  }
  return graph.add(value, held, std::move(inputs), {.run = &run_whole<AnyCall, N>});
}

template <class N>
inline constexpr const char* transcendental_in = nullptr;
template <class F, class T, class S, class X>
  requires(std::is_empty_v<F> && F::weight >= fn::Transcendental::weight && is_shared<op_t<X>>)
inline constexpr const char* transcendental_in<Node<op::Apply<F>, T, S, X>> = &type_tag<T(F*)>;

template <class N>
using HoldsText = std::bool_constant<Text<typename N::value_type>>;

/// The step that computes the small node of type `N` that `held` owns.
template <class AnyCall, class N>
SEGUE_COLD Step& step_for(Graph& graph, Call* call, const Owner& held) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  const N& node = *static_cast<const N*>(held.get());
  constexpr bool is_elementwise = is_apply<Op> && !(AnyCall::on_device && any_node<MovesElements, N>);
  [[maybe_unused]] Step::Value value{.operation = node.name(),
                                     .extents = node.extents(),
                                     .element_bytes = sizeof(T),
                                     .is_elementwise = is_elementwise,
                                     .is_stage = IsStage<Op>,
                                     .is_callback = has_kind<Op, OpKind::callback_stage>,
                                     .is_reshape = is_reshape<Op>,
                                     .is_heavy = Op::properties.is_heavy,
                                     .transcendental = transcendental_in<N>};
  if constexpr (std::is_same_v<Op, op::Apply<fn::Repeat>>) {
    if constexpr (is_shared<op_t<std::remove_cvref_t<decltype(operand<0>(node))>>>) {
      if (std::ranges::equal(Extents(operand<0>(node).extents()), value.extents)) return *step_of(operand<0>(node));
    }
  }
  if constexpr (has_kind<Op, OpKind::tensor>) {
    call->require_memory(node.op().data, node.extents());
    static_cast<AnyCall*>(call)->keep_operand(node.op().data, node.op().owner);
    return graph.add_given(value, held, node.op().data, Extents(node.op().strides));
  } else if constexpr (is_fill<N>) {
    return fill_step(graph, static_cast<AnyCall*>(call), value.extents, node.op().value);
  } else if constexpr (is_marker<Op>) {
    if constexpr (std::is_same_v<Op, op::Carry>) graph.carry(*step_of(operand<0>(node)), node.op().turn);
    return *step_of(operand<0>(node));
  } else if constexpr (std::is_same_v<Op, op::Switch>) {
    return node.op().is_on ? *step_of(operand<0>(node))
                           : fill_step(graph, static_cast<AnyCall*>(call), value.extents, static_cast<T>(absent()));
  } else if constexpr (AnyCall::on_device) {
    return device_step<AnyCall, N>(graph, *static_cast<AnyCall*>(call), value, held);
  } else if constexpr (can_share_pass<N> && takes_blocks<N>) {
    Step& step = graph.add(value, held, inputs_of(node), {.end_pass = &end_pass<N>});
    // Alone, a reduction by ids may have a better schedule.
    if constexpr (N::operand_count == 2) {
      step.kernels.run = &run_whole<AnyCall, N>;
      step.groups = groups_of(node.op().by, operand<1>(node));
      if (prefers_tables(node.op(), node)) step.kernels.end_pass = nullptr;
    }
    return step;
  } else if constexpr (may_feed_tables<N>) {
    Step& step =
        graph.add(value, held, inputs_of(node), {.run = &run_whole<AnyCall, N>, .open_tables = &open_tables<N>});
    step.table_chunks = chunks_of_plain_tables(sizes_in_blocks(*static_cast<HostCall*>(call), node));
    return step;
  } else if constexpr (Op::properties.is_heavy) {
    // It would ask for a wide row in pieces, and for the rows of a plan one at a time.
    Inputs inputs = inputs_of(node);
    for (Step::Input& input : inputs)
      input.is_read_in_blocks =
          input.is_read_in_blocks && N::operand_count == 2 && input.step->width() <= block_entries;
    Step::Kernels kernels{.run = &run_whole<AnyCall, N>};
    if constexpr (requires { kernels_for_rows(node); }) kernels = kernels_for_rows(node).value_or(kernels);
    value.cost += max_repeated_cost;
    return graph.add(value, held, std::move(inputs), kernels);
  } else if constexpr (IsStage<Op> || std::is_same_v<Op, op::Unbroadcast>) {
    if constexpr (std::is_same_v<Op, op::Unbroadcast>) {
      if (!sums_repeats(node)) return *step_of(operand<0>(node));
    }
    if constexpr (may_sum_in_rows<N>) {
      // Its loop takes one element at a time, which a reduction's own kernels beat on wide rows in memory.
      const Step& terms = *step_of(operand<0>(node));
      const bool is_quick = !IsStage<Op> || (terms.is_by_columns && terms.runs_in_blocks());
      if (is_quick && terms.rows() == node.extent(0) && terms.width() <= block_entries)
        return graph.add(value, held, inputs_of(node), {.run_block = &sum_rows<N>});
    }
    return graph.add(value, held, inputs_of(node), {.run = &run_whole<AnyCall, N>});
  } else if constexpr (Op::properties.keeps_rows && !any_node<HoldsText, N>) {
    if constexpr (Op::properties.calls_user && !is_apply<Op>) value.cost = max_inlined_weight;
    return graph.add(value, held, inputs_of(node), row_kernels<N>(node.op()));
  } else {
    if constexpr (is_reshape<Op> && N::rank > 0 && !any_node<HoldsText, N>) {
      const Step& given = *step_of(operand<0>(node));
      if (given.runs_in_blocks() && given.rank > 0 && given.rows() == node.extent(0) &&
          given.width() <= max_block_width)
        return graph.add(value, held, inputs_of(node), row_kernels<N>(node.op()));
    }
    value.cost += reader_t<N>::weight;
    return graph.add(value, held, inputs_of(node), {.run_block = &run_reader<reader_t<N>>, .lower = &lower_reader<N>});
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
