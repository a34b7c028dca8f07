#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <segue/kernels/device/launch.hpp>
#include <segue/kernels/runner.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr int max_team_size = 256;
/// CUDA gives a team 48 kB, of which Kokkos takes some.
inline constexpr std::size_t max_scratch_bytes = 32768;

struct ClearFindings {
  Findings* findings;

  SEGUE_INLINE void operator()(index_t /*only*/) const { *findings = Findings{}; }
};

/// A call on a device. Kernels are only queued, and those after a failed check do nothing. The host hears of the checks
/// once, at the end of the call or at a deferred context's `finish`.
template <class Space>
class DeviceCall final : public Call {
 public:
  using Backend = DeviceCall;
  using Team = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr bool on_device = true;

  /// Queues a check, with this number, and after it a kernel that looks into its failure.
  using Inquiry = std::function<void(Findings::Word number)>;

  explicit DeviceCall(const Runner<Space>& runner, Trace* trace = nullptr)
      : Call(trace), runner_(runner), checks_(is_deferred() ? runner.backlog->checks : own_checks_) {}

  /// After an exception, kernels may still be using the temporaries, which another instance could take next.
  ~DeviceCall() override {
    if (!is_finished_ && !is_deferred() && !is_dry_run()) fence(instance());
  }

  const Runner<Space>& runner() const { return runner_; }
  const Space& instance() const { return runner_.instance; }
  bool is_deferred() const { return runner_.backlog != nullptr; }
  Findings* findings() const { return checks_.findings.data; }
  unsigned* bad_index_note() const { return is_dry_run() ? nullptr : &findings()->has_met_bad_index; }
  /// The one host thread that queues the kernels.
  static int workers() { return 1; }

  /// Gives the check its number. If it fails, or if it is left to the kernels, `inquiry` may be called.
  Findings::Word add_check(Inquiry inquiry, bool is_left_to_kernels = false) {
    if (checks_.count == 0) {
      checks_.findings = scratch<Findings>("failure", 1);
      for_each(*this, {"check", "clears the failure word"}, 1, ClearFindings{findings()});
    }
    if (!is_deferred()) inquiries_.emplace_back(std::move(inquiry), is_left_to_kernels);
    return checks_.count++;
  }

  bool has_checks() const { return checks_.count > 0; }

  /// A kernel in a form that can be launched with no wait.
  template <class F>
  decltype(auto) small_enough(const F& kernel) {
    if constexpr (sizeof(F) <= max_argument_bytes) {
      return kernel;
    } else {
      return InMemory<F>{static_cast<const F*>(sent(&kernel, sizeof(F)))};
    }
  }

  template <class F>
  UnlessFailed<F> unless_failed(const F& kernel) const {
    return {findings(), checks_.count, kernel};
  }

  /// Waits for the instance. Throws if a check has failed, but a deferred call only tells.
  bool has_passed_checks() {
    raise_failure();
    fence(instance());
    return checks_.count == 0 || download(instance(), findings()).failed_check == Findings::nothing;
  }

  /// Throws for the first check that has failed so far, unless the call is deferred.
  void raise_failure() {
    if (inquiries_.empty() || is_dry_run()) return;
    const Findings found = download(instance(), findings());
    if (found.failed_check == Findings::nothing && found.has_met_bad_index == 0) return;
    launch(instance(), {"check", ""}, 1, ClearFindings{findings()});
    for (Findings::Word number = first_inquiry_; const auto& [inquiry, is_left_to_kernels] : inquiries_) {
      if (number <= found.failed_check && (is_left_to_kernels || number == found.failed_check)) inquiry(number);
      ++number;
    }
    hear_from(instance(), checks_);
    throw_error("eval", "an index argument changed while it was being read");
  }

  void finish() {
    if (is_deferred() || is_dry_run()) return;
    if (inquiries_.empty()) fence(instance());
    raise_failure();
    is_finished_ = true;
  }

  /// The context's own memory needs no keeping, since its next use will be later in the same queue. An owner of more
  /// than `data` needs a `key` of its own.
  void keep_operand(const void* data, const Owner& owner, const void* key = nullptr) {
    if (key == nullptr) key = data;
    if (!is_deferred() || owner.get() == nullptr || runner_.backlog->operands.contains(key)) return;
    if (!runner_.cache->contains(data)) runner_.backlog->operands.emplace(key, owner);
  }

