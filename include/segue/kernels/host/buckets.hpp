#pragma once

#include <cstdint>
#include <segue/kernels/host/source.hpp>
#include <segue/kernels/host/tasks.hpp>

namespace segue::detail {

/// Some bits of a key, once keys past `limit` have become `limit`.
struct Digit {
  std::uint64_t limit;
  unsigned shift;
  std::uint64_t mask;

  std::uint64_t clamp(index_t key) const {
    return static_cast<std::uint64_t>(key) < limit ? static_cast<std::uint64_t>(key) : limit;
  }
  std::uint64_t of_clamped(std::uint64_t key) const { return (key >> shift) & mask; }
  index_t buckets() const { return static_cast<index_t>((limit >> shift) < mask ? limit >> shift : mask) + 1; }
};

/// One pass of a stable counting sort. The result is unique, so it may be shared out by the number of threads.
class Buckets {
 public:
  /// Counts the keys. Each stands for `cost` element operations.
  Buckets(HostCall& call, const Source<index_t>& keys, index_t count, const Digit& digit, index_t cost = 1);

  bool has_key_at_limit() const { return has_key_at_limit_; }

  /// Calls `place(begin, end, cursors)` for parts of the keys. A key's place is `cursors[digit]++`.
  void distribute(const Label& label, FunctionRef<void(index_t, index_t, index_t*)> place) const;

  /// How many workers `for_each` may use.
  index_t workers() const { return smaller(call_->workers(), bucket_tasks_); }

  /// Calls `visit(bucket, begin, end, worker)` for each bucket, with the places of its keys.
  void for_each(const Label& label, FunctionRef<void(index_t, index_t, index_t, int)> visit) const;

 private:
  HostCall* call_;
  Split shares_;
  index_t buckets_;
  index_t bucket_tasks_;
  Buffer<index_t> cursors_;
  Buffer<index_t> starts_;
  bool has_key_at_limit_ = false;
};

/// Asks for the line after the one that a bucket is writing. The processor follows only a few streams by itself.
template <class T>
void prefetch_for_bucket(const T* place) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the line may lie past the array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(place) + 128), 1, 2);
}

}  // namespace segue::detail
