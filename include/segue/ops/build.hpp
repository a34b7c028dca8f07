#pragma once

// Builds nodes from nodes, for arguments whose requirements have been checked. Public functions and gradients share
// these.

#include <segue/functions/logic.hpp>
#include <segue/functions/product.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/functions/variance.hpp>
#include <segue/ops/operand.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class T, class F, class... Nodes>
auto apply_node(Name name, const F& function, const Nodes&... nodes) {
  const auto shape = broadcast_shapes(name, nodes.shape()...);
  return make_node<T>(name, op::Apply<F>{function}, shape, nodes...);
}

template <class T, class N>
auto cast_node(const N& node) {
  return apply_node<T>("cast", fn::Cast{}, node);
}

template <int... Axes, class N, class S>
auto arrange_node(Name name, const N& node, const S& shape) {
  return make_node<element_t<N>>(name, op::Arrange<Axes...>{}, shape, node);
}

/// Which of `Axes` is `axis`.
template <int... Axes>
constexpr int position_among(int axis) {
  const Array<int, sizeof...(Axes)> axes{Axes...};
  for (int i = 0; i < static_cast<int>(sizeof...(Axes)); ++i) {
    if (axes[i] == axis) return i;
  }
  return no_axis;
}

/// The result's axis `a` is the node's axis `From[a]`.
template <int... From, class N>
auto permuted(Name name, const N& node) {
  return [&]<int... A>(std::integer_sequence<int, A...>) {
    return arrange_node<position_among<From...>(A)...>(name, node, shape(extent_at<From>(node.shape())...));
  }(std::make_integer_sequence<int, N::rank>{});
}

/// Swaps `Before` axes from `First` on, as a block, with the `Count` after them.
template <int First, int Before, int Count, class N>
auto swap_axes(const N& node) {
  if constexpr (Before == 0) {
    return node;
  } else {
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      constexpr int both = Before + Count;
      return permuted<(A < First || A >= First + both ? A : First + (A - First + Before) % both)...>("transpose", node);
    }(std::make_integer_sequence<int, N::rank>{});
  }
}

/// Repeats a node along a new axis.
template <int Axis, class N, class Extent>
auto insert_axis(Name name, const N& node, Extent extent) {
  const auto result_shape = replace_axes<Axis, 0>(node.shape(), shape(extent));
  return [&]<int... A>(std::integer_sequence<int, A...>) {
    return arrange_node<(A < Axis ? A : A + 1)...>(name, node, result_shape);
  }(std::make_integer_sequence<int, rank_of<N>>{});
}

/// Repeats a node of rank 0.
auto repeat_scalar(const auto& node, const auto& shape) { return arrange_node<>("broadcast", node, shape); }

template <int Kept, class N, class S>
auto reshape_node(const N& node, const S& shape) {
  return make_node<element_t<N>>("reshape", op::Reshape<Kept>{}, shape, node);
}

/// Makes one axis of the first `Count`.
template <int Count, class N>
auto merge_leading(const N& node) {
  if constexpr (Count == 1) {
    return node;
  } else {
    const auto merged = replace_axes<0, Count>(node.shape(), shape(product(node.extents(), 0, Count)));
    return reshape_node<N::rank - Count>(node, merged);
  }
}

template <int Axis, class N, class Extent>
auto slice_node(const N& node, index_t begin, Extent length) {
  const auto result_shape = replace_axes<Axis, 1>(node.shape(), shape(length));
  return make_node<element_t<N>>("slice", op::Slice<Axis>{begin}, result_shape, node);
}

template <int Axis, class First>
First concat_node(Name name, const First& first) {
  return renamed(name, first);
}

