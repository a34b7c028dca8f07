#pragma once

// What the lowering of one operation needs, to lower its operands. lower/lower.hpp defines `lower`.

#include <segue/core/element.hpp>
#include <segue/evaluators/short_rows.hpp>
#include <segue/evaluators/strided.hpp>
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

template <class AnyCall, class N>
SEGUE_NOINLINE const typename N::value_type* stored_result(AnyCall& call, const N& stage);

template <bool Stores, class AnyCall, class N>
auto lower_or_store(AnyCall& call, const N& node) {
  if constexpr (Stores) {
    return row_major(stored_result(call, node), node.extents());
  } else {
    return lower(call, node);
  }
}

template <class Op>
inline constexpr bool is_reshape = false;
template <int Kept>
inline constexpr bool is_reshape<op::Reshape<Kept>> = true;

/// Whether a node is the rows that a function of one entry gives, or work on them that takes them whole.
template <class N>
inline constexpr bool makes_rows = false;
template <class Op, class T, index_t Entries, index_t Length, class... Below>
  requires(Length > 1)
inline constexpr bool makes_rows<Node<Op, T, Shape<Entries, Length>, Below...>> =
    (Op::properties.works_on_rows && Op::properties.calls_user) ||
    ((is_apply<Op> || OneOf<Op, op::Unbroadcast, op::Switch, op::Slice<0>>) && (makes_rows<Below> || ...));

/// Whether a node repeats the elements of its first operand, or reads them at places that take work to find.
template <class Op, int Rank, int GivenRank>
inline constexpr bool jumps_about = is_gather<Op> || is_reshape<Op> || (Op::properties.only_moves && Rank > GivenRank);

/// Whether a kernel that computes a node reduces a short axis other than the last. Such a result is stored before a
/// node jumps about in it, or the cost of a chain of small matrix products would grow with each as a power.
template <class N>
inline constexpr bool folds_inner_axis = false;
template <class Op, class T, class S, class First, class... Rest>
  requires(!IsStage<Op> && !jumps_about<Op, S::rank, First::rank>)
inline constexpr bool folds_inner_axis<Node<Op, T, S, First, Rest...>> =
    is_inner_fold<Op, S::rank> || ((First::rank >= S::rank && folds_inner_axis<open_t<First>>) || ... ||
                                   (Rest::rank >= S::rank && folds_inner_axis<open_t<Rest>>));

/// Whether a kernel that computes a node meets an operation on whole rows, other than in the table of a gather.
template <class N>
inline constexpr bool is_rowwise = false;
template <class Op, class T, class S, class First, class... Rest>
inline constexpr bool is_rowwise<Node<Op, T, S, First, Rest...>> =
    !IsStage<Op> && !(is_reshape<Op> && makes_rows<First>) &&
    !(!is_gather<Op> && jumps_about<Op, S::rank, First::rank> && folds_inner_axis<First>) &&
    (Op::properties.works_on_rows || (!is_gather<Op> && is_rowwise<First>) || (is_rowwise<Rest> || ...));

/// Marks the evaluator of the node `N` for a kernel, if its rows are short. Small literals are not worth a second
/// kernel, and a device has no lanes to fill.
template <class AnyCall, class N, class E>
auto with_short_rows(const E& evaluator) {
  using S = typename N::shape_type;
  constexpr int length = makes_rows<N>                       ? static_cast<int>(S::static_extent(1))
                         : N::rank == 2 && !Text<value_t<E>> ? short_axis<S>
                                                             : 0;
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
