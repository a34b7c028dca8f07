// The single operations that run with more than one element or index type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "worker/segue_side.hpp"

namespace bench {

// Calls `operation` with the input "data", which holds either scalars or rows.
template <class Real, class WithData>
Calls with_data(const Problem& problem, WithData operation) {
  if (problem.inputs.at("data").extents.size() == 1) return operation(load<Real, 1>(problem, "data"));
  return operation(load<Real, 2>(problem, "data"));
}

template <class Real = float, class Index = std::int32_t>
Calls segment_sum(const Problem& problem) {
  return with_data<Real>(problem, [&](const auto& data) {
    return on_plan_and_ids(load<Index, 1>(problem, "ids"), problem.size, [data](const auto& on, const auto&... ids) {
      return sg::eval(on, sg::segment_sum(data, ids...));
    });
  });
}

template <class Real = float, class Index = std::int32_t>
Calls sparse_segment_sum(const Problem& problem) {
  const auto table = load<Real, 2>(problem, "table");
  const auto indices = load<Index, 1>(problem, "indices");
  return on_plan_and_ids(load<Index, 1>(problem, "ids"), problem.size, [=](const auto& on, const auto&... ids) {
    return sg::eval(on, sg::sparse_segment_sum(table, indices, ids...));
  });
}

template <class Data, class Ids>
Calls unsorted_sum_calls(const Data& data, const Ids& ids, std::int64_t n) {
  Calls calls = with_and_without_context(
      "ids", [=](const auto& on) { return sg::eval(on, sg::unsorted_segment_sum(data, ids, n)); });
  // A repeatable sum costs a GPU a sort, so there the two ways round it are timed too.
  if constexpr (!std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) {
    const auto plan = sg::unsorted_segments(ids, n);
    calls["any_order"] = timed([=] { return sg::eval(sg::unsorted_segment_sum(data, ids, n, sg::any_order)); });
    calls["unsorted_plan"] = timed([=] { return sg::eval(sg::segment_sum(data, plan)); });
  }
  return calls;
}

template <class Real = float, class Index = std::int32_t>
Calls unsorted_segment_sum(const Problem& problem) {
  return with_data<Real>(problem, [&](const auto& data) {
    return unsorted_sum_calls(data, load<Index, 1>(problem, "ids"), problem.size);
  });
}

template <class Index = std::int32_t>
Calls bincount(const Problem& problem) {
  const auto ids = load<Index, 1>(problem, "ids");
  return with_and_without_context(
      "ids", [ids, n = problem.size](const auto& on) { return sg::eval(on, sg::bincount(ids, n)); });
}

template <class Real = float, class Index = std::int32_t>
Calls weighted_bincount(const Problem& problem) {
  const auto ids = load<Index, 1>(problem, "ids");
  const auto weights = load<Real, 1>(problem, "weights");
  return with_and_without_context(
      "ids", [ids, weights, n = problem.size](const auto& on) { return sg::eval(on, sg::bincount(ids, weights, n)); });
}

template <class Real = float, class Index = std::int32_t>
Calls gather(const Problem& problem) {
  const auto table = load<Real, 2>(problem, "table");
  const auto indices = load<Index, 1>(problem, "indices");
  return with_and_without_context("ids", [=](const auto& on) { return sg::eval(on, sg::gather(table, indices)); });
}

}  // namespace bench
