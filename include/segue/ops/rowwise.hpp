#pragma once

#include <segue/ops/require.hpp>
#include <segue/ops/row.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// The shape of a result for `entries`, of one number each if `Length` is 0.
template <int Length, class Extent>
auto entries_shape(Extent entries) {
  if constexpr (Length == 0) {
    return shape(entries);
  } else {
    return shape(entries, fixed<Length>);
  }
}

/// How many numbers each entry of an operand has. It is 0 for one that is no row, or is negative if that is not static.
template <class X>
inline constexpr int row_length = [] {
  constexpr index_t count = rank_of<X> < 2 ? 0 : static_count<decltype(drop_axes<(rank_of<X> > 0)>(shape_t<X>{}))>();
  return static_cast<int>(smaller(count, 1 << 20));
}();

/// The length of a matrix's rows, and 0 for any other value.
template <class S, int Rank>
inline constexpr int matrix_width = S::rank == Rank ? static_cast<int>(S::static_extent(Rank - 1)) : 0;

template <class X>
inline constexpr bool has_short_entries =
    rank_of<X> < 2 ||
    (rank_of<X> <= 3 && row_length<X> > 0 && row_length<X> <= (rank_of<X> == 2 ? max_short_axis : max_matrix_numbers));

/// What stands for an operand when `f` is asked for the type of its result.
template <class X, class N = EntryNumber<element_t<X>, Fixed<1>>, int Width = matrix_width<shape_t<X>, 3>>
using probe_t = std::conditional_t<
    (rank_of<X> < 2), N,
    EntryRow<std::conditional_t<Width == 0, N, EntryRow<N, Width>>, row_length<X> / simd::widest(Width, 1)>>;

template <class F, class... X>
using entry_result_t = std::remove_cvref_t<std::invoke_result_t<const std::decay_t<F>&, probe_t<X>...>>;

/// Kernels know only rows. This cuts those of matrices into their own rows, of the given lengths.
template <class F, int... Widths>
struct OnMatrices {
  F function;

  template <int Width, class X>
  SEGUE_INLINE static auto cut(const X& x) {
    if constexpr (Width == 0) {
      return x;
    } else {
      return map_numbers(EntryRow<EntryRow<std::remove_cvref_t<decltype(x[0])>, Width>, X::size() / Width>{},
                         [&](const auto&, int k) SEGUE_INLINE_LAMBDA { return x[k]; });
    }
  }

  template <class... X>
  SEGUE_CALLS_USER auto operator()(const X&... x) const {
    return function(cut<Widths>(x)...);
  }
};

/// A node with one row for each matrix.
template <class N>
auto as_rows(const N& node) {
  if constexpr (N::rank == 3) {
    return reshape_node<0>(node, entries_shape<row_length<N>>(extent_at<0>(node.shape())));
  } else {
    return node;
  }
}

/// The static number of entries: `dyn` if no operand has one, and less than that if they disagree.
template <class... Shapes>
consteval index_t static_entries() {
  index_t entries = dyn;
  for (const index_t extent : {(Shapes::rank > 0 ? Shapes::static_extent(0) : dyn)...}) {
    if (!may_equal(entries, extent)) return dyn - 1;
    entries = larger(entries, extent);
  }
  return entries;
}

template <class Result, class F, class... Nodes>
auto rowwise_node(const F& function, const Nodes&... nodes) {
  Extents longest;
  for (const Extents extents : {Extents(nodes.extents())...}) {
    if (longest.empty()) longest = extents;
    if (!extents.empty() && extents[0] != longest[0])
      throw_shape_error("rowwise", "the operands must have one number of entries", longest, extents);
  }
  const auto entries = extent_at<0>(Shape<static_entries<shape_t<Nodes>...>()>(longest[0]));
  using Function =
      std::conditional_t<((Nodes::rank == 3) || ...), OnMatrices<F, matrix_width<shape_t<Nodes>, 3>...>, F>;
  auto rows = make_node<element_t<Result>>("rowwise", op::Rowwise<Function, row_length<Nodes>...>{Function{function}},
                                           entries_shape<(rank_of<Result> > 0 ? count_of<Result> : 0)>(entries),
                                           as_rows(nodes)...);
  if constexpr (rank_of<Result> == 2) {
    return renamed("rowwise", reshape_node<0>(rows, join_axes(shape(entries), shape_t<Result>{})));
  } else {
    return rows;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `f(e...)` for each entry, on SIMD packs across the entries. An operand of shape `[n]` or of rank 0 reaches `f` as a
/// number, one of shape `[n, K]` as a row, and one of shape `[n, A, B]` as a matrix. `f` must be generic and pure, and
/// gives any of the three.
template <class F, class... E>
auto rowwise(const F& f, const E&... e) {
  SEGUE_UNLESS_REFUSED(E...)
  SEGUE_REQUIRE("rowwise",
                "it takes f and then tensors, expressions, Kokkos::Views or C++ scalars, one of them with entries",
                detail::are_operands_or_scalars<E...> && ((detail::rank_of<E> > 0) || ...))
  SEGUE_REQUIRE("rowwise", "each operand must have numeric or bool elements",
                (detail::NumberOrBoolean<detail::element_t<E>> && ...))
  SEGUE_REQUIRE(
      "rowwise",
      "each operand must have rank 0 or 1, or the shape [n, K] with a static K from 1 to 32, or [n, A, B] with "
      "static extents and at most 64 numbers; reshape(e, shape(n, fixed<A>, fixed<B>)) makes extents static",
      (detail::has_short_entries<E> && ...))
  SEGUE_REQUIRE("rowwise", "the operands must have one number of entries",
                detail::static_entries<detail::shape_t<E>...>() >= dyn)
  SEGUE_REQUIRE("rowwise", "f must be generic, with one const or auto parameter for each operand",
                std::is_invocable_v<const std::decay_t<F>&, detail::probe_t<E>...>)
  SEGUE_UNLESS_REFUSED(detail::entry_result_t<F, E...>)
  SEGUE_REQUIRE("rowwise", "f must return a number or a row, or a matrix, that it has made from its arguments",
                detail::EntryValue<detail::entry_result_t<F, E...>>)
  {
    return detail::rowwise_node<detail::entry_result_t<F, E...>>(
        std::decay_t<F>(f), detail::to_node_of<detail::element_t<E>>("rowwise", e)...);
  }
}

}  // namespace segue::inline SEGUE_TARGET
