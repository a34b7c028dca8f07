#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <segue/kernels/host/tasks.hpp>
#include <vector>

namespace segue::detail {
namespace {

/// A worker's own run of tasks. Neighbouring tasks write the same huge pages, so a worker finishes its own run before
/// it helps with another.
struct alignas(64) Queue {
  std::atomic<index_t> next;
  index_t end = 0;
};

}  // namespace

void HostCall::run_tasks(const Label& label, index_t tasks, FunctionRef<void(index_t, int)> task) {
  if (tasks == 0 || !will_run(label)) return;
  if (tasks == 1) return task(0, 0);

  const auto workers = static_cast<int>(smaller(workers_, tasks));
  std::vector<Queue> queues(static_cast<std::size_t>(workers));
  for (index_t worker = 0; Queue & queue : queues) {
    queue.next = worker * tasks / workers;
    queue.end = ++worker * tasks / workers;
  }
  launch(label.text(), workers, [&](int worker) {
    for (int turn = 0; turn < workers; ++turn) {
      Queue& queue = queues[static_cast<std::size_t>((worker + turn) % workers)];
      for (index_t number = queue.next++; number < queue.end; number = queue.next++) task(number, worker);
    }
  });
}

void HostCall::run_in_turn(const Label& label, index_t tasks, FunctionRef<void(index_t, int)> task,
                           FunctionRef<void(index_t, int)> commit) {
  // Numbers are taken in order, so a worker only ever waits for one that is running.
  std::atomic<index_t> next = 0;
  std::atomic<index_t> committed = 0;
  run_tasks(label, smaller(workers_, tasks), [&](index_t, int worker) {
    for (index_t number = next++; number < tasks; number = next++) {
      task(number, worker);
      for (index_t seen = committed; seen != number; seen = committed) committed.wait(seen);
      commit(number, worker);
      ++committed;
      committed.notify_all();
    }
  });
}

void HostCall::run_shares(const Label& label, const Shares& shares, FunctionRef<void(index_t, index_t)> part) {
  run_tasks(label, shares.parts(), [&](index_t number, int) { part(shares.begin(number), shares.end(number)); });
}

void exclusive_scan(HostCall& call, index_t* values, index_t count) {
  auto* const wrapping = reinterpret_cast<std::uint64_t*>(values);
  const Shares shares = Shares::by_work(count, call.workers());
  std::vector<std::uint64_t> totals(static_cast<std::size_t>(shares.parts()) + 1);
  call.run_tasks({"scan", "totals of parts"}, shares.parts(), [&](index_t part, int) {
    totals[static_cast<std::size_t>(part) + 1] =
        std::reduce(wrapping + shares.begin(part), wrapping + shares.end(part));
  });
  std::inclusive_scan(totals.begin(), totals.end(), totals.begin());
  call.run_tasks({"scan", "running sums"}, shares.parts(), [&](index_t part, int) {
    std::uint64_t* const first = wrapping + shares.begin(part);
    std::exclusive_scan(first, wrapping + shares.end(part), first, totals[static_cast<std::size_t>(part)]);
  });
  if (!call.is_dry_run()) wrapping[count] = totals.back();
}

}  // namespace segue::detail
