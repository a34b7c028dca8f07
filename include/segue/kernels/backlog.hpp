#pragma once

#include <exception>
#include <segue/core/index_spec.hpp>
#include <segue/core/owner.hpp>
#include <unordered_map>

namespace segue::detail {

/// What a device's checks have found, in the device's memory.
struct Findings {
  /// Kokkos has atomics for this type on every device.
  using Word = unsigned long long;
  static constexpr Word nothing = ~Word{0};

  /// The number of the check that failed, and its first bad position.
  Word failed_check = nothing;
  Word position = nothing;
  /// Whether a kernel has met a bad index that no check had looked at.
  unsigned has_met_bad_index = 0;
  /// Once a kernel has looked into the failure.
  IndexSpec spec{};
  Fault fault;
};

/// The checks that a device has been given since the host last heard from it.
struct CheckLog {
  Buffer<Findings> findings;
  Findings::Word count = 0;
};

/// What a deferred context keeps until `finish`.
struct Backlog {
  /// A host runs each call at once, and keeps only its error for later.
  std::exception_ptr error;
  CheckLog checks;
  /// By address, so that a step that is repeated adds none.
  std::unordered_map<const void*, Owner> operands;
};

}  // namespace segue::detail
