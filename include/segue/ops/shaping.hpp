#pragma once

// Lazy rearrangements. None of them copies.

#include <segue/core/index_spec.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// As in Python: a negative position counts from the end, and one past either end stands at that end.
template <Size P>
index_t slice_position(P position, index_t extent) {
  if constexpr (std::is_unsigned_v<P>) {
    return std::cmp_less(+position, extent) ? static_cast<index_t>(position) : extent;
  } else {
    return position < 0 ? larger(position + extent, 0) : smaller(position, extent);
  }
}

template <int Rank, int... Axes>
consteval bool names_each_axis() {
  bool does = Rank == static_cast<int>(sizeof...(Axes));
  for (int axis = 0; axis < Rank; ++axis) does = does && position_among<absolute_axis(Axes, Rank)...>(axis) != no_axis;
  return does;
}

/// Whether the extents `from(axis)` may be stretched to the extents `to(axis)`, of which `dyn` could be any.
template <class From, class To>
constexpr bool may_stretch(int from_rank, const From& from, int to_rank, const To& to) {
  bool may = from_rank <= to_rank;
  for (int back = 1; may && back <= from_rank; ++back)
    may = from(from_rank - back) == 1 || may_equal(from(from_rank - back), to(to_rank - back));
  return may;
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// Adds an axis of static extent 1.
template <int Axis, class E>
auto expand_dims(const E& e) {
  SEGUE_REQUIRE_OPERAND("expand_dims", "e", E)
  SEGUE_REQUIRE("expand_dims", "Axis must be an axis of the result", detail::is_axis(Axis, detail::rank_of<E> + 1))
  SEGUE_REQUIRE("expand_dims", "the result's rank must be at most 6", detail::rank_of<E> < detail::max_rank)
  {
    return detail::insert_axis<detail::absolute_axis(Axis, detail::rank_of<E> + 1)>("expand_dims", detail::to_node(e),
                                                                                    fixed<1>);
  }
}

/// The same elements in row-major order, whatever the layout.
template <class E, index_t... StaticExtents>
auto reshape(const E& e, const Shape<StaticExtents...>& shape) {
  SEGUE_REQUIRE_OPERAND("reshape", "e", E)
  SEGUE_REQUIRE(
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
  requires(!detail::EntryValue<E>)
auto transpose(const E& e) {
  SEGUE_REQUIRE_OPERAND("transpose", "e", E)
  {
    constexpr int last = detail::rank_of<E> - 1;
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      return detail::permuted<(last - A)...>("transpose", detail::to_node(e));
    }(std::make_integer_sequence<int, last + 1>{});
  }
}

// NOLINTBEGIN(performance-unnecessary-value-param): see GivesWay.
/// Axis `i` of the result is axis `Axes[i]` of `e`.
template <int... Axes, detail::AnyOperand E>
auto permute(E e, detail::GivesWay auto...) {
  SEGUE_UNLESS_REFUSED(E)
  SEGUE_REQUIRE("permute", "Axes must name each axis of e once", detail::names_each_axis<detail::rank_of<E>, Axes...>())
  {
    return detail::permuted<detail::absolute_axis(Axes, detail::rank_of<E>)...>("permute", detail::to_node(e));
  }
}

/// Repeats `e` along its axes of extent 1, and along new leading axes, so that it has that shape.
template <detail::AnyOperand E, class To>
auto broadcast_to(E e, To shape, detail::GivesWay auto...) {
  using From = detail::shape_t<E>;
  SEGUE_UNLESS_REFUSED(E)
  SEGUE_REQUIRE("broadcast_to", "shape must be a Shape; make one with shape()", detail::is_shape<To>)
  SEGUE_REQUIRE("broadcast_to", "each extent of e must be 1 or that of shape, counting from the last",
                detail::may_stretch(From::rank, &From::static_extent, To::rank, &To::static_extent))
  {
    constexpr detail::Name name = "broadcast_to";
    const auto& node = detail::to_node(e);
    if (!detail::may_stretch(
            From::rank, [&](int axis) { return node.extent(axis); }, To::rank, [&](int axis) { return shape[axis]; })) {
      detail::throw_shape_error(name, "each extent of e must be 1 or that of shape, counting from the last",
                                node.extents(), shape.extents());
    }
    return detail::make_node<detail::element_t<E>>(name, detail::op::Apply<detail::fn::Repeat>{}, shape, node,
                                                   detail::fill_node("full", shape, true));
  }
}
// NOLINTEND(performance-unnecessary-value-param)

/// `e[begin:end]` along `Axis`, as in Python.
template <int Axis = 0, class E, class Begin, class End>
auto slice(const E& e, Begin begin, End end) {
  SEGUE_REQUIRE_OPERAND("slice", "e", E)
  SEGUE_REQUIRE("slice", "Axis must be an axis of e", detail::is_axis(Axis, detail::rank_of<E>))
  SEGUE_REQUIRE("slice", "begin and end must be integers", detail::Size<Begin> && detail::Size<End>)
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
  SEGUE_REQUIRE_OPERAND("select", "e", E)
  SEGUE_REQUIRE("select", "Axis must be an axis of e", detail::is_axis(Axis, detail::rank_of<E>))
  SEGUE_REQUIRE("select", "k must be an integer", detail::Size<Position>)
  {
    constexpr int axis = detail::absolute_axis(Axis, detail::rank_of<E>);
    constexpr detail::Name name = "select";
    const auto& node = detail::to_node(e);
    const auto position = static_cast<index_t>(+k);
    if (!detail::in_range(position, node.extent(axis))) {
      detail::refuse(
          {name, "k", detail::IndexSpec::Kind::indices, {node.extent(axis)}, 1, false, std::is_unsigned_v<Position>}, 1,
          [&](index_t) { return position; });
    }
    return [&]<int... A>(std::integer_sequence<int, A...>) {
      return detail::arrange_node<(A < axis ? A : (A == axis ? detail::no_axis : A - 1))...>(
          name, detail::slice_node<axis>(node, position, fixed<1>),
          detail::replace_axes<axis, 1>(node.shape(), Shape<>{}));
    }(std::make_integer_sequence<int, detail::rank_of<E>>{});
  }
}

/// Joins operands along an axis that they have.
template <int Axis = 0, class First, class... Rest>
auto concat(const First& first, const Rest&... rest) {
  constexpr int axis = detail::absolute_axis(Axis, detail::rank_of<First>);
  SEGUE_UNLESS_REFUSED(First, Rest...)
  SEGUE_REQUIRE("concat", "each operand must be a tensor, an expression or a Kokkos::View",
                detail::Operand<First> && (detail::Operand<Rest> && ...))
  SEGUE_REQUIRE("concat", "the operands must have one element type; use cast<T>()",
                detail::have_one_element_type<First, Rest...>)
  SEGUE_REQUIRE("concat", "Axis must be an axis of the operands", detail::is_axis(Axis, detail::rank_of<First>))
  SEGUE_REQUIRE("concat", "the operands must have one rank, and the same static extents on every other axis",
                (detail::may_be_same<detail::shape_t<First>, detail::shape_t<Rest>>(axis) && ...))
  {
    return detail::concat_node<axis>("concat", detail::to_node(first), detail::to_node(rest)...);
  }
}

/// Joins operands of one shape along a new axis, whose extent is static.
template <int Axis = 0, class First, class... Rest>
auto stack(const First& first, const Rest&... rest) {
  SEGUE_UNLESS_REFUSED(First, Rest...)
  SEGUE_REQUIRE("stack", "each operand must be a tensor, an expression or a Kokkos::View",
                detail::Operand<First> && (detail::Operand<Rest> && ...))
  SEGUE_REQUIRE("stack", "the operands must have one element type; use cast<T>()",
                detail::have_one_element_type<First, Rest...>)
  SEGUE_REQUIRE("stack", "Axis must be an axis of the result", detail::is_axis(Axis, detail::rank_of<First> + 1))
  SEGUE_REQUIRE("stack", "the result's rank must be at most 6", detail::rank_of<First> < detail::max_rank)
  SEGUE_REQUIRE("stack", "the operands must have one rank and the same static extents",
                (detail::may_be_same<detail::shape_t<First>, detail::shape_t<Rest>>() && ...))
  {
    (detail::require_same_shape("stack", "the operands must have one shape", detail::to_node(first).extents(),
                                detail::to_node(rest).extents()),
     ...);
    return detail::concat_node<detail::absolute_axis(Axis, detail::rank_of<First> + 1)>(
        "stack", expand_dims<Axis>(first), expand_dims<Axis>(rest)...);
  }
}

}  // namespace segue::inline SEGUE_TARGET
