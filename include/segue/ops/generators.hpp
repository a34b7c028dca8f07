#pragma once

// Lazy tensors that use no memory.

#include <cstdint>
#include <segue/functions/random.hpp>
#include <segue/ops/operand.hpp>
#include <segue/ops/require.hpp>
#include <type_traits>

namespace segue::inline SEGUE_TARGET {

/// `value` everywhere. The element type is `T`, or else the value's.
template <class T = void, index_t... StaticExtents, class S>
auto full(const Shape<StaticExtents...>& shape, const S& value) {
  using Element = std::conditional_t<std::is_void_v<T>, detail::scalar_t<S>, T>;
  SEGUE_REQUIRE("full", "value must be a C++ scalar that the element type can hold", detail::Adoptable<S, Element>)
  {
    return detail::fill_node("full", shape, detail::adopt<Element>("full", value));
  }
}

/// 0 everywhere, or the empty string.
template <class T, index_t... StaticExtents>
auto zeros(const Shape<StaticExtents...>& shape) {
  SEGUE_REQUIRE("zeros", "T must be a number, bool or std::string", detail::Element<T>)
  {
    return detail::fill_node("zeros", shape, T{});
  }
}

/// 1 everywhere.
template <class T, index_t... StaticExtents>
auto ones(const Shape<StaticExtents...>& shape) {
  SEGUE_REQUIRE("ones", "T must be a number or bool", detail::NumberOrBoolean<T>)
  {
    return detail::fill_node("ones", shape, detail::adopt<T>("ones", 1));
  }
}

/// 0, 1, ..., `n` - 1. Throws if the last of them does not fit `T`.
template <class T = index_t, class N>
auto arange(const N& n) {
  SEGUE_REQUIRE("arange", "T must be an integer or floating-point type", detail::RealOrInteger<T>)
  SEGUE_REQUIRE("arange", "n must be an integer or fixed<N>", detail::Size<N>)
  {
    const auto length = detail::to_extent("arange", n);
    detail::adopt<T>("arange", detail::larger(length - 1, 0));
    return detail::make_node<T>("arange", detail::op::Arange{}, shape(length));
  }
}

#define SEGUE_RANDOM(operation, Distribution)                                                           \
  SEGUE_REQUIRE(operation, "T must be a floating-point type", detail::Real<T>)                          \
  SEGUE_REQUIRE(operation, "seed must be an integer", detail::Integer<Seed>)                            \
  {                                                                                                     \
    const detail::op::Random<detail::random::Distribution<T>> random{static_cast<std::uint64_t>(seed)}; \
    return detail::make_node<T>(operation, random, shape);                                              \
  }

/// Uniform in `[0, 1)`. An element depends only on the seed and on its row-major position.
template <class T, index_t... StaticExtents, class Seed>
auto random_uniform(const Shape<StaticExtents...>& shape, const Seed& seed) {
  SEGUE_RANDOM("random_uniform", Uniform)
}

/// Standard normal. An element depends only on the seed and on its row-major position.
template <class T, index_t... StaticExtents, class Seed>
auto random_normal(const Shape<StaticExtents...>& shape, const Seed& seed) {
  SEGUE_RANDOM("random_normal", Normal)
}

}  // namespace segue::inline SEGUE_TARGET
