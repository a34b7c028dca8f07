#pragma once

#include <segue/core/host_launch.hpp>
#include <segue/core/subnormals.hpp>
#include <segue/kernels/host/check.hpp>
#include <segue/kernels/host/epilogue.hpp>
#include <segue/kernels/host/group.hpp>
#include <segue/kernels/host/grouped.hpp>
#include <segue/kernels/host/unsorted.hpp>
#include <segue/kernels/runner.hpp>
#include <string>

namespace segue::detail::inline SEGUE_TARGET {

/// Connects the host kernels to a Kokkos space. It uses only `parallel_for`, since on Kokkos 3.4 reductions and scans
/// are unsafe from a second thread.
template <class Space>
class HostCallOn final : public HostCall {
 public:
  using Backend = HostCall;

  explicit HostCallOn(const Runner<Space>& runner, Trace* trace = nullptr)
      : HostCall(trace, available_workers(runner.instance)), runner_(runner) {
    // Small work runs on the calling thread, so it must not overtake what the instance still has to do.
    if (is_asynchronous<Space> && trace == nullptr) fence(runner_.instance);
  }

  MemoryCache* cache() const override { return runner_.cache; }
  Backlog* backlog() const override { return runner_.backlog; }

 private:
  Buffer<void> allocate(const std::string& label, index_t bytes) override { return new_bytes(runner_, label, bytes); }

  void launch(const std::string& label, int workers, FunctionRef<void(int)> worker) override {
    launch_workers(runner_.instance, label, workers, [worker](int number) {
      const KeepSubnormals on_worker;
      worker(number);
    });
  }

  const Runner<Space>& runner_;
  KeepSubnormals on_caller_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
