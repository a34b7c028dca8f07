#include <cstddef>
#include <cstdint>
#include <cstring>
#include <segue/mpi/past_cache.hpp>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace segue::detail {
namespace {

constexpr index_t line_bytes = 64;
/// Short enough that the prefetches for the next block are in flight while this one is stored.
constexpr index_t block_bytes = 4096;

// Neither the standard library nor xsimd 13 has these stores. Other processors get ordinary ones.
#ifdef __SSE2__
void store_line(std::byte* to, const std::byte* from) {
  for (index_t i = 0; i < line_bytes; i += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
}
void publish_lines() { _mm_sfence(); }
#else
void store_line(std::byte* to, const std::byte* from) { std::memcpy(to, from, line_bytes); }
void publish_lines() {}
#endif

index_t offset_in_line(const std::byte* address) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % line_bytes);
}

/// Parts of lines, at either end, are stored as usual.
void store_block(std::byte* to, const std::byte* from, index_t bytes) {
  index_t done = smaller((line_bytes - offset_in_line(to)) % line_bytes, bytes);
  std::memcpy(to, from, static_cast<std::size_t>(done));
  for (; bytes - done >= line_bytes; done += line_bytes) store_line(to + done, from + done);
  std::memcpy(to + done, from + done, static_cast<std::size_t>(bytes - done));
}

}  // namespace

void fill_past_cache(HostCall& call, const Label& label, void* to, index_t count, index_t element_bytes,
                     FillBlock fill) {
  call.run_shares(label, Shares::by_work(count), [&](index_t first, index_t end) {
    alignas(line_bytes) std::byte block[block_bytes];
    while (first < end) {
      std::byte* const next = static_cast<std::byte*>(to) + first * element_bytes;
      const index_t length = smaller((block_bytes - offset_in_line(next)) / element_bytes, end - first);
      fill(first, length, block);
      store_block(next, block, length * element_bytes);
      first += length;
    }
    publish_lines();
  });
}

}  // namespace segue::detail
