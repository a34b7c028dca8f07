#pragma once

// Launches and copies on a device's instance.

#include <cstddef>
#include <cstdint>
#include <segue/core/kokkos.hpp>
#include <segue/core/range.hpp>
#include <segue/kernels/backlog.hpp>
#include <segue/kernels/call.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// Otherwise CUDA passes a kernel of more than 512 bytes through constant memory, and waits for the last one that did.
template <class Policy>
auto as_arguments(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// HIP launches fewer than 2^32 threads, and Kokkos does not report that more have failed. SYCL counts them in an
/// `int`.
inline constexpr index_t max_launch_threads = index_t{1} << 30U;

template <class Space, class F>
void launch(const Space& instance, const Label& label, index_t count, const F& f, index_t limit = max_launch_threads) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<index_t>>;
  for_each_part({0, count}, limit, [&](const Range& part) {
    Kokkos::parallel_for(label.text(), as_arguments(Policy(instance, part.first, part.end())), f);
  });
}

/// Kokkos copies a larger kernel to a buffer of its own, for which the host must wait. It adds a few bytes to ours.
#ifdef KOKKOS_ENABLE_SYCL
inline constexpr std::size_t max_argument_bytes = 1800 - 128;
#else
inline constexpr std::size_t max_argument_bytes = 4096 - 256;
#endif

/// Takes some bytes to the device as its own argument.
struct WriteWords {
  using Word = std::uint64_t;
  static constexpr index_t capacity = max_argument_bytes / sizeof(Word) - 1;

  Word* to;
  Array<Word, capacity> words;

  SEGUE_INLINE void operator()(index_t i) const { to[i] = words.items[i]; }
};

/// A kernel that lies in the device's memory.
template <class F>
struct InMemory {
  const F* kernel;

  template <class Position>
  SEGUE_INLINE void operator()(const Position& position) const {
    (*kernel)(position);
  }
};

/// Waits for all the work before it.
template <class Space, class T>
void download(const Space& instance, const T* from, T* to, std::size_t count) {
  using Device = Kokkos::View<const char*, typename Space::memory_space, Kokkos::MemoryUnmanaged>;
  using Host = Kokkos::View<char*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  Kokkos::deep_copy(instance, Host(reinterpret_cast<char*>(to), count * sizeof(T)),
                    Device(reinterpret_cast<const char*>(from), count * sizeof(T)));
  fence(instance);
}

template <class Space, class T>
T download(const Space& instance, const T* from) {
  T value{};
  download(instance, from, &value, 1);
  return value;
}

/// A kernel that does nothing if one of the `checks` before it has failed. So it reads no bad index and writes no
/// output, and yet the host never has to wait for a check.
template <class F>
struct UnlessFailed {
  const Findings* findings;
  Findings::Word checks;
  F kernel;

  template <class Position>
  SEGUE_INLINE void operator()(const Position& position) const {
    if (checks == 0 || findings->failed_check >= checks) kernel(position);
  }
};

template <class F>
struct IfFailed {
  const Findings* findings;
  F kernel;

  SEGUE_INLINE void operator()(index_t position) const {
    if (findings->failed_check != Findings::nothing) kernel(position);
  }
};

/// Waits for the instance, and throws for a check whose failure has been looked into. The log starts again.
template <class Space>
void hear_from(const Space& instance, CheckLog& checks) {
  const CheckLog heard = std::exchange(checks, {});
  if (heard.count == 0) return fence(instance);
  const Findings findings = download(instance, heard.findings.data);
  if (findings.failed_check != Findings::nothing) throw_fault(findings.spec, findings.fault);
}

}  // namespace segue::detail::inline SEGUE_TARGET
