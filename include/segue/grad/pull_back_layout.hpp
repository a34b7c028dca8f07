#pragma once

// The gradients of operations that only move elements: each is the operation that moves them back.

#include <segue/grad/chain.hpp>
#include <segue/ops/dense.hpp>
#include <segue/ops/generators.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr Name sum_name = "sum";

/// Sums along each axis for which `IsSummed{}(axis)`, from `Axis` on, and keeps it with extent 1.
template <class W, class IsSummed, int Axis = 0, class U>
auto sum_keeping_axes(const U& u) {
  if constexpr (Axis == U::rank) {
    return u;
  } else if constexpr (IsSummed{}(Axis)) {
    auto total = dense_node<W::template Sum, Axis>(sum_name, u);
    return sum_keeping_axes<W, IsSummed, Axis + 1>(insert_axis<Axis>("expand_dims", total, fixed<1>));
  } else {
    return sum_keeping_axes<W, IsSummed, Axis + 1>(u);
  }
}

template <class From, class To>
struct IsStretched {
  constexpr bool operator()(int axis) const {
    return From::static_extent(axis) == 1 && To::static_extent(axis + To::rank - From::rank) != 1;
  }
};

/// Undoes as much of the broadcast of an operand, from the shape `From` to the shape `To`, as the types show.
template <class W, class From, class To, class U>
auto sum_static_repeats(const U& u) {
  constexpr int missing = To::rank - From::rank;
  if constexpr (missing == 0) {
    return sum_keeping_axes<W, IsStretched<From, To>>(u);
  } else if constexpr (From::rank == 0) {
    return dense_node<W::template Sum, every_axis>(sum_name, u);
  } else {
    return sum_keeping_axes<W, IsStretched<From, To>>(
        dense_node<W::template Sum, 0>(sum_name, merge_leading<missing>(u)));
  }
}

/// Whether an operand of shape `From` may have a run-time extent of 1 where one of shape `Other` has more.
template <class From, class Other>
consteval bool may_be_stretched() {
  bool may = false;
  for (int back = 1; back <= From::rank && back <= Other::rank; ++back)
    may = may || (From::static_extent(From::rank - back) == dyn && Other::static_extent(Other::rank - back) != 1);
  return may;
}

template <class U>
inline constexpr bool is_unbroadcast = std::is_same_v<op_t<U>, op::Unbroadcast>;

/// An element-wise rule is linear in its upstream, so the sum of an `Unbroadcast` can wait until after it. That leaves
/// one at the end of a chain of such rules, and not one for each link.
template <class U>
const auto& before_unbroadcast(const U& u) {
  if constexpr (is_unbroadcast<U>) {
    return operand<0>(u);
  } else {
    return u;
  }
}

template <class S, int... Axes>
struct IsRepeated {
  constexpr bool operator()(int axis) const {
    return position_among<Axes...>(axis) == no_axis && S::static_extent(axis) != 1;
  }
};

// For a node `y` with the upstream `u`, `pull_back<I>(op, way, u, y)` is the gradient of operand `I`.

template <int I, int... Axes, class W, class U, class Y>
auto pull_back(op::Arrange<Axes...> /*op*/, const W& /*way*/, const U& u, const Y& y) {
  if constexpr (sizeof...(Axes) == 0) {
    return sum_static_repeats<W, Shape<>, shape_t<Y>>(u);
  } else {
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      return arrange_node<position_among<Axes...>(A)...>(
          y.name(), sum_keeping_axes<W, IsRepeated<shape_t<Y>, Axes...>>(u), operand<0>(y).shape());
    }(std::make_integer_sequence<int, Y::rank>{});
  }
}

template <int I, class W, class U, class Y>
auto pull_back(op::Unbroadcast /*op*/, const W& /*way*/, const U& u, const Y& y) {
  const auto& whole = operand<0>(y).shape();
  return make_node<element_t<U>>("broadcast", op::Apply<fn::Repeat>{}, whole, u, fill_node("full", whole, true));
}

template <class U, class S>
auto switched(bool is_on, const U& u, const S& shape) {
  return make_node<element_t<U>>(is_on ? "identity" : "unused", op::Switch{is_on}, shape, u);
}

template <int I, class W, class U, class Y>
auto pull_back(op::Switch state, const W& /*way*/, const U& u, const Y& y) {
  return switched(state.is_on, u, operand<0>(y).shape());
}

/// A loop's gradient is a loop too, whose state is the upstream.
template <int I, class W, class U, class Y>
auto pull_back(op::Carry carry, const W& /*way*/, const U& u, const Y& /*y*/) {
  return carried(carry.turn, W::handed_on(u));
}

template <int I, int Kept, class W, class U, class Y>
auto pull_back(op::Reshape<Kept> /*op*/, const W& /*way*/, const U& u, const Y& y) {
  return reshape_node<Kept>(u, operand<0>(y).shape());
}

template <int I, int Axis, class W, class U, class Y>
auto pull_back(op::Slice<Axis> slice, const W& /*way*/, const U& u, const Y& y) {
  const auto padding = [&](index_t length) {
    return full<element_t<U>>(replace_axes<Axis, 1>(y.shape(), shape(length)), W::nothing());
  };
  return concat_node<Axis>("pad", padding(slice.begin), u,
                           padding(operand<0>(y).extent(Axis) - slice.begin - y.extent(Axis)));
}

template <int I, int Axis, class W, class U, class Y>
auto pull_back(op::Concat<Axis> /*op*/, const W& /*way*/, const U& u, const Y& y) {
  return W::handed_on(
      slice_node<Axis>(u, I == 0 ? 0 : operand<0>(y).extent(Axis), extent_at<Axis>(operand<I>(y).shape())));
}

/// Reading by index pulls back to reducing by index. A plan brings its grouping along.
template <int I, int Axis, int Count, bool AreTuples, BadIndex Policy, class T, class W, class U, class Y>
auto pull_back(const op::Gather<Axis, Count, AreTuples, Policy, T>& gather, const W& /*way*/, const U& u, const Y& y) {
  const auto& table = operand<0>(y);
  const auto& indices = operand<1>(y);
  constexpr int index_axes = rank_of<decltype(indices)> - (AreTuples ? 1 : 0);
  constexpr Name name = "gather_grad";
  auto rows = merge_leading<index_axes>(swap_axes<0, Axis, index_axes>(u));
  const index_t cells = product(table.extents(), Axis, Axis + Count);

  if constexpr (AreTuples) {
    return reduce_node(name, typename W::template Sum<element_t<U>>{},
                       op::ByUnsortedIds<BadIndex::skip>{cells, gather.argument}, table.shape(), rows,
                       cells_node<Count, Policy>(y.name(), indices, table.shape()));
  } else {
    const auto by = [&] {
      if constexpr (Policy == BadIndex::planned) {
        return op::ByPlan{cells};
      } else {
        return op::ByUnsortedIds<Policy>{cells, gather.argument};
      }
    }();
    const auto result_shape = replace_axes<0, 1>(rows.shape(), shape(cells));
    auto sums = reduce_node(name, typename W::template Sum<element_t<U>>{}, by, result_shape, rows,
                            merge_leading<index_axes>(indices));
    return swap_axes<0, (Axis > 0 ? 1 : 0), Axis>(sums);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
