#pragma once

#include <segue/core/target.hpp>

namespace segue::detail::inline SEGUE_TARGET {

#if defined(SEGUE_UNDO_FLUSHING) && defined(__SSE2__) && !defined(SEGUE_DEVICE_PASS)

/// While it lives, this thread computes with subnormal numbers, and does not take them for zero.
class KeepSubnormals {
 public:
  KeepSubnormals() : flushing_(__builtin_ia32_stmxcsr() & flushing_bits) {
    if (flushing_ != 0) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() & ~flushing_bits);
  }
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;
  ~KeepSubnormals() {
    if (flushing_ != 0) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flushing_);
  }

 private:
  /// One for results, and one for operands.
  static constexpr unsigned flushing_bits = 0x8000U | 0x40U;

  unsigned flushing_;
};

#else

struct [[maybe_unused]] KeepSubnormals {};

#endif

}  // namespace segue::detail::inline SEGUE_TARGET
