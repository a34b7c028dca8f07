#include "worker/segue_side.hpp"
#include "workloads/graph_layers.hpp"

using namespace bench;

namespace {

// `layer` takes the node features, the sources and the destinations.
template <class Layer>
Calls on_graph(const Problem& problem, const Layer& layer) {
  const auto x = load<float, 2>(problem, "x");
  const auto src = load<std::int32_t, 1>(problem, "src");
  return on_plan_and_ids(load<std::int32_t, 1>(problem, "dst"), problem.size,
                         [=](const auto& on, const auto&... dst) { return sg::eval(on, layer(x, src, dst...)); });
}

Calls graph_conv(const Problem& problem) {
  const auto w = load<float, 1>(problem, "w");
  return on_graph(problem, [=](const auto& x, const auto&... edges) { return graph_conv_layer(x, w, edges...); });
}

Calls edge_max(const Problem& problem) {
  return on_graph(problem, [](const auto& x, const auto&... edges) { return edge_max_layer(x, edges...); });
}

Calls gated(const Problem& problem) {
  const auto y = load<float, 2>(problem, "y");
  return on_graph(problem, [=](const auto& x, const auto&... edges) { return gated_layer(x, y, edges...); });
}

Calls attention(const Problem& problem) {
  const auto left = load<float, 1>(problem, "left");
  const auto right = load<float, 1>(problem, "right");
  return on_graph(problem,
                  [=](const auto& x, const auto&... edges) { return attention_layer(x, left, right, edges...); });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(
      argc, argv, {{"graph_conv", &graph_conv}, {"edge_max", &edge_max}, {"gated", &gated}, {"attention", &attention}});
}
