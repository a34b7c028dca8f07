#pragma once

// Lazy tensors that use no memory.

#include <cstdint>
#include <segue/functions/random.hpp>
#include <segue/ops/operand.hpp>
#include <type_traits>

#include <segue/ops/rules.hpp>

namespace segue::inline SEGUE_TARGET {

/// `value` everywhere. The element type is `T`, or else the value's.
template <class T = void, index_t... StaticExtents, class S>
auto full(const Shape<StaticExtents...>& shape, const S& value) {
  using Element = std::conditional_t<std::is_void_v<T>, detail::scalar_t<S>, T>;
  SEGUE_RULE("full", "value must be a C++ scalar that the element type can hold", detail::Adoptable<S, Element>)
  {
    return detail::fill_node({"full", "Fill"}, shape, detail::adopt<Element>("full", value));
  }
}

template <class T, index_t... StaticExtents>
auto zeros(const Shape<StaticExtents...>& shape) {
  SEGUE_RULE("zeros", "T must be a number, bool or std::string", detail::Element<T>)
  {
    return detail::fill_node({"zeros", "Fill"}, shape, T{});
  }
}

template <class T, index_t... StaticExtents>
auto ones(const Shape<StaticExtents...>& shape) {
  SEGUE_RULE("ones", "T must be a number or bool", detail::NumberOrBoolean<T>)
  {
    return detail::fill_node({"ones", "Fill"}, shape, detail::adopt<T>("ones", 1));
  }
}

/// 0, 1, ..., `n` - 1. Throws if the last of them does not fit `T`.
template <class T = index_t, class N>
auto arange(const N& n) {
  SEGUE_RULE("arange", "T must be an integer or floating-point type", detail::RealOrInteger<T>)
  SEGUE_RULE("arange", "n must be an integer or fixed<N>", detail::Size<N>)
  {
    const auto length = detail::to_extent("arange", n);
    detail::adopt<T>("arange", detail::larger(length - 1, 0));
    return detail::make_node<T>({"arange", "Range"}, detail::op::Arange{}, shape(length));
  }
}

#define SEGUE_RANDOM(function, tensorflow, Distribution)                                                  \
  template <class T, index_t... StaticExtents, class Seed>                                                \
  auto function(const Shape<StaticExtents...>& shape, const Seed& seed) {                                 \
    SEGUE_RULE(#function, "T must be a floating-point type", detail::Real<T>)                             \
    SEGUE_RULE(#function, "seed must be an integer", detail::Integer<Seed>)                               \
    {                                                                                                     \
      const detail::op::Random<detail::random::Distribution<T>> random{static_cast<std::uint64_t>(seed)}; \
      return detail::make_node<T>({#function, tensorflow}, random, shape);                                \
    }                                                                                                     \
  }

// An element depends only on the seed and on its row-major position.
SEGUE_RANDOM(random_uniform, "StatelessRandomUniform", Uniform)
SEGUE_RANDOM(random_normal, "StatelessRandomNormal", Normal)

#undef SEGUE_RANDOM

}  // namespace segue::inline SEGUE_TARGET

#include <segue/ops/end_rules.hpp>
