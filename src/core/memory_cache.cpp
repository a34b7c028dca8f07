#include <algorithm>
#include <cstdint>
#include <exception>
#include <numeric>
#include <segue/core/memory_cache.hpp>
#include <utility>

namespace segue::detail {
namespace {

/// Each request looks at every block, so their number is bounded.
constexpr std::size_t max_blocks = 2048;
/// Up to this size a block serves any smaller request.
constexpr std::size_t small_bytes = 4096;

/// Small beside a node's memory, even if each of its cores runs a process.
constexpr std::size_t max_host_bytes = std::size_t{512} << 20U;

/// Enough for a size that goes from a tenth below its mean to a tenth above it.
index_t with_headroom(index_t length) { return length + smaller(length / 4 + 1, max_index - length); }

}  // namespace

bool MemoryCache::Entry::is_idle() const {
  return !block.owner.is_shared() && (block.has_other_users == nullptr || !block.has_other_users(block.owner));
}

MemoryCache::Block MemoryCache::take(const Kind& kind, index_t length, FunctionRef<Block(index_t)> make) {
  if (Block idle = take_idle(kind, length); idle.is_reused) return idle;
  Entry entry{kind, with_headroom(length), {}};
  if (const std::scoped_lock lock(mutex_); is_frugal_ || entry.bytes() > max_bytes_) entry.length = length;
  if (is_frugal_) release(entry.bytes());
  try {
    entry.block = make(entry.length);
  } catch (const std::exception&) {
    release();
    entry.block = make(entry.length = length);
  }
  add(entry);
  return entry.block;
}

MemoryCache::Block MemoryCache::take_idle(const Kind& kind, index_t length) {
  const std::scoped_lock lock(mutex_);
  auto best = entries_.end();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    const bool fits =
        entry->length >= length && (entry->length / kind.max_excess <= length || entry->bytes() <= small_bytes);
    if (fits && entry->kind == kind && (best == entries_.end() || entry->length <= best->length) && entry->is_idle())
      best = entry;
  }
  if (best == entries_.end()) return {};
  std::rotate(best, best + 1, entries_.end());
  entries_.back().block.is_reused = true;
  return entries_.back().block;
}

// Freeing a View waits for kernels, so these functions let their blocks go only after they have unlocked.

void MemoryCache::add(const Entry& entry) {
  std::vector<Entry> dropped;
  const std::scoped_lock lock(mutex_);
  if (max_bytes_ == 0 || entry.bytes() > max_bytes_) return;
  entries_.push_back(entry);
  auto first_kept = entries_.end();
  for (std::size_t bytes = 0, count = 0; first_kept != entries_.begin(); --first_kept) {
    bytes += first_kept[-1].bytes();
    if (bytes > max_bytes_ || ++count > max_blocks) break;
  }
  dropped.assign(entries_.begin(), first_kept);
  entries_.erase(entries_.begin(), first_kept);
}

void MemoryCache::release(std::size_t bytes) {
  std::vector<Entry> dropped;
  const std::scoped_lock lock(mutex_);
  std::vector<Entry> kept;
  kept.reserve(entries_.size());
  for (std::size_t freed = 0; const Entry& entry : entries_) {
    if (freed < bytes && entry.is_idle()) {
      freed += entry.bytes();
    } else {
      kept.push_back(entry);
    }
  }
  dropped = std::exchange(entries_, std::move(kept));
}

void MemoryCache::close() {
  std::vector<Entry> dropped;
  const std::scoped_lock lock(mutex_);
  max_bytes_ = 0;
  dropped.swap(entries_);
}

bool MemoryCache::contains(const void* address) const {
  const std::scoped_lock lock(mutex_);
  return std::any_of(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(entry.block.data) <
           entry.bytes();
  });
}

std::size_t MemoryCache::bytes_held() const {
  const std::scoped_lock lock(mutex_);
  return std::accumulate(entries_.begin(), entries_.end(), std::size_t{0},
                         [](std::size_t sum, const Entry& entry) { return sum + entry.bytes(); });
}

MemoryCache& default_cache() {
  // Room for the result and the temporaries of a call on tens of millions of entries, and a small part of a device.
  constexpr std::size_t max_bytes = std::size_t{2} << 30U;
  // Never destroyed, since Kokkos::finalize closes it, and that may run as late as any destructor.
  static auto* const cache = new MemoryCache(max_bytes);
  return *cache;
}

MemoryCache& host_result_cache() {
  static auto* const cache = new MemoryCache(max_host_bytes, true);
  return *cache;
}

MemoryCache& host_scratch_cache() {
  static auto* const cache = new MemoryCache(max_host_bytes, true);
  return *cache;
}

std::array<MemoryCache*, 3> default_caches() { return {&default_cache(), &host_result_cache(), &host_scratch_cache()}; }

}  // namespace segue::detail
