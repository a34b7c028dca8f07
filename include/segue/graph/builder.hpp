#pragma once

#include <segue/grad/paths.hpp>
#include <segue/graph/steps.hpp>
#include <segue/graph/tape.hpp>
#include <segue/graph/total_step.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Op>
inline constexpr unsigned tapes_in = 0;
template <bool IsStored, unsigned Tapes>
inline constexpr unsigned tapes_in<op::Shared<IsStored, Tapes>> = Tapes;

/// The variables `V` of the gradient with the number `Level`, and the values of the graph that depend on them.
template <int Level, class V>
struct OnTape : V {
  template <class Op>
  static constexpr bool is_target = V::template is_target<Op> || (tapes_in<Op> & (1U << Level)) != 0;
};

/// Where nodes become steps. `V` are the variables of the gradients that are being taken, the innermost first. What a
/// gradient adds to the graph is recorded for those outside it, which is all that a second derivative needs.
template <class AnyCall, class... V>
struct Builder {
  using Backend = AnyCall;
  template <class Inner>
  using Within = Builder<AnyCall, Inner>;

  static constexpr unsigned all_tapes = 0;
  template <class N>
  static constexpr unsigned tapes_of = 0;
  template <class Op>
  static constexpr bool is_variable = false;

  AnyCall* call;
  Graph* graph;

  static const Tape* innermost_tape() { return nullptr; }
};

template <class AnyCall, class V, class... Others>
struct Builder<AnyCall, V, Others...> : Builder<AnyCall, Others...> {
  using Outer = Builder<AnyCall, Others...>;
  using Variables = OnTape<static_cast<int>(sizeof...(Others)), V>;
  template <class Inner>
  using Within = Builder<AnyCall, Inner, V, Others...>;

  static constexpr unsigned own_tape = 1U << sizeof...(Others);
  static constexpr unsigned all_tapes = Outer::all_tapes | own_tape;
  template <class N>
  static constexpr unsigned tapes_of = Outer::template tapes_of<N> | (reaches<Variables, N> ? own_tape : 0);
  template <class Op>
  static constexpr bool is_variable = V::template is_target<Op> || Outer::template is_variable<Op>;

  Tape* tape;

  const Tape* innermost_tape() const { return tape; }
  const Outer& outer() const { return *this; }
};

template <bool IsStored, unsigned Tapes, class N>
using SharedNode = Node<op::Shared<IsStored, Tapes>, typename N::value_type, typename N::shape_type>;

/// A leaf that stands for a vertex, with the name, type and shape of `like`.
template <bool IsStored, unsigned Tapes, class N>
SharedNode<IsStored, Tapes, N> shared_node(const Vertex& vertex, const N& like) {
  return {like.name(), {vertex.step, vertex.name}, like.shape()};
}

template <class N>
Vertex vertex_of(const N& shared) {
  return {static_cast<Step*>(shared.op().value), shared.op().vertex};
}

template <class Op>
inline constexpr bool is_marker = false;
template <class F>
inline constexpr bool is_marker<op::Apply<F>> = std::is_base_of_v<fn::Marker, F>;

template <class N>
using HoldsText = std::bool_constant<Text<typename N::value_type>>;

/// The step that computes a small node.
template <class AnyCall, class N>
Step& step_for(Graph& graph, AnyCall* call, const N& node) {
  using Op = op_t<N>;
  using T = typename N::value_type;
  if constexpr (requires { node.op().strides; }) {
    return graph.add<TensorStep>(node);
  } else if constexpr (std::is_same_v<Op, op::Fill<T>>) {
    return graph.add<FillStep<T>>(call, Extents(node.extents()), node.op().value);
  } else if constexpr (is_marker<Op>) {
    return *vertex_of(operand<0>(node)).step;
  } else if constexpr (std::is_same_v<Op, op::Switch>) {
    if (node.op().is_on) return *vertex_of(operand<0>(node)).step;
    return graph.add<FillStep<T>>(call, Extents(node.extents()), T{});
  } else if constexpr (std::is_same_v<Op, op::Unbroadcast>) {
    if (!sums_repeats(node)) return *vertex_of(operand<0>(node)).step;
    return graph.add<WholeStep<AnyCall, N>>(call, node);
  } else if constexpr (is_total_of_blocks<N> && !AnyCall::on_device) {
    return graph.add<TotalStep<T>>(node.name().operation, vertex_of(operand<0>(node)).step);
  } else if constexpr (IsStage<Op> || AnyCall::on_device) {
    return graph.add<WholeStep<AnyCall, N>>(call, node);
  } else if constexpr (keeps_rows<Op> && !any_node<HoldsText, N>) {
    return graph.add<RowStep<N>>(node);
  } else {
    return graph.add<ReadingStep<N>>(call, node);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
