// The steps of a group-by: numbering the keys, sorting by group, and summarising each group.
#include <cstdint>
#include <tuple>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

// `summarise` takes the data and the plan.
template <class Summarise>
Calls on_groups(const Problem& problem, const Summarise& summarise) {
  const auto data = load<float, 1>(problem, "data");
  const auto plan = sg::unsorted_segments(load<std::int32_t, 1>(problem, "ids"), problem.size);
  return {{"plan", timed([=] { return summarise(data, plan); })}};
}

Calls top_10(const Problem& problem) {
  return on_groups(problem,
                   [](const auto& data, const auto& plan) { return sg::eval(sg::segment_argtopk(data, plan, 10)); });
}

Calls five_aggregates(const Problem& problem) {
  return on_groups(problem, [](const auto& data, const auto& plan) {
    return sg::eval(sg::segment_sum(data, plan), sg::segment_mean(data, plan), sg::segment_min(data, plan),
                    sg::segment_max(data, plan), sg::segment_std(data, plan));
  });
}

Calls sort_by_cell(const Problem& problem) {
  const auto positions = load<double, 2>(problem, "positions");
  const auto cells = load<std::int32_t, 1>(problem, "cells");
  return on_ids([=, n = problem.size] {
    const auto plan = sg::unsorted_segments(cells, n);
    return sg::eval(sg::gather(positions, plan.order()));
  });
}

Calls number_keys(const Problem& problem) {
  return on_ids([keys = load<std::int64_t, 1>(problem, "keys")] {
    const auto distinct = sg::unique(keys);
    return std::tuple(distinct.values, distinct.inverse);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return serve_segue(argc, argv,
                     {{"top_10", &top_10},
                      {"five_aggregates", &five_aggregates},
                      {"sort_by_cell", &sort_by_cell},
                      {"unique", &number_keys}});
}
