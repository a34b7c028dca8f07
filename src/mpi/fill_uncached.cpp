#include <cstddef>
#include <cstdint>
#include <cstring>
#include <segue/mpi/fill_uncached.hpp>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace segue::detail {
namespace {

constexpr index_t line_bytes = 64;
/// Short enough that the prefetches for the next block are in flight while this one is stored.
constexpr index_t block_bytes = 4096;

index_t offset_in_line(const std::byte* address) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % line_bytes);
}

/// Parts of lines, at either end, are stored as usual. So is everything on processors other than x86.
void store_block(std::byte* to, const std::byte* from, index_t bytes) {
  index_t done = smaller((line_bytes - offset_in_line(to)) % line_bytes, bytes);
  std::memcpy(to, from, static_cast<std::size_t>(done));
#ifdef __SSE2__
  for (; bytes - done >= line_bytes; done += line_bytes) {
    for (index_t i = done; i < done + line_bytes; i += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
#endif
  std::memcpy(to + done, from + done, static_cast<std::size_t>(bytes - done));
}

}  // namespace

void fill_uncached(HostCall& call, const Label& label, void* to, index_t count, index_t element_bytes, FillBlock fill) {
  call.run_parts(label, Split::by_work(count), [&](index_t first, index_t end) {
    alignas(line_bytes) std::byte block[block_bytes];
    while (first < end) {
      std::byte* const next = static_cast<std::byte*>(to) + first * element_bytes;
      const index_t length = smaller((block_bytes - offset_in_line(next)) / element_bytes, end - first);
      fill(first, length, block);
      store_block(next, block, length * element_bytes);
      first += length;
    }
#ifdef __SSE2__
    // Otherwise other cores may see this thread's later stores before its uncached ones.
    _mm_sfence();
#endif
  });
}

}  // namespace segue::detail
