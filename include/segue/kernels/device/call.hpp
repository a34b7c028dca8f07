#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <segue/core/allocate.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/kernels/call.hpp>
#include <segue/simd/target.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr int max_team_size = 256;
inline constexpr unsigned no_failure = std::numeric_limits<unsigned>::max();

struct ClearFailure {
  unsigned* first_failure;

  SEGUE_INLINE void operator()(index_t /*only*/) const { *first_failure = no_failure; }
};

/// A call on a device. Kernels are only queued. Checks note a failure in one word, which the host reads once, so the
/// kernels that run before then guard every index.
template <class Space>
class DeviceCall final : public Call {
 public:
  using Backend = DeviceCall;
  using Team = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr bool on_device = true;

  explicit DeviceCall(const Space& instance, Trace* trace = nullptr) : Call(trace), instance_(instance) {}

  const Space& instance() const { return instance_; }

  /// Where a check notes that it failed, by `atomic_min` of its number. `report` then throws for it.
  std::pair<unsigned*, unsigned> add_check(std::function<void()> report) {
    if (first_failure_ == nullptr) {
      first_failure_ = scratch<unsigned>("failure", 1).data;
      for_each(*this, {"check", "clears the failure word"}, 1, ClearFailure{first_failure_});
    }
    reports_.push_back(std::move(report));
    return {first_failure_, static_cast<unsigned>(reports_.size() - 1)};
  }

  /// Throws for the first check that failed.
  void raise_failure() {
    if (reports_.empty() || is_dry_run()) return;
    unsigned failure = no_failure;
    download(&failure, first_failure_, 1);
    const auto reports = std::exchange(reports_, {});
    if (failure != no_failure) reports[failure]();
  }

  void before_writing_output() {
    if (protects_output()) raise_failure();
  }

  void finish() {
    if (!reports_.empty()) return raise_failure();
    if (!is_dry_run()) fence(instance_);
  }

  template <class T>
  void download(T* to, const T* from, index_t count) const {
    const Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged> host(to, static_cast<std::size_t>(count));
    Kokkos::deep_copy(instance_, host, on_device_side(from, count));
    fence(instance_);
  }

  /// The largest team, as a power of two, that can run `kernel` with this much scratch memory.
  template <class Kernel>
  int team_size(const Kernel& kernel, std::size_t scratch_bytes) const {
    const int limit = policy(1, 1, scratch_bytes).team_size_max(kernel, Kokkos::ParallelForTag{});
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(smaller(limit, max_team_size))));
  }

  /// Teams stride over the units of work, so a league needs only to fill the device a few times over.
  template <class Kernel>
  void run_teams(const Label& label, index_t units, int team_size, std::size_t scratch_bytes, const Kernel& kernel) {
    if (units == 0 || !will_run(label)) return;
    const index_t league = smaller(units, 8 * larger(1, concurrency(instance_) / team_size));
    Kokkos::parallel_for(label.text(), policy(static_cast<int>(league), team_size, scratch_bytes), kernel);
  }

 private:
  template <class T>
  static auto on_device_side(T* data, index_t count) {
    return Kokkos::View<T*, typename Space::memory_space, Kokkos::MemoryUnmanaged>(data,
                                                                                   static_cast<std::size_t>(count));
  }

  Kokkos::TeamPolicy<Space> policy(int league, int team_size, std::size_t scratch_bytes) const {
    Kokkos::TeamPolicy<Space> teams(instance_, league, team_size);
    // Room for `team_scratch` to align its block.
    teams.set_scratch_size(0, Kokkos::PerTeam(static_cast<int>(scratch_bytes + 16)));
    return teams;
  }

  Buffer<void> allocate(const std::string& label, index_t bytes) override {
    // Freeing device memory synchronises, so all of it waits for the end of the call.
    return remember({}, allocate_bytes<typename Space::memory_space>(label, bytes));
  }

  Space instance_;
  unsigned* first_failure_ = nullptr;
  std::vector<std::function<void()>> reports_;
};

template <class T, class Team>
SEGUE_INLINE T* team_scratch(const Team& team, index_t count) {
  return static_cast<T*>(team.team_scratch(0).get_shmem_aligned(static_cast<std::size_t>(count) * sizeof(T), 16));
}

template <class Space, class F>
void for_each(DeviceCall<Space>& call, const Label& label, index_t count, const F& f, index_t /*cost*/ = 1) {
  if (count == 0 || !call.will_run(label)) return;
  Kokkos::parallel_for(label.text(), Kokkos::RangePolicy<Space, Kokkos::IndexType<index_t>>(call.instance(), 0, count),
                       f);
}

struct RunningSum {
  using value_type = std::uint64_t;
  index_t* values;
  index_t count;

  SEGUE_INLINE void operator()(index_t i, std::uint64_t& sum, bool is_final) const {
    const std::uint64_t value = i < count ? static_cast<std::uint64_t>(values[i]) : 0;
    if (is_final) values[i] = static_cast<index_t>(sum);
    sum += value;
  }
};

/// Replaces `count` values by the wrapping sums of those before them, and puts the total after them.
template <class Space>
void exclusive_scan(DeviceCall<Space>& call, index_t* values, index_t count) {
  const Label label{"scan", "running sums"};
  if (!call.will_run(label)) return;
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<index_t>> range(call.instance(), 0, count + 1);
  Kokkos::parallel_scan(label.text(), range, RunningSum{values, count});
}

template <class Space>
index_t read_back(DeviceCall<Space>& call, const index_t* value) {
  index_t result = 0;
  call.download(&result, value, 1);
  return result;
}

}  // namespace segue::detail::inline SEGUE_TARGET
