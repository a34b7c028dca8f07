#include <cstdint>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

// `operation` takes the data and the plan.
template <class Ordering>
Calls on_segments(const Problem& problem, const Ordering& operation) {
  const auto data = load<float, 1>(problem, "data");
  const auto plan = sg::segments(load<std::int32_t, 1>(problem, "ids"), problem.size);
  return {{"plan", timed([=] { return sg::eval(operation(data, plan)); })}};
}

Calls running_sums(const Problem& problem) {
  return on_segments(problem, [](const auto& data, const auto& plan) { return sg::segment_cumsum(data, plan); });
}

template <int K>
Calls top(const Problem& problem) {
  return on_segments(problem, [](const auto& data, const auto& plan) { return sg::segment_argtopk(data, plan, K); });
}

Calls medians(const Problem& problem) {
  return on_segments(problem, [](const auto& data, const auto& plan) { return sg::segment_quantile(data, plan, 0.5); });
}

Calls sorted(const Problem& problem) {
  return on_segments(problem, [](const auto& data, const auto& plan) { return sg::segment_argsort(data, plan); });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv,
                     {{"segment_cumsum", &running_sums},
                      {"segment_top_3", &top<3>},
                      {"segment_top_10", &top<10>},
                      {"segment_median", &medians},
                      {"segment_argsort", &sorted}});
}
