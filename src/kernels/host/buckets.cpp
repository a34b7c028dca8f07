#include <algorithm>
#include <atomic>

#include <segue/kernels/host/buckets.hpp>
#include <utility>

namespace segue::detail {

Buckets::Buckets(HostCall& call, const Source<index_t>& keys, index_t count, const Digit& digit, index_t cost)
    : call_(&call),
      // No more counters than keys, however many threads there are.
      shares_(count, std::clamp<index_t>(count / digit.buckets(), 1, smaller(call.workers(), tasks_for(count, cost)))),
      buckets_(digit.buckets()),
      // A bucket's work goes by its keys and by the range that they could have.
      bucket_tasks_(std::clamp<index_t>(
          count / ceil_div(task_grain, cost) + static_cast<index_t>(digit.limit / task_grain), 1, buckets_)),
      cursors_(call.scratch<index_t>("bucket_cursors", shares_.parts(), buckets_)),
      starts_(call.scratch<index_t>("bucket_starts", buckets_ + 1)) {
  std::atomic<bool> at_limit = false;
  distribute({"count", "the size of each bucket"}, [&](index_t begin, index_t end, index_t* counts) {
    std::fill_n(counts, buckets_, 0);
    BlockReader<index_t> reader(keys);
    for_each_block(begin, end, source_block, [&, digit, counts](index_t first, index_t length) {
      const index_t* const block = reader.read(first, length);
      std::uint64_t largest = 0;
      for (index_t i = 0; i < length; ++i) {
        const std::uint64_t key = digit.clamp(block[i]);
        largest = std::max(largest, key);
        ++counts[digit.of_clamped(key)];
      }
      if (largest == digit.limit) at_limit.store(true, std::memory_order_relaxed);
    });
  });
  has_key_at_limit_ = at_limit;

  const index_t parts = shares_.parts();
  const index_t buckets = buckets_;
  index_t* const cursors = cursors_.data;
  index_t* const starts = starts_.data;
  detail::for_each(call, {"count", "totals of the buckets"}, buckets, [=](index_t bucket) {
    index_t total = 0;
    for (index_t part = 0; part < parts; ++part) total += std::exchange(cursors[part * buckets + bucket], total);
    starts[bucket] = total;
  });
  exclusive_scan(call, starts, buckets);
  detail::for_each(call, {"count", "each task's place in each bucket"}, buckets, [=](index_t bucket) {
    for (index_t part = 0; part < parts; ++part) cursors[part * buckets + bucket] += starts[bucket];
  });
}

void Buckets::distribute(const Label& label, FunctionRef<void(index_t, index_t, index_t*)> place) const {
  call_->run_tasks(label, shares_.parts(), [&](index_t part, int) {
    place(shares_.begin(part), shares_.end(part), cursors_.data + part * buckets_);
  });
}

void Buckets::for_each(const Label& label, FunctionRef<void(index_t, index_t, index_t, int)> visit) const {
  const index_t per_task = ceil_div(buckets_, bucket_tasks_);
  call_->run_tasks(label, ceil_div(buckets_, per_task), [&](index_t task, int worker) {
    for (index_t bucket = task * per_task; bucket < smaller((task + 1) * per_task, buckets_); ++bucket) {
      visit(bucket, starts_.data[bucket], starts_.data[bucket + 1], worker);
    }
  });
}

}  // namespace segue::detail
