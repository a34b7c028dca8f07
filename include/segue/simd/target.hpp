#pragma once

// The registers that host loops use.

#include <segue/core/target.hpp>

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
// Device compilers do not take xsimd, so host spaces run scalar tiles in the files that they compile.
#elif defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define SEGUE_SIMD_ARCH avx512bw
#define SEGUE_SIMD_BYTES 64
#elif defined(__AVX2__) && defined(__FMA__)
#define SEGUE_SIMD_ARCH fma3<xsimd::avx2>
#define SEGUE_SIMD_BYTES 32
#elif defined(__AVX__)
#define SEGUE_SIMD_ARCH avx
#define SEGUE_SIMD_BYTES 32
#elif defined(__SSE4_2__)
#define SEGUE_SIMD_ARCH sse4_2
#define SEGUE_SIMD_BYTES 16
#elif defined(__SSE2__)
#define SEGUE_SIMD_ARCH sse2
#define SEGUE_SIMD_BYTES 16
#elif defined(__aarch64__)
#define SEGUE_SIMD_ARCH neon64
#define SEGUE_SIMD_BYTES 16
#endif

namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES
inline constexpr int register_bytes = SEGUE_SIMD_BYTES;
#else
inline constexpr int register_bytes = 1;
#endif

}  // namespace segue::detail::inline SEGUE_TARGET::simd
