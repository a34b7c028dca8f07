#pragma once

// What a call does with its arguments before the ranks first meet. It can fail on one rank, like all that follows.

#include <segue/algorithms/backend.hpp>
#include <segue/mpi/communicator.hpp>
#include <segue/ops/operand.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Fails for a tensor or a View that cannot be an operand.
template <class X>
auto checked_node(const Channel& channel, const char* operation, const X& x) {
  return channel.prepared(operation, [&] { return to_node(x); });
}

/// Rows can be sent only once they are complete, and an error must be heard on every rank. So a deferred context is
/// finished first, and the call itself waits.
template <Executor On>
auto checked_runner(const Channel& channel, const char* operation, const On& on) {
  return channel.prepared(operation, [&] { return settled(on); });
}

/// Fails unless Kokkos is running.
template <class Space>
Space checked_instance(const Channel& channel, const char* operation) {
  return channel.prepared(operation, [&] { return default_instance<Space>(operation); });
}

/// Whether evaluating these operands calls a function of the user's, which may throw anything.
template <class... X>
inline constexpr bool has_users_code = (any_node<CallsUser, node_t<const X&>> || ...);

}  // namespace segue::detail::inline SEGUE_TARGET
