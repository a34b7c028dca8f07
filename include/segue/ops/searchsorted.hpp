#pragma once

#include <segue/ops/elementwise.hpp>
#include <segue/ops/require.hpp>
#include <segue/ops/require_elementwise.hpp>

namespace segue::inline SEGUE_TARGET {

// NOLINTBEGIN(performance-unnecessary-value-param): see GivesWay.
/// How many of the sorted `edges` are below each value, as NumPy's gives from the left. Edges that fall throw
/// `IndexError`.
template <class Edges, detail::AnyOperand<Edges> Values>
auto searchsorted(Edges edges, Values values, detail::GivesWay auto...) {
  using T = detail::element_t<Edges>;
  SEGUE_REQUIRE_OPERAND("searchsorted", "edges", Edges)
  SEGUE_REQUIRE_ARGUMENT("searchsorted", Edges, Values)
  SEGUE_REQUIRE("searchsorted", "edges must have rank 1", detail::rank_of<Edges> == 1)
  SEGUE_REQUIRE_ONE_TYPE("searchsorted", Edges, Values)
  SEGUE_REQUIRE_ELEMENT("searchsorted", "the operands", RealOrInteger, T)
  {
    constexpr detail::Name name = "searchsorted";
    const auto& sought = detail::to_node_of<T>(name, values);
    return detail::make_node<index_t>(name, detail::op::Search{}, sought.shape(), detail::to_node(edges), sought);
  }
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace segue::inline SEGUE_TARGET
