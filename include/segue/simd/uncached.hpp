#pragma once

// Non-temporal stores, which xsimd 13 lacks. Processors other than x86 get ordinary ones.

#include <cstddef>
#include <cstring>
#include <segue/core/index.hpp>
#include <segue/simd/target.hpp>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace segue::detail::inline SEGUE_TARGET::simd {

inline constexpr index_t line_bytes = 64;

/// Overwrites the cache line that starts at `to`, without fetching it or keeping it.
inline void store_line_uncached(std::byte* to, const std::byte* from) {
#ifdef __SSE2__
  for (index_t i = 0; i < line_bytes; i += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
#else
  std::memcpy(to, from, line_bytes);
#endif
}

/// Until this is called, other cores may see this thread's later stores before its uncached ones.
inline void publish_uncached() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
