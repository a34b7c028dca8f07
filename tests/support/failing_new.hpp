#pragma once

// Replaces operator new for the one program that includes this, so that any one allocation can be made to fail.

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace support {

/// The allocation that brings this to 0 fails.
inline std::atomic<long> allocations_to_go = 0;

inline void* allocate_or_fail(std::size_t bytes, std::size_t alignment) {
  if (--allocations_to_go == 0) throw std::bad_alloc();
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

}  // namespace support

// nvcc would make these a device's operators too.
#ifndef __CUDA_ARCH__
// NOLINTBEGIN(misc-definitions-in-headers, cppcoreguidelines-no-malloc, readability-inconsistent-declaration-parameter-name)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  return support::allocate_or_fail(bytes, alignof(std::max_align_t));
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return support::allocate_or_fail(bytes, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment,
                                     const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(bytes, alignment);
} catch (const std::bad_alloc&) {
  return nullptr;
}
[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::size_t /*bytes*/) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::align_val_t /*alignment*/) noexcept { std::free(data); }
[[gnu::noinline]] void operator delete(void* data, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(data);
}
[[gnu::noinline]] void operator delete(void* data, std::align_val_t /*alignment*/,
                                       const std::nothrow_t& /*tag*/) noexcept {
  std::free(data);
}
// NOLINTEND(misc-definitions-in-headers, cppcoreguidelines-no-malloc, readability-inconsistent-declaration-parameter-name)
#endif
