#pragma once

#include <array>
#include <cstddef>
#include <segue/core/error.hpp>
#include <segue/core/owner.hpp>
#include <segue/kernels/schedule.hpp>
#include <string>
#include <utility>
#include <vector>

namespace segue::detail {

/// What a call would do, for `explain`.
struct Trace {
  std::vector<std::string> schedules;
  std::vector<std::string> kernels;
  std::vector<std::string> temporaries;

  std::string text() const;
};

/// A kernel's name for Kokkos Tools, after "segue::", and what `explain` says of it.
struct Label {
  const char* name;
  const char* method;

  std::string text() const { return std::string("segue::") + name; }
};

/// The state of one call to `eval` or its kin: its temporaries, and the work that it has already done.
/// With a trace it allocates and runs nothing, so `explain` goes down the very path that `eval` does.
class Call {
 public:
  /// Names some work by the memory that it reads.
  struct Key {
    const void* address = nullptr;
    std::array<index_t, 4> details{};

    bool operator==(const Key&) const = default;
  };

  explicit Call(Trace* trace) : trace_(trace) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  virtual ~Call();

  bool is_dry_run() const { return trace_ != nullptr; }

  /// Uninitialised memory of the call's space for `rows * width` elements.
  template <class T>
  Buffer<T> scratch(const char* label, index_t rows, index_t width = 1) {
    Buffer<void> bytes = scratch_bytes(label, rows, width, sizeof(T));
    return {static_cast<T*>(bytes.data), std::move(bytes.owner)};
  }

  template <class T>
  const T* recall(const Key& key) const {
    return static_cast<const T*>(find(key, &type_tag<T>));
  }

  /// Keeps a value until the call ends. A key with no address is never recalled.
  template <class T>
  const T& remember(const Key& key, T value) {
    return *static_cast<const T*>(keep(key, &type_tag<T>, Owner::of(std::move(value))));
  }

  /// Nothing is recalled from before this, since the memory that named it may have changed. The values stay alive.
  void forget();

  std::size_t remembered() const { return memory_.size(); }
  /// Lets go of the values after the `first` few that have been neither kept nor recalled since it last did so. It may
  /// have to wait for a device, so it returns false and does nothing while there is little to gain.
  bool forget_unused(std::size_t first);

  /// Says that the output is the user's own memory, which must stay as it is if any check fails.
  void protect_output() { protects_output_ = true; }
  bool protects_output() const { return protects_output_; }

  /// Throws for an operand that was never given memory, unless this is a dry run, whose temporaries have none.
  void require_memory(const void* data, Extents extents) const {
    if (data == nullptr && !is_dry_run()) detail::require_memory(data, extents);
  }

  /// Chooses the schedule of a reduction, and notes it if this is a dry run, which reads no ids.
  Schedule schedule_for(const char* operation, const ReductionSizes& sizes, FitStretches fit_stretches = {});
  void note_schedule(const char* operation, Schedule schedule);

  /// Notes a kernel if this is a dry run, and tells whether to run it.
  bool will_run(const Label& label);

 private:
  struct Remembered {
    Key key;
    const char* type;
    Owner value;
    mutable bool is_recent = true;
  };

  virtual Buffer<void> allocate(const std::string& label, index_t bytes) = 0;
  /// After this, nothing that has been queued needs a temporary any more.
  virtual void catch_up() {}

  Buffer<void> scratch_bytes(const char* label, index_t rows, index_t width, std::size_t element_bytes);
  const void* find(const Key& key, const char* type) const;
  const void* keep(const Key& key, const char* type, Owner value);

  Trace* trace_;
  bool protects_output_ = false;
  std::vector<Remembered> memory_;
  /// What has been added since `forget_unused` last did its work, with a fixed size for each value.
  std::size_t recent_bytes_ = 0;
};

/// Keys in ascending order, with equal ones in their original order. Keys past `limit` count as `limit`.
struct SortedKeys {
  Buffer<index_t> order;
  Buffer<index_t> keys;

  static SortedKeys room(Call& call, index_t count) {
    return {call.scratch<index_t>("order", count), call.scratch<index_t>("sorted_ids", count)};
  }
};

}  // namespace segue::detail
