// The gradient of very many small residual layers by their stack of weights, which shows how time grows with the steps.
#include <segue/matmul.hpp>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

Calls stacked_layers(const Problem& problem) {
  return on_ids([x = load<float, 2>(problem, "x"), weights = load<float, 3>(problem, "weights")] {
    const auto w = sg::variable<"w">(weights);
    const sg::index_t layers = weights.extent(0);
    const auto y = sg::iterate(layers, x, [&](const auto& h, sg::index_t k) {
      return h + sg::tanh(sg::matmul(h, sg::select<0>(w, k))) / static_cast<float>(layers);
    });
    return sg::eval(sg::vjp<"w">(y, x));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"stacked_layers", &stacked_layers}}); }
