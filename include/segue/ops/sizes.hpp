#pragma once

// The `[n,] options...` that end many calls.

#include <segue/core/options.hpp>
#include <segue/core/shape.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class... Rest>
inline constexpr bool has_size = false;
template <class First, class... Rest>
inline constexpr bool has_size<First, Rest...> = Size<First>;

template <unsigned Mask, class... Rest>
inline constexpr bool is_size_then_options = takes_options<Mask, Rest...>;
template <unsigned Mask, Size First, class... Rest>
inline constexpr bool is_size_then_options<Mask, First, Rest...> = takes_options<Mask, Rest...>;

template <class T, class... Rest>
inline constexpr bool option_values_suit = (option_suits<Rest, T> && ...);

template <class First, class... Rest>
auto given_size(const char* operation, const First& size, const Rest&... /*options*/) {
  return to_extent(operation, size);
}

}  // namespace segue::detail::inline SEGUE_TARGET
