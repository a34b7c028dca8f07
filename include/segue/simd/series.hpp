#pragma once

// Exponentials and logarithms for builds with -ffast-math. xsimd's depend on the order of their operations and on
// infinite constants, and that flag keeps neither. Here every step is pinned, so a value that is computed twice has the
// same bits.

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

template <class V, class Number>
SEGUE_INLINE V plus(const V& a, const Number& b) {
  if constexpr (std::is_same_v<Number, V>) {
    return opaque(V(a + b));
  } else {
    return plus(a, constant<V>(b));
  }
}

template <class V>
SEGUE_INLINE V minus(const V& a, const V& b) {
  return opaque(V(a - b));
}

template <class V>
SEGUE_INLINE V times(const V& a, double b) {
  return multiply(a, constant<V>(b));
}

/// `k` must be whole, and the result a normal number.
template <class V>
SEGUE_INLINE V two_to(const V& k) {
  using F = Format<V>;
  return opaque(bits_as<V>(bits_as<typename F::Words>(plus(k, F::units + F::bias)) << F::fraction_bits));
}

/// `k` and `rest` such that `exp(x)` is `2^k * (1 + rest)`.
template <class V>
SEGUE_INLINE Pair<V, V> split_exp(const V& x) {
  constexpr int terms = Format<V>::is_wide ? 13 : 7;
  constexpr auto inverse_factorials = [] {
    Array<double, terms + 1> result{1};
    for (int n = 1; n <= terms; ++n) result[n] = result[n - 1] / n;
    return result;
  }();
  const V k = nearbyint(times(x, std::numbers::log2e));
  const V r = minus(minus(x, times(k, ln2_head)), times(k, ln2_tail));
  V sum = constant<V>(inverse_factorials[terms]);
  SEGUE_UNROLL
  for (int n = terms - 1; n >= 2; --n) sum = plus(multiply(sum, r), inverse_factorials[n]);
  return {k, plus(r, multiply(multiply(r, r), sum))};
}

template <class V>
SEGUE_INLINE V exp(const V& x) {
  // Past this the result is 0 or infinite, and up to it half of the exponent is in range.
  const V limit = constant<V>(Format<V>::is_wide ? 1400 : 170);
  const auto [k, rest] = split_exp(opaque(select(x < -limit, V(-limit), select(x > limit, limit, x))));
  const V half = floor(times(k, 0.5));
  return multiply(multiply(plus(rest, 1), two_to(half)), two_to(minus(k, half)));
}

template <class V>
SEGUE_INLINE V tanh(const V& x) {
  const V saturated = constant<V>(20);
  const auto [k, rest] = split_exp(times(select(fabs(x) > saturated, saturated, fabs(x)), 2));
  const V growth = plus(multiply(two_to(k), rest), plus(two_to(k), -1));
  const V result = quotient(growth, plus(growth, 2));
  return select(x < constant<V>(0), V(-result), result);
}

/// `k` and `f` such that a normal, positive `x` is `2^k * (1 + f)`, where `1 + f` lies within a factor of sqrt(2) of 1.
template <class V>
SEGUE_INLINE Pair<V, V> split_power_of_two(const V& x) {
  using F = Format<V>;
  using Word = typename F::Word;
  constexpr auto least = std::bit_cast<Word>(std::numbers::sqrt2_v<typename F::T> / 2);
  const auto shifted = bits_as<typename F::Words>(opaque(x)) + (std::bit_cast<Word>(typename F::T{1}) - least);
  return {plus(bits_as<V>(shifted >> F::fraction_bits | std::bit_cast<Word>(F::units)), -(F::units + F::bias)),
          plus(bits_as<V>((shifted & ((Word{1} << F::fraction_bits) - 1)) + least), -1)};
}

template <class V>
SEGUE_INLINE V log(const V& x) {
  constexpr int terms = Format<V>::is_wide ? 10 : 4;
  const auto [k, f] = split_power_of_two(x);

  // log(1 + f) is 2 atanh(s), and 2s is f - fs.
  const V s = quotient(f, plus(f, 2));
  const V zero = constant<V>(0);
  V sum = zero;
  SEGUE_UNROLL
  for (int n = terms; n >= 1; --n) sum = multiply(plus(sum, 2.0 / (2 * n + 1)), multiply(s, s));
  const V small = plus(multiply(s, minus(sum, f)), times(k, ln2_tail));
  const V result = plus(plus(f, small), times(k, ln2_head));
  return select(x > zero, result, select(x == zero, constant<V>(-plus_infinity()), constant<V>(not_a_number())));
}

/// The second term gives back what `1 + x` rounded away.
template <class V>
SEGUE_INLINE V log1p(const V& x) {
  const V sum = plus(opaque(x), 1);
  return plus(log(sum), quotient(minus(x, plus(sum, -1)), sum));
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd::series

#endif
