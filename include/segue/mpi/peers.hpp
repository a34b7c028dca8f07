#pragma once

// Evaluating a gradient that crosses ranks is collective, from its first allocation to its last check. `eval` and its
// kin find these functions by their arguments.

#include <segue/algorithms/backend.hpp>
#include <segue/grad/paths.hpp>
#include <segue/mpi/communicator.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class V>
struct LeadsAcross {
  template <class N>
  using Test = std::bool_constant<on_path<V, CrossesRanks, N>>;
};

template <class N>
using IsCollective = std::bool_constant<is_collective<N>>;

/// The channel of the first crossing between a node and the variables.
template <class V, class N>
const Channel& channel_towards(V names, const N& node) {
  if constexpr (CrossesRanks<N>::value) {
    return node.op().channel();
  } else {
    return channel_towards(names, first_operand_if<LeadsAcross<V>::template Test>(node));
  }
}

template <class First, class... Rest>
const Channel& first_channel(const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (!is_collective<First>) {
    return first_channel(rest...);
  } else if constexpr (is_pass_across_ranks<First>) {
    return channel_towards(typename op_t<First>::variables{}, operand<0>(first));
  } else {
    return first_channel(first_operand_if<IsCollective>(first));
  }
}

/// Returns `work(runner)`, or throws on every rank. An error must be heard now, so the runner is not deferred.
template <Executor On, class Work, class... X>
auto among_ranks(const char* operation, const On& on, const Work& work, const X&... evaluated) {
  const Collective call{operation, 0, {}, (any_node<CallsUser, X> || ...)};
  return first_channel(evaluated...).agreed(call, [&] { return work(settled(on)); });
}

}  // namespace segue::detail::inline SEGUE_TARGET
