#include "workloads/primitives.hpp"

using namespace bench;

namespace {

template <std::size_t Rank>
Calls gather_points(const Problem& problem) {
  const auto table = load<float, Rank>(problem, "table");
  const auto points = load<std::int32_t, 2>(problem, "points");
  return with_and_without_context("ids", [=](const auto& on) { return sg::eval(on, sg::gather_nd<2>(table, points)); });
}

Calls gather_nd(const Problem& problem) {
  return problem.inputs.at("table").extents.size() == 2 ? gather_points<2>(problem) : gather_points<3>(problem);
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"gather", &gather<>}, {"gather_nd", &gather_nd}}); }
