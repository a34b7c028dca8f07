#pragma once

// What a function of one entry can do with a whole row.

#include <segue/functions/reducers.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>

#include <segue/ops/elementwise_rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// Combines the numbers of a row from left to right.
template <class F, class X>
SEGUE_INLINE auto fold_row(const X& x) {
  auto result = item_at(x, 0);
  SEGUE_UNROLL
  for (int k = 1; k < count_of<X>; ++k) result = on_entries<element_t<X>, F>(result, item_at(x, k));
  return result;
}

/// Tied winners share the slope evenly, which a chain of `maximum` would not give. A NaN is a winner.
template <class F, class X>
SEGUE_INLINE auto row_extreme(const X& x) {
  using T = element_t<X>;
  if constexpr (EntryTraits<X>::order == 0 || !Real<T>) {
    return fold_row<F>(x);
  } else {
    auto result = item_at(x, 0);
    EntryRow<decltype(result.value), count_of<X>> values;
    SEGUE_UNROLL
    for (int k = 0; k < count_of<X>; ++k) values[k] = item_at(x, k).value;
    result.value = row_extreme<F>(values);
    const auto wins = values == result.value || values != values;
    result.slopes = where(wins[0], result.slopes, absent());
    SEGUE_UNROLL
    for (int k = 1; k < count_of<X>; ++k) {
      result.slopes += where(wins[k], item_at(x, k).slopes, absent());
      result.varies = result.varies || item_at(x, k).varies;
      result.is_smooth = result.is_smooth && item_at(x, k).is_smooth;
    }
    result.slopes /= fold_row<fn::Add>(cast<gradient_t<T>>(wins));
    return result;
  }
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// Inside `rowwise`: a row of these numbers. Some may be C++ scalars.
template <class... X>
constexpr auto row(const X&... x) {
  SEGUE_UNLESS_REFUSED(X...)
  SEGUE_RULE(
      "row", "it takes numbers of rowwise, at least one, and C++ scalars; stack() joins tensors",
      detail::AnyEntryValue<X...> && detail::are_entry_values_or_scalars<X...> && ((detail::rank_of<X> == 0) && ...))
  SEGUE_RULE("row", "a row has at most 32 numbers", sizeof...(X) <= detail::max_short_axis)
  SEGUE_ONE_TYPE_RULES("row", X...)
  {
    using N = typename detail::Deepest<X...>::template number_of<detail::common_t<X...>>;
    detail::EntryRow<N, static_cast<int>(sizeof...(X))> result;
    int k = 0;
    ((result[k++] = x), ...);
    return result;
  }
}

template <detail::EntryValue X>
constexpr auto sum(const X& x) {
  using T = detail::reducers::sum_t<detail::element_t<X>>;
  return cast<T>(detail::fold_row<detail::fn::Add>(cast<detail::compute_t<T>>(x)));
}

template <detail::EntryValue X>
constexpr auto mean(const X& x) {
  using T = detail::element_t<X>;
  SEGUE_ELEMENT_RULE("mean", "e", Inexact, T)
  {
    return cast<T>(segue::sum(cast<detail::compute_t<T>>(x)) / detail::count_of<X>);
  }
}

template <detail::EntryValue X>
constexpr auto max(const X& x) {
  SEGUE_ELEMENT_RULE("max", "e", Ordered, detail::element_t<X>)
  {
    return detail::row_extreme<detail::fn::Maximum>(x);
  }
}

template <detail::EntryValue X>
constexpr auto min(const X& x) {
  SEGUE_ELEMENT_RULE("min", "e", Ordered, detail::element_t<X>)
  {
    return detail::row_extreme<detail::fn::Minimum>(x);
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
