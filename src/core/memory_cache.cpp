#include <cstdint>
#include <exception>
#include <iterator>
#include <list>
#include <map>
#include <mutex>
#include <segue/core/memory_cache.hpp>
#include <tuple>
#include <utility>

namespace segue::detail {
namespace {

/// So that a context does not keep all the memory of very many results that were once alive together.
constexpr std::size_t max_blocks = 2048;
/// Up to this size a block serves any smaller request.
constexpr std::size_t small_bytes = 4096;

/// Small beside a node's memory, even if each of its cores runs a process.
constexpr std::size_t max_host_bytes = std::size_t{512} << 20U;

/// Enough for a size that goes from a tenth below its mean to a tenth above it.
index_t with_headroom(index_t length) { return length + smaller(length / 4 + 1, max_index - length); }

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

/// The blocks that a cache holds, idle or lent. Freeing one may wait for a device, so that is done after unlocking.
class MemoryCache::Stock : public std::enable_shared_from_this<Stock> {
 public:
  explicit Stock(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  /// Of the shortest that fit, the one that came back last.
  Block lend_idle(const Kind& kind, index_t length) {
    std::shared_ptr<Entry> entry;
    {
      const std::scoped_lock lock(mutex_);
      const Size wanted = size_of(kind, length);
      const auto shortest = idle_.lower_bound(wanted);
      if (shortest == idle_.end() || shortest->first.first != wanted.first) return {};
      if (shortest->first.second / kind.max_excess > length && shortest->second->bytes > small_bytes) return {};
      entry = *shortest->second->in_age;
      entry->while_lent = idle_.extract(shortest);
      by_age_.splice(by_age_.end(), by_age_, entry->in_age);
    }
    return {lend({weak_from_this(), std::move(entry)}), true};
  }

  Block lend_new(const Kind& kind, index_t length, Buffer<void> memory) {
    const auto entry =
        std::make_shared<Entry>(std::move(memory), static_cast<std::size_t>(length) * kind.element_bytes);
    Block block{lend({weak_from_this(), entry}), false};
    // Holds the entry until nothing can throw.
    ByAge added{entry};
    ByAge dropped;
    const std::scoped_lock lock(mutex_);
    if (max_bytes_ == 0 || entry->bytes > max_bytes_) return block;
    entry->while_lent = idle_.extract(idle_.emplace(size_of(kind, length), entry.get()));
    entry->in_addresses = by_address_.emplace(number_of(block.data), entry->bytes);
    entry->in_age = added.begin();
    entry->is_held = true;
    by_age_.splice(by_age_.end(), added);
    bytes_ += entry->bytes;
    while (bytes_ > max_bytes_ || by_age_.size() > max_blocks) let_go(*by_age_.front(), dropped);
    return block;
  }

  void release(std::size_t bytes) {
    ByAge dropped;
    const std::scoped_lock lock(mutex_);
    const std::size_t before = bytes_;
    for (auto next = by_age_.begin(); !idle_.empty() && before - bytes_ < bytes;) {
      Entry& entry = **next++;
      ++looks_;
      if (entry.while_lent.empty()) let_go(entry, dropped);
    }
  }

  void close() {
    ByAge dropped;
    const std::scoped_lock lock(mutex_);
    max_bytes_ = 0;
    while (!by_age_.empty()) let_go(*by_age_.front(), dropped);
  }

  bool contains(const void* address) const {
    const std::scoped_lock lock(mutex_);
    const auto after = by_address_.upper_bound(number_of(address));
    if (after == by_address_.begin()) return false;
    const auto& [start, bytes] = *std::prev(after);
    return number_of(address) - start < bytes;
  }

  std::size_t bytes() const { return locked(bytes_); }
  std::size_t max_bytes() const { return locked(max_bytes_); }
  std::size_t looks() const { return locked(looks_); }

 private:
  struct CountingLess {
    std::size_t* count;

    template <class T>
    bool operator()(const T& first, const T& second) const {
      ++*count;
      return first < second;
    }
  };

  struct Entry;
  /// A kind, and a length.
  using Size = std::pair<std::tuple<std::uintptr_t, int, std::size_t, index_t>, index_t>;
  using BySize = std::multimap<Size, Entry*, CountingLess>;
  using BytesByAddress = std::multimap<std::uintptr_t, std::size_t, CountingLess>;
  using ByAge = std::list<std::shared_ptr<Entry>>;

  struct Entry {
    Entry(Buffer<void> block, std::size_t block_bytes) : memory(std::move(block)), bytes(block_bytes) {}

    Buffer<void> memory;
    std::size_t bytes;
    bool is_held = false;
    ByAge::iterator in_age;
    BytesByAddress::iterator in_addresses;
    BySize::iterator in_idle;
    /// Its node of `idle_`, so that a block comes back without an allocation, which a destructor could not let fail.
    BySize::node_type while_lent;
  };

  class Loan {
   public:
    Loan(std::weak_ptr<Stock> stock, std::shared_ptr<Entry> entry)
        : stock_(std::move(stock)), entry_(std::move(entry)) {}
    Loan(Loan&&) = default;
    Loan& operator=(Loan&&) = delete;
    ~Loan() {
      if (const std::shared_ptr<Stock> stock = stock_.lock()) stock->take_back(*entry_);
    }

    void* data() const { return entry_->memory.data; }

   private:
    std::weak_ptr<Stock> stock_;
    std::shared_ptr<Entry> entry_;
  };

  static Size size_of(const Kind& kind, index_t length) {
    return {{number_of(kind.type), kind.device, kind.element_bytes, kind.max_excess}, length};
  }

  std::size_t locked(const std::size_t& member) const {
    const std::scoped_lock lock(mutex_);
    return member;
  }

  static Buffer<void> lend(Loan loan) {
    void* const data = loan.data();
    return {data, Owner::of(std::move(loan))};
  }

  void take_back(Entry& entry) {
    const std::scoped_lock lock(mutex_);
    if (!entry.is_held) return;
    const auto first_of_its_size = idle_.lower_bound(entry.while_lent.key());
    entry.in_idle = idle_.insert(first_of_its_size, std::exchange(entry.while_lent, {}));
  }

  void let_go(Entry& entry, ByAge& dropped) {
    if (entry.while_lent.empty()) idle_.erase(entry.in_idle);
    by_address_.erase(entry.in_addresses);
    bytes_ -= entry.bytes;
    entry.is_held = false;
    dropped.splice(dropped.end(), by_age_, entry.in_age);
  }

  mutable std::mutex mutex_;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  mutable std::size_t looks_ = 0;
  /// The one that was lent longest ago comes first.
  ByAge by_age_;
  BytesByAddress by_address_{CountingLess{&looks_}};
  BySize idle_{CountingLess{&looks_}};
};

MemoryCache::MemoryCache(std::size_t max_bytes, bool is_frugal)
    : stock_(std::make_shared<Stock>(max_bytes)), is_frugal_(is_frugal) {}

MemoryCache::~MemoryCache() = default;

MemoryCache::Block MemoryCache::take(const Kind& kind, index_t length, FunctionRef<Buffer<void>(index_t)> make) {
  if (Block idle = stock_->lend_idle(kind, length); idle.is_reused) return idle;
  const auto bytes_for = [&](index_t elements) { return static_cast<std::size_t>(elements) * kind.element_bytes; };
  index_t made = with_headroom(length);
  if (is_frugal_ || bytes_for(made) > stock_->max_bytes()) made = length;
  if (is_frugal_) release(bytes_for(made));
  Buffer<void> memory;
  try {
    memory = make(made);
  } catch (const std::exception&) {
    release();
    memory = make(made = length);
  }
  return stock_->lend_new(kind, made, std::move(memory));
}

bool MemoryCache::contains(const void* address) const { return stock_->contains(address); }
std::size_t MemoryCache::bytes_held() const { return stock_->bytes(); }
std::size_t MemoryCache::looks() const { return stock_->looks(); }
void MemoryCache::release(std::size_t bytes) { stock_->release(bytes); }
void MemoryCache::close() { stock_->close(); }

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
