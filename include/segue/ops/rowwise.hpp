#pragma once

#include <segue/ops/row.hpp>
#include <type_traits>

#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// The shape of a result for `entries`, of one number each if `Length` is 0.
template <int Length, class Extent>
auto entries_shape(Extent entries) {
  if constexpr (Length == 0) {
    return shape(entries);
  } else {
    return shape(entries, fixed<Length>);
  }
}

template <class X>
inline constexpr int row_length = rank_of<X> == 2 ? short_axis<shape_t<X>> : 0;

/// What stands for an operand when `f` is asked for the type of its result.
template <class X, class N = EntryNumber<element_t<X>, Fixed<1>>>
using probe_t = std::conditional_t<row_length<X> == 0, N, EntryRow<N, row_length<X>>>;

template <class F, class... X>
using entry_result_t = std::remove_cvref_t<std::invoke_result_t<const std::decay_t<F>&, probe_t<X>...>>;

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
  return make_node<element_t<Result>>({"rowwise", "MapFn"}, op::Rowwise<F, row_length<Nodes>...>{function},
                                      entries_shape<EntryTraits<Result>::length>(entries), nodes...);
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `f(e...)` for each entry, on SIMD packs across the entries. An operand of shape `[n]` or of rank 0 reaches `f` as a
/// number, and one of shape `[n, K]` as a row. `f` must be generic and pure, and gives a number or a row.
template <class F, class... E>
auto rowwise(const F& f, const E&... e) {
  SEGUE_UNLESS_REFUSED(E...)
  SEGUE_RULE("rowwise",
             "it takes f and then tensors, expressions, Kokkos::Views or C++ scalars, one of them with entries",
             detail::are_operands_or_scalars<E...> && ((detail::rank_of<E> > 0) || ...))
  SEGUE_RULE("rowwise", "each operand must have numeric or bool elements",
             (detail::NumberOrBoolean<detail::element_t<E>> && ...))
  SEGUE_RULE("rowwise",
             "each operand must have rank 0 or 1, or the shape [n, K] with a static K from 1 to 32; reshape(e, "
             "shape(n, fixed<K>)) gives it one",
             ((detail::rank_of<E> < 2 || detail::row_length<E> > 0) && ...))
  SEGUE_RULE("rowwise", "the operands must have one number of entries",
             detail::static_entries<detail::shape_t<E>...>() >= dyn)
  SEGUE_RULE("rowwise", "f must be generic, with one const or auto parameter for each operand",
             std::is_invocable_v<const std::decay_t<F>&, detail::probe_t<E>...>)
  SEGUE_UNLESS_REFUSED(detail::entry_result_t<F, E...>)
  SEGUE_RULE("rowwise", "f must return a number or a row that it has made from its arguments",
             detail::EntryValue<detail::entry_result_t<F, E...>>)
  {
    return detail::rowwise_node<detail::entry_result_t<F, E...>>(
        std::decay_t<F>(f), detail::to_node_of<detail::element_t<E>>("rowwise", e)...);
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
