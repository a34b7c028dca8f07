#pragma once

// Runs the root of a tree: fuses its element-wise work onto a reduction where it can.

#include <segue/lower/together.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether a reduction or a matrix product of rank `Rank` lies below nothing but element-wise functions.
template <int Rank, class N>
inline constexpr bool has_fusable = false;
template <int Rank, IsFusableStage Op, class T, class S, class... Operands>
inline constexpr bool has_fusable<Rank, Node<Op, T, S, Operands...>> = S::rank == Rank;
template <int Rank, class F, class T, class S, class... Operands>
inline constexpr bool has_fusable<Rank, Node<op::Apply<F>, T, S, Operands...>> = (has_fusable<Rank, Operands> || ...);
template <int Rank, class T, class S, class Whole>
inline constexpr bool has_fusable<Rank, Node<op::Unbroadcast, T, S, Whole>> = has_fusable<Rank, Whole>;

/// An epilogue gets its results in blocks that may end within a row, so work on whole rows cannot be one.
template <class N>
inline constexpr bool has_epilogue = has_fusable<N::rank, N> && !(N::rank > 1 && is_rowwise<N>);

template <int Rank>
struct HasFusable {
  template <class N>
  using Test = std::bool_constant<has_fusable<Rank, N>>;
};

/// The first such reduction.
template <class N>
const auto& fusable_stage(const N& node) {
  if constexpr (IsStage<typename N::operation_type>) {
    return node;
  } else {
    return fusable_stage(first_operand_if<HasFusable<N::rank>::template Test>(node));
  }
}

template <class N>
const void* fusable_identity(const N& node) {
  if constexpr (has_epilogue<N>) {
    return fusable_stage(node).identity();
  } else {
    return nullptr;
  }
}

template <class AnyCall, class E>
void write_by_map(AnyCall& call, const char* name, const Assignment<E>& work) {
  run_map(call, {name, "fused map"}, work);
}

/// `target = node`, where the last kernel does not read what it overwrites.
template <class AnyCall, class N>
void write(AnyCall& call, const N& node, const Target<typename N::value_type, N::rank>& target, bool may_fuse) {
  will_read_whole(call, node);
  if constexpr (reshapes_made_rows<N>) {
    const auto& rows = before_reshapes(node);
    if (target.rows == nullptr && is_row_major(target.strides, node.extents()))
      return write(call, rows, row_major_target(target.data, rows.extents()), false);
  }
  if constexpr (has_epilogue<N>) {
    const auto& stage = fusable_stage(node);
    using Fused = std::remove_cvref_t<decltype(stage)>;
    using Result = typename Fused::value_type;
    auto work = assignment(lower(call, node, Pending<Fused>{stage.identity()}), node.extents(), target);
    const bool is_stored = call.template recall<Buffer<Result>>(result_key(stage.identity())) != nullptr;
    if (may_fuse && !is_stored && stage.shape() == node.shape()) {
      return with_epilogue<Result>(call, work, [&](const auto& sink) { run_stage(call, stage.op(), stage, sink); });
    }
    point_at(work.source, stored_result(call, stage));
    write_by_map(call, node.name(), work);
  } else {
    write_by_map(call, node.name(), assignment(lower_for_kernel(call, node), node.extents(), target));
  }
}

/// Fills row-major memory that nothing reads yet. `later` are the trees that this call has still to evaluate.
template <class AnyCall, class N>
void write_new(AnyCall& call, const N& node, typename N::value_type* data, const Outline& later) {
  using T = typename N::value_type;
  if constexpr (IsStage<typename N::operation_type>) {
    if (const auto* known = call.template recall<Buffer<T>>(result_key(node.identity()))) {
      // The copy is flat, so that it is one kernel for every shape.
      const Index<1> size{node.size()};
      return write_by_map(call, "copy",
                          assignment(row_major<T>(known->data, size), size, row_major_target(data, size)));
    }
    store_stage(call, node, data);
    call.remember(result_key(node.identity()), Buffer<T>{data, {}});
  } else {
    if constexpr (is_shared<op_t<N>>) {
      if (node.op().value->try_store_into(data)) return;
    }
    write(call, node, row_major_target(data, node.extents()), !later.has(fusable_identity(node)));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
