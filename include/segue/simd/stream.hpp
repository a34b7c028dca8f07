#pragma once

// Stores that pass the cache, and so need not first read the lines that they overwrite. xsimd 13 has none.

#include <segue/simd/tile.hpp>

namespace segue::detail::inline SEGUE_TARGET::simd {

#if defined(SEGUE_SIMD_BYTES) && defined(__SSE2__)

/// Whether a full tile is whole registers and whole cache lines. Part of a line would go to memory by itself.
template <class T, int W, int N>
inline constexpr bool can_stream =
    RealOrInteger<T> && W * sizeof(T) == SEGUE_SIMD_BYTES && N * SEGUE_SIMD_BYTES % 64 == 0;

/// `to` must begin a cache line.
template <class T, int W, int N>
SEGUE_INLINE void stream_tile(T* to, const Tile<T, W, N>& tile, Lanes<W, N> /*lanes*/) {
  SEGUE_UNROLL
  for (int k = 0; k < N; ++k) {
    void* const place = to + index_t{k} * W;
#if SEGUE_SIMD_BYTES == 64
    _mm512_stream_si512(static_cast<__m512i*>(place), bits_as<__m512i>(tile[k]));
#elif SEGUE_SIMD_BYTES == 32
    _mm256_stream_si256(static_cast<__m256i*>(place), bits_as<__m256i>(tile[k]));
#else
    _mm_stream_si128(static_cast<__m128i*>(place), bits_as<__m128i>(tile[k]));
#endif
  }
}

/// Until a thread calls this, others may not see what it streamed.
SEGUE_INLINE void finish_streams() { _mm_sfence(); }

#else

template <class T, int W, int N>
inline constexpr bool can_stream = false;

SEGUE_INLINE void finish_streams() {}

#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
