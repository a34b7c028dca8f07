#pragma once

#include <segue/grad/slopes.hpp>
#include <segue/graph/steps.hpp>
#include <segue/graph/tape.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Op>
inline constexpr unsigned tapes_in = 0;
template <Read How, unsigned Tapes>
inline constexpr unsigned tapes_in<op::Shared<How, Tapes>> = Tapes;

/// The variables `V` of the gradient with the number `Level`, and the values of the graph that depend on them.
template <int Level, class V>
struct OnTape : V {
  static constexpr unsigned tape_bit = 1U << (2 * Level);
  static constexpr unsigned slope_bit = 2 * tape_bit;

  template <class Op>
  static constexpr bool is_target = V::template is_target<Op> || (tapes_in<Op> & tape_bit) != 0;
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
  template <class N>
  static constexpr bool is_off_innermost_tape = false;

  AnyCall* call;
  Graph* graph;

  static const Tape* innermost_tape() { return nullptr; }
};

template <class AnyCall, class V, class... Others>
struct Builder<AnyCall, V, Others...> : Builder<AnyCall, Others...> {
  using Outer = Builder<AnyCall, Others...>;
  using Names = V;
  using Variables = OnTape<static_cast<int>(sizeof...(Others)), V>;
  template <class Inner>
  using Within = Builder<AnyCall, Inner, V, Others...>;

  static constexpr unsigned all_tapes = Outer::all_tapes | Variables::tape_bit | Variables::slope_bit;
  template <class N>
  static constexpr unsigned tapes_of = Outer::template tapes_of<N> | (reaches<Variables, N> ? Variables::tape_bit : 0) |
                                       (has_slope_below<Variables, N> ? Variables::slope_bit : 0);
  template <class Op>
  static constexpr bool is_variable = V::template is_target<Op> || Outer::template is_variable<Op>;
  template <class N>
  static constexpr bool is_off_innermost_tape = !reaches<Variables, N>;

  Tape* tape;

  const Tape* innermost_tape() const { return tape; }
  const Outer& outer() const { return *this; }
};

/// The builder for the operands of an operation. A gradient by one variable ends there, so it need not record what that
/// is made of. In an integrator, that holds the earlier forces, whose sweeps would nest ever deeper.
template <class Op, class B>
const auto& builder_below(const B& builder) {
  if constexpr (requires { requires B::Names::count == 1 && B::Names::template is_target<Op>; }) {
    return builder.outer();
  } else {
    return builder;
  }
}

/// Only a host has blocks.
template <class B>
inline constexpr Read read_between_steps = B::Backend::on_device ? Read::whole : Read::in_blocks;

template <Read How, unsigned Tapes, class N>
using SharedNode = Node<op::Shared<How, Tapes>, typename N::value_type, typename N::shape_type>;

/// A leaf that stands for a vertex, with the name, type and shape of `like`.
template <Read How, unsigned Tapes, class N>
SharedNode<How, Tapes, N> shared_node(const Vertex& vertex, const N& like) {
  return {like.name(), {vertex.step, vertex.id}, like.shape()};
}

/// A leaf that stands for the gradient of `like`.
template <Read How, unsigned Tapes, class N>
auto upstream_node(const Vertex& vertex, const N& like) {
  using Leaf = Node<op::Shared<How, Tapes>, gradient_t<typename N::value_type>, typename N::shape_type>;
  return Leaf{like.name(), {vertex.step, vertex.id}, like.shape()};
}

Vertex vertex_of(const auto& shared) { return {step_of(shared), shared.op().vertex}; }

}  // namespace segue::detail::inline SEGUE_TARGET
