#pragma once

// The kernels of steps in which each row depends on no other. Those that only move elements have no loop of their
// own: they change strides, and share one copy for each element type and rank.

#include <algorithm>
#include <concepts>
#include <optional>
#include <segue/graph/places.hpp>
#include <segue/graph/step.hpp>
#include <segue/graph/sum_within_rows.hpp>
#include <segue/kernels/host/map_block.hpp>
#include <segue/lower/lower.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <int Rank>
Index<Rank> leading(const Index<max_rank>& all) {
  Index<Rank> result{};
  std::copy_n(all.items, Rank, result.items);
  return result;
}

template <class T, int Rank>
Strided<T, Rank> elements_at(const Place& place) {
  return {{}, static_cast<const T*>(place.data), leading<Rank>(place.strides)};
}

template <class E>
Target<value_t<E>, E::rank> target_at(const Place& to) {
  return {static_cast<value_t<E>*>(to.data), leading<E::rank>(to.strides)};
}

/// A block of a value of rank 0 has one row.
template <class N>
inline constexpr int block_rank = N::rank > 0 ? N::rank : 1;

template <class E>
SEGUE_NOINLINE void write_block(const E& source, const Index<max_rank>& extents, const Place& to) {
  map_block(source, leading<E::rank>(extents), 0, target_at<E>(to));
}

/// Takes as many axes as it can for one line. The rows of a block that is kept by rows have no gaps.
template <class E>
SEGUE_NOINLINE void write_joined_block(E source, const Index<max_rank>& extents, const Place& to) {
  Index<E::rank> walk = leading<E::rank>(extents);
  if (to.strides[0] != 1 && walk[E::rank - 1] > 1) walk = joined_extents(walk, source.join(walk));
  map_block(source, walk, 0, target_at<E>(to));
}

template <class N>
void run_rows(const void* node, const Index<max_rank>& extents, const RowBlock& /*block*/, const Place& to,
              const BlockInputs& places) {
  const auto source = with_rank<block_rank<N>>(lower(places, *static_cast<const N*>(node)));
  if constexpr (op_t<N>::properties.works_on_rows) {
    write_block(with_short_rows<HostCall, N>(source), extents, to);
  } else if constexpr (N::rank > 1) {
    write_joined_block(source, extents, to);
  } else {
    write_block(source, extents, to);
  }
}

template <class T, int Rank>
SEGUE_NOINLINE void copy_block(const Place& from, const Index<max_rank>& extents, const Place& to) {
  write_block(elements_at<T, Rank>(from), extents, to);
}

template <int... Axes, class N>
Place view_of(op::Arrange<Axes...> /*op*/, const N& /*node*/, const Place& input) {
  Place place{input.data};
  for (int from = 0; const int to : {Axes...}) {
    if (to != no_axis) place.strides[to] = input.strides[from];
    ++from;
  }
  return place;
}

template <int Axis, class N>
Place view_of(op::Slice<Axis> slice, const N& node, const Place& input) {
  return part_of(input, sizeof(typename N::value_type), Axis, slice.begin, node.extent(Axis));
}

template <class N>
std::optional<Place> view_rows(const void* erased, const Place& input) {
  const N& node = *static_cast<const N*>(erased);
  if constexpr (is_reshape<op_t<N>>) {
    return with_row_shape(input, operand<0>(node).extents(), node.extents());
  } else {
    return view_of(node.op(), node, input);
  }
}

template <class N>
void copy_view(const void* erased, const Index<max_rank>& extents, const RowBlock& /*block*/, const Place& to,
               const BlockInputs& places) {
  const N& node = *static_cast<const N*>(erased);
  copy_block<typename N::value_type, N::rank>(view_of(node.op(), node, *places.inputs->place), extents, to);
}

/// The rows of `to` have no gaps, so they can take the input's shape even if the input cannot take theirs.
template <class N>
void copy_reshaped(const void* erased, const Index<max_rank>& /*extents*/, const RowBlock& block, const Place& to,
                   const BlockInputs& places) {
  const N& node = *static_cast<const N*>(erased);
  const auto& given = operand<0>(node);
  copy_block<typename N::value_type, block_rank<std::remove_cvref_t<decltype(given)>>>(
      *places.inputs->place, block_extents(given.extents(), block.count),
      with_row_shape(to, node.extents(), given.extents()).value_or(to));
}

template <int Axis, class N>
void copy_parts(const void* erased, const Index<max_rank>& extents, const RowBlock& /*block*/, const Place& to,
                const BlockInputs& places) {
  using T = typename N::value_type;
  const index_t split = operand<0>(*static_cast<const N*>(erased)).extent(Axis);
  Index<max_rank> part = extents;
  part[Axis] = split;
  copy_block<T, N::rank>(*places.inputs[0].place, part, to);
  part[Axis] = extents[Axis] - split;
  copy_block<T, N::rank>(*places.inputs[1].place, part, part_of(to, sizeof(T), Axis, split, part[Axis]));
}

/// Whether a node is a sum of a value of the graph along axes whose extents are known only at run time, as those of a
/// slice are. They may turn out to lie within a short row.
template <class N>
inline constexpr bool may_sum_in_rows = std::is_same_v<op_t<N>, op::Unbroadcast>;
template <class R, int Axis, std::floating_point T, class S, class Data>
inline constexpr bool may_sum_in_rows<Node<op::Reduce<R, op::AlongAxis<Axis>>, T, S, Data>> =
    Axis > 0 && is_shared<op_t<Data>>&& Data::shape_type::static_extent(
                    Axis) == dyn&& OneOf<R, reducers::Sum<T>, reducers::SumOfUpstreams<T>>;

template <int Axis>
Index<max_rank> with_extent_one(op::AlongAxis<Axis> /*by*/, Index<max_rank> extents) {
  extents[Axis] = 1;
  return extents;
}

template <class N>
void sum_rows(const void* erased, const Index<max_rank>& extents, const RowBlock& block, const Place& to,
              const BlockInputs& places) {
  using T = typename N::value_type;
  const N& node = *static_cast<const N*>(erased);
  const Index<max_rank> whole = block_extents(operand<0>(node).extents(), block.count);
  if constexpr (IsStage<op_t<N>>) {
    const Index<max_rank> cells = with_extent_one(node.op().by, whole);
    sum_within_rows<T>(*places.inputs->place, whole, node.op().reducer.identity(),
                       with_row_shape(to, node.extents(), cells).value_or(to), cells);
  } else {
    sum_within_rows<T>(*places.inputs->place, whole, node.op().start, to, extents);
  }
}

template <class N, class Op>
Step::Kernels row_kernels(const Op& /*op*/) {
  if constexpr (is_reshape<Op>) {
    return {.run_block = &copy_reshaped<N>, .view = &view_rows<N>};
  } else if constexpr (Op::properties.only_moves) {
    return {.run_block = &copy_view<N>, .view = &view_rows<N>};
  } else {
    return {.run_block = &run_rows<N>};
  }
}

template <class N, int Axis>
Step::Kernels row_kernels(const op::Concat<Axis>& /*op*/) {
  return {.run_block = &copy_parts<Axis, N>};
}

}  // namespace segue::detail::inline SEGUE_TARGET
