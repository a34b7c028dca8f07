#pragma once

#include <segue/neighbours/balance.hpp>
#include <segue/ops/dense.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/plan.hpp>
#include <segue/ops/require.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class S, index_t D>
inline constexpr bool may_be_cell = [] {
  bool may = S::rank == 1 || S::rank == 2;
  for (int axis = 0; axis < S::rank; ++axis) may = may && may_equal(S::static_extent(axis), D);
  return may;
}();

template <class N>
void require_cell(Name name, const N& cell, index_t dimensions) {
  if (cell.extent(0) == dimensions && cell.extent(N::rank - 1) == dimensions) return;
  throw_shape_error(name, "each extent of cell must be " + std::to_string(dimensions), cell.extents());
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// What `radius_pairs` gives for points of `D` coordinates. It is a handle, so copies are cheap.
template <class T, index_t D, class MemorySpace = detail::DefaultMemory>
class RadiusPairs {
 public:
  using Ends = Tensor<const detail::PointNumber, Shape<dyn>, MemorySpace>;

  /// No points and no pairs, to be assigned later.
  RadiusPairs() = default;

  RadiusPairs(Segments<MemorySpace> own, Ends other, detail::Owner list)
      : i(std::move(own)), j(std::move(other)), plan_(i), list_{std::move(list)} {}

  /// The first end of each pair, as a plan with a segment for each point. The pairs are sorted by it.
  Segments<MemorySpace> i;
  /// The other end of each pair.
  Ends j;

  index_t count() const { return plan_.entry_count(); }

  /// `x[j] - x[i]`, plus the shift to the image that was found. Lazy.
  template <class X>
  auto separations(const X& x) const {
    SEGUE_REQUIRE_OPERAND("separations", "x", X)
    SEGUE_REQUIRE("separations", "x must have the element type of the positions; use cast<T>()",
                  std::is_same_v<detail::element_t<X>, T>)
    SEGUE_REQUIRE("separations", "x must have the shape [n, D] of the positions", may_be_positions<X>)
    {
      return separated(detail::to_node(x), true);
    }
  }

  /// The same in another cell, which may be a variable.
  template <class X, class Cell>
  auto separations(const X& x, const Cell& cell) const {
    SEGUE_REQUIRE_OPERAND("separations", "x", X)
    SEGUE_REQUIRE_OPERAND("separations", "cell", Cell)
    SEGUE_REQUIRE("separations", "x must have the element type of the positions; use cast<T>()",
                  std::is_same_v<detail::element_t<X>, T>)
    SEGUE_REQUIRE("separations", "x must have the shape [n, D] of the positions", may_be_positions<X>)
    SEGUE_REQUIRE("separations", "cell must have the shape [D], of side lengths, or [D, D], with a vector in each row",
                  detail::may_be_cell<detail::shape_t<Cell>, D>)
    SEGUE_REQUIRE("separations", "x and cell must have one element type; use cast<T>()",
                  detail::have_one_element_type<X, Cell>)
    {
      const auto& vectors = detail::to_node(cell);
      detail::require_cell(name, vectors, D);
      const auto multiples =
          detail::make_node<T>("cell_multiples", detail::op::CellMultiples<T, MemorySpace>{list_}, of_pairs());
      if constexpr (detail::rank_of<Cell> == 1) {
        return separated(detail::to_node(x), false) + multiples * vectors;
      } else {
        const auto spread = detail::insert_axis<2>(name, multiples, fixed<D>);
        return separated(detail::to_node(x), false) + segue::sum<1>(spread * vectors);
      }
    }
  }

 private:
  static constexpr detail::Name name = "separations";

  template <class X>
  static constexpr bool may_be_positions =
      detail::rank_of<X> == 2 && detail::may_equal(detail::shape_t<X>::static_extent(detail::rank_of<X> - 1), D);

  auto of_pairs() const { return shape(count(), fixed<D>); }

  template <class N>
  auto separated(const N& x, bool adds_shifts) const {
    detail::require_same_shape(name, "x must have the shape of the positions", x.extents(),
                               detail::Index<2>{plan_.segment_count(), D});
    return detail::make_node<T>(name, detail::op::Separate<T, MemorySpace>{list_, adds_shifts}, of_pairs(), x,
                                plan_.ids());
  }

  /// As it was found, whatever is assigned to `i`.
  Segments<MemorySpace> plan_;
  detail::op::OnPairs<T, MemorySpace> list_{detail::Owner::of(detail::PairList<T>{})};
};

}  // namespace segue::inline SEGUE_TARGET
