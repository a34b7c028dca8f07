#pragma once

// Runs the root of a tree: fuses its element-wise work onto a reduction where it can, and keeps aliased outputs right.

#include <segue/core/tensor.hpp>
#include <segue/lower/together.hpp>
#include <string>
#include <type_traits>
#include <utility>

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
    write_by_map(call, node.name().operation, work);
  } else {
    write_by_map(call, node.name().operation, assignment(lower_for_kernel(call, node), node.extents(), target));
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

template <class N>
using IsReadInBlocks = std::bool_constant<is_read_in_blocks<op_t<N>>>;

/// The threads that compute a graph's blocks take memory when they need it, so they could fail half way.
template <class N>
inline constexpr bool allocates_as_it_goes = any_node<IsReadInBlocks, N>;

/// The user's own memory, or some of its rows.
template <class T, int Rank>
struct Output {
  Target<T, Rank> target;
  Index<Rank> extents;

  Footprint footprint() const { return {target.data, sizeof(T), extents, target.strides}; }
};

template <class AnyTensor>
auto output_to(const char* operation, const AnyTensor& out) {
  require_memory(out.data(), out.shape().extents());
  const Index<AnyTensor::rank> strides = strides_of(out);
  for (int axis = 0; axis < AnyTensor::rank; ++axis) {
    if (out.size() > 0 && out.extent(axis) > 1 && strides[axis] == 0) {
      throw_shape_error(operation, "out has a zero stride, so its elements share memory", out.shape().extents());
    }
  }
  return Output<typename AnyTensor::value_type, AnyTensor::rank>{{out.data(), strides}, out.shape().extents()};
}

/// `out = node`, by way of a copy if `node` could read an element that has been overwritten.
/// `hazards` is the part of the tree that might.
template <class AnyCall, class N, NumberOrBoolean T>
void write_over(AnyCall& call, const N& node, const Output<T, N::rank>& out, const Outline& hazards) {
  call.protect_output();
  constexpr bool takes_whole_rows = N::rank == 2 && short_axis<typename N::shape_type> > 0 && is_rowwise<N>;
  if (!hazards.reads_overwritten(out.footprint(), nullptr, takes_whole_rows && out.target.rows == nullptr)) {
    return write(
        call, node, out.target,
        !allocates_as_it_goes<N> && !hazards.reads_overwritten(out.footprint(), fusable_identity(node), false));
  }
  const Buffer<T> copy = call.template scratch<T>("aliased_copy", node.size());
  write(call, node, row_major_target(copy.data, node.extents()), true);
  write_by_map(call, "copy", assignment(row_major<T>(copy.data, node.extents()), node.extents(), out.target));
}

/// Each string takes memory of its own, so all of them are made before any is moved into `out`.
template <class AnyCall, class N>
void write_over(AnyCall& call, const N& node, const Output<std::string, N::rank>& out, const Outline& /*hazards*/) {
  call.protect_output();
  const Buffer<std::string> made = host_array<std::string>("assign", "segue::strings", node.size());
  write(call, node, row_major_target(made.data, node.extents()), true);
  for_each(call, {"copy", "moves the strings"}, node.size(), [&](index_t i) {
    const Index<N::rank> at = unravel(i, node.extents());
    if (out.target.has_place_for(at)) *out.target.address(at) = std::move(made.data[i]);
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
