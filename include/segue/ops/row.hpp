#pragma once

// What a function of one entry can do with a whole row.

#include <segue/functions/reducers.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/require_elementwise.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Combines the numbers of a row from left to right.
template <class F, class X>
SEGUE_INLINE auto fold_row(const X& x) {
  auto result = number_at(x, 0);
  unrolled<count_of<X> - 1>(
      [&](int k) SEGUE_INLINE_LAMBDA { result = on_entries<element_t<X>, F>(result, number_at(x, k + 1)); });
  return result;
}

/// Tied winners split the slope evenly, which a chain of `maximum` would not give. A NaN is a winner.
template <class F, class X>
SEGUE_INLINE auto row_extreme(const X& x) {
  using T = element_t<X>;
  if constexpr (EntryTraits<X>::order == 0 || !Real<T>) {
    return fold_row<F>(x);
  } else {
    const auto extreme = on_entries<T, fn::Frozen>(fold_row<F>(x));
    const auto wins = x == extreme || x != x;
    using G = gradient_t<T>;
    const auto mean = fold_row<fn::Add>(where(wins, cast<G>(x), 0)) / fold_row<fn::Add>(cast<G>(wins));
    return on_entries<T, fn::WithSlopeOf>(extreme, cast<T>(mean));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// Inside `rowwise`: a row of these numbers. Some may be C++ scalars.
template <class... X>
SEGUE_ANYWHERE auto row(const X&... x) {
  SEGUE_UNLESS_REFUSED(X...)
  SEGUE_REQUIRE(
      "row", "it takes numbers of rowwise, at least one, and C++ scalars; stack() joins tensors",
      detail::AnyEntryValue<X...> && detail::are_entry_values_or_scalars<X...> && ((detail::rank_of<X> == 0) && ...))
  SEGUE_REQUIRE("row", "a row has at most 32 numbers", sizeof...(X) <= detail::max_short_axis)
  SEGUE_REQUIRE_ONE_TYPE("row", X...)
  {
    using N = typename detail::Deepest<X...>::template number_of<detail::common_t<X...>>;
    detail::EntryRow<N, static_cast<int>(sizeof...(X))> result;
    int k = 0;
    ((result[k++] = x), ...);
    return result;
  }
}

/// Inside `rowwise`: the sum of the numbers of a row or a matrix.
template <detail::EntryValue X>
SEGUE_ANYWHERE auto sum(const X& x) {
  using T = detail::reducers::sum_t<detail::element_t<X>>;
  return cast<T>(detail::fold_row<detail::fn::Add>(cast<detail::compute_t<T>>(x)));
}

/// Inside `rowwise`: the mean of the numbers of a row or a matrix.
template <detail::EntryValue X>
SEGUE_ANYWHERE auto mean(const X& x) {
  using T = detail::element_t<X>;
  SEGUE_REQUIRE_ELEMENT("mean", "e", Inexact, T)
  {
    return cast<T>(segue::sum(cast<detail::compute_t<T>>(x)) / detail::count_of<X>);
  }
}

/// Inside `rowwise`: the largest of the numbers of a row or a matrix.
template <detail::EntryValue X>
SEGUE_ANYWHERE auto max(const X& x) {
  SEGUE_REQUIRE_ELEMENT("max", "e", Ordered, detail::element_t<X>)
  {
    return detail::row_extreme<detail::fn::Maximum>(x);
  }
}

/// Inside `rowwise`: the smallest of the numbers of a row or a matrix.
template <detail::EntryValue X>
SEGUE_ANYWHERE auto min(const X& x) {
  SEGUE_REQUIRE_ELEMENT("min", "e", Ordered, detail::element_t<X>)
  {
    return detail::row_extreme<detail::fn::Minimum>(x);
  }
}

}  // namespace segue::inline SEGUE_TARGET
