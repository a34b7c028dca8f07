// Connects segue's tensors and expressions to the protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <Kokkos_Core.hpp>
#include <segue/segue.hpp>

#include "worker/protocol.hpp"

namespace bench {

namespace sg = segue;
using Space = Kokkos::DefaultExecutionSpace;

// Every extent is a run-time one. The copy puts the input in memory that segue allocated, as NumPy does for the peers.
template <class T, std::size_t Rank>
auto load(const Problem& problem, const std::string& name) {
  const Input& input = problem.inputs.at(name);
  const auto shape = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    return sg::shape(input.extents.at(Axis)...);
  }(std::make_index_sequence<Rank>{});
  return sg::to_space<Space>(sg::eval(sg::wrap(input.values<T>().data(), shape)));
}

template <class Tensor>
Output output_of(const Tensor& tensor) {
  Extents extents;
  for (int axis = 0; axis < static_cast<int>(Tensor::rank); ++axis) extents.push_back(tensor.extent(axis));
  // The protocol has no rank 0.
  if (extents.empty()) extents.push_back(1);
  return {type_name<typename Tensor::value_type>(), extents, [tensor](const std::string& path) {
            const auto values = sg::to_vector(tensor);
            write_file(path, std::as_bytes(std::span(values)));
          }};
}

struct DescribeTensors {
  template <class Tensor>
  std::vector<Output> operator()(const Tensor& tensor) const {
    return {output_of(tensor)};
  }

  template <class... Tensors>
  std::vector<Output> operator()(const std::tuple<Tensors...>& tensors) const {
    return std::apply([](const auto&... tensor) { return std::vector<Output>{output_of(tensor)...}; }, tensors);
  }
};

// `compute` builds an expression and evaluates it, to a tensor or a tuple of them.
template <class Compute>
Call timed(const Compute& compute) {
  return timed(compute, DescribeTensors{});
}

template <class Compute>
Calls on_ids(const Compute& compute) {
  return {{"ids", timed(compute)}};
}

// `compute` is given an instance in the call `name`, and a context in the call "context".
template <class Compute>
Calls with_and_without_context(const std::string& name, const Compute& compute) {
  const auto context = std::make_shared<sg::Context<Space>>();
  return {{name, timed([=] { return compute(Space{}); })}, {"context", timed([=] { return compute(*context); })}};
}

// `compute` is called with (on, plan) and with (on, ids, n), which every sorted reduction accepts alike.
template <class Ids, class Compute>
Calls on_plan_and_ids(const Ids& ids, std::int64_t n, const Compute& compute) {
  const auto plan = sg::segments(ids, n);
  Calls calls = with_and_without_context("plan", [=](const auto& on) { return compute(on, plan); });
  calls["ids"] = timed([=] { return compute(Space{}, ids, n); });
  return calls;
}

inline int serve_segue(int argc, char** argv, const std::map<std::string, Operation>& operations) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return serve("segue on Kokkos " + std::to_string(KOKKOS_VERSION / 10000) + '.' +
                   std::to_string(KOKKOS_VERSION / 100 % 100) + ' ' + Space::name() + ", built by " BENCHMARK_COMPILER,
               operations, sg::release_cached_memory);
}

}  // namespace bench
