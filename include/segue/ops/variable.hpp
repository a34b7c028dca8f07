#pragma once

#include <algorithm>
#include <cstddef>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A string literal as a template argument.
template <std::size_t N>
struct Tag {
  char letters[N]{};

  constexpr Tag(const char (&text)[N]) { std::copy_n(text, N, letters); }
};

/// Whether a name is that of the upstream by which `jvp` differentiates a gradient. It begins with a null character.
template <Tag Name>
inline constexpr bool is_upstream_name = sizeof(Name.letters) > 1 && Name.letters[0] == '\0';

namespace fn {

template <Tag VariableName>
struct Variable : Marker {
  static constexpr bool is_variable = true;
};

struct StopGradient : Marker {
  static constexpr Slope slope_kind = Slope::zero;
};

}  // namespace fn
}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `x` under a name by which `vjp` can differentiate. It evaluates as `x` does.
template <detail::Tag Name, class X>
auto variable(const X& x) {
  SEGUE_REQUIRE_OPERAND("variable", "x", X)
  SEGUE_REQUIRE("variable", "x must have floating-point elements to have a gradient",
                detail::Real<detail::element_t<X>>)
  {
    return detail::apply_node<detail::element_t<X>>("variable", detail::fn::Variable<Name>{}, detail::to_node(x));
  }
}

/// `e`, which gradients take for a constant.
template <class E>
auto stop_gradient(const E& e) {
  SEGUE_REQUIRE_OPERAND("stop_gradient", "e", E)
  {
    return detail::apply_node<detail::element_t<E>>("stop_gradient", detail::fn::StopGradient{}, detail::to_node(e));
  }
}

}  // namespace segue::inline SEGUE_TARGET
