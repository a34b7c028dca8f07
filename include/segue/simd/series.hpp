#pragma once

// Exponentials and logarithms for builds with -ffast-math. xsimd's depend on the order of their operations and on
// infinite constants, and that flag keeps neither. These say where the order matters.

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>
#include <segue/simd/exact.hpp>

#ifdef SEGUE_SIMD_BYTES

namespace segue::detail::inline SEGUE_TARGET::simd::series {

template <class V>
struct Format {
  using T = element_of<V>;
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Words = std::conditional_t<lanes_of<V> == 1, Word, Raw<Word, lanes_of<V>>>;

  static constexpr bool is_wide = sizeof(T) == 8;
  static constexpr Word fraction_bits = std::numeric_limits<T>::digits - 1;
  /// In a number of this size, the last bit counts ones.
  static constexpr T units = Word{1} << fraction_bits;
  static constexpr T bias = std::numeric_limits<T>::max_exponent - 1;
};

/// The first part of log(2) is so short that its product with any exponent is exact.
inline constexpr double ln2_head = 0x1.62e4p-1;
inline constexpr double ln2_tail = 0x1.7f7d1cf79abcap-20;

/// `k` must be whole, and the result a normal number.
template <class V>
SEGUE_INLINE V two_to(const V& k) {
  using F = Format<V>;
  return bits_as<V>(bits_as<typename F::Words>(opaque(V(opaque(k) + V(F::units + F::bias)))) << F::fraction_bits);
}

/// `k` and `rest` such that `exp(x)` is `2^k * (1 + rest)`.
template <class V>
SEGUE_INLINE Pair<V, V> split_exp(const V& x) {
  constexpr int terms = Format<V>::is_wide ? 13 : 7;
  const V k = nearbyint(multiply(x, constant<V>(std::numbers::log2e)));
  const V r = opaque(V(opaque(V(x - multiply(k, constant<V>(ln2_head)))) - multiply(k, constant<V>(ln2_tail))));
  V sum = constant<V>(0);
  double coefficient = 1;
  SEGUE_UNROLL
  for (int n = 2; n <= terms; ++n) coefficient /= n;
  SEGUE_UNROLL
  for (int n = terms; n >= 2; coefficient *= n--) sum = sum * r + constant<V>(coefficient);
  return {k, opaque(V(r + multiply(V(r * r), sum)))};
}

template <class V>
SEGUE_INLINE V exp(const V& x) {
  // Past this the result is 0 or infinite, and up to it half of the exponent is in range.
  const V limit = constant<V>(Format<V>::is_wide ? 1400 : 170);
  const auto [k, rest] = split_exp(select(x < -limit, V(-limit), select(x > limit, limit, x)));
  const V half = floor(multiply(k, constant<V>(0.5)));
  return multiply(multiply(opaque(V(constant<V>(1) + rest)), two_to(half)), two_to(V(k - half)));
}

template <class V>
SEGUE_INLINE V tanh(const V& x) {
  const V saturated = constant<V>(20);
  const V size = select(fabs(x) > saturated, saturated, fabs(x));
  const auto [k, rest] = split_exp(V(size + size));
  const V growth = opaque(V(multiply(two_to(k), rest) + opaque(V(two_to(k) - constant<V>(1)))));
  const V result = quotient(growth, V(growth + constant<V>(2)));
  return select(x < constant<V>(0), V(-result), result);
}

template <class V>
SEGUE_INLINE V log(const V& x) {
  using F = Format<V>;
  using Word = typename F::Word;
  constexpr int terms = F::is_wide ? 10 : 4;
  constexpr auto least = std::bit_cast<Word>(std::numbers::sqrt2_v<typename F::T> / 2);
  // x is `2^k * (1 + f)`, where `1 + f` lies within a factor of sqrt(2) of 1.
  const auto shifted = bits_as<typename F::Words>(opaque(x)) + (std::bit_cast<Word>(typename F::T{1}) - least);
  const V k =
      opaque(V(bits_as<V>(shifted >> F::fraction_bits | std::bit_cast<Word>(F::units)) - V(F::units + F::bias)));
  const V f = opaque(V(bits_as<V>((shifted & ((Word{1} << F::fraction_bits) - 1)) + least) - constant<V>(1)));

  // log(1 + f) is 2 atanh(s), and 2s is f - fs.
  const V s = quotient(f, V(f + constant<V>(2)));
  V sum = constant<V>(0);
  SEGUE_UNROLL
  for (int n = terms; n >= 1; --n) sum = (sum + constant<V>(2.0 / (2 * n + 1))) * (s * s);
  const V small = opaque(V(multiply(s, V(opaque(sum) - f)) + multiply(k, constant<V>(ln2_tail))));
  const V result = opaque(V(f + small)) + multiply(k, constant<V>(ln2_head));
  const V zero = constant<V>(0);
  return select(x > zero, result, select(x == zero, constant<V>(-plus_infinity()), constant<V>(not_a_number())));
}

/// The second term gives back what `1 + x` rounded away.
template <class V>
SEGUE_INLINE V log1p(const V& x) {
  const V one = constant<V>(1);
  const V sum = opaque(V(one + opaque(x)));
  return opaque(log(sum)) + quotient(V(x - opaque(V(sum - one))), sum);
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd::series

#endif
