#pragma once

// Turns the nodes of an expression into steps, once for each distinct node.
//
// What a stage or the root reads is still fused if it is small, down to the stages and the tables of gathers below it.
// Anything larger gets a step for each operation. Either way a step's type shows nothing of what lies further down, so
// the layers of a network share their kernels.

#include <segue/graph/builder.hpp>

namespace segue::detail::inline SEGUE_TARGET {

// A gradient builds steps, and those are recorded for the gradients outside it. So these two, of graph/sweep.hpp, and
// the functions here call each other.
template <class N, class B>
void record(const B& builder, const void* vertex, const Owner& small);
template <class B, class N>
Vertex swept_gradient(const B& builder, const N& gradient);

template <class B, class N>
SEGUE_COLD Vertex share(const B& builder, const N& node);

/// What the rules of gradients make of a small node is several times its size, and is still fused.
inline constexpr index_t max_fused_operations = 48;
inline constexpr index_t max_fused_in_gradient = 160;

template <class N>
using IsShared = std::bool_constant<is_shared<op_t<N>>>;

/// Whether a node has come from those rules. A user's has no value of a graph in it.
template <class N>
inline constexpr bool is_derived = any_node<IsShared, N>;

template <class Op>
inline constexpr bool has_own_vertex = IsStage<Op> || is_gradient<Op> || has_users_rule<Op>;

/// How many operations a kernel would fuse for a node. A value that comes in blocks cannot be fused at all.
template <class N>
inline constexpr index_t fused_operations = 0;
template <class Op, class T, class S>
inline constexpr index_t fused_operations<Node<Op, T, S>> = is_read_in_blocks<Op> ? max_fused_in_gradient + 1 : 0;
template <class Op, class T, class S, class First, class... Rest>
  requires(!has_own_vertex<Op>)
inline constexpr index_t fused_operations<Node<Op, T, S, First, Rest...>> =
    smaller(((is_gather<Op> ? 1 : 1 + fused_operations<open_t<First>>)+... + fused_operations<open_t<Rest>>),
            max_fused_in_gradient + 1);

template <class N>
inline constexpr bool is_fused =
    fused_operations<N> <= (is_derived<N> ? max_fused_in_gradient : max_fused_operations) ||
    Text<typename N::value_type>;

/// A reduction along an inner axis regroups the rows.
template <class Op, int Rank>
inline constexpr bool reduces_in_blocks = false;
template <class R, class By, int Rank>
inline constexpr bool reduces_in_blocks<op::Reduce<R, By>, Rank> = true;
template <class R, int Axis, int Rank>
inline constexpr bool reduces_in_blocks<op::Reduce<R, op::AlongAxis<Axis>>, Rank> = Axis == 0 || Axis == Rank - 1;

template <class Op, int I>
inline constexpr bool is_index_operand = (requires(Op op) { op.by; } || is_gather<Op>) && I == 1;
template <int Count, BadIndex Policy>
inline constexpr bool is_index_operand<op::Flatten<Count, Policy>, 0> = true;

template <bool IsFused, class B, class N, int... I, class... Below>
SEGUE_COLD auto with_small_operands(const B& builder, const N& node,
                                    const Operands<std::integer_sequence<int, I...>, Below...>& below);

/// A small node of the same value. It is fused if it can be, and otherwise a leaf that `IsStored` or not.
template <bool IsStored = true, bool MayFuse = true, class B, class N>
SEGUE_COLD auto small_node(const B& builder, const N& node) {
  using Op = op_t<N>;
  constexpr bool is_border = has_own_vertex<Op> || B::template is_variable<Op>;
  constexpr bool fuses = (MayFuse || Text<typename N::value_type>) && is_fused<N>;
  if constexpr (N::operand_count == 0 && !is_shared<Op> && (fuses || IsStored)) {
    return node;
  } else if constexpr (N::operand_count == 0 || is_border || !fuses) {
    constexpr bool is_read_whole = IsStored || fuses;
    return shared_node<is_read_whole, B::template tapes_of<N>>(share(builder, node), node);
  } else {
    // A copy for each use would hide that two gathers have the same indices.
    using Fused = decltype(with_small_operands<true>(builder, node, node.operands()));
    const Graph::Key key{node.identity(), &type_tag<Fused>, builder.innermost_tape()};
    const void* known = builder.graph->recall(key);
    if (known == nullptr)
      known = builder.graph->remember(key, node.identity_owner(),
                                      Owner::of(with_small_operands<true>(builder, node, node.operands())));
    return Fused(*static_cast<const Fused*>(known));
  }
}

template <bool IsFused, class Op, int I, class B, class N>
auto small_operand(const B& builder, const N& below) {
  if constexpr (is_index_operand<Op, I>) {
    auto indices = small_node(builder, below);
    for (const Step::Input& input : inputs_of(indices)) input.step->is_pinned = true;
    return indices;
  } else if constexpr (is_gather<Op>) {
    // A tape needs each table as a vertex, and a user's may be the whole of the layers below.
    return small_node<true, (B::all_tapes == 0 && is_derived<N> && fused_operations<N> <= 4)>(builder, below);
  } else if constexpr (IsStage<Op>) {
    return small_node<!reduces_in_blocks<Op, N::rank>>(builder, below);
  } else {
    return small_node<IsFused, IsFused>(builder, below);
  }
}

template <bool IsFused, class B, class N, int... I, class... Below>
SEGUE_COLD auto with_small_operands(const B& builder, const N& node,
                                    const Operands<std::integer_sequence<int, I...>, Below...>& below) {
  using Small = Node<op_t<N>, typename N::value_type, typename N::shape_type,
                     decltype(small_operand<IsFused, op_t<N>, I>(builder, in_slot<I>(below)))...>;
  return Small{node.name(), node.op(), node.shape(), small_operand<IsFused, op_t<N>, I>(builder, in_slot<I>(below))...};
}

/// The vertex of a node, which is recorded on every tape whose variables it depends on.
template <class B, class N>
SEGUE_COLD Vertex share(const B& builder, const N& node) {
  Graph& graph = *builder.graph;
  if constexpr (is_shared<op_t<N>>) {
    return vertex_of(node);
  } else if constexpr (N::operand_count == 0) {
    return {&step_for<typename B::Backend, N>(graph, builder.call, Owner::of(node))};
  } else if constexpr (is_gradient<op_t<N>>) {
    return swept_gradient(builder, node);
  } else {
    if (const Vertex* known = graph.find(node.identity(), builder.innermost_tape())) return *known;
    using Small = decltype(with_small_operands<false>(builder, node, node.operands()));
    const auto* const small = new Small(with_small_operands<false>(builder, node, node.operands()));
    const Owner held = Owner::adopting(small);
    const Vertex vertex = graph.enter(node.identity_owner(), builder.innermost_tape(), held, small->identity(),
                                      &step_for<typename B::Backend, Small>);
    record<Small>(builder, vertex.name, held);
    return vertex;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
