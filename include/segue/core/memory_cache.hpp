#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <mutex>
#include <segue/core/function_ref.hpp>
#include <segue/core/index.hpp>
#include <segue/core/owner.hpp>
#include <vector>

namespace segue::detail {

/// Keeps a share of each block that it hands out. A block is idle, and is handed out again, once no other share is
/// left.
class MemoryCache {
 public:
  /// Blocks of one kind differ only in their length.
  struct Kind {
    const void* type;
    int device;
    std::size_t element_bytes;
    /// How many times too large a block may be. It is lost to other uses for as long as it is held.
    index_t max_excess = 2;

    bool operator==(const Kind&) const = default;
  };

  struct Block : Buffer<void> {
    /// For memory that is shared in a way of its own, as a View's is.
    bool (*has_other_users)(const Owner& owner) = nullptr;
    bool is_reused = false;
  };

  MemoryCache() = default;
  /// A frugal cache adds no headroom to a block, and before it makes one it frees as many idle bytes. So it never holds
  /// more than its users once did.
  explicit MemoryCache(std::size_t max_bytes, bool is_frugal = false) : max_bytes_(max_bytes), is_frugal_(is_frugal) {}

  /// An idle block with room for `length` elements, or else a new one from `make`. If that throws, the idle blocks are
  /// freed and it is tried once more.
  Block take(const Kind& kind, index_t length, FunctionRef<Block(index_t length)> make);

  bool contains(const void* address) const;
  std::size_t bytes_held() const;

  /// Frees idle blocks, the longest unused first, until at least `bytes` have gone.
  void release(std::size_t bytes = std::numeric_limits<std::size_t>::max());
  /// Lets go of every block, now and from now on.
  void close();

 private:
  struct Entry {
    Kind kind;
    index_t length;
    Block block;

    std::size_t bytes() const { return static_cast<std::size_t>(length) * kind.element_bytes; }
    bool is_idle() const;
  };

  Block take_idle(const Kind& kind, index_t length);
  void add(const Entry& entry);

  mutable std::mutex mutex_;
  std::size_t max_bytes_ = std::numeric_limits<std::size_t>::max();
  bool is_frugal_ = false;
  /// The one that was handed out longest ago comes first.
  std::vector<Entry> entries_;
};

/// What calls on a device use if they are given no context.
MemoryCache& default_cache();

/// The same on a host, whose allocator keeps smaller blocks itself, but takes fresh pages for each one of this size.
inline constexpr index_t min_host_cached_bytes = index_t{16} << 20U;
// These are two, since freeing a result waits for every instance, and a call that only makes temporaries must not.
MemoryCache& host_result_cache();
MemoryCache& host_scratch_cache();

std::array<MemoryCache*, 3> default_caches();

}  // namespace segue::detail
