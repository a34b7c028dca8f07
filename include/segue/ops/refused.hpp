#pragma once

#include <segue/core/shape.hpp>
#include <segue/core/target.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// The base lets it find segue's operators.
struct Refused : Shape<> {};

template <class... X>
inline constexpr bool any_refused = (std::is_same_v<std::remove_cvref_t<X>, Refused> || ...);

/// Hides a condition's concepts from the compiler, which would explain them at length.
template <bool Condition>
inline constexpr bool holds = Condition;

}  // namespace segue::detail::inline SEGUE_TARGET
