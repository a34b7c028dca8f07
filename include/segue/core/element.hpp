#pragma once

#include <Kokkos_Complex.hpp>
#include <concepts>
#include <cstdint>
#include <segue/core/error.hpp>
#include <segue/core/float16.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace segue::detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

/// For an assertion that fails whenever its template is used.
template <class...>
inline constexpr bool never = false;

template <class T>
concept Boolean = std::same_as<T, bool>;
template <class T>
concept Integer = std::integral<T> && !Boolean<T> && sizeof(T) <= 8;
template <class T>
concept ShortReal = OneOf<T, float16, bfloat16>;
template <class T>
concept Real = OneOf<T, float, double> || ShortReal<T>;
template <class T>
concept Complex = OneOf<T, Kokkos::complex<float>, Kokkos::complex<double>>;
template <class T>
concept Text = std::same_as<T, std::string>;

template <class T>
concept Inexact = Real<T> || Complex<T>;
template <class T>
concept RealOrInteger = Real<T> || Integer<T>;
template <class T>
concept Integral = Integer<T> || Boolean<T>;
template <class T>
concept Ordered = RealOrInteger<T> || Boolean<T>;
template <class T>
concept Number = Inexact<T> || Integer<T>;
template <class T>
concept NumberOrBoolean = Number<T> || Boolean<T>;
template <class T>
concept Element = NumberOrBoolean<T> || Text<T>;

/// The type in which arithmetic on a `T` is done.
template <class T>
using compute_t = std::conditional_t<ShortReal<T>, float, std::conditional_t<Boolean<T>, std::uint8_t, T>>;

/// The type in which the gradient of a `T` is passed on.
template <class T>
using gradient_t = std::conditional_t<ShortReal<T>, float, T>;

/// The type in which blocks of a long sum are combined. Integers wrap, so they need no wider one.
template <class T>
using wide_t = std::conditional_t<Real<T>, double, std::conditional_t<Complex<T>, Kokkos::complex<double>, T>>;

template <class T>
using real_t = std::conditional_t<Complex<T>, std::conditional_t<sizeof(T) == 8, float, double>, T>;

template <class T>
constexpr const char* element_name() {
  if constexpr (Integer<T>) {
    constexpr const char* names[2][4] = {{"uint8", "uint16", "uint32", "uint64"}, {"int8", "int16", "int32", "int64"}};
    return names[std::is_signed_v<T> ? 1 : 0][sizeof(T) == 8 ? 3 : sizeof(T) / 2];
  } else if constexpr (ShortReal<T>) {
    return std::same_as<T, float16> ? "float16" : "bfloat16";
  } else if constexpr (Real<T>) {
    return sizeof(T) == 4 ? "float" : "double";
  } else if constexpr (Complex<T>) {
    return sizeof(T) == 8 ? "complex<float>" : "complex<double>";
  } else {
    return Boolean<T> ? "bool" : "string";
  }
}

/// A C++ value, as opposed to a tensor.
template <class S>
concept Scalar = Element<std::remove_cvref_t<S>> || std::is_convertible_v<const S&, std::string_view>;

/// The element type that a scalar has when no tensor gives it one.
template <class S>
using scalar_t = std::conditional_t<Element<std::remove_cvref_t<S>>, std::remove_cvref_t<S>, std::string>;

/// Whether a scalar may take the type `T`: it never loses a fraction or an imaginary part.
template <class S, class T>
concept Adoptable = Scalar<S> && (std::same_as<scalar_t<S>, T> || (std::integral<scalar_t<S>> && NumberOrBoolean<T>) ||
                                  (Real<scalar_t<S>> && Inexact<T>) || (Complex<scalar_t<S>> && Complex<T>));

inline namespace SEGUE_TARGET {

template <class T, std::integral S>
SEGUE_INLINE bool fits([[maybe_unused]] S value) {
  if constexpr (std::integral<T>) {
    const auto converted = static_cast<T>(value);
    return std::cmp_equal(+converted, +value);
  } else if constexpr (std::same_as<T, float16>) {
    // From halfway to 2^16 it would round to infinity.
    return std::cmp_less(+value, 65'520) && std::cmp_greater(+value, -65'520);
  } else {
    return true;
  }
}

template <class T, std::integral S>
[[noreturn]] SEGUE_COLD void throw_misfit(std::string_view operation, S value) {
  throw_error(operation, "the scalar " + std::to_string(+value) + " does not fit " + element_name<T>());
}

/// Gives a scalar the type `T`. Throws for an integer that does not fit.
template <class T, Adoptable<T> S>
T adopt(std::string_view operation, const S& value) {
  if constexpr (std::integral<S>) {
    if (!fits<T>(value)) throw_misfit<T>(operation, value);
  }
  if constexpr (Complex<T> && !Complex<S>) {
    return T(static_cast<real_t<T>>(value));
  } else if constexpr (ShortReal<S>) {
    return static_cast<T>(static_cast<float>(value));
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue::detail
