// The gradients of the two weight matrices of Kipf and Welling's graph convolutional network.
#include <cstdint>
#include <segue/matmul.hpp>
#include <string>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

// A sparse matrix, as a function that multiplies by it. The plan of its columns serves the backward pass.
auto load_sparse(const Problem& problem, const std::string& rows, const std::string& columns, const std::string& values,
                 sg::index_t column_count) {
  const auto by_row = sg::segments(load<std::int32_t, 1>(problem, rows), problem.size);
  const auto by_column = sg::unsorted_segments(load<std::int32_t, 1>(problem, columns), column_count);
  const auto weights = load<float, 1>(problem, values);
  return [=](const auto& dense) {
    return sg::segment_sum(sg::gather(dense, by_column) * sg::expand_dims<1>(weights), by_row);
  };
}

// `features` multiplies the nodes' features by its argument.
template <class Features>
Calls gcn_step(const Problem& problem, const Features& features) {
  const auto propagate = load_sparse(problem, "dst", "src", "w", problem.size);
  const auto w1 = load<float, 2>(problem, "w1");
  const auto w2 = load<float, 2>(problem, "w2");
  const auto training = load<std::int32_t, 1>(problem, "training");
  const auto labels = load<std::int32_t, 1>(problem, "labels");
  return {{"plan", timed([=] {
             const auto hidden = sg::relu(propagate(features(sg::variable<"w1">(w1))));
             const auto logits = propagate(sg::matmul(hidden, sg::variable<"w2">(w2)));
             const auto log_chances = sg::log_softmax<1>(sg::gather(logits, training));
             const auto answers = sg::stack<1>(sg::arange<std::int32_t>(labels.size()), labels);
             const auto loss = -sg::mean(sg::gather_nd(log_chances, answers));
             return sg::eval(sg::vjp<"w1", "w2">(loss, 1.0F));
           })}};
}

Calls on_sparse_features(const Problem& problem) {
  const sg::index_t vocabulary = problem.inputs.at("w1").extents.front();
  return gcn_step(problem, load_sparse(problem, "papers", "words", "shares", vocabulary));
}

Calls on_dense_features(const Problem& problem) {
  return gcn_step(problem, [x = load<float, 2>(problem, "x")](const auto& w1) { return sg::matmul(x, w1); });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv, {{"gcn_step_sparse", &on_sparse_features}, {"gcn_step_dense", &on_dense_features}});
}
