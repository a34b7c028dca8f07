#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <segue/core/macros.hpp>
#include <segue/kernels/host/number_keys.hpp>
#include <span>
#include <utility>

namespace segue::detail {
namespace {

/// Numbers keys in the order in which they first come.
class KeyTable {
 public:
  const std::vector<index_t>& keys() const { return keys_; }
  /// How many slots have been passed over, which keys that were made to collide drive up.
  index_t collisions() const { return collisions_; }

  /// -1 for a key that has not come.
  index_t known_number_of(index_t key) { return find(key).number; }

  /// Numbers up to a block of keys.
  void number(const index_t* keys, index_t count, index_t* numbers) {
    const Slot* const slots = slots_.data();
    const std::size_t last = slots_.size() - 1;
    const unsigned shift = 64 - bits_;
    std::size_t homes[source_block];
    for (index_t i = 0; i < count; ++i) homes[i] = hash_of(keys[i]) >> shift;
    for (index_t i = 0; i < count && last >= max_unfetched_slots; ++i) __builtin_prefetch(slots + homes[i]);
    // Nearly every key is in its own slot or the next. The others wait, so that there is no branch to mispredict.
    index_t waiting[source_block];
    index_t waiting_count = 0;
    for (index_t i = 0; i < count; ++i) {
      const index_t key = keys[i];
      const Slot slot = slots[(homes[i] + (slots[homes[i]].key != key ? 1 : 0)) & last];
      numbers[i] = slot.number;
      waiting[waiting_count] = i;
      waiting_count += static_cast<index_t>(slot.key != key) | static_cast<index_t>(slot.number < 0);
    }
    for (const index_t i : std::span(waiting, static_cast<std::size_t>(waiting_count))) {
      const index_t known = known_number_of(keys[i]);
      numbers[i] = known >= 0 ? known : add(keys[i]);
    }
  }

 private:
  static constexpr std::size_t max_unfetched_slots = 1U << 16U;

  struct Slot {
    index_t key = 0;
    index_t number = -1;
  };

  /// With one product, evenly spaced keys crowd into a few slots at some spacings.
  static std::uint64_t hash_of(index_t key) {
    constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
    const auto mixed = [](std::uint64_t bits) { return (bits ^ bits >> 32U) * golden_ratio; };
    return mixed(mixed(static_cast<std::uint64_t>(key)));
  }

  Slot& find(index_t key) {
    std::size_t place = hash_of(key) >> (64 - bits_);
    for (; slots_[place].key != key && slots_[place].number >= 0; ++collisions_)
      place = (place + 1) & (slots_.size() - 1);
    return slots_[place];
  }

  SEGUE_NOINLINE index_t add(index_t key) {
    if (keys_.size() * 3 >= slots_.size()) {
      slots_.assign(std::size_t{1} << ++bits_, Slot{});
      for (index_t number = 0; const index_t known : keys_) find(known) = {known, number++};
    }
    find(key) = {key, std::ssize(keys_)};
    keys_.push_back(key);
    return std::ssize(keys_) - 1;
  }

  unsigned bits_ = 6;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << bits_);
  std::vector<index_t> keys_;
  index_t collisions_ = 0;
};

}  // namespace

std::optional<std::vector<index_t>> number_few_keys(HostCall& call, const Source<index_t>& keys, index_t count,
                                                    bool are_unsigned, index_t* numbers) {
  // One thread merges the tables, so there are few, and each is small beside the keys.
  const Split split = Split::by_work(count, smaller(call.workers(), 8));
  const index_t max_distinct = larger(count / 16, 256);
  std::vector<KeyTable> tables(static_cast<std::size_t>(split.parts()));
  std::atomic<bool> are_too_many = false;
  call.run_tasks({"unique", "numbers the keys in private tables"}, split.parts(), [&](index_t part, int) {
    KeyTable table;
    BlockReader<index_t> reader(keys);
    for_each_block(split.begin(part), split.end(part), source_block, [&](index_t first, index_t length) {
      if (are_too_many.load(std::memory_order_relaxed)) return;
      table.number(reader.read(first, length), length, numbers + first);
      if (std::ssize(table.keys()) > max_distinct ||
          table.collisions() > 4 * (first + length - split.begin(part)) + task_grain)
        are_too_many = true;
    });
    tables[static_cast<std::size_t>(part)] = std::move(table);
  });
  if (are_too_many) return std::nullopt;

  const auto is_less = [&](index_t a, index_t b) {
    return are_unsigned ? static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b) : a < b;
  };
  std::vector<index_t> distinct;
  for (const KeyTable& table : tables) distinct.insert(distinct.end(), table.keys().begin(), table.keys().end());
  std::ranges::sort(distinct, is_less);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  call.run_tasks({"unique", "the inverse"}, split.parts(), [&](index_t part, int) {
    KeyTable& table = tables[static_cast<std::size_t>(part)];
    std::vector<index_t> places(table.keys().size());
    for (index_t place = 0; const index_t key : distinct) {
      if (const index_t number = table.known_number_of(key); number >= 0)
        places[static_cast<std::size_t>(number)] = place;
      ++place;
    }
    for (index_t i = split.begin(part), end = split.end(part); i < end; ++i)
      numbers[i] = places[static_cast<std::size_t>(numbers[i])];
  });
  return distinct;
}

}  // namespace segue::detail
