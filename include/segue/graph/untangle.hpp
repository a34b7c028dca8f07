#pragma once

#include <initializer_list>
#include <optional>
#include <segue/graph/sweep.hpp>
#include <tuple>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// A graph that lasts as long as the call.
template <class AnyCall>
Builder<AnyCall> new_graph(AnyCall& call) {
  return {&call, call.remember({}, std::make_unique<Graph>(call)).get()};
}

/// Says that the call will lower this small node.
template <class N>
void demand(Graph& graph, const N& small) {
  for (const Step::Input& input : inputs_of(small)) graph.demand(*input.step);
}

/// Finds a backward pass whose expression has a node of the type `N`, as that of a loss has the loss.
template <class N>
struct PassOver {
  template <class Other>
  using IsAlike = std::is_same<Other, N>;

  template <class Other>
  struct Test : std::false_type {};
  template <class Op, class T, class S, class... Below>
    requires(!std::is_same_v<Op, op::Loop> && !is_backward<Op>)
  struct Test<Node<Op, T, S, Below...>> : std::disjunction<Test<open_t<Below>>...> {};
  template <class V, class T, class S, class E, class U>
  struct Test<Node<op::Backward<V>, T, S, E, U>> : std::bool_constant<any_node<IsAlike, open_t<E>>> {};
};

/// The small node for one of the roots. If the gradient that is another goes through it, it is taken from that pass.
/// Otherwise it would be compiled twice, and any gradient within it would be computed twice.
template <class B, class N>
auto small_root(const B& builder, const N& root) {
  return small_node(builder, root);
}

template <class B, class N, class First, class... Rest>
auto small_root(const B& builder, const N& root, const First& first, const Rest&... rest) {
  if constexpr (!PassOver<N>::template Test<First>::value) {
    return small_root(builder, root, rest...);
  } else if constexpr (is_backward<op_t<First>>) {
    using Inner = typename B::template Within<typename op_t<First>::variables>;
    return small_node(Inner{builder, &swept_tape(builder, first)}, root);
  } else {
    return small_root(builder, root, first_operand_if<PassOver<N>::template Test>(first));
  }
}

/// A tuple of nodes of the same values that can be lowered: these themselves, unless one is tangled. Then they share a
/// graph, and only those that are `wanted` may be lowered.
template <class AnyCall, class... N>
auto untangle_some([[maybe_unused]] AnyCall& call, [[maybe_unused]] std::initializer_list<bool> wanted,
                   const N&... nodes) {
  static_assert(
      !any_too_deep<N...>,
      "segue: an expression may be at most 200 operations deep; eval() part of it, and go on from the result");
  if constexpr ((N::measure.is_tangled || ...)) {
    const auto builder = new_graph(call);
    using Roots = std::tuple<decltype(small_root(builder, nodes, nodes...))...>;
    std::optional<Roots> roots;
    Graph::build([&] {
      const bool* next = wanted.begin();
      std::apply([&](const auto&... root) { ((*next++ ? demand(*builder.graph, root) : void()), ...); },
                 roots.emplace(Roots{small_root(builder, nodes, nodes...)...}));
    });
    builder.graph->start();
    return Roots(std::move(roots).value());  // NOLINT(bugprone-unchecked-optional-access)
  } else {
    return std::tie(nodes...);
  }
}

template <class AnyCall, class... N>
auto untangle(AnyCall& call, const N&... nodes) {
  return untangle_some(call, {!never<N>...}, nodes...);
}

template <class AnyCall, class N>
auto untangled(AnyCall& call, const N& node) {
  return std::get<0>(untangle(call, node));
}

}  // namespace segue::detail::inline SEGUE_TARGET
