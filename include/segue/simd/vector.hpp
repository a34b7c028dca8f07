#pragma once

// An xsimd batch always fills a register, and its masks differ by element type. A fused expression mixes types at one
// lane count, so `Vector` holds up to a register of any type, takes its operators from the compiler, and hands the
// same register to xsimd for everything else.

#include <segue/simd/scalar.hpp>

#ifdef SEGUE_SIMD_BYTES

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

// g++ 12 takes the deliberately undefined registers in its own AVX-512 intrinsics for a mistake.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET::simd {

template <class T>
using Batch = xsimd::batch<T, xsimd::SEGUE_SIMD_ARCH>;

template <std::size_t Bytes>
using SignedOfSize = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <class Lane, int W>
struct RawOf {
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias.
  typedef Lane type __attribute__((vector_size(static_cast<std::size_t>(W) * sizeof(Lane))));
};

template <class Lane, int W>
using Raw = typename RawOf<Lane, W>::type;

template <class T, int W>
struct Vector {
  /// A truth value is a whole lane of ones or zeros, as comparisons make it.
  using Lane = std::conditional_t<Boolean<T>, SignedOfSize<register_bytes / W>,
                                  std::conditional_t<ShortReal<T>, std::uint16_t, T>>;
  using Register = Raw<Lane, W>;
  using Mask = Vector<bool, W>;

  Register raw;

  Vector() = default;
  SEGUE_INLINE Vector(T value) : raw(to_lane(value) - Register{}) {}

  template <class Other>
  SEGUE_INLINE static Vector from(Other lanes) {
    Vector result;
    // The mask of a comparison of 32-bit indices, which g++ would widen in four instructions.
#if SEGUE_SIMD_BYTES == 64
    if constexpr (Boolean<T> && W == 8 && sizeof(Other) == 32) {
      result.raw = bits_as<Register>(_mm512_maskz_cvtepi32_epi64(0xff, bits_as<__m256i>(lanes)));
      return result;
    }
#elif defined(__AVX2__)
    if constexpr (Boolean<T> && W == 4 && sizeof(Other) == 16) {
      result.raw = bits_as<Register>(_mm256_cvtepi32_epi64(bits_as<__m128i>(lanes)));
      return result;
    }
#endif
    result.raw = __builtin_convertvector(lanes, Register);
    return result;
  }

  SEGUE_INLINE static Lane to_lane(T value) {
    if constexpr (Boolean<T>) {
      return value ? -1 : 0;
    } else {
      return bits_as<Lane>(value);
    }
  }

  SEGUE_INLINE friend Vector operator+(Vector a, Vector b) { return from(a.raw + b.raw); }
  SEGUE_INLINE friend Vector operator-(Vector a, Vector b) { return from(a.raw - b.raw); }
  SEGUE_INLINE friend Vector operator*(Vector a, Vector b) { return from(a.raw * b.raw); }
  SEGUE_INLINE friend Vector operator/(Vector a, Vector b) { return from(a.raw / b.raw); }
  SEGUE_INLINE friend Vector operator-(Vector a) { return from(-a.raw); }
  SEGUE_INLINE friend Vector operator&&(Vector a, Vector b) { return from(a.raw & b.raw); }
  SEGUE_INLINE friend Vector operator||(Vector a, Vector b) { return from(a.raw | b.raw); }
  SEGUE_INLINE friend Vector operator!(Vector a) { return from(~a.raw); }
  SEGUE_INLINE friend Vector operator&(Vector a, Vector b) { return from(a.raw & b.raw); }
  SEGUE_INLINE friend Vector operator^(Vector a, Vector b) { return from(a.raw ^ b.raw); }
  SEGUE_INLINE friend Vector operator|(Vector a, Vector b) { return from(a.raw | b.raw); }
  SEGUE_INLINE friend Vector operator<<(Vector a, unsigned bits) { return from(a.raw << bits); }
  SEGUE_INLINE friend Vector operator>>(Vector a, unsigned bits) { return from(a.raw >> bits); }
  SEGUE_INLINE friend Vector operator<<(Vector a, Vector bits) { return from(a.raw << bits.raw); }
  SEGUE_INLINE friend Vector operator>>(Vector a, Vector bits) { return from(a.raw >> bits.raw); }
  SEGUE_INLINE friend Mask operator==(Vector a, Vector b) { return Mask::from(a.raw == b.raw); }
  SEGUE_INLINE friend Mask operator!=(Vector a, Vector b) { return Mask::from(a.raw != b.raw); }
  SEGUE_INLINE friend Mask operator<(Vector a, Vector b) { return Mask::from(a.raw < b.raw); }
  SEGUE_INLINE friend Mask operator<=(Vector a, Vector b) { return Mask::from(a.raw <= b.raw); }
  SEGUE_INLINE friend Mask operator>(Vector a, Vector b) { return Mask::from(a.raw > b.raw); }
  SEGUE_INLINE friend Mask operator>=(Vector a, Vector b) { return Mask::from(a.raw >= b.raw); }
};

/// The first bytes of `from` as a `To`, with zeros where `from` is shorter.
template <class To, class From>
SEGUE_INLINE To resize(const From& from) {
  To to{};
  std::memcpy(static_cast<void*>(&to), &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

template <class T, int W>
SEGUE_INLINE Vector<T, W> select(Vector<bool, W> condition, Vector<T, W> a, Vector<T, W> b) {
  using Lanes = Raw<SignedOfSize<sizeof(a.raw[0])>, W>;
#if SEGUE_SIMD_BYTES == 32
  // g++ would narrow the mask in five instructions.
  if constexpr (W == 4 && sizeof(Lanes) == 16) {
    const auto wide = bits_as<__m256>(condition);
    const __m128 mask = _mm_shuffle_ps(_mm256_castps256_ps128(wide), _mm256_extractf128_ps(wide, 1), 0x88);
    return bits_as<Vector<T, W>>(_mm_blendv_ps(bits_as<__m128>(b), bits_as<__m128>(a), mask));
  }
#endif
#ifdef SEGUE_MAY_REORDER_UNSEEN
  // No pragma reaches a choice between floats, which could then take one zero for the other.
  return bits_as<Vector<T, W>>(__builtin_convertvector(condition.raw, Lanes) ? bits_as<Lanes>(a) : bits_as<Lanes>(b));
#else
  return Vector<T, W>::from(__builtin_convertvector(condition.raw, Lanes) ? a.raw : b.raw);
#endif
}

/// For integers, which have no NaN to spread, this is one instruction.
template <Integer T, int W>
SEGUE_INLINE Vector<T, W> minimum(const Vector<T, W>& a, const Vector<T, W>& b) {
  return Vector<T, W>::from(b.raw < a.raw ? b.raw : a.raw);
}

template <class T, int W>
SEGUE_INLINE T lane(const Vector<T, W>& vector, int i) {
  const typename Vector<T, W>::Lane value = vector.raw[i];
  if constexpr (Boolean<T>) {
    return value != 0;
  } else {
    return bits_as<T>(value);
  }
}

template <class T, int W>
SEGUE_INLINE Vector<T, W> lane_numbers() {
  return []<int... I>(std::integer_sequence<int, I...>) {
    return Vector<T, W>::from(Raw<T, W>{T{I}...});
  }(std::make_integer_sequence<int, W>{});
}

/// Lanes whose numbers differ only in the bit `Distance` are partners. This has the lower of each two, or the upper:
/// those of `a` in the lower places, and those of `b` in the upper ones.
template <int Distance, bool Upper, class T, int W>
SEGUE_INLINE Vector<T, W> partners(Vector<T, W> a, Vector<T, W> b) {
  return [&]<int... I>(std::integer_sequence<int, I...>) SEGUE_INLINE_LAMBDA {
    return Vector<T, W>::from(__builtin_shufflevector(
        a.raw, b.raw, ((I & Distance) != 0 ? W : 0) + (Upper ? I | Distance : I & ~Distance)...));
  }(std::make_integer_sequence<int, W>{});
}

/// The lanes of `low`, and then those of `high`.
template <class T, int W>
SEGUE_INLINE Vector<T, 2 * W> joined(Vector<T, W> low, Vector<T, W> high) {
  return [&]<int... I>(std::integer_sequence<int, I...>) SEGUE_INLINE_LAMBDA {
    return Vector<T, 2 * W>::from(__builtin_shufflevector(low.raw, high.raw, I...));
  }(std::make_integer_sequence<int, 2 * W>{});
}

/// For each of the `places`, that lane of `low` and then `high`. Places past both wrap round. The lanes have 4 bytes.
template <class T, int W>
SEGUE_INLINE Vector<T, W> lanes_at(Vector<T, W> low, Vector<T, W> high, Vector<std::int32_t, W> places) {
#if SEGUE_SIMD_BYTES == 64
  return bits_as<Vector<T, W>>(
      _mm512_permutex2var_ps(bits_as<__m512>(low), bits_as<__m512i>(places), bits_as<__m512>(high)));
#else
  using Places = Vector<std::int32_t, W>;
  using Float = std::enable_if_t<sizeof(T) == 4, float>;
  const auto within = bits_as<Batch<std::uint32_t>>(places & Places(W - 1));
  const auto from = [&](Vector<T, W> pack) SEGUE_INLINE_LAMBDA {
    return bits_as<Vector<T, W>>(xsimd::swizzle(bits_as<Batch<Float>>(pack), within));
  };
  return select((places & Places(W)) == Places(0), from(low), from(high));
#endif
}

/// Bit `i` tells whether lane `i` differs.
template <class T, int W>
SEGUE_INLINE std::uint64_t differing_lanes(Vector<T, W> a, Vector<T, W> b) {
  return (bits_as<Batch<T>>(a) != bits_as<Batch<T>>(b)).mask();
}

/// Bit `i` tells whether lane `i` of `a` is the smaller.
template <class T, int W>
SEGUE_INLINE std::uint64_t lanes_below(Vector<T, W> a, Vector<T, W> b) {
  return (bits_as<Batch<T>>(a) < bits_as<Batch<T>>(b)).mask();
}

template <int W>
SEGUE_INLINE bool any(Vector<bool, W> mask) {
  return xsimd::any(bits_as<Batch<std::int32_t>>(mask) != 0);
}

template <class To, class From, int W>
SEGUE_INLINE Vector<To, W> convert_in_range(Vector<From, W> vector) {
  if constexpr (Boolean<To>) {
    return vector != From{};
  } else if constexpr (Boolean<From>) {
    return Vector<To, W>::from(-vector.raw);
#if SEGUE_SIMD_BYTES == 64
  } else if constexpr (std::same_as<From, std::int32_t> && std::same_as<To, index_t>) {
    // Every 32-bit index passes here, and g++ would widen it in four instructions.
    return bits_as<Vector<To, W>>(_mm512_maskz_cvtepi32_epi64(0xff, bits_as<__m256i>(vector)));
  } else if constexpr (std::same_as<From, float> && std::same_as<To, double> && W == 8) {
    return bits_as<Vector<To, W>>(_mm512_maskz_cvtps_pd(0xff, bits_as<__m256>(vector)));
#elif defined(__AVX2__)
  } else if constexpr (std::same_as<From, std::int32_t> && std::same_as<To, index_t>) {
    return bits_as<Vector<To, W>>(_mm256_cvtepi32_epi64(bits_as<__m128i>(vector)));
  } else if constexpr (std::same_as<From, float> && std::same_as<To, double>) {
    return bits_as<Vector<To, W>>(_mm256_cvtps_pd(bits_as<__m128>(vector)));
#endif
  } else {
    return Vector<To, W>::from(vector.raw);
  }
}

template <class To, ShortReal From, int W>
SEGUE_INLINE Vector<To, W> widen_short(Vector<From, W> vector) {
  if constexpr (std::same_as<From, bfloat16>) {
    return bits_as<Vector<To, W>>(__builtin_convertvector(vector.raw, Raw<std::uint32_t, W>) << 16U);
#if SEGUE_SIMD_BYTES == 64
  } else if constexpr (W == 16) {
    return bits_as<Vector<To, W>>(_mm512_maskz_cvtph_ps(0xffff, bits_as<__m256i>(vector)));
#endif
  } else {
#ifdef __F16C__
    return resize<Vector<To, W>>(_mm256_cvtph_ps(resize<__m128i>(vector)));
#else
    Vector<To, W> result{};
    for (int i = 0; i < W; ++i) result.raw[i] = lane(vector, i);
    return result;
#endif
  }
}

template <ShortReal To, int W>
SEGUE_INLINE Vector<To, W> narrow_to_short(Vector<float, W> vector) {
  if constexpr (std::same_as<To, bfloat16>) {
    const auto bits = bits_as<Raw<std::uint32_t, W>>(vector);
    const auto is_nan = (bits & 0x7fff'ffffU) > 0x7f80'0000U;
    return Vector<To, W>::from((is_nan ? bits | 0x40'0000U : bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U);
#if SEGUE_SIMD_BYTES == 64
  } else if constexpr (W == 16) {
    return bits_as<Vector<To, W>>(_mm512_maskz_cvtps_ph(0xffff, bits_as<__m512>(vector), _MM_FROUND_TO_NEAREST_INT));
#endif
  } else {
#ifdef __F16C__
    return resize<Vector<To, W>>(_mm256_cvtps_ph(resize<__m256>(vector), _MM_FROUND_TO_NEAREST_INT));
#else
    Vector<To, W> result{};
    for (int i = 0; i < W; ++i) result.raw[i] = encode(HalfFormat{}, vector.raw[i]);
    return result;
#endif
  }
}

template <ShortReal To, class From, int W>
SEGUE_INLINE Vector<To, W> narrow_to_short(Vector<From, W> vector) {
  Vector<float, W> floats{};
  if constexpr (std::same_as<From, double>) {
    const auto odd = rounded_to_odd<spare_double_bits>(bits_as<Raw<std::uint64_t, W>>(vector));
    floats = convert_in_range<float>(bits_as<Vector<double, W>>(odd));
  } else if constexpr (sizeof(From) >= 4 && std::same_as<To, bfloat16>) {
    for (int i = 0; i < W; ++i) floats.raw[i] = before_rounding(lane(vector, i));
  } else {
    // An integer that a `float` cannot hold is infinite as a `float16` anyway.
    floats = convert_in_range<float>(vector);
  }
  return narrow_to_short<To>(floats);
}

template <OneOf<float, double> T, int W>
SEGUE_INLINE Vector<T, W> rounded_product(Vector<T, W> a, Vector<T, W> b) {
  auto result = a.raw * b.raw;
  keep_rounded(result);
  return Vector<T, W>::from(result);
}

template <class T>
using WholeVector = Vector<T, static_cast<int>(Batch<T>::size)>;

template <class V>
SEGUE_INLINE Batch<element_of<V>> to_batch(V pack) {
  using T = element_of<V>;
  if constexpr (lanes_of<V> == 1) {
    return bits_as<Batch<T>>(as_written(WholeVector<T>(pack)));
  } else {
    return bits_as<Batch<T>>(as_written(resize<WholeVector<T>>(pack)));
  }
}

/// Calls an xsimd function on packs of any lane count, one included, so that a value never depends on the count.
template <class F, class V, class... More>
SEGUE_INLINE V through_batch(F f, V pack, More... more) {
  auto result = bits_as<WholeVector<element_of<V>>>(f(to_batch(pack), to_batch(more)...));
  keep_rounded(result);
  return resize<V>(result);
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
SEGUE_END_PRECISE

#endif
