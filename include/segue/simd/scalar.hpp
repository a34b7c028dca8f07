#pragma once

// A pack is one value in each of W lanes. A pack of one lane is the plain value, so whatever is written on the
// functions of simd/ serves vector loops, scalar reads and devices alike. This header has the one-lane forms.

#include <cstdint>
#include <segue/core/element.hpp>
#include <segue/core/kokkos.hpp>
#include <segue/simd/target.hpp>
#include <type_traits>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

template <class T, int W>
struct Vector;

/// The state of a reducer that tracks two things. A pack of pairs is a pair of packs.
template <class A, class B>
struct Pair {
  A first;
  B second;
};

template <class T, int W>
struct PackOf {
  using type = std::conditional_t<W == 1, T, Vector<T, W>>;
};

template <class T, int W>
using Pack = typename PackOf<T, W>::type;

template <class A, class B, int W>
struct PackOf<Pair<A, B>, W> {
  using type = Pair<Pack<A, W>, Pack<B, W>>;
};

template <class V>
struct Unpack {
  using element = V;
  static constexpr int lanes = 1;
};
template <class T, int W>
struct Unpack<Vector<T, W>> {
  using element = T;
  static constexpr int lanes = W;
};
template <class A, class B>
struct Unpack<Pair<A, B>> {
  using element = Pair<typename Unpack<A>::element, typename Unpack<B>::element>;
  static constexpr int lanes = Unpack<A>::lanes;
};

template <class V>
using element_of = typename Unpack<V>::element;
template <class V>
inline constexpr int lanes_of = Unpack<V>::lanes;

/// A pack of `T` with as many lanes as `V`.
template <class T, class V>
using Like = Pack<T, lanes_of<V>>;

template <class T>
inline constexpr bool is_pair = false;
template <class A, class B>
inline constexpr bool is_pair<Pair<A, B>> = true;

/// The bytes of a register that one lane of `T` takes. A type with no vector form takes them all.
template <class T>
inline constexpr int lane_bytes = !Ordered<T> ? 64 : (sizeof(T) == 8 ? 8 : 4);
template <class A, class B>
inline constexpr int lane_bytes<Pair<A, B>> = lane_bytes<A> < lane_bytes<B> ? lane_bytes<B> : lane_bytes<A>;

template <class... Bytes>
constexpr int widest(int first, Bytes... rest) {
  ((first = first < rest ? rest : first), ...);
  return first;
}

/// A kernel has one lane count, at which its widest type fills a register.
template <int... LaneBytes>
inline constexpr int lanes_for = widest(1, register_bytes / widest(LaneBytes...));

template <Element T>
SEGUE_INLINE T select(bool condition, const T& a, const T& b) {
  return condition ? a : b;
}

template <Element T>
SEGUE_INLINE T lane(const T& value, int /*lane*/) {
  return value;
}

/// C++'s own conversion, for values that are known to fit.
template <class To, Element From>
SEGUE_INLINE To convert_in_range(const From& value) {
  if constexpr (Complex<To> && !Complex<From>) {
    return To(static_cast<real_t<To>>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <class To, ShortReal From>
SEGUE_INLINE To widen_short(From value) {
  return value;
}

template <ShortReal To, Ordered From>
SEGUE_INLINE To narrow_to_short(From value) {
  return value;
}

/// `value`, but the optimiser no longer knows how it was made. So no flag lets it merge that step with the next.
template <class V>
SEGUE_INLINE V opaque(V value) {
  if constexpr (lanes_of<V> > 1) {
    value.raw = opaque(value.raw);
  } else {
#if defined(__CUDA_ARCH__) || (defined(SEGUE_DEVICE_PASS) && defined(__NVPTX__))
    // ptxas fuses across an empty asm, and drops a product with 1. Adding -0 changes no value, and it keeps that.
    if constexpr (sizeof value == 4) {
      asm("add.rn.f32 %0, %0, 0f80000000;" : "+f"(value));
    } else {
      asm("add.rn.f64 %0, %0, 0d8000000000000000;" : "+d"(value));
    }
#elif defined(SEGUE_DEVICE_PASS) && defined(__AMDGCN__)
    asm("" : "+v"(value));
#elif defined(SEGUE_DEVICE_PASS)
    // SPIR-V has no portable asm, and a driver compiles it again.
    const volatile V stored = value;
    value = stored;
#elif defined(__SSE2__)
    if constexpr (sizeof value < 16 && !std::is_arithmetic_v<V>) {
      value = bits_as<V>(opaque(bits_as<double>(value)));
    } else {
      asm("" : "+v"(value));
    }
#elif defined(__aarch64__)
    asm("" : "+w"(value));
#elif defined(__powerpc64__) || defined(__s390x__) || defined(__riscv_d)
    asm("" : "+f"(value));
#else
    asm("" : "+m"(value));
#endif
  }
  return value;
}

/// Keeps -ffast-math from regrouping a formula across `value`, which is a pack of any type.
template <class V>
SEGUE_INLINE V as_written(const V& value) {
#ifdef SEGUE_FAST_MATH
  if constexpr (OneOf<element_of<V>, float, double>) return opaque(value);
#endif
  return value;
}

/// Keeps the compiler from fusing the product `value` into a later addition. It would do so in one kernel and not in
/// the next, and a value that is computed twice must come out the same.
template <class V>
SEGUE_INLINE void keep_rounded([[maybe_unused]] V& value) {
  // Only an old x86 cannot fuse. A device's pass sees the macros of its host too.
#if defined(SEGUE_DEVICE_PASS) || !defined(__SSE2__) || defined(__FMA__) || defined(__FMA4__) || \
    defined(__AVX512F__) || defined(SEGUE_FAST_MATH)
  value = opaque(value);
#endif
}

template <OneOf<float, double> T>
SEGUE_INLINE T rounded_product(T a, T b) {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
  // nvcc never fuses these, which saves the addition that `opaque` costs here.
  if constexpr (sizeof(T) == 4) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
  T result = a * b;
  keep_rounded(result);
  return result;
#endif
}

/// The address `offset` elements on, which may lie outside the allocation.
template <class T>
SEGUE_INLINE T* displaced(T* pointer, index_t offset) {
#ifdef SEGUE_DEVICE_PASS
  // Through an integer, nvcc would forget that this is global memory. A device's addresses all lie inside.
  return pointer + offset;
#else
  const auto address = reinterpret_cast<std::uintptr_t>(pointer) + static_cast<std::uintptr_t>(offset) * sizeof(T);
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
#endif
}

/// The second level takes many more requests at once than the first. So kernels fetch into it from far ahead, and into
/// the first just before a load. `both` does it in one step.
enum class Cache { first, second, both };

template <Cache Into>
SEGUE_INLINE void prefetch([[maybe_unused]] const void* address) {
#ifndef SEGUE_DEVICE_PASS
  __builtin_prefetch(address, 0, Into == Cache::second ? 2 : 3);
#endif
}

/// For a function that does nothing but prefetch. Otherwise g++ finds that it has no effect, and drops its calls.
SEGUE_INLINE void keep_call() {
#ifdef SEGUE_SIMD_BYTES
  asm volatile("" ::);
#endif
}

/// Memory up to these sizes is taken to stay in a core's own cache, and in the one that cores share.
inline constexpr index_t own_cache_bytes = index_t{1} << 20U;
inline constexpr index_t shared_cache_bytes = index_t{8} << 20U;

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE
