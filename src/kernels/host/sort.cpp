#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <numeric>
#include <segue/kernels/host/buckets.hpp>
#include <segue/kernels/host/sort.hpp>
#include <span>
#include <utility>
#include <vector>

namespace segue::detail {
namespace {

/// Calls `put(place, position, key)` for each key.
template <class Put>
void place_keys(const Buckets& buckets, const Source<index_t>& keys, Digit digit, Put put) {
  buckets.distribute({"sort", "one stable pass over the ids"}, [&](index_t begin, index_t end, index_t* cursors) {
    BlockReader<index_t> reader(keys);
    for_each_block(begin, end, source_block, [&reader, digit, put, cursors](index_t first, index_t count) {
      const index_t* const block = reader.read(first, count);
      for (index_t i = 0; i < count; ++i) {
        const std::uint64_t key = digit.clamp(block[i]);
        put(cursors[digit.of_clamped(key)]++, first + i, key);
      }
    });
  });
}

/// Copies the keys, and tells whether that has sorted them. It gives up at the first block that falls.
bool copy_if_ascending(HostCall& call, const Source<index_t>& keys, index_t count, Digit digit, const SortedKeys& to) {
  std::atomic<bool> ascends = true;
  call.run_parts({"sort", "unless the ids ascend already"}, Split::by_work(count), [&](index_t begin, index_t end) {
    BlockReader<index_t> reader(keys);
    std::uint64_t previous = begin > 0 ? digit.clamp(*reader.read(begin - 1, 1)) : 0;
    for (index_t first = begin; first < end && ascends; first += source_block) {
      const index_t length = smaller(source_block, end - first);
      const index_t* const block = reader.read(first, length);
      bool falls = false;
      for (index_t i = 0; i < length; ++i) {
        const std::uint64_t key = digit.clamp(block[i]);
        falls |= key < std::exchange(previous, key);
        to.order.data[first + i] = first + i;
        to.keys.data[first + i] = static_cast<index_t>(key);
      }
      if (falls) ascends = false;
    }
  });
  return ascends;
}

/// An entry's number above the low bits of its id.
constexpr unsigned max_low_bits = 16;

/// Replaces the packed entries `[begin, end)` by their numbers, in the order of their ids. They wait in `room`.
void order_bucket(index_t* __restrict entries, index_t begin, index_t end, index_t* __restrict offsets, index_t ids,
                  std::uint64_t* __restrict room) {
  const auto low_bits = [](std::uint64_t entry) { return entry % (std::uint64_t{1} << max_low_bits); };
  std::fill_n(offsets, ids, 0);
  for (index_t i = 0; i < end - begin; ++i) {
    room[i] = static_cast<std::uint64_t>(entries[begin + i]);
    ++offsets[low_bits(room[i])];
  }
  std::inclusive_scan(offsets, offsets + ids, offsets, std::plus<>(), begin);
  // Backwards, so that each segment's end becomes its beginning.
  for (index_t i = end - begin; i-- > 0;)
    entries[--offsets[low_bits(room[i])]] = static_cast<index_t>(room[i] >> max_low_bits);
}

}  // namespace

SortedKeys radix_sort(HostCall& call, const Source<index_t>& keys, index_t count, std::uint64_t limit) {
  // More write streams than this no longer fit the caches, and few keys are not worth so many counters.
  const index_t max_digit_bits = count > 2048 ? 11 : 8;
  const auto bits = static_cast<index_t>(std::bit_width(limit | 1U));
  const index_t passes = ceil_div(bits, max_digit_bits);
  const auto digit_bits = static_cast<unsigned>(ceil_div(bits, passes));

  SortedKeys sorted;
  SortedKeys spare = SortedKeys::room(call, count);
  // An optimiser scatters by the rows of a sparse gradient, which ascend.
  if (copy_if_ascending(call, keys, count, Digit{limit, 0, 0}, spare)) return spare;
  for (unsigned pass = 0; pass < passes; ++pass) {
    if (pass == 1) spare = SortedKeys::room(call, count);
    const Digit digit{limit, pass * digit_bits, (std::uint64_t{1} << digit_bits) - 1};
    const Source<index_t> from = pass == 0 ? keys : Source<index_t>{sorted.keys.data, {}};
    place_keys(Buckets(call, from, count, digit), from, digit,
               [order = sorted.order.data, order_to = spare.order.data, keys_to = spare.keys.data](
                   index_t place, index_t position, std::uint64_t key) {
                 order_to[place] = order != nullptr ? order[position] : position;
                 keys_to[place] = static_cast<index_t>(key);
               });
    std::swap(spare, sorted);
  }
  return sorted;
}

EntryOrder order_by_id(HostCall& call, const Source<index_t>& ids, index_t count, index_t segments, index_t* offsets) {
  const auto limit = static_cast<std::uint64_t>(segments);
  // Buckets of about 8,000 entries stay in the cache, but more than 1,024 would be too many streams to write.
  const auto bits = [](index_t number) {
    return static_cast<index_t>(std::bit_width(static_cast<std::uint64_t>(number)));
  };
  const index_t bucket_bits = std::clamp<index_t>(bits(count) - 13, 7, 10);
  const auto shift = static_cast<unsigned>(std::clamp<index_t>(bits(segments) - bucket_bits, 0, max_low_bits));
  const Digit digit{limit, shift, ~std::uint64_t{0}};
  // Lists of 2^48 entries cannot be allocated, so an entry's number always fits above the low bits.
  const Buffer<index_t> order = call.scratch<index_t>("order", count);
  const Buffer<std::uint64_t> spare = call.scratch<std::uint64_t>("partition", count);

  const Buckets buckets(call, ids, count, digit);
  place_keys(
      buckets, ids, digit,
      [to = order.data, low = (std::uint64_t{1} << shift) - 1](index_t place, index_t position, std::uint64_t key) {
        prefetch_for_bucket(to + place);
        to[place] = static_cast<index_t>(static_cast<std::uint64_t>(position) << max_low_bits | (key & low));
      });
  // A worker keeps the room of its largest bucket, so most of the spare memory is never touched.
  std::vector<std::span<std::uint64_t>> rooms(static_cast<std::size_t>(buckets.workers()));
  buckets.for_each({"sort", "each bucket by the rest of its ids"},
                   [&](index_t bucket, index_t begin, index_t end, int worker) {
                     std::span<std::uint64_t>& room = rooms[static_cast<std::size_t>(worker)];
                     if (std::ssize(room) < end - begin) room = {spare.data + begin, spare.data + end};
                     const index_t first_id = bucket << shift;
                     order_bucket(order.data, begin, end, offsets + first_id,
                                  smaller(index_t{1} << shift, segments + 1 - first_id), room.data());
                   });
  return {order, buckets.has_key_at_limit()};
}

}  // namespace segue::detail