  auto policy(int league, int team_size, std::size_t scratch_bytes) const {
    Kokkos::TeamPolicy<Space> teams(instance(), league, team_size);
    // Room for `team_scratch` to align its block. The type converts to what each version of Kokkos takes.
    teams.set_scratch_size(0, Kokkos::PerTeam(static_cast<std::uint16_t>(scratch_bytes + 16)));
    return as_arguments(teams);
  }

  /// The largest team, as a power of two, that can run `kernel` with this much scratch memory.
  template <class Kernel>
  int team_size(const Kernel& kernel, std::size_t scratch_bytes) const {
    const auto launched = [&] {
      if constexpr (sizeof(Kernel) <= max_argument_bytes) {
        return unless_failed(kernel);
      } else {
        return unless_failed(InMemory<Kernel>{});
      }
    };
    const int limit = policy(1, 1, scratch_bytes).team_size_max(launched(), Kokkos::ParallelForTag{});
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(smaller(limit, max_team_size))));
  }

  /// Teams stride over the units of work, so a league needs only to fill the device a few times over.
  template <class Kernel>
  void run_teams(const Label& label, index_t units, int team_size, std::size_t scratch_bytes, const Kernel& kernel) {
    if (units == 0 || !will_run(label)) return;
    const index_t league = smaller(units, 8 * larger(1, concurrency(instance()) / team_size));
    Kokkos::parallel_for(label.text(), policy(static_cast<int>(league), team_size, scratch_bytes),
                         unless_failed(small_enough(kernel)));
  }

 private:
  /// A copy of some bytes on the device, made by kernels. A copy from the host's own memory could wait for the queue.
  /// The kernels of a call use one place in turn, so the last of those that write an output allocate nothing.
  const void* sent(const void* data, std::size_t bytes) {
    using Word = WriteWords::Word;
    const index_t words = ceil_div(static_cast<index_t>(bytes), index_t{sizeof(Word)});
    if (words > sent_words_) {
      sent_ = scratch<Word>("kernel", words);
      sent_words_ = words;
    }
    for_each_part({0, words}, WriteWords::capacity, [&](const Range& part) {
      WriteWords write{sent_.data + part.first, {}};
      const std::size_t done = static_cast<std::size_t>(part.first) * sizeof(Word);
      std::memcpy(write.words.items, static_cast<const char*>(data) + done, std::min(bytes - done, sizeof write.words));
      launch(instance(), {"kernel", ""}, part.count, write);
    });
    return sent_.data;
  }

  Buffer<void> allocate(const std::string& label, index_t bytes) override {
    // It is held to the end of the call, or a call on another instance could take it from the cache.
    return remember({}, new_bytes(runner_, label, bytes));
  }

  /// An inquiry would read the indices again. A deferred call's memory is only used again later in the same queue.
  void catch_up() override {
    if (is_deferred() || is_dry_run()) return;
    if (inquiries_.empty()) fence(instance());
    raise_failure();
    inquiries_.clear();
    first_inquiry_ = checks_.count;
  }

  const Runner<Space>& runner_;
  CheckLog own_checks_;
  CheckLog& checks_;
  std::vector<std::pair<Inquiry, bool>> inquiries_;
  Findings::Word first_inquiry_ = 0;
  Buffer<WriteWords::Word> sent_;
  index_t sent_words_ = 0;
  bool is_finished_ = false;
};

template <class T, class Team>
SEGUE_INLINE T* team_scratch(const Team& team, index_t count) {
  return static_cast<T*>(team.team_scratch(0).get_shmem_aligned(static_cast<std::size_t>(count) * sizeof(T), 16));
}

template <class Space, class F>
void for_each(DeviceCall<Space>& call, const Label& label, index_t count, const F& f, index_t /*cost*/ = 1) {
  if (count > 0 && call.will_run(label))
    launch(call.instance(), label, count, call.unless_failed(call.small_enough(f)));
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
  call.raise_failure();
  return download(call.instance(), value);
}

}  // namespace segue::detail::inline SEGUE_TARGET
