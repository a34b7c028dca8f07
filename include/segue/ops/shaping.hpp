#pragma once

// Lazy rearrangements. None of them copies.

#include <segue/core/index_rule.hpp>
#include <segue/ops/elementwise.hpp>
#include <utility>

#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// As in Python: a negative position counts from the end, and one past either end stands at that end.
template <Size P>
index_t slice_position(P position, index_t extent) {
  if constexpr (std::is_unsigned_v<P>) {
    return std::cmp_less(+position, extent) ? static_cast<index_t>(position) : extent;
  } else {
    return position < 0 ? larger(position + extent, 0) : smaller(position, extent);
  }
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// Adds an axis of static extent 1.
template <int Axis, class E>
auto expand_dims(const E& e) {
  SEGUE_OPERAND_RULE("expand_dims", "e", E)
  SEGUE_RULE("expand_dims", "Axis must be an axis of the result", detail::is_axis(Axis, detail::rank_of<E> + 1))
  SEGUE_RULE("expand_dims", "the result's rank must be at most 6", detail::rank_of<E> < detail::max_rank)
  {
    return detail::insert_axis<detail::absolute_axis(Axis, detail::rank_of<E> + 1)>({"expand_dims", "ExpandDims"},
                                                                                    detail::to_node(e), fixed<1>);
  }
}

/// The same elements in row-major order, whatever the layout.
template <class E, index_t... StaticExtents>
auto reshape(const E& e, const Shape<StaticExtents...>& shape) {
  SEGUE_OPERAND_RULE("reshape", "e", E)
  SEGUE_RULE(
      "reshape", "shape must have as many elements as e",
      detail::may_equal(detail::static_count<detail::shape_t<E>>(), detail::static_count<Shape<StaticExtents...>>()))
  {
    const auto& node = detail::to_node(e);
    if (node.size() != detail::checked_size("reshape", shape.extents())) {
      detail::throw_shape_error("reshape", "shape must have as many elements as e", node.extents(), shape.extents());
    }
    return detail::reshape_node<0>(node, shape);
  }
}

/// Reverses the axes.
template <class E>
auto transpose(const E& e) {
  SEGUE_OPERAND_RULE("transpose", "e", E)
  {
    constexpr int last = detail::rank_of<E> - 1;
    const auto& node = detail::to_node(e);
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      const auto reversed = shape(detail::extent_at<last - A>(node.shape())...);
      return detail::arrange_node<(last - A)...>({"transpose", "Transpose"}, node, reversed);
    }(std::make_integer_sequence<int, last + 1>{});
  }
}

/// `e[begin:end]` along `Axis`, as in Python.
template <int Axis = 0, class E, class Begin, class End>
auto slice(const E& e, Begin begin, End end) {
  SEGUE_OPERAND_RULE("slice", "e", E)
  SEGUE_RULE("slice", "Axis must be an axis of e", detail::is_axis(Axis, detail::rank_of<E>))
  SEGUE_RULE("slice", "begin and end must be integers", detail::Size<Begin> && detail::Size<End>)
  {
    constexpr int axis = detail::absolute_axis(Axis, detail::rank_of<E>);
    const auto& node = detail::to_node(e);
    const index_t first = detail::slice_position(begin, node.extent(axis));
    const index_t length = detail::larger(detail::slice_position(end, node.extent(axis)) - first, 0);
    return detail::slice_node<axis>(node, first, length);
  }
}

/// `e` at position `k` of `Axis`, without that axis. Throws `IndexError` unless `0 <= k < e.extent(Axis)`.
template <int Axis = 0, class E, class Position>
auto select(const E& e, Position k) {
  SEGUE_OPERAND_RULE("select", "e", E)
  SEGUE_RULE("select", "Axis must be an axis of e", detail::is_axis(Axis, detail::rank_of<E>))
  SEGUE_RULE("select", "k must be an integer", detail::Size<Position>)
  {
    constexpr int axis = detail::absolute_axis(Axis, detail::rank_of<E>);
    const detail::Name name{"select", "StridedSlice"};
    const auto& node = detail::to_node(e);
    const auto position = static_cast<index_t>(+k);
    if (!detail::in_range(position, node.extent(axis))) {
      detail::refuse({name.operation,
                      "k",
                      detail::IndexRule::Kind::indices,
                      {node.extent(axis)},
                      1,
                      false,
                      std::is_unsigned_v<Position>},
                     1, [&](index_t, index_t, index_t* to) { *to = position; });
    }
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      return detail::arrange_node<(A < axis ? A : (A == axis ? detail::no_axis : A - 1))...>(
          name, detail::slice_node<axis>(node, position, 1), detail::replace_axes<axis, 1>(node.shape(), Shape<>{}));
    }(std::make_integer_sequence<int, detail::rank_of<E>>{});
  }
}

/// Joins operands along an axis that they have.
template <int Axis = 0, class First, class... Rest>
auto concat(const First& first, const Rest&... rest) {
  constexpr int axis = detail::absolute_axis(Axis, detail::rank_of<First>);
  SEGUE_UNLESS_REFUSED(First, Rest...)
  SEGUE_RULE("concat", "each operand must be a tensor, an expression or a Kokkos::View",
             detail::Operand<First> && (detail::Operand<Rest> && ...))
  SEGUE_RULE("concat", "the operands must have one element type; use cast<T>()",
             detail::have_one_element_type<First, Rest...>)
  SEGUE_RULE("concat", "Axis must be an axis of the operands", detail::is_axis(Axis, detail::rank_of<First>))
  SEGUE_RULE("concat", "the operands must have one rank, and the same static extents on every other axis",
             (detail::may_be_same<detail::shape_t<First>, detail::shape_t<Rest>>(axis) && ...))
  {
    return detail::concat_node<axis>({"concat", "ConcatV2"}, detail::to_node(first), detail::to_node(rest)...);
  }
}

/// Joins operands of one shape along a new axis, whose extent is static.
template <int Axis = 0, class First, class... Rest>
auto stack(const First& first, const Rest&... rest) {
  SEGUE_UNLESS_REFUSED(First, Rest...)
  SEGUE_RULE("stack", "each operand must be a tensor, an expression or a Kokkos::View",
             detail::Operand<First> && (detail::Operand<Rest> && ...))
  SEGUE_RULE("stack", "the operands must have one element type; use cast<T>()",
             detail::have_one_element_type<First, Rest...>)
  SEGUE_RULE("stack", "Axis must be an axis of the result", detail::is_axis(Axis, detail::rank_of<First> + 1))
  SEGUE_RULE("stack", "the result's rank must be at most 6", detail::rank_of<First> < detail::max_rank)
  SEGUE_RULE("stack", "the operands must have one rank and the same static extents",
             (detail::may_be_same<detail::shape_t<First>, detail::shape_t<Rest>>() && ...))
  {
    (detail::require_same_shape("stack", "the operands must have one shape", detail::to_node(first).extents(),
                                detail::to_node(rest).extents()),
     ...);
    return detail::concat_node<detail::absolute_axis(Axis, detail::rank_of<First> + 1)>(
        {"stack", "Pack"}, expand_dims<Axis>(first), expand_dims<Axis>(rest)...);
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
