#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <numeric>
#include <segue/kernels/host/tasks.hpp>
#include <span>
#include <vector>

namespace segue::detail {
namespace {

/// An exception must not leave a worker. This keeps that of the earliest task, which one thread would have met first.
class FirstFailure {
 public:
  /// Does nothing if this task or an earlier one has failed.
  void attempt(FunctionRef<void(index_t, int)> task, index_t number, int worker) {
    if (number >= number_) return;
    try {
      task(number, worker);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (number >= number_) return;
      number_ = number;
      exception_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<index_t> number_ = max_index;
  std::mutex mutex_;
  std::exception_ptr exception_;
};

}  // namespace

void HostCall::run_tasks(const Label& label, index_t tasks, FunctionRef<void(index_t, int)> task) {
  if (tasks == 0 || !will_run(label)) return;
  if (tasks == 1) return task(0, 0);

  const auto workers = static_cast<int>(smaller(workers_, tasks));
  if (std::ssize(queues_) < workers) queues_ = std::vector<Queue>(static_cast<std::size_t>(workers));
  for (index_t worker = 0; Queue & queue : std::span(queues_.begin(), queues_.begin() + workers)) {
    queue.next = worker * tasks / workers;
    queue.end = ++worker * tasks / workers;
  }
  FirstFailure failure;
  launch(label.text(), workers, [&](int worker) {
    for (int turn = 0; turn < workers; ++turn) {
      Queue& queue = queues_[static_cast<std::size_t>((worker + turn) % workers)];
      for (index_t number = queue.next++; number < queue.end; number = queue.next++)
        failure.attempt(task, number, worker);
    }
  });
  failure.rethrow();
}

void HostCall::run_in_turn(const Label& label, index_t tasks, FunctionRef<void(index_t, int)> task,
                           FunctionRef<void(index_t, int)> commit) {
  // Numbers are taken in order, so a worker only ever waits for one that is running. A failed task still takes its
  // turn.
  std::atomic<index_t> next = 0;
  std::atomic<index_t> committed = 0;
  FirstFailure failure;
  run_tasks(label, smaller(workers_, tasks), [&](index_t, int worker) {
    for (index_t number = next++; number < tasks; number = next++) {
      failure.attempt(task, number, worker);
      for (index_t seen = committed; seen != number; seen = committed) committed.wait(seen);
      failure.attempt(commit, number, worker);
      ++committed;
      committed.notify_all();
    }
  });
  failure.rethrow();
}

void HostCall::run_parts(const Label& label, const Split& split, FunctionRef<void(index_t, index_t)> part) {
  run_tasks(label, split.parts(), [&](index_t number, int) { part(split.begin(number), split.end(number)); });
}

void exclusive_scan(HostCall& call, index_t* values, index_t count) {
  auto* const wrapping = reinterpret_cast<std::uint64_t*>(values);
  const Split split = Split::by_work(count, call.workers());
  std::vector<std::uint64_t> totals(static_cast<std::size_t>(split.parts()) + 1);
  call.run_tasks({"scan", "totals of parts"}, split.parts(), [&](index_t part, int) {
    totals[static_cast<std::size_t>(part) + 1] = std::reduce(wrapping + split.begin(part), wrapping + split.end(part));
  });
  std::inclusive_scan(totals.begin(), totals.end(), totals.begin());
  call.run_tasks({"scan", "running sums"}, larger(split.parts(), 1), [&](index_t part, int) {
    std::uint64_t* const first = wrapping + split.begin(part);
    std::exclusive_scan(first, wrapping + split.end(part), first, totals[static_cast<std::size_t>(part)]);
    if (split.end(part) == count) wrapping[count] = totals.back();
  });
}

}  // namespace segue::detail
