#pragma once

#include <segue/core/range.hpp>

namespace segue::detail {

/// Work of fewer element operations than this is not worth a task, since a launch costs about two microseconds.
inline constexpr index_t task_grain = 32768;
/// Enough to balance 64 threads.
inline constexpr index_t max_tasks = 256;

/// How many tasks some items are worth, if each stands for `cost` element operations.
constexpr index_t tasks_for(index_t items, index_t cost = 1) {
  return larger(1, smaller(items / ceil_div(task_grain, larger(cost, 1)), max_tasks));
}

/// Cuts `[0, count)` into nearly equal parts, at multiples of 64 so that no two tasks share a cache line.
class Split {
 public:
  Split(index_t count, index_t parts)
      : count_(count), part_size_(ceil_div(ceil_div(larger(count, 1), parts), 64) * 64) {}

  static Split by_work(index_t count, index_t limit = max_tasks) {
    return {count, smaller(tasks_for(count), larger(limit, 1))};
  }
  static Split by_cost(index_t count, index_t cost) { return {count, tasks_for(count, cost)}; }

  index_t parts() const { return ceil_div(count_, part_size_); }
  index_t begin(index_t part) const { return part * part_size_; }
  index_t end(index_t part) const { return begin(part) + smaller(part_size_, count_ - begin(part)); }
  Range operator[](index_t part) const { return {begin(part), end(part) - begin(part)}; }
  bool operator==(const Split&) const = default;

 private:
  index_t count_;
  index_t part_size_;
};

}  // namespace segue::detail
