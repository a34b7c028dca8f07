#pragma once

#include <cstddef>
#include <segue/graph/untangle.hpp>
#include <segue/ops/build.hpp>
#include <segue/run/require.hpp>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace segue {
namespace detail::inline SEGUE_TARGET {

template <class X>
inline constexpr bool default_space_reads = can_read<Kokkos::DefaultExecutionSpace, node_t<X>>;
template <class... X>
inline constexpr bool default_space_reads<std::tuple<X...>> = (default_space_reads<X> && ...);

/// The space that the caller named, or the default one for these operands.
template <class Named, class... X>
using SpaceFor = std::conditional_t<std::is_void_v<Named>,
                                    std::conditional_t<(default_space_reads<X> && ...), Kokkos::DefaultExecutionSpace,
                                                       Kokkos::DefaultHostExecutionSpace>,
                                    Named>;

template <class Named, class... X>
auto instance_for(const char* operation) {
  return default_instance<SpaceFor<Named, X...>>(operation);
}

template <class X>
concept NoInstance = !Executor<std::remove_cvref_t<X>>;

template <class Space, class N>
auto result_for(const Space& instance, const N& node) {
  using Result = Tensor<typename N::value_type, typename N::shape_type, typename Space::memory_space>;
  return new_tensor<Result>(instance, node.name(), "segue::result", node.shape());
}

/// A node, and the row-major memory for its value.
template <class N>
struct Job {
  const N* node;
  typename N::value_type* result;
  /// Otherwise nothing is computed for its sake. That spares compiling each subset of some gradients.
  bool is_wanted = true;
};

template <class AnyCall, class N, class... Later>
void write_each(AnyCall& call, Job<N> first, const Later&... later) {
  Outline outline;
  (add_to_outline(outline, *later.node), ...);
  if (first.is_wanted) write_new(call, *first.node, first.result, outline);
  if constexpr (sizeof...(Later) > 0) write_each(call, later...);
}

template <class N>
Job<N> job_for(const N& node, typename N::value_type* result, bool is_wanted = true) {
  return {&node, result, is_wanted};
}

// These take index sequences, since nvcc mixes up two packs that one nested lambda expands.

template <class AnyCall, std::size_t... I, class... Nodes>
void write_all(AnyCall& call, std::index_sequence<I...> /*positions*/, Job<Nodes>... jobs) {
  const auto roots = untangle_some(call, {jobs.is_wanted...}, *jobs.node...);
  run_shared_passes(call, std::get<I>(roots)...);
  write_each(call, job_for(std::get<I>(roots), jobs.result, jobs.is_wanted)...);
}

template <class Space, class... Jobs>
void run_jobs(const Space& instance, Trace* trace, const Jobs&... jobs) {
  using Positions = std::index_sequence_for<Jobs...>;
  run_call(instance, [&](auto& call) { write_all(call, Positions{}, jobs...); }, trace);
}

template <class Space, class Results, std::size_t... I, class... Nodes>
void fill_results(const Space& instance, const Results& results, std::index_sequence<I...> /*positions*/,
                  const Nodes&... nodes) {
  run_jobs(instance, nullptr, job_for(nodes, std::get<I>(results).data())...);
}

/// -1 for what is no tuple.
template <class X>
inline constexpr int tuple_size = -1;
template <class... X>
inline constexpr int tuple_size<std::tuple<X...>> = static_cast<int>(sizeof...(X));

/// A tuple of references to the elements of a tuple, or to anything else.
template <class X>
auto spread(const X& x) {
  if constexpr (tuple_size<X> >= 0) {
    return std::apply([](const auto&... each) { return std::tie(each...); }, x);
  } else {
    return std::tie(x);
  }
}

template <class Space, class... Nodes>
auto evaluate(const Space& instance, const Nodes&... nodes) {
  const ProfilingRegion region("eval");
  std::tuple results{result_for(instance, nodes)...};
  fill_results(instance, results, std::index_sequence_for<Nodes...>{}, nodes...);
  if constexpr (sizeof...(Nodes) == 1) {
    return std::get<0>(std::move(results));
  } else {
    return results;
  }
}

template <class Space, class... Nodes>
std::string explain_nodes(const Space& instance, const Nodes&... nodes) {
  Outline outline;
  (add_to_outline(outline, nodes), ...);
  Trace trace;
  run_jobs(instance, &trace, job_for(nodes, nullptr)...);
  return "expression:\n" + outline.text() + trace.text();
}

template <class AnyCall, class AnyTensor>
void keep_tensor([[maybe_unused]] AnyCall& call, [[maybe_unused]] const AnyTensor& tensor) {
  if constexpr (AnyCall::on_device) {
    if (call.is_deferred()) call.keep_operand(tensor.data(), to_node(to_tensor(tensor)).op().owner);
  }
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// A new tensor for one expression, or a `std::tuple` of them for several, which then share their work. The elements of
/// a `std::tuple` count as if they had been written out.
template <detail::Executor Space, class... E>
auto eval(const Space& instance, const E&... e) {
  SEGUE_SPREAD_TUPLES(eval, E)
  SEGUE_UNLESS_REFUSED(E...)
  SEGUE_REQUIRE("eval", "it takes one or more tensors, expressions or Kokkos::Views",
                sizeof...(E) > 0 && (detail::Operand<E> && ...))
  SEGUE_REQUIRE_SPACE("eval", Space, detail::node_t<E>...)
  {
    if constexpr ((detail::is_collective<E> || ...)) {
      return among_ranks(
          "eval", instance, [&](const auto& runner) { return detail::evaluate(runner, detail::to_node(e)...); }, e...);
    } else {
      return detail::evaluate(instance, detail::to_node(e)...);
    }
  }
}

/// The same, on the default instance.
template <class Space = void, detail::NoInstance First, class... Rest>
auto eval(const First& first, const Rest&... rest) {
  SEGUE_REQUIRE("eval", "Space must be a Kokkos execution space",
                std::is_void_v<Space> || detail::ExecutionSpace<Space>)
  {
    return segue::eval(detail::instance_for<Space, First, Rest...>("eval"), first, rest...);
  }
}

/// What `eval` would do: the tree with shapes and types, the kernels, and each temporary with its bytes. Runs nothing.
template <detail::Executor Space, class... E>
auto explain(const Space& instance, const E&... e) {
  SEGUE_SPREAD_TUPLES(explain, E)
  SEGUE_UNLESS_REFUSED(E...)
  SEGUE_REQUIRE("explain", "it takes one or more tensors, expressions or Kokkos::Views",
                sizeof...(E) > 0 && (detail::Operand<E> && ...))
  SEGUE_REQUIRE_SPACE("explain", Space, detail::node_t<E>...)
  {
    return detail::explain_nodes(instance, detail::to_node(e)...);
  }
}

/// The same, on the default instance.
template <class Space = void, detail::NoInstance First, class... Rest>
auto explain(const First& first, const Rest&... rest) {
  return segue::explain(detail::instance_for<Space, First, Rest...>("explain"), first, rest...);
}

}  // namespace SEGUE_TARGET

}  // namespace segue

#undef SEGUE_SPREAD_TUPLES
