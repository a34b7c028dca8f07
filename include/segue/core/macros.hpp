#pragma once

// KOKKOS_FUNCTION for headers that src/ includes, which must not bring in Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define SEGUE_FUNCTION __attribute__((host)) __attribute__((device))
#else
#define SEGUE_FUNCTION
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define SEGUE_DEVICE_PASS
#endif

// Without optimisation, forced inlining would only make the build slow. No macro tells -Og from -O3, so a user may say.
#ifndef SEGUE_FORCE_INLINE
#ifdef __OPTIMIZE__
#define SEGUE_FORCE_INLINE 1
#else
#define SEGUE_FORCE_INLINE 0
#endif
#endif

#if SEGUE_FORCE_INLINE
#define SEGUE_INLINE_LAMBDA __attribute__((always_inline))
#else
#define SEGUE_INLINE_LAMBDA
#endif

/// For the small functions that make up a kernel's inner loop, on the host and on a device.
#define SEGUE_INLINE SEGUE_FUNCTION inline SEGUE_INLINE_LAMBDA
/// For a public function that also takes the numbers of `rowwise`. `constexpr` lets a device call it.
#define SEGUE_ANYWHERE SEGUE_INLINE_LAMBDA constexpr
#define SEGUE_HOST_INLINE inline SEGUE_INLINE_LAMBDA
/// For a function outside SEGUE_TARGET that may use its instructions, so that the linker has no copy to share.
#define SEGUE_HOST_UNSHARED inline __attribute__((always_inline))
#define SEGUE_UNSHARED SEGUE_FUNCTION SEGUE_HOST_UNSHARED
#define SEGUE_NOINLINE __attribute__((noinline))
/// For code that is compiled for many types and runs once for each node. It is optimised for size, which is quicker.
#define SEGUE_COLD __attribute__((noinline, cold))

// A user's function is not marked for inlining. `SEGUE_FLATTEN` is for the function that it is compiled into, and
// `SEGUE_CALLS_USER` for those on the way to it. nvcc inlines everything anyway. On any device a call
// would pass its rows through memory.
//
// The rest is what each compiler needs to keep a tape in registers. g++ inlines a user's function early enough only
// through functions that are not forced inline. clang forces functions inline before it simplifies them, which is slow,
// and it simplifies the result only once. A `static` function with one caller gets a round of its own, as one that is
// not forced inline does with nvcc.
#if !SEGUE_FORCE_INLINE || defined(__CUDACC__)
#define SEGUE_FLATTEN SEGUE_FUNCTION
#define SEGUE_CALLS_USER SEGUE_INLINE
#define SEGUE_FILLS_TAPE SEGUE_FUNCTION inline
#define SEGUE_SIMPLIFY_FIRST SEGUE_INLINE
#elif defined(__clang__)
#ifdef SEGUE_DEVICE_PASS
#define SEGUE_FLATTEN SEGUE_FUNCTION __attribute__((flatten))
#else
#define SEGUE_FLATTEN SEGUE_FUNCTION __attribute__((flatten, noinline))
#endif
#define SEGUE_CALLS_USER SEGUE_INLINE __attribute__((flatten))
#define SEGUE_FILLS_TAPE static SEGUE_FUNCTION __attribute__((flatten))
#define SEGUE_SIMPLIFY_FIRST SEGUE_FUNCTION inline
#else
#define SEGUE_FLATTEN __attribute__((flatten, noinline))
#define SEGUE_CALLS_USER inline
#define SEGUE_FILLS_TAPE inline __attribute__((flatten))
#define SEGUE_SIMPLIFY_FIRST SEGUE_INLINE
#endif

// The flags that let a compiler regroup arithmetic, estimate quotients or take every value for finite.
#if !defined(SEGUE_FAST_MATH) && \
    (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__)
#define SEGUE_FAST_MATH 1
#endif

// icpx reorders arithmetic by default, and clang does with flags that define no macro. So these two enclose each header
// that computes with floats. They do not reach code from other headers, such as xsimd's, nor `-x` and `?:`.
#if defined(__clang__) && !defined(__NVCC__)
#define SEGUE_MAY_REORDER_UNSEEN 1  // NOLINT(modernize-macro-to-enum): core/target.hpp pastes it into a name.
#define SEGUE_FLOAT_CONTROL(pragma)                                                                          \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-pragmas\"") _Pragma(pragma) \
      _Pragma("clang diagnostic pop")
#define SEGUE_BEGIN_PRECISE SEGUE_FLOAT_CONTROL("float_control(precise, on, push)")
#define SEGUE_END_PRECISE SEGUE_FLOAT_CONTROL("float_control(pop)")
#else
#define SEGUE_BEGIN_PRECISE
#define SEGUE_END_PRECISE
#endif

// By default icpx also makes `main` flush subnormal numbers to zero, which its user has not asked for.
#if defined(__INTEL_LLVM_COMPILER) && !defined(SEGUE_FAST_MATH)
#define SEGUE_UNDO_FLUSHING 1
#endif

// Short loops of a fixed length must unroll at -O2 too, or their arrays stay out of registers.
#if defined(__CUDA_ARCH__) || (defined(SEGUE_DEVICE_PASS) && SEGUE_FORCE_INLINE)
#define SEGUE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__)
#define SEGUE_UNROLL
#else
#define SEGUE_UNROLL _Pragma("GCC unroll 16")
#endif

// The same for any length that is known by the time that the loop is optimised.
#if defined(__CUDACC__) || !SEGUE_FORCE_INLINE
#define SEGUE_UNROLL_FULLY
#elif defined(__clang__)
#define SEGUE_UNROLL_FULLY _Pragma("unroll")
#else
#define SEGUE_UNROLL_FULLY _Pragma("GCC unroll 1024")
#endif

// For a loop that has been unrolled by hand as far as a device's registers allow.
#ifdef SEGUE_DEVICE_PASS
#define SEGUE_KEEP_LOOP _Pragma("unroll 1")
#else
#define SEGUE_KEEP_LOOP
#endif
