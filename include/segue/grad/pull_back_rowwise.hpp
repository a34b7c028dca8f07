#pragma once

// The gradient of a `rowwise` is another. One call gives the gradients of all its operands, side by side.

#include <bit>
#include <segue/grad/entry_gradient.hpp>
#include <segue/grad/pull_back_layout.hpp>
#include <segue/grad/slopes.hpp>
#include <segue/ops/rowwise.hpp>
#include <tuple>

namespace segue::detail::inline SEGUE_TARGET {

template <class V, class F, int... Lengths, class U, class Y, int... J, class... X>
auto gradients_of_entries(const op::Rowwise<F, Lengths...>& rowwise, const U& u, const Y& y,
                          const Operands<std::integer_sequence<int, J...>, X...>& x) {
  constexpr unsigned wanted = reached_operands<V, Y>;
  using Function = EntryGradient<F, wanted, (has_slope_below<V, X> || ...)>;
  using T = std::conditional_t<((reaches<V, X> && std::is_same_v<element_t<X>, double>) || ...), double, float>;
  constexpr bool is_joint = !std::has_single_bit(wanted);
  constexpr int length = ((reaches<V, X> ? simd::widest(Lengths, is_joint ? 1 : 0) : 0) + ...);
  return make_node<T>("rowwise_grad", op::Rowwise<Function, row_length<Y>, Lengths...>{{{}, rowwise.function}},
                      entries_shape<length>(extent_at<0>(y.shape())), u, in_slot<J>(x)...);
}

template <class V, class F, int... Lengths, class U, class Y>
auto for_all_operands(const op::Rowwise<F, Lengths...>& rowwise, const U& u, const Y& y) {
  auto all = gradients_of_entries<V>(rowwise, u, y, y.operands());
  if constexpr (std::has_single_bit(reached_operands<V, Y>)) {
    return all;
  } else {
    return make_node<element_t<decltype(all)>>(all.name(), op::Once{}, all.shape(), all);
  }
}

/// The type of the first operand that a gradient flows into.
template <class V, class N>
using first_reached_t =
    std::remove_cvref_t<decltype(operand<std::countr_zero(reached_operands<V, N>)>(std::declval<N>()))>;

/// Several gathers of the variable's rows, as of an element's corners, count as one gather. So one scatter takes all
/// their gradients, which are never stored. A plan would lose its grouping by that.
template <class V, template <class> class Ends, class F, int... Lengths, class T, class S, class... X>
  requires(V::count == 1 && (int{reaches<V, open_t<X>>} + ...) > 1)
inline constexpr bool joins_paths<V, Ends, Node<op::Rowwise<F, Lengths...>, T, S, X...>> = [] {
  using Gather = first_reached_t<V, Node<op::Rowwise<F, Lengths...>, T, S, X...>>;
  if constexpr (gathers_rows_of<V, Gather> && !Ends<Gather>::value) {
    return op_t<Gather>::policy != BadIndex::planned && rank_of<decltype(operand<1>(std::declval<Gather>()))> == 1 &&
           ((!reaches<V, open_t<X>> || std::is_same_v<open_t<X>, Gather>) && ...);
  }
  return false;
}();

template <class V, class U, class Y, int... J, class... X>
auto joined_gradient(const U& u, const Y& y, const Operands<std::integer_sequence<int, J...>, X...>& x) {
  const auto indices_of = []<class N>([[maybe_unused]] const N& below) {
    if constexpr (reaches<V, N>) {
      return std::tuple(insert_axis<1>("expand_dims", operand<1>(below), fixed<1>));
    } else {
      return std::tuple();
    }
  };
  const auto indices = std::apply([](const auto&... each) { return concat_node<1>("stack", each...); },
                                  std::tuple_cat(indices_of(in_slot<J>(x))...));
  const auto& first = operand<std::countr_zero(reached_operands<V, Y>)>(y);
  const auto all =
      rows_node<op_t<first_reached_t<V, Y>>::policy>(first.name(), first.op().argument, operand<0>(first), indices);
  return pull_back<0>(all.op(), Way<Marks::none>{},
                      reshape_node<0>(gradients_of_entries<V>(y.op(), u, y, x), all.shape()), all);
}

/// The columns of `all` that belong to operand `I`. The bits of `Others` tell which other operands have some.
template <int I, unsigned Others, int... Lengths, class All>
auto columns_of(const All& all) {
  constexpr Array<int, sizeof...(Lengths)> lengths{Lengths...};
  constexpr int length = lengths[I];
  const auto entries = extent_at<0>(all.shape());
  index_t first = 0;
  for (int i = 0; i < I; ++i) first += (Others >> i & 1U) != 0 ? larger(lengths[i], 1) : 0;
  auto columns =
      make_node<element_t<All>>("slice", op::Slice<1>{first}, entries_shape<simd::widest(length, 1)>(entries), all);
  if constexpr (length == 0) {
    return arrange_node<0, no_axis>("select", columns, shape(entries));
  } else {
    return columns;
  }
}

template <int I, class F, int... Lengths, class W, class All, class Y>
auto pull_back(const op::Rowwise<F, Lengths...>& /*op*/, const W& /*way*/, const All& all, const Y& y) {
  using Operand = std::remove_cvref_t<decltype(operand<I>(y))>;
  constexpr unsigned others = decltype(W::others)::value;
  auto for_each_entry = [&] {
    if constexpr (others == 0) {
      return all;
    } else {
      return W::handed_on(cast_upstream<gradient_t<element_t<Operand>>>(columns_of<I, others, Lengths...>(all)));
    }
  }();
  if constexpr (Operand::rank == 0) {
    return dense_node<W::template Sum, every_axis>(sum_name, for_each_entry);
  } else {
    return for_each_entry;
  }
}

template <int I, class W, class U, class Y>
auto pull_back(op::Once /*op*/, const W& /*way*/, const U& u, const Y& /*y*/) {
  return u;
}

}  // namespace segue::detail::inline SEGUE_TARGET
