#pragma once

// xsimd's longer functions, as they are. Other headers keep away the arguments that they get wrong.
//
// Each is compiled once, and not into each kernel. So it has the same bits everywhere, whichever of its products the
// compiler fuses.

#include <segue/simd/pack.hpp>

#ifdef SEGUE_SIMD_BYTES

namespace segue::detail::inline SEGUE_TARGET::simd::library {

#define SEGUE_LIBRARY_FUNCTION(name)                                     \
  template <class T>                                                     \
  SEGUE_NOINLINE __attribute__((const)) Batch<T> name##_of(Batch<T> x) { \
    return xsimd::name(x);                                               \
  }                                                                      \
  template <class V>                                                     \
  SEGUE_INLINE V name(const V& x) {                                      \
    return through_batch(name##_of<element_of<V>>, x);                   \
  }

SEGUE_LIBRARY_FUNCTION(acos)
SEGUE_LIBRARY_FUNCTION(asin)
SEGUE_LIBRARY_FUNCTION(atan)
SEGUE_LIBRARY_FUNCTION(cbrt)
SEGUE_LIBRARY_FUNCTION(erf)
SEGUE_LIBRARY_FUNCTION(erfc)
SEGUE_LIBRARY_FUNCTION(expm1)
SEGUE_LIBRARY_FUNCTION(log2)

#undef SEGUE_LIBRARY_FUNCTION

}  // namespace segue::detail::inline SEGUE_TARGET::simd::library

#endif
