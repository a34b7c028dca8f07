#pragma once

#include <cstdint>

#include "worker/segue_side.hpp"
#include "workloads/residual_layers.hpp"

namespace bench {

template <int Layers>
Calls residual_calls(const Problem& problem) {
  const auto x = load<double, 2>(problem, "x");
  const auto w = load<double, 1>(problem, "w");
  const auto src = load<std::int32_t, 1>(problem, "src");
  const auto plan = sg::segments(load<std::int32_t, 1>(problem, "dst"), problem.size);
  const auto upstream = load<double, 2>(problem, "upstream");
  return {{"plan", timed([=] { return residual_gradient<Layers>(x, w, src, plan, upstream); })}};
}

}  // namespace bench
