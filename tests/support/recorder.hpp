#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <mutex>
#include <segue/segue.hpp>
#include <string>

#include <string_view>
#include <vector>

namespace support {

struct Allocation {
  std::string label;
  std::int64_t bytes;
};

/// What Kokkos Tools saw.
struct Recording {
  std::vector<std::string> launches;
  std::vector<Allocation> allocations;
  /// The outermost ones.
  std::vector<std::string> regions;
  int open_regions = 0;
  int fences = 0;
  int copies = 0;

  std::int64_t launches_of(std::string_view label) const { return std::count(launches.begin(), launches.end(), label); }

  /// The total of the allocations whose label starts with `prefix`, freed or not.
  std::int64_t bytes(std::string_view prefix = "") const {
    std::int64_t total = 0;
    for (const Allocation& allocation : allocations) {
      if (allocation.label.starts_with(prefix)) total += allocation.bytes;
    }
    return total;
  }
};

/// Records from its construction to its destruction. One may exist at a time, and only one thread may call Kokkos.
class Recorder {
 public:
  explicit Recorder(Recording& recording, bool starts_cold = true)
      : earlier_(Kokkos::Tools::Experimental::get_callbacks()) {
    // Otherwise what a device allocates would depend on the tests before.
    if (starts_cold) segue::release_cached_memory();
    current_ = &recording;
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(on_launch);
    Kokkos::Tools::Experimental::set_begin_parallel_reduce_callback(on_launch);
    Kokkos::Tools::Experimental::set_begin_parallel_scan_callback(on_launch);
    Kokkos::Tools::Experimental::set_allocate_data_callback(on_allocation);
    Kokkos::Tools::Experimental::set_begin_fence_callback(on_fence);
    Kokkos::Tools::Experimental::set_begin_deep_copy_callback(on_copy);
    // Whoever follows the regions already must hear of their ends.
    if (earlier_.push_region != nullptr) return;
    Kokkos::Tools::Experimental::set_push_region_callback(on_push);
    Kokkos::Tools::Experimental::set_pop_region_callback(on_pop);
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() {
    Kokkos::Tools::Experimental::set_callbacks(earlier_);
    current_ = nullptr;
  }

 private:
  static void on_launch(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    current_->launches.emplace_back(label);
  }
  static void on_push(const char* label) {
    if (current_->open_regions++ == 0) current_->regions.emplace_back(label);
  }
  static void on_pop() { --current_->open_regions; }
  static void on_fence(const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    // Kokkos fences around each kernel for the sake of the tool itself.
    if (!std::string_view(label).starts_with("Kokkos::Tools")) ++current_->fences;
  }
  static void on_copy(Kokkos_Profiling_SpaceHandle /*to_space*/, const char* /*to_label*/, const void* /*to*/,
                      Kokkos_Profiling_SpaceHandle /*from_space*/, const char* /*from_label*/, const void* /*from*/,
                      std::uint64_t /*bytes*/) {
    ++current_->copies;
  }
  static void on_allocation(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* /*data*/,
                            std::uint64_t bytes) {
    // Kokkos asks CUDA for no bytes at each launch of teams that have no scratch memory of level 1.
    if (bytes == 0 && std::string_view(label) == "Kokkos::CudaSpace::TeamScratchMemory") return;
    // Kokkos 3.4 allocates the scratch memory of teams on every thread at once.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    current_->allocations.push_back({label, static_cast<std::int64_t>(bytes)});
  }

  static inline Recording* current_ = nullptr;
  Kokkos::Tools::Experimental::EventSet earlier_;
};

/// The launches and allocations of `action()`. Small work on a host space runs without a launch. If it `starts_cold`, a
/// device has no idle memory to use.
template <class Action>
Recording record(const Action& action, bool starts_cold = true) {
  Recording recording;
  {
    const Recorder recorder(recording, starts_cold);
    action();
  }
  return recording;
}

}  // namespace support
