#pragma once

// The gradient of a `rowwise` is another, whose function calls the first on numbers that carry slopes.

#include <cstddef>
#include <segue/grad/pull_back_elementwise.hpp>
#include <segue/grad/pull_back_layout.hpp>
#include <segue/ops/rowwise.hpp>
#include <tuple>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// A number with slopes along `Directions` directions: 1 along `direction`, if that is one of them, and otherwise 0.
template <int Directions, class T, class W, int... Inner>
SEGUE_INLINE auto seeded(const EntryNumber<T, W, Inner...>& x, [[maybe_unused]] int direction) {
  EntryNumber<T, W, Directions, Inner...> result(x);
  if constexpr (Real<T>) {
    SEGUE_UNROLL
    for (int d = 0; d < Directions; ++d) result.slopes[d] = d == direction ? 1 : 0;
  }
  return result;
}

/// Number `k` of the row has the direction `first + k`.
template <int Directions, class N, int Length>
SEGUE_INLINE auto seeded(const EntryRow<N, Length>& x, int first) {
  EntryRow<decltype(seeded<Directions>(x[0], 0)), Length> result;
  SEGUE_UNROLL
  for (int k = 0; k < Length; ++k) result[k] = seeded<Directions>(x[k], first + k);
  return result;
}

/// Takes the upstream and the arguments of `F`, and gives the gradient of argument `I`.
template <class F, int I, class Positions>
struct RowPullBack;

template <class F, int I, int... J>
struct RowPullBack<F, I, std::integer_sequence<int, J...>> {
  F function;

  template <class U, class... X>
  SEGUE_INLINE auto operator()(const U& u, const X&... x) const {
    using Gradient =
        decltype(in_gradient_type(std::declval<std::tuple_element_t<static_cast<std::size_t>(I), std::tuple<X...>>>()));
    // More directions at once would not fit the registers, so a longer row takes several calls.
    constexpr int max_directions = 4;
    constexpr int count = count_of<Gradient>;
    constexpr auto directions = static_cast<int>(ceil_div(count, ceil_div(count, max_directions)));

    Gradient gradient;
    for (int first = 0; first < count; first += directions) {
      if constexpr (directions < count) simd::keep_loop(first);
      const auto y = function(seeded<directions>(x, J == I ? -first : directions)...);
      auto slopes = chain(item_at(u, 0), item_at(y, 0).slopes);
      SEGUE_UNROLL
      for (int k = 1; k < count_of<U>; ++k) slopes += chain(item_at(u, k), item_at(y, k).slopes);
      SEGUE_UNROLL
      for (int d = 0; d < directions; ++d) {
        if (first + d < count) item_at(gradient, first + d) = cast<element_t<Gradient>>(slopes[d]);
      }
    }
    return gradient;
  }
};

template <int I, class F, int... Lengths, class U, class Y>
auto pull_back(const op::Rowwise<F, Lengths...>& rowwise, const U& u, const Y& y) {
  using Operand = std::remove_cvref_t<decltype(operand<I>(y))>;
  using Function = RowPullBack<F, I, std::make_integer_sequence<int, Y::operand_count>>;
  constexpr int length = Array<int, Y::operand_count>{Lengths...}[I];
  auto for_each_entry = hana::unpack(y.operands(), [&](const auto&... x) {
    return make_node<gradient_t<element_t<Operand>>>(
        {"rowwise_grad", "MapFn"}, op::Rowwise<Function, short_axis<shape_t<Y>>, Lengths...>{{rowwise.function}},
        entries_shape<length>(extent_at<0>(y.shape())), u, x...);
  });
  if constexpr (Operand::rank == 0) {
    return dense_node<reducers::Sum, every_axis>(sum_name, for_each_entry);
  } else {
    return for_each_entry;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
