#pragma once

// Lowers functions of one entry. One that gives a row must be read a whole row at a time, or it would be called again
// for each element. Where no kernel can do that, its result is stored first.

#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/gathered.hpp>
#include <segue/evaluators/row_mapped.hpp>
#include <segue/lower/operands.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class N>
const auto& before_reshapes(const N& node) {
  if constexpr (is_reshape<op_t<N>>) {
    return before_reshapes(operand<0>(node));
  } else {
    return node;
  }
}

template <class N>
using before_reshapes_t = std::remove_cvref_t<decltype(before_reshapes(std::declval<const N&>()))>;

template <class N>
inline constexpr bool reshapes_made_rows = is_reshape<op_t<N>> && makes_rows<before_reshapes_t<N>>;

/// Lowers a node whose elements will be read in any order.
template <class AnyCall, class N>
auto lower_by_elements(AnyCall& call, const N& node) {
  return lower_or_store<makes_rows<N>>(call, node);
}

/// The same, where each may be read many times.
template <class AnyCall, class N>
auto lower_for_repeats(AnyCall& call, const N& node) {
  return lower_or_store<(makes_rows<N> || folds_inner_axis<N>)>(call, node);
}

/// Lowers a node that a host reads in row-major order, which a reshape keeps.
template <class AnyCall, class N>
auto lower_in_order(AnyCall& call, const N& node) {
  if constexpr (reshapes_made_rows<N> && !AnyCall::on_device) {
    const auto& rows = before_reshapes(node);
    return reshaped<0>(lower_for_kernel(call, rows), rows.extents(), node.extents());
  } else {
    return lower_for_kernel(call, node);
  }
}

template <class E>
inline constexpr bool is_gather_of_rows = false;
template <bool IsGuarded, class Table, class Indices>
inline constexpr bool is_gather_of_rows<Gathered<0, 1, false, IsGuarded, Table, Indices>> = Table::rank == 2;

/// The same rows, in groups of `extents[1]`.
template <bool IsGuarded, class Table, class Indices>
auto regrouped(const Gathered<0, 1, false, IsGuarded, Table, Indices>& rows, const Index<Indices::rank>& given,
               const Index<2>& extents) {
  const auto indices = reshaped<0>(rows.indices, given, extents);
  return Gathered<0, 1, false, IsGuarded, Table, std::remove_const_t<decltype(indices)>>{
      {}, rows.table, indices, rows.limits, rows.fill, rows.is_cached};
}

/// An operand looks through reshapes, so that the rows of a matrix are still read whole.
template <int Length, class AnyCall, class N>
auto lower_entry_operand(AnyCall& call, const N& node) {
  using Given = before_reshapes_t<N>;
  using S = typename Given::shape_type;
  [[maybe_unused]] const Given& given = before_reshapes(node);
  constexpr int width = Length > 0 && S::rank >= 2 ? static_cast<int>(S::static_extent(S::rank - 1)) : -1;
  if constexpr ((S::rank == 2 && width == Length) ||
                (S::rank == 3 && width > 0 && S::static_extent(1) * width == Length)) {
    return EntryOperand<Length, decltype(lower(call, given)), width>{lower(call, given)};
  } else if constexpr (width > 0 && Length % width == 0 && is_gather<op_t<Given>> &&
                       is_gather_of_rows<decltype(lower(call, given))>) {
    auto rows = regrouped(lower(call, given), operand<1>(given).extents(), {node.extent(0), Length / width});
    return EntryOperand<Length, decltype(rows), width>{rows};
  } else {
    using E = decltype(with_rank<(Length > 0 ? 2 : 1)>(lower(call, node)));
    return EntryOperand<Length, E>{with_rank<E::rank>(lower(call, node))};
  }
}

template <class N, class AnyCall, class F, int... Lengths, int... I, class... Below>
auto lower_rowwise(AnyCall& call, const op::Rowwise<F, Lengths...>& rowwise,
                   const Operands<std::integer_sequence<int, I...>, Below...>& below) {
  using Result =
      RowMapped<F, typename N::value_type, (N::rank == 2 ? static_cast<int>(N::shape_type::static_extent(1)) : 0),
                std::integer_sequence<int, I...>, decltype(lower_entry_operand<Lengths>(call, in_slot<I>(below)))...>;
  return Result{{}, {lower_entry_operand<Lengths>(call, in_slot<I>(below))}..., rowwise.function};
}

template <class AnyCall, class F, int... Lengths, class N>
auto lower_op(AnyCall& call, const op::Rowwise<F, Lengths...>& rowwise, const N& node) {
  return lower_rowwise<N>(call, rowwise, node.operands());
}

}  // namespace segue::detail::inline SEGUE_TARGET
