// Forward plus backward: each call gives the layer's output and the gradient of every real input.
#include "worker/segue_side.hpp"
#include "workloads/graph_layers.hpp"

using namespace bench;

namespace {

Calls bags(const Problem& problem) {
  const auto table = load<float, 2>(problem, "table");
  const auto indices = load<std::int32_t, 1>(problem, "indices");
  const auto upstream = load<float, 2>(problem, "upstream");
  return on_plan_and_ids(load<std::int32_t, 1>(problem, "ids"), problem.size, [=](const auto& on, const auto&... ids) {
    const auto out = sg::sparse_segment_sum(sg::variable<"table">(table), indices, ids...);
    return sg::eval(on, out, sg::vjp<"table">(out, upstream));
  });
}

// `step` takes where to run, the upstream gradient, the node features as the variable "x", the sources and the
// destinations.
template <class Step>
Calls on_graph(const Problem& problem, const Step& step) {
  const auto upstream = load<float, 2>(problem, "upstream");
  const auto x = load<float, 2>(problem, "x");
  const auto src = load<std::int32_t, 1>(problem, "src");
  return on_plan_and_ids(load<std::int32_t, 1>(problem, "dst"), problem.size, [=](const auto& on, const auto&... dst) {
    return step(on, upstream, sg::variable<"x">(x), src, dst...);
  });
}

Calls graph_conv(const Problem& problem) {
  const auto w = load<float, 1>(problem, "w");
  return on_graph(problem, [=](const auto& on, const auto& upstream, const auto& x, const auto&... edges) {
    const auto out = graph_conv_layer(x, sg::variable<"w">(w), edges...);
    return sg::eval(on, out, sg::vjp<"x">(out, upstream), sg::vjp<"w">(out, upstream));
  });
}

Calls gated(const Problem& problem) {
  const auto y = load<float, 2>(problem, "y");
  return on_graph(problem, [=](const auto& on, const auto& upstream, const auto& x, const auto&... edges) {
    const auto out = gated_layer(x, sg::variable<"y">(y), edges...);
    return sg::eval(on, out, sg::vjp<"x">(out, upstream), sg::vjp<"y">(out, upstream));
  });
}

Calls attention(const Problem& problem) {
  const auto left = load<float, 1>(problem, "left");
  const auto right = load<float, 1>(problem, "right");
  return on_graph(problem, [=](const auto& on, const auto& upstream, const auto& x, const auto&... edges) {
    const auto out = attention_layer(x, sg::variable<"left">(left), sg::variable<"right">(right), edges...);
    return sg::eval(on, out, sg::vjp<"x">(out, upstream), sg::vjp<"left">(out, upstream),
                    sg::vjp<"right">(out, upstream));
  });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv,
                     {{"sparse_segment_sum_gradient", &bags},
                      {"graph_conv_gradient", &graph_conv},
                      {"gated_gradient", &gated},
                      {"attention_gradient", &attention}});
}
