#pragma once

#include <segue/ops/require_indexed.hpp>
#include <segue/segments/segment.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class... Rest>
inline constexpr bool has_weights = false;
template <class First, class... Rest>
inline constexpr bool has_weights<First, Rest...> = AnyOperand<First>;

template <class Weights, class X>
inline constexpr bool may_weigh =
    may_be_prefix<shape_t<Weights>, shape_t<X>>() || static_count<shape_t<Weights>>() == 0;

auto unit_weights(const auto& x) { return fill_node("ones", x.shape(), index_t{1}); }

/// Weights of length 0 mean all ones, so ones make up whatever the weights lack.
template <class Weights, class X>
auto weights_for(const char* operation, const Weights& weights, const X& x) {
  if (weights.size() != 0)
    require_same_shape(operation, "weights must have x's length, or length 0", weights.extents(), x.extents());
  auto ones = fill_node("ones", shape(x.size() - weights.size()), adopt<element_t<Weights>>(operation, 1));
  return concat_node<0>("weights", weights, ones);
}

template <BadIndex Policy, class Bins, class Weights, class Extent, class... Options>
auto count_node(Name name, const Bins& bins, const Weights& weights, Extent extent, const Options&... options) {
  const op::ByUnsortedIds<Policy> by{extent, "x"};
  return reduce_groups(name, reducers::Sum<element_t<Weights>>{}, weights, Groups{bins, by, extent}, options...);
}

template <class X, class Weights, class... Rest>
auto bincount_node(const X& x, const Weights& weights, const Rest&... rest) {
  const auto extent = size_or_inferred<false>(AnyInstance{}, "bincount", x, rest...);
  constexpr BadIndex policy = bad_index_policy<BadIndex::skip, Rest...>;
  return count_node<policy>("bincount", still_below<policy, Rest...>("bincount", "x", x, extent), weights, extent,
                            rest...);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `bincount(x[, size][, options...])`: how often each value of `[0, size)` occurs. Others are ignored by default.
/// Without `size`, it is the largest value + 1.
template <class X, class... Rest>
  requires(!detail::has_weights<Rest...>)
auto bincount(const X& x, const Rest&... rest) {
  SEGUE_REQUIRE_INDEX("bincount", "x", X)
  SEGUE_REQUIRE("bincount", "x must have rank 1", detail::rank_of<X> == 1)
  SEGUE_REQUIRE_COUNT_OPTION("bincount", "size", index_t, Rest)
  {
    const auto& values = detail::to_node(x);
    auto ones = detail::unit_weights(values);
    return detail::bincount_node(values, ones, rest...);
  }
}

/// The sum of the weights for each value. Weights of length 0 mean all ones.
template <class X, detail::AnyOperand Weights, class... Rest>
auto bincount(const X& x, const Weights& weights, const Rest&... rest) {
  SEGUE_REQUIRE_INDEX("bincount", "x", X)
  SEGUE_REQUIRE("bincount", "x must have rank 1", detail::rank_of<X> == 1)
  SEGUE_REQUIRE_WEIGHTS("bincount", Weights, X)
  SEGUE_REQUIRE_COUNT_OPTION("bincount", "size", detail::element_t<Weights>, Rest)
  {
    const auto& values = detail::to_node(x);
    auto data = detail::weights_for("bincount", detail::to_node(weights), values);
    return detail::bincount_node(values, data, rest...);
  }
}

}  // namespace segue::inline SEGUE_TARGET
