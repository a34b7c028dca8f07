#include "workloads/primitives.hpp"

using namespace bench;

namespace {

Calls deposit(const Problem& problem) {
  const auto p = load<float, 1>(problem, "position");
  const auto v = load<float, 1>(problem, "velocity");
  const auto n = problem.size;
  return with_and_without_context("ids", [=](const auto& on) {
    return sg::eval(on, sg::bincount(sg::cast<int>(p * static_cast<float>(n)), v * v, n));
  });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv,
                     {{"bincount", &bincount<>}, {"weighted_bincount", &weighted_bincount<>}, {"deposit", &deposit}});
}
