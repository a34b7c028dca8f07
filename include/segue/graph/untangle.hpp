#pragma once

#include <segue/graph/sweep.hpp>
#include <tuple>

namespace segue::detail::inline SEGUE_TARGET {

/// A graph that lasts as long as the call.
template <class AnyCall>
Builder<AnyCall> new_graph(AnyCall& call) {
  return {&call, call.remember({}, std::make_unique<Graph>(call)).get()};
}

/// Says that the call will lower this small node.
template <class N>
void demand(Graph& graph, const N& small) {
  for_each_step(small, [&](Step& step, bool) { graph.demand(step); });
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
    std::tuple roots{small_node(builder, nodes)...};
    std::apply([&](const auto&... root) { (demand(*builder.graph, root), ...); }, roots);
    return roots;
  } else {
    return std::tie(nodes...);
  }
}

template <class AnyCall, class N>
auto untangled(AnyCall& call, const N& node) {
  return std::get<0>(untangle(call, node));
}

}  // namespace segue::detail::inline SEGUE_TARGET
