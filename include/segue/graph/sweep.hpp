#pragma once

// The backward pass over a graph. Each vertex passes its upstream through its own small node, by the rules that spell a
// gradient out, and what arrives becomes steps of the same graph. Nothing is computed yet.

#include <array>
#include <segue/grad/backward.hpp>
#include <segue/graph/parts.hpp>
#include <tuple>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether a node is a slice of a value of the graph, along an axis that may be long enough for many.
template <class N>
inline constexpr bool is_part = false;
template <int Axis, class T, class S, Read How, unsigned Tapes, class Whole>
inline constexpr bool is_part<Node<op::Slice<Axis>, T, S, Node<op::Shared<How, Tapes>, T, Whole>>> =
    Axis == 0 || Whole::static_extent(Axis) == dyn || Whole::static_extent(Axis) > max_short_axis;

template <class N>
using EndsWalk = std::bool_constant<is_shared<op_t<N>> || is_gather<op_t<N>> || is_part<N>>;

template <class B, class Leaf>
SEGUE_COLD Vertex sum_of(const B& builder, const Vertex& a, const Vertex& b, Name name,
                         const typename Leaf::shape_type& shape) {
  return vertex_for(builder, Leaf{name, {a.step, a.id}, shape} + Leaf{name, {b.step, b.id}, shape});
}

/// `builder` is the one whose tape is being swept, so new steps are recorded only for those outside it.
template <class B, class G>
void add_to(const B& builder, Vertex& total, const G& gradient) {
  using Outer = typename B::Outer;
  const Vertex term = vertex_for(builder.outer(), gradient);
  total = total.step == nullptr ? term
                                : sum_of<Outer, SharedNode<read_between_steps<B>, Outer::all_tapes, G>>(
                                      builder, total, term, gradient.name(), gradient.shape());
}

template <class B, class G>
void add_upstream(const B& builder, VertexId vertex, const G& gradient) {
  if (vertex != VertexId::none) add_to(builder, builder.tape->upstream(vertex), gradient);
}

template <class B, class T, int Rank, int Axis>
Vertex add_up_upstream(const void* builder, Parts parts) {
  return vertex_for_parts<T, Rank, Axis>(static_cast<const B*>(builder)->outer(), std::move(parts));
}

template <class B, int Axis, class N, class U>
SEGUE_COLD void add_part(const B& builder, op::Slice<Axis> slice, const N& node, const U& upstream) {
  const Vertex whole = vertex_of(operand<0>(node));
  const Vertex term = vertex_for(builder.outer(), upstream);
  Parts& parts = builder.tape->upstream_in_parts(whole.id, &add_up_upstream<B, element_t<U>, N::rank, Axis>);
  parts.extents = whole.step->extents;
  if constexpr (!WayTo<typename B::Variables, N, 0>::marks) parts.start = 0;
  parts.list.push_back({term, slice.begin});
}

/// Passes the upstream of a gather on to its table. Another kind of variable `V` may overload it.
template <class V, class B, class Gather, class U>
SEGUE_COLD void scatter(V /*names*/, const B& builder, const Gather& gather, const U& upstream) {
  add_upstream(builder, operand<0>(gather).op().vertex,
               pull_back<0>(gather.op(), WayTo<typename B::Variables, Gather, 0>{}, upstream, gather));
}

/// Whether one kernel can hold all these upstreams, and switch on those that belong to the gather in hand. But a host
/// would rather keep the results of a user's function than compute them for each gather.
template <class B, class... U>
inline constexpr bool fuses_upstreams = ((fused_operations<U> + 2) + ...) <= max_fused_in_gradient &&
                                        (B::Backend::on_device || !(any_node<CallsUser, U> || ...));

/// Scatters once for each distinct gather among some of one type.
template <class B, class Gather, class... U>
SEGUE_COLD void scatter_distinct(const B& builder, const Arrival<Gather, U>&... arrival) {
  const auto are_same = [](const Gather* a, const Gather* b) {
    return is_same_value(operand<0>(*a), operand<0>(*b)) && is_same_value(operand<1>(*a), operand<1>(*b));
  };
  const typename B::Names names{};
  const std::array gathers{arrival.node...};
  for (const Gather* const& gather : gathers) {
    if (std::any_of(gathers.data(), &gather, [&](const Gather* earlier) { return are_same(earlier, gather); }))
      continue;
    [[maybe_unused]] const auto belongs = [&](const Gather* other) {
      return other == gather || are_same(other, gather);
    };
    if constexpr (sizeof...(U) == 1) {
      scatter(names, builder, *gather, arrival.upstream...);
    } else if constexpr (fuses_upstreams<B, U...>) {
      scatter(names, builder, *gather, (... + switched(belongs(arrival.node), arrival.upstream, gather->shape())));
    } else {
      Vertex total;
      ((belongs(arrival.node) ? add_to(builder, total, arrival.upstream) : void()), ...);
      scatter(names, builder, *gather, upstream_node<read_between_steps<B>, B::Outer::all_tapes>(total, *gather));
    }
  }
}

template <class B, class First, class U, class... Ends, class... Upstreams>
void deliver(const B& builder, const Arrival<First, U>& first, const Arrival<Ends, Upstreams>&... rest);

template <class B>
void deliver(const B& /*builder*/) {}

