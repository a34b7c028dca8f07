#include "workloads/primitives.hpp"

using namespace bench;

namespace {

Calls sparse_to_dense(const Problem& problem) {
  const auto points = load<std::int32_t, 2>(problem, "points");
  const auto values = load<float, 1>(problem, "values");
  const auto n = problem.size;
  return with_and_without_context(
      "ids", [=](const auto& on) { return sg::eval(on, sg::sparse_to_dense(points, values, sg::shape(n, n))); });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv,
                     {{"unsorted_segment_sum", &unsorted_segment_sum<>}, {"sparse_to_dense", &sparse_to_dense}});
}
