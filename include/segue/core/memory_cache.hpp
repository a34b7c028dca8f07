#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <memory>
#include <segue/core/function_ref.hpp>
#include <segue/core/index.hpp>
#include <segue/core/owner.hpp>

namespace segue::detail {

/// Lends blocks of memory. A block comes back, to be lent again, when the last copy of its borrower's `Owner` has gone.
/// That may be on any thread, and after the cache itself has gone.
class MemoryCache {
 public:
  /// Blocks of one kind differ only in their length.
  struct Kind {
    const void* type;
    int device;
    std::size_t element_bytes;
    /// How many times too large a block may be. It is lost to other uses for as long as it is held.
    index_t max_excess = 2;
  };

  struct Block : Buffer<void> {
    bool is_reused = false;
  };

  MemoryCache() : MemoryCache(std::numeric_limits<std::size_t>::max()) {}
  /// A frugal cache adds no headroom to a block, and before it makes one it frees as many idle bytes. So it never holds
  /// more than its users once did.
  explicit MemoryCache(std::size_t max_bytes, bool is_frugal = false);
  MemoryCache(const MemoryCache&) = delete;
  MemoryCache& operator=(const MemoryCache&) = delete;
  ~MemoryCache();

  /// An idle block with room for `length` elements, or else a new one from `make`. If that throws, the idle blocks are
  /// freed and it is tried once more.
  Block take(const Kind& kind, index_t length, FunctionRef<Buffer<void>(index_t length)> make);

  bool contains(const void* address) const;
  std::size_t bytes_held() const;
  /// How often a search has looked at a block so far. Tests count this in place of time.
  std::size_t looks() const;

  /// Frees idle blocks, the longest unused first, until at least `bytes` have gone.
  void release(std::size_t bytes = std::numeric_limits<std::size_t>::max());
  /// Lets go of every block, now and from now on.
  void close();

 private:
  class Stock;

  std::shared_ptr<Stock> stock_;
  bool is_frugal_;
};

/// What calls on a device use if they are given no context.
MemoryCache& default_cache();

/// The same on a host, whose allocator keeps smaller blocks itself, but takes fresh pages for each one of this size.
inline constexpr index_t min_cached_result_bytes = index_t{4} << 20U;
/// A call frees its temporaries together, and then the allocator gives back the pages of smaller ones too.
inline constexpr index_t min_cached_scratch_bytes = index_t{1} << 20U;
// These are two, since freeing a result waits for any device, and a call that only makes temporaries must not.
MemoryCache& host_result_cache();
MemoryCache& host_scratch_cache();

std::array<MemoryCache*, 3> default_caches();

}  // namespace segue::detail
