#pragma once

// Element-wise functions on numbers and rows. Slopes follow the rules of grad/pull_back_elementwise.hpp, which serve in
// both directions since an element-wise function mixes no elements. Those rules are written with the public functions,
// so they are found when a call is compiled, and not included here.

#include <segue/functions/logic.hpp>
#include <segue/functions/math.hpp>
#include <segue/rows/values.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class Result, class F, class... X>
SEGUE_INLINE auto on_entries(const X&... x);

template <class Result, class F, class W, class... T>
SEGUE_INLINE EntryNumber<Result, W> on_packs(const EntryNumber<T, W>&... x) {
  using Y = EntryNumber<Result, W>;
  if constexpr (Y::lanes == 1 || (F::template takes_packs<Result> && Y::is_packed && (Ordered<T> && ...))) {
    return Y(call_on_packs<Result>(F{}, x.pack...));
  } else {
    return [](const auto&... lanes) SEGUE_INLINE_LAMBDA {
      return Y::from_lanes([&](int i) SEGUE_INLINE_LAMBDA { return call_on_packs<Result>(F{}, lanes[i]...); });
    }(x.to_lanes()...);
  }
}

/// A number without its slopes for derivative number `Order`. A C++ scalar has become a number that never had any.
template <int Order, class X>
SEGUE_INLINE const auto& without_slopes(const X& x) {
  if constexpr (EntryTraits<X>::order == Order) {
    return x.value;
  } else {
    return x;
  }
}

struct NoSlopes {};

template <class A, class... Rest>
SEGUE_INLINE auto add_slopes(const A& a, const Rest&... rest) {
  if constexpr ((std::is_same_v<Rest, NoSlopes> && ...)) {
    return a;
  } else if constexpr (std::is_same_v<A, NoSlopes>) {
    return add_slopes(rest...);
  } else {
    return a + add_slopes(rest...);
  }
}

template <int Order, class X>
SEGUE_INLINE bool varies([[maybe_unused]] const X& x) {
  if constexpr (EntryTraits<X>::order == Order) return x.varies;
  return false;
}

template <int Order, class X>
SEGUE_INLINE bool is_smooth([[maybe_unused]] const X& x) {
  if constexpr (EntryTraits<X>::order == Order) return x.is_smooth;
  return true;
}

/// The same for `F(a, others...)`. A power below 2 has a slope of 0 at 0, and yet outgrows a square.
template <int Order, class F, class A, class... Others>
SEGUE_INLINE bool gives_smooth([[maybe_unused]] const A& a, [[maybe_unused]] const Others&... others) {
  if constexpr (std::is_same_v<F, fn::Power> && ((EntryTraits<Others>::order == 0) && ...) &&
                Real<typename EntryTraits<A>::element>) {
    return ((simd::lane(others.pack, 0) >= 2) && ...);
  } else if constexpr (OneOf<F, fn::Square, fn::Sqrt, fn::Abs, fn::Power>) {
    return std::is_same_v<F, fn::Square>;
  } else {
    return (is_smooth<Order>(a) && ... && is_smooth<Order>(others));
  }
}

/// What `argument`, number `I` of the arguments `x`, adds to the slopes of `y = F(x...)`.
template <int I, int Order, class F, class Argument, class Y, class... X>
SEGUE_INLINE auto slopes_through(const Argument& argument, [[maybe_unused]] const Y& y,
                                 [[maybe_unused]] const X&... x) {
  using Result = typename EntryTraits<Y>::element;
  if constexpr (EntryTraits<Argument>::order < Order || !Real<typename EntryTraits<Argument>::element> ||
                !Inexact<Result> || fn::is_flat<F>) {
    return NoSlopes{};
  } else if constexpr (Complex<Result>) {
    static_assert(never<Result>,
                  "segue::vjp: complex values have no gradient, and the function of a rowwise makes some");
    return NoSlopes{};
  } else if constexpr (OneOf<F, fn::Cast, fn::Narrow>) {
    return slopes_after_cast(argument.slopes, y);
  } else {
    return slopes_after(std::integral_constant<int, I>{}, F{}, argument,
                        (int{varies<Order>(x)} + ...) > int{argument.varies}, y, without_slopes<Order>(x)...);
  }
}

template <class Result, class F, int... I, class... X>
SEGUE_INLINE auto with_slopes(std::integer_sequence<int, I...> /*positions*/, const X&... x) {
  using Y = typename Deepest<X...>::template number_of<Result>;
  constexpr int order = Deepest<X...>::order;
  const auto value = on_entries<Result, F>(without_slopes<order>(x)...);
  const auto slopes = add_slopes(slopes_through<I, order, F>(x, value, x...)...);
  if constexpr (std::is_same_v<decltype(slopes), const NoSlopes>) {
    return Y(value);
  } else {
    Y y(value, slopes);
    y.varies = (varies<order>(x) || ...);
    y.is_smooth = !y.varies || gives_smooth<order, F>(x...);
    return y;
  }
}

/// `F(x...)` with the element type `Result`. Numbers broadcast against rows.
template <class Result, class F, class... X>
SEGUE_INLINE auto on_entries(const X&... x) {
  constexpr int length = simd::widest(EntryTraits<X>::length...);
  if constexpr (length > 0) {
    EntryRow<typename Deepest<X...>::template number_of<Result>, length> row;
    SEGUE_UNROLL
    for (int k = 0; k < length; ++k) row[k] = on_entries<Result, F>(item_at(x, k)...);
    return row;
  } else if constexpr (Deepest<X...>::order == 0) {
    return on_packs<Result, F>(x...);
  } else {
    return with_slopes<Result, F>(std::make_integer_sequence<int, static_cast<int>(sizeof...(X))>{}, x...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
