#pragma once

#include <algorithm>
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

/// A tuple of nodes of the same values that can be lowered: these themselves, unless one is tangled. Then they share a
/// graph.
template <class AnyCall, class... N>
auto untangle([[maybe_unused]] AnyCall& call, const N&... nodes) {
  static_assert(
      !any_too_deep<N...>,
      "segue: an expression may be at most 200 operations deep; eval() part of it, and go on from the result");
  if constexpr ((N::measure.is_tangled || ...)) {
    const auto builder = new_graph(call);
    using Roots = std::tuple<decltype(small_node(builder, nodes))...>;
    std::optional<Roots> roots;
    Graph::build([&] {
      // A gradient of a root that holds a gradient itself repeats that inner sweep, unless it comes first.
      constexpr index_t deepest = std::max({N::measure.whole.depth...});
      ((N::measure.whole.depth == deepest ? void(small_node(builder, nodes)) : void()), ...);
      std::apply([&](const auto&... root) { (demand(*builder.graph, root), ...); },
                 roots.emplace(Roots{small_node(builder, nodes)...}));
    });
    builder.graph->start();
    return Roots(std::move(roots).value());  // NOLINT(bugprone-unchecked-optional-access)
  } else {
    return std::tie(nodes...);
  }
}

template <class AnyCall, class N>
auto untangled(AnyCall& call, const N& node) {
  return std::get<0>(untangle(call, node));
}

}  // namespace segue::detail::inline SEGUE_TARGET
