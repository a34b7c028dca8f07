#pragma once

// Turns the nodes of an expression into steps, once for each distinct node.
//
// What a stage or the root reads is still fused if it is small, down to the stages and the tables of gathers below it.
// Anything larger gets a step for each operation. Either way a step's type shows nothing of what lies further down, so
// the layers of a network share their kernels.
//
// A host puts the steps together again, a block at a time. A device cannot, so there every step fuses what is small.

#include <array>
#include <segue/graph/builder.hpp>

namespace segue::detail::inline SEGUE_TARGET {

// A gradient builds steps, and those are recorded for the gradients outside it. So these two, of graph/sweep.hpp, and
// the functions here call each other.
template <class N, class B>
void record(const B& builder, VertexId vertex, const Owner& small);
template <class B, class N>
Vertex swept_gradient(const B& builder, const N& gradient);

template <class B, class N>
SEGUE_COLD Vertex vertex_for(const B& builder, const N& node);

/// What the rules of gradients make of a small node is several times its size, and is still fused.
inline constexpr index_t max_fused_operations = 48;
inline constexpr index_t max_fused_in_gradient = 160;
/// Enough for weights times gathered rows. Larger kernels cost a deep model more time to compile than they save it.
inline constexpr index_t max_fused_above_heavy = 3;

template <class N>
using IsShared = std::bool_constant<is_shared<op_t<N>>>;

/// Whether a node has come from those rules. A user's has no value of a graph in it.
template <class N>
inline constexpr bool is_derived = any_node<IsShared, N>;

template <class Op>
inline constexpr bool has_own_vertex = IsStage<Op> || Op::properties.needs_graph;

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

/// Whether the kernel of a node would read the rows of a heavy stage in their own order.
template <class N>
inline constexpr bool reads_heavy = false;
template <class Op, class T, class S, class... Below>
  requires(Op::properties.is_heavy || (!has_own_vertex<Op> && !is_gather<Op>))
inline constexpr bool reads_heavy<Node<Op, T, S, Below...>> =
    Op::properties.is_heavy || (reads_heavy<open_t<Below>> || ...);

template <class B, class N>
inline constexpr bool is_fused =
    fused_operations<N> <= (is_derived<N>                              ? max_fused_in_gradient
                            : reads_heavy<N> && !B::Backend::on_device ? max_fused_above_heavy
                                                                       : max_fused_operations) ||
    Text<typename N::value_type>;

/// A reduction along an inner axis regroups the rows.
template <class Op, int Rank>
inline constexpr bool reduces_in_blocks = false;
template <class R, class By, int Rank>
inline constexpr bool reduces_in_blocks<op::Reduce<R, By>, Rank> = true;
template <class R, int Axis, int Rank>
inline constexpr bool reduces_in_blocks<op::Reduce<R, op::AlongAxis<Axis>>, Rank> = Axis == 0 || Axis == Rank - 1;

/// Whether the step of an operation, whose result has that rank, fuses small operands. A device would otherwise store
/// all the terms of a small matrix product.
template <class B, class Op, int Rank>
inline constexpr bool fuses_operands = IsStage<Op> || (B::Backend::on_device && is_inner_fold<Op, Rank>);

/// `if_cheap` is `if_small`, but keeps the results of a user's function, whose cost is not known.
enum class Fuse { if_small, if_cheap, never };

template <Fuse When, class N>
inline constexpr bool may_fuse =
    When == Fuse::if_small || Text<typename N::value_type> || (When == Fuse::if_cheap && !any_in_kernel<CallsUser, N>);

/// What the step of a node does with its operands. In a large tree a small one may have any number of uses.
template <class B, class N>
inline constexpr Fuse fusion_of =
    B::Backend::on_device && !takes_operands_step<op_t<N>> && is_fused<B, N> ? Fuse::if_cheap : Fuse::never;

template <Fuse When, class B, class N, int... I, class... Below>
SEGUE_COLD auto with_small_operands(const B& builder, const N& node,
                                    const Operands<std::integer_sequence<int, I...>, Below...>& below);

/// A small node of the same value: a fused tree if it can be one, and otherwise a leaf for its vertex.
template <Read How = Read::whole, Fuse When = Fuse::if_small, class B, class N>
SEGUE_COLD auto small_node(const B& builder, const N& node) {
  using Op = op_t<N>;
  constexpr bool is_border = has_own_vertex<Op> || B::template is_variable<Op>;
  constexpr bool fuses = may_fuse<When, N> && is_fused<B, N> && (B::Backend::on_device || !folds_inner_axis<N>);
  if constexpr (N::operand_count == 0 && !is_shared<Op> && !is_border && (fuses || How == Read::whole)) {
    return node;
  } else if constexpr (N::operand_count == 0 || is_border || !fuses) {
    return shared_node<(fuses ? Read::whole : How), B::template tapes_of<N>>(vertex_for(builder, node), node);
  } else {
    // A copy for each use would hide that two gathers have the same indices.
    using Fused = decltype(with_small_operands<Fuse::if_small>(builder, node, node.operands()));
    Graph& graph = *builder.graph;
    const Graph::Key key{Graph::Made::fused_tree, node.identity_owner(), builder.innermost_tape()};
    if (graph.recall<Fused>(key) == nullptr)
      graph.remember(key, with_small_operands<Fuse::if_small>(builder, node, node.operands()));
    return Fused(*graph.recall<Fused>(key));
  }
}

template <Fuse When, class Op, int I, class B, class N>
auto small_operand(const B& builder, const N& below) {
  if constexpr (I == Op::properties.index_operand) {
    auto indices = small_node(builder, below);
    for (const Step::Input& input : inputs_of(indices)) input.step->is_pinned = true;
    return indices;
  } else if constexpr (is_gather<Op> || (std::is_same_v<Op, op::Slice<0>> && B::all_tapes != 0)) {
    // A tape needs each table as a vertex, and a user's may be the whole of the layers below.
    constexpr bool is_light = B::all_tapes == 0 && is_derived<N> && fused_operations<N> <= 4;
    return small_node<Read::whole, (is_light ? Fuse::if_small : Fuse::never)>(builder, below);
  } else if constexpr (Op::properties.is_heavy && !op_t<N>::properties.only_moves && !has_kind<op_t<N>, OpKind::plan> &&
                       !B::Backend::on_device) {
    return small_node<(I < Op::properties.operands_in_blocks ? Read::in_blocks : Read::whole), Fuse::never>(builder,
                                                                                                            below);
  } else if constexpr (fuses_operands<B, Op, N::rank - 1>) {
    constexpr bool in_blocks = reduces_in_blocks<Op, N::rank> && !B::Backend::on_device;
    return small_node<(in_blocks ? Read::in_blocks : Read::whole)>(builder, below);
  } else {
    constexpr bool is_step = When == Fuse::never && (!B::Backend::on_device || takes_operands_step<Op>);
    return small_node<(is_step ? Read::in_blocks : Read::whole), When>(builder, below);
  }
}

template <Fuse When, class B, class N, int... I, class... Below>
SEGUE_COLD auto with_small_operands(const B& builder, const N& node,
                                    const Operands<std::integer_sequence<int, I...>, Below...>& below) {
  using Small = Node<op_t<N>, typename N::value_type, typename N::shape_type,
                     decltype(small_operand<When, op_t<N>, I>(builder, in_slot<I>(below)))...>;
  return Small{node.name(), node.op(), node.shape(), small_operand<When, op_t<N>, I>(builder, in_slot<I>(below))...};
}

template <class B, std::size_t Parts, class T, class S, class... Below, int... I>
SEGUE_COLD std::array<Vertex, Parts> vertices_after(const B& builder, const Node<op::Turn<Parts>, T, S, Below...>& turn,
                                                    std::integer_sequence<int, I...> /*parts*/) {
  return {vertex_for(builder, operand<I>(turn))...};
}

/// The vertices of a loop's last state. Its turns are written out, one after another.
template <class B, class Loop>
SEGUE_COLD auto last_state(const B& builder, const Loop& loop) {
  constexpr int count = std::remove_cvref_t<decltype(operand<0>(loop))>::operand_count;
  constexpr std::make_integer_sequence<int, count> parts;
  using State = std::array<Vertex, std::size_t{count}>;
  Graph& graph = *builder.graph;
  const Graph::Key key{Graph::Made::last_state, loop.identity_owner(), builder.innermost_tape()};
  if (const auto* known = graph.recall<State>(key)) return *known;
  State state = vertices_after(builder, operand<0>(loop), parts);
  for (const auto& turn : turns_of(loop)) {
    graph.hand_over(state, turn.op().given);
    state = vertices_after(builder, turn, parts);
  }
  graph.remember(key, state);
  return state;
}

/// The vertex of a node, which is recorded on every tape whose variables it depends on.
template <class B, class N>
SEGUE_COLD Vertex vertex_for(const B& builder, const N& node) {
  Graph& graph = *builder.graph;
  if constexpr (is_shared<op_t<N>>) {
    return vertex_of(node);
  } else if constexpr (is_state<op_t<N>>) {
    return graph.handed_to(node.op().token);
  } else if constexpr (B::template is_off_innermost_tape<N>) {
    return vertex_for(builder.outer(), node);
  } else if constexpr (op_t<N>::properties.has_source && B::all_tapes == 0) {
    return vertex_for(builder, operand<0>(node));
  } else if constexpr (has_kind<op_t<N>, OpKind::outcome>) {
    return std::get<op_t<N>::part>(last_state(builder, operand<0>(node)));
  } else if constexpr (N::operand_count == 0) {
    return {&step_for<typename B::Backend, N>(graph, builder.call, Owner::of(node))};
  } else if constexpr (has_kind<op_t<N>, OpKind::gradient>) {
    return swept_gradient(builder, node);
  } else {
    const auto& below = builder_below<op_t<N>>(builder);
    using Small = decltype(with_small_operands<fusion_of<B, N>>(below, node, node.operands()));
    const Graph::Key key{Graph::Made::small_node, node.identity_owner(), builder.innermost_tape()};
    if (graph.recall<Small>(key) != nullptr) return graph.vertex_of(key.node);
    const Small small = with_small_operands<fusion_of<B, N>>(below, node, node.operands());
    const Owner& held = graph.remember(key, small);
    const Vertex vertex = graph.enter(key.node, held, small.identity_owner(), &step_for<typename B::Backend, Small>);
    record<Small>(builder, vertex.id, held);
    return vertex;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
