#pragma once

// The gradient of a `rowwise` is another, whose function calls the first on numbers that carry slopes.

#include <cstddef>
#include <segue/grad/pull_back_elementwise.hpp>
#include <segue/grad/pull_back_layout.hpp>
#include <segue/ops/rowwise.hpp>
#include <tuple>
#include <utility>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

// rows/apply.hpp finds these two when it is compiled for numbers with slopes.

/// What argument `I` of `y = f(x...)` adds to its slopes.
template <int I, class F, class Argument, class Y, class... X>
SEGUE_INLINE auto slopes_after(std::integral_constant<int, I> /*position*/, [[maybe_unused]] const F& f,
                               const Argument& argument, bool others_vary, const Y& y, const X&... x) {
  const Way<Marks::go_on, bool> way{others_vary};
  if constexpr (std::is_same_v<F, fn::Sqrt>) {
    return pull_back_widened<I>(fn::Length{{}, argument.is_smooth}, way, argument.slopes, y, x...);
  } else {
    return pull_back_widened<I>(f, way, argument.slopes, y, x...);
  }
}

template <class Slopes, class Y>
SEGUE_INLINE auto slopes_after_cast(const Slopes& slopes, const Y& /*y*/) {
  return cast_upstream<gradient_t<element_t<Y>>>(slopes);
}

/// A number with slopes along `Directions` directions: 1 along `direction`, if that is one of them, and otherwise
/// absent.
template <int Directions, class T, class W, int... Inner>
SEGUE_INLINE auto seeded(const EntryNumber<T, W, Inner...>& x, [[maybe_unused]] int direction, bool varies) {
  EntryNumber<T, W, Directions, Inner...> result(x);
  result.varies = varies;
  if constexpr (Real<T>) {
    SEGUE_UNROLL
    for (int d = 0; d < Directions; ++d) result.slopes[d] = simd::select(d == direction, 1.0, absent());
  }
  return result;
}

/// Number `k` of the row has the direction `first + k`.
template <int Directions, class N, int Length>
SEGUE_INLINE auto seeded(const EntryRow<N, Length>& x, int first, bool varies) {
  EntryRow<decltype(seeded<Directions>(x[0], 0, varies)), Length> result;
  SEGUE_UNROLL
  for (int k = 0; k < Length; ++k) result[k] = seeded<Directions>(x[k], first + k, varies);
  return result;
}

/// Takes the upstream and the arguments of `F`, and gives the gradient of argument `I` on the way `W`.
template <class F, int I, class W, class Positions>
struct RowPullBack;

template <class F, int I, class W, int... J>
struct RowPullBack<F, I, W, std::integer_sequence<int, J...>> {
  F function;

  template <class U, class... X>
  SEGUE_INLINE auto operator()(const U& u, const X&... x) const {
    using Gradient =
        decltype(in_gradient_type(std::declval<std::tuple_element_t<static_cast<std::size_t>(I), std::tuple<X...>>>()));
    // More directions at once would not fit the registers, so a longer row takes several calls.
    constexpr int max_directions = 4;
    constexpr int count = count_of<Gradient>;
    constexpr auto directions = static_cast<int>(ceil_div(count, ceil_div(count, max_directions)));

    using Term = fn::Chain<Zeros::marked, W::marks>;
    constexpr unsigned others = decltype(W::others)::value;

    Gradient gradient;
    for (int first = 0; first < count; first += directions) {
      if constexpr (directions < count) simd::keep_loop(first);
      const auto y =
          function(seeded<directions>(x, J == I ? -first : directions, J == I || (others & (1U << J)) != 0)...);
      auto slopes = on_upstream<Term>(item_at(u, 0), item_at(y, 0).slopes);
      SEGUE_UNROLL
      for (int k = 1; k < count_of<U>; ++k) slopes += on_upstream<Term>(item_at(u, k), item_at(y, k).slopes);
      SEGUE_UNROLL
      for (int d = 0; d < directions; ++d) {
        if (first + d < count) item_at(gradient, first + d) = cast_upstream<element_t<Gradient>>(slopes[d]);
      }
    }
    return gradient;
  }
};

template <int I, class F, int... Lengths, class W, class U, class Y>
auto pull_back(const op::Rowwise<F, Lengths...>& rowwise, const W& /*way*/, const U& u, const Y& y) {
  using Operand = std::remove_cvref_t<decltype(operand<I>(y))>;
  using Function = RowPullBack<F, I, W, std::make_integer_sequence<int, Y::operand_count>>;
  constexpr int length = Array<int, Y::operand_count>{Lengths...}[I];
  auto for_each_entry = hana::unpack(y.operands(), [&](const auto&... x) {
    return make_node<gradient_t<element_t<Operand>>>(
        {"rowwise_grad", "MapFn"}, op::Rowwise<Function, short_axis<shape_t<Y>>, Lengths...>{{rowwise.function}},
        entries_shape<length>(extent_at<0>(y.shape())), u, x...);
  });
  if constexpr (Operand::rank == 0) {
    return dense_node<W::template Sum, every_axis>(sum_name, for_each_entry);
  } else {
    return for_each_entry;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
