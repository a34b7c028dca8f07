#include <cstddef>
#include <cstdint>
#include <cstring>
#include <segue/mpi/fill_uncached.hpp>
#include <segue/simd/uncached.hpp>

namespace segue::detail {
namespace {

using simd::line_bytes;

/// Short enough that the prefetches for the next block are in flight while this one is stored.
constexpr index_t block_bytes = 4096;

index_t offset_in_line(const std::byte* address) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % line_bytes);
}

/// Parts of lines, at either end, are stored as usual.
void store_block(std::byte* to, const std::byte* from, index_t bytes) {
  index_t done = smaller((line_bytes - offset_in_line(to)) % line_bytes, bytes);
  std::memcpy(to, from, static_cast<std::size_t>(done));
  for (; bytes - done >= line_bytes; done += line_bytes) simd::store_line_uncached(to + done, from + done);
  std::memcpy(to + done, from + done, static_cast<std::size_t>(bytes - done));
}

}  // namespace

void fill_uncached(HostCall& call, const Label& label, void* to, index_t count, index_t element_bytes, FillBlock fill) {
  call.run_shares(label, Shares::by_work(count), [&](index_t first, index_t end) {
    alignas(line_bytes) std::byte block[block_bytes];
    while (first < end) {
      std::byte* const next = static_cast<std::byte*>(to) + first * element_bytes;
      const index_t length = smaller((block_bytes - offset_in_line(next)) / element_bytes, end - first);
      fill(first, length, block);
      store_block(next, block, length * element_bytes);
      first += length;
    }
    simd::publish_uncached();
  });
}

}  // namespace segue::detail
