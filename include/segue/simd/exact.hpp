#pragma once

// The functions whose results IEEE 754 fixes to the last bit, with any flags and on any processor.

#include <limits>
#include <segue/core/kokkos.hpp>
#include <segue/simd/pack.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES
#define SEGUE_EXACT_FUNCTION(name)                                                        \
  template <class V>                                                                      \
  SEGUE_INLINE V name(const V& x) {                                                       \
    if constexpr (lanes_of<V> == 1) {                                                     \
      return math::name(x);                                                               \
    } else {                                                                              \
      return through_batch([](auto b) SEGUE_INLINE_LAMBDA { return xsimd::name(b); }, x); \
    }                                                                                     \
  }
#else
#define SEGUE_EXACT_FUNCTION(name)  \
  template <class V>                \
  SEGUE_INLINE V name(const V& x) { \
    return math::name(x);           \
  }
#endif

#define SEGUE_NEON_FUNCTION(name, instruction)                                                  \
  template <class V>                                                                            \
  SEGUE_INLINE V name(const V& x) {                                                             \
    if constexpr (sizeof(element_of<V>) == 4) {                                                 \
      return through_batch([](auto b) SEGUE_INLINE_LAMBDA { return instruction##_f32(b); }, x); \
    } else {                                                                                    \
      return through_batch([](auto b) SEGUE_INLINE_LAMBDA { return instruction##_f64(b); }, x); \
    }                                                                                           \
  }

SEGUE_EXACT_FUNCTION(fabs)

// Left to themselves, compilers would estimate quotients and roots. Then 6 / 3 is less than 2, and 1 / 1e38 is 0.
#ifdef __AVX__
#define SEGUE_DIVIDE(type) "vdiv" type " {%1, %0, %0|%0, %0, %1}"
#define SEGUE_ROOT(type) "vsqrt" type " %0, %0"
#else
#define SEGUE_DIVIDE(type) "div" type " {%1, %0|%0, %1}"
#define SEGUE_ROOT(type) "sqrt" type " %0, %0"
#endif

template <class V>
SEGUE_INLINE V quotient(const V& a, const V& b) {
#if defined(SEGUE_FAST_MATH) && defined(SEGUE_SIMD_BYTES) && defined(__SSE2__)
  const auto divide = [](auto x, auto y) SEGUE_INLINE_LAMBDA {
    if constexpr (sizeof(element_of<V>) == 4) asm(SEGUE_DIVIDE("ps") : "+v"(x.data) : "v"(y.data));
    if constexpr (sizeof(element_of<V>) == 8) asm(SEGUE_DIVIDE("pd") : "+v"(x.data) : "v"(y.data));
    return x;
  };
  return through_batch(divide, a, b);
#else
  return as_written(a) / as_written(b);
#endif
}

#if (defined(SEGUE_FAST_MATH) || defined(SEGUE_MAY_REORDER_UNSEEN)) && defined(SEGUE_SIMD_BYTES) && defined(__SSE2__)

template <class V>
SEGUE_INLINE V sqrt(V a) {
  if constexpr (lanes_of<V> == 1) {
#ifdef __AVX__
    if constexpr (sizeof a == 4) asm("vsqrtss %0, %0, %0" : "+v"(a));
    if constexpr (sizeof a == 8) asm("vsqrtsd %0, %0, %0" : "+v"(a));
#else
    if constexpr (sizeof a == 4) asm(SEGUE_ROOT("ss") : "+v"(a));
    if constexpr (sizeof a == 8) asm(SEGUE_ROOT("sd") : "+v"(a));
#endif
    return a;
  } else {
    const auto root = [](auto x) SEGUE_INLINE_LAMBDA {
      if constexpr (sizeof(element_of<V>) == 4) asm(SEGUE_ROOT("ps") : "+v"(x.data));
      if constexpr (sizeof(element_of<V>) == 8) asm(SEGUE_ROOT("pd") : "+v"(x.data));
      return x;
    };
    return through_batch(root, a);
  }
}

#elif defined(SEGUE_SIMD_BYTES) && defined(__aarch64__)
// xsimd only estimates the root of a `float` here.
SEGUE_NEON_FUNCTION(sqrt, vsqrtq)
#else
SEGUE_EXACT_FUNCTION(sqrt)
#endif

#undef SEGUE_DIVIDE
#undef SEGUE_ROOT

#if defined(SEGUE_SIMD_BYTES) && defined(__SSE2__) && !defined(__SSE4_2__)

// SSE2 has no instruction to round. What xsimd puts in its place loses the sign of a zero, and -ffast-math undoes it.

/// `magnitude`, which must have no sign, with that of `x`.
template <class V>
SEGUE_INLINE V with_sign_of(const V& x, const V& magnitude) {
  using Bits = SignedOfSize<sizeof(element_of<V>)>;
  const auto join = [](auto from, auto to) SEGUE_INLINE_LAMBDA {
    const auto sign = bits_as<Batch<Bits>>(from) & std::numeric_limits<Bits>::lowest();
    return sign | bits_as<Batch<Bits>>(to);
  };
  return through_batch(join, x, magnitude);
}

template <class V>
SEGUE_INLINE V nearbyint(const V& x) {
  // From here on every number is whole, so adding it rounds.
  const V whole = constant<V>(sizeof(element_of<V>) == 4 ? 0x1p23 : 0x1p52);
  const V magnitude = fabs(x);
  return with_sign_of(x, select(magnitude < whole, V(opaque(magnitude + whole) - whole), magnitude));
}

template <class V>
SEGUE_INLINE V floor(const V& x) {
  const V nearest = nearbyint(x);
  return select(nearest > x, V(nearest - constant<V>(1)), nearest);
}

template <class V>
SEGUE_INLINE V ceil(const V& x) {
  return negate(floor(negate(x)));
}

#elif defined(SEGUE_SIMD_BYTES) && defined(__aarch64__)

// xsimd rounds through an integer here, which has no -0.
SEGUE_NEON_FUNCTION(nearbyint, vrndnq)
SEGUE_NEON_FUNCTION(floor, vrndmq)
SEGUE_NEON_FUNCTION(ceil, vrndpq)

#else

#ifdef KOKKOS_ENABLE_SYCL
// SYCL has no `nearbyint`, so its Kokkos has none. `rint` gives the same values.
template <class V>
SEGUE_INLINE V nearbyint(const V& x) {
  return sycl::rint(x);
}
#else
SEGUE_EXACT_FUNCTION(nearbyint)
#endif

SEGUE_EXACT_FUNCTION(floor)
SEGUE_EXACT_FUNCTION(ceil)

#endif

#undef SEGUE_EXACT_FUNCTION
#undef SEGUE_NEON_FUNCTION

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE
