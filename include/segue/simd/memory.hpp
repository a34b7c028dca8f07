#pragma once

// Loads and stores of whole packs and of their first lanes. xsimd 13 has no masked ones, and a tail that goes through
// a buffer makes narrow rows several times slower.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <segue/simd/pack.hpp>

namespace segue::detail::inline SEGUE_TARGET::simd {

#ifdef SEGUE_SIMD_BYTES

#if SEGUE_SIMD_BYTES == 64

template <class Lane>
SEGUE_INLINE std::uint64_t first_bytes(int count) {
  // A pack of 64 bytes has lanes of 4 or 8, and those are masked by lane.
  return (std::uint64_t{1} << (static_cast<std::size_t>(count) * sizeof(Lane))) - 1;
}

template <class Lane, int W>
SEGUE_INLINE Raw<Lane, W> load_raw_first(const void* from, int count) {
  using Result = Raw<Lane, W>;
  const unsigned lanes = (1U << static_cast<unsigned>(count)) - 1;
  if constexpr (sizeof(Result) == 64 && W == 16) {
    return bits_as<Result>(_mm512_maskz_loadu_ps(static_cast<__mmask16>(lanes), from));
  } else if constexpr (sizeof(Result) == 64) {
    return bits_as<Result>(_mm512_maskz_loadu_pd(static_cast<__mmask8>(lanes), from));
  } else {
    return resize<Result>(_mm256_maskz_loadu_epi8(static_cast<__mmask32>(first_bytes<Lane>(count)), from));
  }
}

template <class Lane, int W>
SEGUE_INLINE void store_raw_first(void* to, Raw<Lane, W> raw, int count) {
  const unsigned lanes = (1U << static_cast<unsigned>(count)) - 1;
  if constexpr (sizeof raw == 64 && W == 16) {
    _mm512_mask_storeu_ps(to, static_cast<__mmask16>(lanes), bits_as<__m512>(raw));
  } else if constexpr (sizeof raw == 64) {
    _mm512_mask_storeu_pd(to, static_cast<__mmask8>(lanes), bits_as<__m512d>(raw));
  } else {
    _mm256_mask_storeu_epi8(to, static_cast<__mmask32>(first_bytes<Lane>(count)), resize<__m256i>(raw));
  }
}

#else

#if SEGUE_SIMD_BYTES == 32
/// A mask of `count` lanes. Reading it from a table is quicker than comparing.
template <class Lane>
SEGUE_INLINE __m256i first_bytes(int count) {
  alignas(64) static constexpr std::int64_t ones_then_zeros[8] = {-1, -1, -1, -1};
  const auto* const zeros = reinterpret_cast<const char*>(ones_then_zeros + 4);
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(zeros - count * index_t{sizeof(Lane)}));
}
#endif

template <class Lane, int W>
SEGUE_INLINE Raw<Lane, W> load_raw_first(const void* from, int count) {
  Raw<Lane, W> raw{};
#if SEGUE_SIMD_BYTES == 32
  if constexpr (sizeof raw == 32)
    return bits_as<Raw<Lane, W>>(_mm256_maskload_ps(static_cast<const float*>(from), first_bytes<Lane>(count)));
#endif
  if (count == W) {
    std::memcpy(&raw, from, sizeof raw);
    return raw;
  }
  SEGUE_UNROLL
  for (int i = 0; i < W - 1; ++i) {
    Lane value{};
    if (i < count) std::memcpy(&value, static_cast<const Lane*>(from) + i, sizeof value);
    raw[i] = value;
  }
  return raw;
}

// AVX has masked stores, but some processors take dozens of cycles for one.
template <class Lane, int W>
SEGUE_INLINE void store_raw_first(void* to, Raw<Lane, W> raw, int count) {
  if (count == W) {
    std::memcpy(to, &raw, sizeof raw);
    return;
  }
  SEGUE_UNROLL
  for (int i = 0; i < W - 1; ++i) {
    const Lane value = raw[i];
    if (i < count) std::memcpy(static_cast<Lane*>(to) + i, &value, sizeof value);
  }
}

#endif

/// How a lane of `T` lies in memory.
template <class T, int W>
using StoredLane = std::conditional_t<Boolean<T>, std::int8_t, typename Vector<T, W>::Lane>;

template <class T, int W>
SEGUE_INLINE Vector<T, W> from_stored(Raw<StoredLane<T, W>, W> raw) {
  if constexpr (Boolean<T>) {
    return Vector<T, W>::from(-raw);
  } else {
    return Vector<T, W>::from(raw);
  }
}

template <class T, int W>
SEGUE_INLINE Raw<StoredLane<T, W>, W> to_stored(Vector<T, W> vector) {
  if constexpr (Boolean<T>) {
    return -__builtin_convertvector(vector.raw, Raw<std::int8_t, W>);
  } else {
    return vector.raw;
  }
}

#endif

template <int W, class T>
SEGUE_INLINE Pack<T, W> load(const T* from) {
  if constexpr (W == 1) {
    return *from;
#ifdef SEGUE_SIMD_BYTES
  } else {
    Raw<StoredLane<T, W>, W> raw;
    std::memcpy(&raw, from, sizeof raw);
    return from_stored<T, W>(raw);
#endif
  }
}

/// Reads `count` elements and gives 0 in the other lanes.
template <int W, class T>
SEGUE_INLINE Pack<T, W> load_first(const T* from, int count) {
  if constexpr (W == 1) {
    return count > 0 ? *from : T{};
#ifdef SEGUE_SIMD_BYTES
  } else {
    return from_stored<T, W>(load_raw_first<StoredLane<T, W>, W>(from, count));
#endif
  }
}

template <class T, class V>
SEGUE_INLINE void store_first(T* to, const V& pack, int count) {
  if constexpr (lanes_of<V> == 1 || is_pair<T>) {
    for (int i = 0; i < count; ++i) to[i] = lane(pack, i);
#ifdef SEGUE_SIMD_BYTES
  } else {
    store_raw_first<StoredLane<T, lanes_of<V>>, lanes_of<V>>(to, to_stored(pack), count);
#endif
  }
}

template <class T, class V>
SEGUE_INLINE void store(T* to, const V& pack) {
  if constexpr (lanes_of<V> == 1 || is_pair<T>) {
    store_first(to, pack, lanes_of<V>);
#ifdef SEGUE_SIMD_BYTES
  } else {
    const auto raw = to_stored(pack);
    std::memcpy(static_cast<void*>(to), &raw, sizeof raw);
#endif
  }
}

/// `load_first` for a `count` that seldom changes. A masked load waits for every cache line under its register, so this
/// takes the smallest register that will do.
template <int W, class T>
SEGUE_INLINE Pack<T, W> load_short_line(const T* from, int count) {
#if SEGUE_SIMD_BYTES == 64
  if constexpr (W > 1 && W * sizeof(T) == 64) {
    if (count <= W / 4) {
      const __m128i quarter = _mm_maskz_loadu_epi8(static_cast<__mmask16>(first_bytes<T>(count)), from);
      return bits_as<Pack<T, W>>(_mm512_zextsi128_si512(quarter));
    }
    if (count <= W / 2) {
      const __m256i half = _mm256_maskz_loadu_epi8(static_cast<__mmask32>(first_bytes<T>(count)), from);
      return bits_as<Pack<T, W>>(_mm512_maskz_broadcast_i64x4(0x0f, half));
    }
  }
#elif SEGUE_SIMD_BYTES == 32
  if constexpr (W > 1 && W * sizeof(T) == 32) {
    if (count <= W / 2) {
      const __m128i mask = _mm256_castsi256_si128(first_bytes<T>(count));
      return bits_as<Pack<T, W>>(_mm256_zextps128_ps256(_mm_maskload_ps(reinterpret_cast<const float*>(from), mask)));
    }
  }
#endif
  return load_first<W>(from, count);
}

template <class T, class V>
SEGUE_INLINE void store_short_line(T* to, const V& pack, int count) {
#if SEGUE_SIMD_BYTES == 64
  if constexpr (lanes_of<V> > 1 && !is_pair<T> && lanes_of<V> * sizeof(T) == 64) {
    if (count <= lanes_of<V> / 4)
      return _mm_mask_storeu_epi8(to, static_cast<__mmask16>(first_bytes<T>(count)), resize<__m128i>(pack));
    if (count <= lanes_of<V> / 2)
      return _mm256_mask_storeu_epi8(to, static_cast<__mmask32>(first_bytes<T>(count)), resize<__m256i>(pack));
  }
#endif
  store_first(to, pack, count);
}

/// Writes `from[i] + add` for each set bit `i`, and nothing past them, and tells how many. With one lane there is one
/// bit.
template <int W, OneOf<std::int16_t, std::int32_t> T>
SEGUE_INLINE int store_chosen(T* to, std::uint64_t bits, const std::int32_t* from, std::int32_t add) {
  if constexpr (W == 1) {
    if (bits != 0) *to = static_cast<T>(*from + add);
    return static_cast<int>(bits);
  } else {
    const int count = std::popcount(bits);
#if SEGUE_SIMD_BYTES == 64
    SEGUE_UNROLL
    for (unsigned shift = 0; shift < 64; shift += 16) {
      const auto mask = static_cast<__mmask16>(bits >> shift);
      const __m512i values =
          _mm512_add_epi32(_mm512_maskz_loadu_epi32(mask, displaced(from, shift)), _mm512_set1_epi32(add));
      const __m512i chosen = _mm512_mask_compress_epi32(values, mask, values);
      const auto filled = static_cast<__mmask16>((1U << std::popcount(mask)) - 1);
      if constexpr (sizeof(T) == 4) {
        _mm512_mask_storeu_epi32(to, filled, chosen);
      } else {
        _mm256_mask_storeu_epi16(to, filled, _mm512_maskz_cvtepi32_epi16(filled, chosen));
      }
      to += std::popcount(mask);
    }
#else
    for (; bits != 0; bits &= bits - 1) *to++ = static_cast<T>(from[std::countr_zero(bits)] + add);
#endif
    return count;
  }
}

/// Writes `first + i` for each set bit `i`, and nothing past them.
SEGUE_HOST_INLINE void store_set_bits(index_t* to, std::uint64_t bits, index_t first) {
#if SEGUE_SIMD_BYTES == 64
  if (bits == 0) return;
  for (unsigned shift = 0; shift < 64; shift += 16) {
    const auto mask = static_cast<__mmask16>(bits >> shift);
    const int count = std::popcount(mask);
    const __m512i numbers = _mm512_maskz_compress_epi32(mask, bits_as<__m512i>(lane_numbers<std::int32_t, 16>()));
    const auto low = bits_as<Vector<std::int32_t, 8>>(_mm512_maskz_extracti64x4_epi64(0xf, numbers, 0));
    store_first(to, convert<index_t>(low) + (first + shift), count < 8 ? count : 8);
    if (count > 8) {
      const auto high = bits_as<Vector<std::int32_t, 8>>(_mm512_maskz_extracti64x4_epi64(0xf, numbers, 1));
      store_first(to + 8, convert<index_t>(high) + (first + shift), count - 8);
    }
    to += count;
  }
#else
  for (; bits != 0; bits &= bits - 1) *to++ = first + std::countr_zero(bits);
#endif
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
