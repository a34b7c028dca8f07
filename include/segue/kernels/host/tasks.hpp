#pragma once

#include <atomic>
#include <segue/core/function_ref.hpp>
#include <segue/core/memory_cache.hpp>
#include <segue/kernels/backlog.hpp>
#include <segue/kernels/call.hpp>
#include <vector>

namespace segue::detail {

/// A call on a host space. Its kernels are tasks that do not know the space, so every host space runs the same code.
class HostCall : public Call {
 public:
  static constexpr bool on_device = false;

  HostCall(Trace* trace, int workers) : Call(trace), workers_(workers) {}

  int workers() const { return workers_; }
  // Those of the call's context, or null.
  virtual MemoryCache* cache() const = 0;
  virtual Backlog* backlog() const = 0;

  /// Runs `task(number, worker)` for each number. A single task runs on the calling thread, without a launch.
  /// If tasks throw, the caller gets the exception of the earliest.
  void run_tasks(const Label& label, index_t tasks, FunctionRef<void(index_t, int)> task);

  /// Runs `task(number, worker)` for each number, and then `commit` with the same arguments. The commits take turns, in
  /// the order of their numbers.
  void run_in_turn(const Label& label, index_t tasks, FunctionRef<void(index_t, int)> task,
                   FunctionRef<void(index_t, int)> commit);

  /// Runs `part(begin, end)` for each part.
  void run_parts(const Label& label, const Split& split, FunctionRef<void(index_t, index_t)> part);

  // The host throws as soon as a check fails, so nothing is ever pending.
  static void raise_failure() {}
  static void finish() {}
  static void keep_operand(const void* /*data*/, const Owner& /*owner*/, const void* /*key*/ = nullptr) {}

 private:
  /// A worker's own run of tasks. Neighbouring tasks write the same huge pages, so a worker finishes its own run before
  /// it helps with another.
  struct alignas(64) Queue {
    std::atomic<index_t> next;
    index_t end = 0;
  };

  virtual void launch(const std::string& label, int workers, FunctionRef<void(int)> worker) = 0;

  int workers_;
  /// Kept from launch to launch, so that the one that completes an output cannot run out of memory.
  std::vector<Queue> queues_;
};

/// `cost` is how many element operations one call of `f` stands for.
template <class F>
void for_each(HostCall& call, const Label& label, index_t count, const F& f, index_t cost = 1) {
  call.run_parts(label, Split::by_cost(count, cost), [&](index_t begin, index_t end) {
    for (index_t i = begin; i < end; ++i) f(i);
  });
}

/// Replaces `count` values by the wrapping sums of those before them, and puts the total after them.
void exclusive_scan(HostCall& call, index_t* values, index_t count);

inline index_t read_back(HostCall& /*call*/, const index_t* value) { return *value; }

}  // namespace segue::detail
