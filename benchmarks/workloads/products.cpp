#include <cstdint>
#include <segue/matmul.hpp>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

// `product` takes the two matrices.
template <class Product>
Calls on_matrices(const Problem& problem, const Product& product) {
  const auto a = load<float, 2>(problem, "a");
  const auto b = load<float, 2>(problem, "b");
  return on_ids([=] { return sg::eval(product(a, b)); });
}

Calls plain(const Problem& problem) {
  return on_matrices(problem, [](const auto& a, const auto& b) { return sg::matmul(a, b); });
}

Calls transposed(const Problem& problem) {
  return on_matrices(problem, [](const auto& a, const auto& b) { return sg::matmul(sg::transpose(a), b); });
}

Calls gathered(const Problem& problem) {
  const auto indices = load<std::int32_t, 1>(problem, "indices");
  return on_matrices(problem, [=](const auto& a, const auto& b) { return sg::matmul(sg::gather(a, indices), b); });
}

Calls segmented(const Problem& problem) {
  const auto a = load<float, 2>(problem, "a");
  const auto plan = sg::segments(load<std::int32_t, 1>(problem, "ids"), problem.size);
  const auto weights = load<float, 3>(problem, "weights");
  return {{"plan", timed([=] { return sg::eval(sg::segment_matmul(a, plan, weights)); })}};
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv,
                     {{"matmul", &plain},
                      {"transposed_matmul", &transposed},
                      {"gathered_matmul", &gathered},
                      {"segment_matmul", &segmented}});
}
