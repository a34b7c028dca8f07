#pragma once

// Element-wise functions on numbers, rows and matrices.

#include <segue/functions/function.hpp>
#include <segue/rows/values.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Result, class Given, class W, class Arithmetic, class... T>
SEGUE_INLINE auto on_packs(const EntryNumber<T, W, Arithmetic>&... x) {
  using F = typename Arithmetic::template Function<Given>;
  using Y = EntryNumber<Result, W, Arithmetic>;
  if constexpr (Y::lanes == 1 || (F::template takes_packs<Result> && Y::is_packed && (Ordered<T> && ...))) {
    return Y(call_on_packs<Result>(F{}, x.pack...));
  } else {
    return [](const auto&... lanes) SEGUE_INLINE_LAMBDA {
      return Y::from_lanes([&](int i) SEGUE_INLINE_LAMBDA { return call_on_packs<Result>(F{}, lanes[i]...); });
    }(x.to_lanes()...);
  }
}

/// What a value has at position `k` of the first axis of a result of rank `Rank`, as it broadcasts.
template <int Rank, class X>
SEGUE_INLINE const auto& item_at(const X& value, [[maybe_unused]] int k) {
  if constexpr (EntryTraits<X>::rank < Rank) {
    return value;
  } else {
    return value[X::size() == 1 ? 0 : k];
  }
}

/// `F(x...)` with the element type `Result`. A number that carries derivatives applies functions itself.
template <class Result, class F, class... X>
SEGUE_INLINE auto on_entries(const X&... x) {
  constexpr int rank = simd::widest(EntryTraits<X>::rank...);
  if constexpr (rank > 0) {
    EntryRow<decltype(on_entries<Result, F>(item_at<rank>(x, 0)...)),
             simd::widest((EntryTraits<X>::rank == rank ? EntryTraits<X>::length : 0)...)>
        row;
    unrolled<decltype(row)::size()>(
        [&](int k) SEGUE_INLINE_LAMBDA { row[k] = on_entries<Result, F>(item_at<rank>(x, k)...); });
    return row;
  } else if constexpr (Deepest<X...>::order == 0) {
    return on_packs<Result, F>(x...);
  } else {
    return Deepest<X...>::template apply<Result, F>(x...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
