#pragma once

#include <cstddef>
#include <segue/core/allocate.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/kernels/host/check.hpp>
#include <segue/kernels/host/epilogue.hpp>
#include <segue/kernels/host/group.hpp>
#include <segue/kernels/host/grouped.hpp>
#include <segue/kernels/host/unsorted.hpp>
#include <string>

namespace segue::detail {

/// Connects the host kernels to a Kokkos space. It uses only `parallel_for`, since on Kokkos 3.4 reductions and scans
/// are unsafe from a second thread.
template <class Space>
class HostCallOn final : public HostCall {
 public:
  using Backend = HostCall;

  explicit HostCallOn(const Space& instance, Trace* trace = nullptr)
      : HostCall(trace, concurrency(instance)), instance_(instance) {
    // Small work runs on the calling thread, so it must not overtake what the instance still has to do.
    if (trace == nullptr) fence(instance_);
  }

 private:
  Buffer<void> allocate(const std::string& label, index_t bytes) override {
    // A View costs more than all the work on a small input.
    constexpr index_t small_bytes = 1024;
    if (bytes > small_bytes) return allocate_bytes<typename Space::memory_space>(label, bytes);
    struct Small {
      alignas(std::max_align_t) char bytes[small_bytes];
    };
    auto* const small = new Small;
    return {small, Owner::adopting(small)};
  }

  void launch(const std::string& label, int workers, FunctionRef<void(int)> worker) override {
    const auto policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(instance_, 0, workers).set_chunk_size(1);
    Kokkos::parallel_for(label, policy, worker);
    fence(instance_);
  }

  Space instance_;
};

}  // namespace segue::detail