template <int Axis, class First, class Second, class... Rest>
auto concat_node(Name name, const First& first, const Second& second, const Rest&... rest) {
  if (second.shape() != replace_axes<Axis, 1>(first.shape(), shape(second.extent(Axis)))) {
    throw_shape_error(name, "the operands must agree on every other axis", first.extents(), second.extents());
  }
  const auto total = [&] {
    constexpr index_t a = First::shape_type::static_extent(Axis);
    constexpr index_t b = Second::shape_type::static_extent(Axis);
    if constexpr (a != dyn && b != dyn) {
      return fixed<a + b>;
    } else {
      return to_extent(
          name, static_cast<std::uint64_t>(first.extent(Axis)) + static_cast<std::uint64_t>(second.extent(Axis)));
    }
  }();
  const auto result_shape = replace_axes<Axis, 1>(first.shape(), shape(total));
  return concat_node<Axis>(name, make_node<element_t<First>>(name, op::Concat<Axis>{}, result_shape, first, second),
                           rest...);
}

template <int Axis, int Count, bool AreTuples, BadIndex Policy, class Table, class Indices>
auto gather_node(Name name, const char* argument, const Table& table, const Indices& indices,
                 const element_t<Table>& fill = {}) {
  using T = element_t<Table>;
  const auto picks = take_axes<rank_of<Indices> - (AreTuples ? 1 : 0)>(indices.shape());
  const auto result_shape = replace_axes<Axis, Count>(table.shape(), picks);
  return make_node<T>(name, op::Gather<Axis, Count, AreTuples, Policy, T>{argument, fill}, result_shape, table,
                      indices);
}

/// Reads rows of a table.
template <BadIndex Policy, class Table, class Indices>
auto rows_node(Name name, const char* argument, const Table& table, const Indices& indices,
               const element_t<Table>& fill = {}) {
  return gather_node<0, 1, false, Policy>(name, argument, table, indices, fill);
}

/// The row-major cell, among the first `Count` axes of `shape`, that each tuple of `indices` names. Has rank 1.
template <int Count, BadIndex Policy, class Indices, class S>
auto cells_node(Name name, const Indices& indices, const S& shape) {
  constexpr int leading = rank_of<Indices> - 1;
  const auto tuples = take_axes<leading>(indices.shape());
  return merge_leading<leading>(
      make_node<index_t>(name, op::Flatten<Count, Policy>{take_axes<Count>(shape).extents()}, tuples, indices));
}

template <class R, class By, class S, class... Nodes>
auto reduce_node(Name name, const R& reducer, const By& by, const S& shape, const Nodes&... nodes) {
  return make_node<typename R::Result>(name, op::Reduce<R, By>{reducer, by}, shape, nodes...);
}

template <class R>
auto with_empty_value(const R& reducer, const typename R::Result& value) {
  return reducers::WithEmptyValue<R>{reducer, value};
}

/// A reducer as `empty_value` and `any_order` change it. Without them it is the same type.
template <class R, class... Options>
auto with_options(const char* operation, const R& reducer, const Options&... options) {
  const auto ordered = [&] {
    if constexpr (has_option<option::any_order, Options...>) {
      return reducers::InAnyOrder<R>{reducer};
    } else {
      return reducer;
    }
  }();
  if constexpr (has_option<option::empty_value, Options...>) {
    return with_empty_value(ordered, option_value<option::empty_value>(operation, typename R::Result{}, options...));
  } else {
    return ordered;
  }
}

inline constexpr unsigned reduction_options = option::for_ids | option::empty_value | option::any_order;

/// Ids as a node, how they group their entries, and the extent that this gives the result.
template <class Ids, class By, class Extent>
struct Groups {
  Ids ids;
  By by;
  Extent extent;
};

template <class Ids, class By, class Extent>
Groups(Ids, By, Extent) -> Groups<Ids, By, Extent>;

template <class R, class Data, class Ids, class By, class Extent, class... Options>
auto reduce_groups(Name name, const R& reducer, const Data& data, const Groups<Ids, By, Extent>& groups,
                   const Options&... options) {
  const auto result_shape = replace_axes<0, 1>(data.shape(), shape(groups.extent));
  return reduce_node(name, with_options(name, reducer, options...), groups.by, result_shape, data, groups.ids);
}

}  // namespace segue::detail::inline SEGUE_TARGET
