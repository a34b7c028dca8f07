#pragma once

#include <algorithm>
#include <cstddef>
#include <segue/ops/elementwise.hpp>

#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// A string literal as a template argument.
template <std::size_t N>
struct Tag {
  char letters[N]{};

  constexpr Tag(const char (&text)[N]) { std::copy_n(text, N, letters); }
};

namespace fn {

template <Tag VariableName>
struct Variable : Marker {};

struct StopGradient : Marker {};

}  // namespace fn
}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `x` under a name by which `vjp` can differentiate. It evaluates as `x` does.
template <detail::Tag Name, class X>
auto variable(const X& x) {
  SEGUE_OPERAND_RULE("variable", "x", X)
  SEGUE_RULE("variable", "x must have floating-point elements to have a gradient", detail::Real<detail::element_t<X>>)
  {
    return detail::apply_node<detail::element_t<X>>({"variable", "Identity"}, detail::fn::Variable<Name>{},
                                                    detail::to_node(x));
  }
}

/// `e`, which gradients take for a constant.
template <class E>
auto stop_gradient(const E& e) {
  SEGUE_OPERAND_RULE("stop_gradient", "e", E)
  {
    return detail::apply_node<detail::element_t<E>>({"stop_gradient", "StopGradient"}, detail::fn::StopGradient{},
                                                    detail::to_node(e));
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