/// A tuple of the arrival if its node has, or has not, the type `Wanted`.
template <class Wanted, bool Has, class N, class U>
auto if_type(const Arrival<N, U>& arrival) {
  if constexpr (std::is_same_v<N, Wanted> == Has) {
    return std::tie(arrival);
  } else {
    return std::tuple<>{};
  }
}

template <class B, class First, class U, class... Ends, class... Upstreams>
void deliver(const B& builder, const Arrival<First, U>& first, const Arrival<Ends, Upstreams>&... rest) {
  if constexpr (is_shared<op_t<First>>) {
    add_upstream(builder, first.node->op().vertex, first.upstream);
    deliver(builder, rest...);
  } else if constexpr (is_part<First>) {
    add_part(builder, first.node->op(), *first.node, first.upstream);
    deliver(builder, rest...);
  } else {
    std::apply([&](const auto&... alike) { scatter_distinct(builder, first, alike...); },
               std::tuple_cat(if_type<First, true>(rest)...));
    std::apply([&](const auto&... others) { deliver(builder, others...); },
               std::tuple_cat(if_type<First, false>(rest)...));
  }
}

/// Passes an upstream through a small node, to the vertices that it reads.
template <class B, class N, class U>
SEGUE_COLD void pull_through(const B& builder, const N& small, const U& upstream) {
  hana::unpack(arrivals<typename B::Variables, EndsWalk>(small, upstream),
               [&](const auto&... arrival) { deliver(builder, arrival...); });
}

template <class B, class N>
SEGUE_COLD void pull_back_recorded(const void* recorder, const void* node, const Vertex& total) {
  using V = typename B::Variables;
  const B& builder = *static_cast<const B*>(recorder);
  const N& small = *static_cast<const N*>(node);
  constexpr Read how = IsStage<op_t<N>> ? Read::whole : read_between_steps<B>;
  const auto upstream = upstream_node<how, B::Outer::all_tapes>(total, small);
  if constexpr (is_variable<V, N>) {
    using ToTotal = Way<(has_slope_below<V, N> ? Marks::end_here : Marks::none)>;
    add_to(builder, builder.tape->template result<decltype(small.op().function)>(), ToTotal::handed_on(upstream));
  }
  // One variable may be made of another.
  if constexpr (reached_operands<V, N> != 0 && (!is_variable<V, N> || V::count > 1))
    pull_through(builder, small, upstream);
}

template <class N, class B>
void record([[maybe_unused]] const B& builder, [[maybe_unused]] VertexId vertex, [[maybe_unused]] const Owner& small) {
  if constexpr (B::all_tapes != 0) {
    using V = typename B::Variables;
    // `vjp` has made sure that no upstream comes to a node without a rule.
    if constexpr (reaches<V, N> && !on_path<V, IsUsers, N> && !on_path<V, IsComplex, N>)
      builder.tape->record(vertex, is_variable<V, N>, small, &pull_back_recorded<B, N>);
    record<N>(builder.outer(), vertex, small);
  }
}

template <class N>
inline constexpr bool is_marked_tensor = false;
template <class T, class S, class Given>
inline constexpr bool is_marked_tensor<Node<op::Apply<fn::MarkZeros>, T, S, Given>> = Given::operand_count == 0;

template <class B, class E, class U>
SEGUE_COLD void start_sweep(const B& builder, const E& e, const U& upstream) {
  const auto root = small_node(builder, e);
  if constexpr (IsStage<op_t<E>> && is_marked_tensor<U> && reaches<typename B::Variables, E>) {
    // A vertex's upstream is stored. Going through the stage at once spares that copy of the user's tensor.
    using Small = decltype(with_small_operands<fusion_of<B, E>>(builder, e, e.operands()));
    const auto& stage =
        *builder.graph->template recall<Small>({Graph::Made::small_node, e.identity_owner(), builder.tape});
    const auto& given = operand<0>(upstream);
    pull_through(builder, stage,
                 with_marked_zeros(shared_node<Read::whole, 0>(vertex_for(builder.outer(), given), given)));
  } else {
    pull_through(builder, root, small_node(builder.outer(), upstream));
  }
}

/// The tape of a backward pass, once it has been swept.
template <class B, class V, class T, class S, class E, class U>
Tape& swept_tape(const B& builder, const Node<op::Backward<V>, T, S, E, U>& pass) {
  const Graph::Key key{Graph::Made::tape, pass.identity_owner(), builder.innermost_tape()};
  Graph& graph = *builder.graph;
  if (const auto* known = graph.recall<std::shared_ptr<Tape>>(key)) return **known;
  const auto tape = std::make_shared<Tape>();
  graph.remember(key, tape);
  const typename B::template Within<V> inner{builder, tape.get()};
  start_sweep(inner, operand<0>(pass), operand<1>(pass));
  tape->sweep(&inner);
  return *tape;
}

template <class B, class N>
Vertex swept_gradient(const B& builder, const N& gradient) {
  const Vertex total = swept_tape(builder, operand<0>(gradient)).template result<typename op_t<N>::variable_type>();
  return total.step != nullptr ? total : vertex_for(builder, zeros<typename N::value_type>(gradient.shape()));
}

}  // namespace segue::detail::inline SEGUE_TARGET
