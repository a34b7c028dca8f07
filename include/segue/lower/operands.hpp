#pragma once

// What the lowering of one operation needs, to lower its operands. lower/lower.hpp defines `lower`.

#include <segue/core/element.hpp>
#include <segue/evaluators/short_rows.hpp>
#include <segue/kernels/call.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline Call::Key result_key(const void* stage) { return {stage, {}}; }

/// A stage, of the type `N`, that the caller will run itself with the evaluator as its epilogue.
template <class N>
struct Pending {
  const void* identity = nullptr;
};

template <class AnyCall, class N, class Stage = void>
auto lower(AnyCall& call, const N& node, Pending<Stage> pending = {});

/// Whether a kernel that computes a node meets an operation on whole rows, other than in the table of a gather.
template <class N>
inline constexpr bool is_rowwise = false;
template <class Op, class T, class S, class First, class... Rest>
inline constexpr bool is_rowwise<Node<Op, T, S, First, Rest...>> =
    !IsStage<Op> && (works_on_rows<Op> || (!is_gather<Op> && is_rowwise<First>) || (is_rowwise<Rest> || ...));

/// Marks the evaluator of the node `N` for a kernel, if its rows are short. Small literals are not worth a second
/// kernel, and a device has no lanes to fill.
template <class AnyCall, class N, class E>
auto with_short_rows(const E& evaluator) {
  using S = typename N::shape_type;
  constexpr int length = N::rank == 2 && !Text<value_t<E>> ? short_axis<S> : 0;
  if constexpr (length > 0 && (is_rowwise<N> || (length > 1 && S::static_extent(0) == dyn && !AnyCall::on_device &&
                                                 E::lane_bytes <= row_lane_bytes))) {
    return ShortRows<length, is_rowwise<N>, E>{evaluator};
  } else {
    return evaluator;
  }
}

/// Lowers all that one kernel reads.
template <class AnyCall, class N>
auto lower_for_kernel(AnyCall& call, const N& node) {
  return with_short_rows<AnyCall, N>(lower(call, node));
}

}  // namespace segue::detail::inline SEGUE_TARGET
