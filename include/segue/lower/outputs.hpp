#pragma once

// Writes into the user's own memory, which the value may read, and which must stay as it is if the call fails.

#include <algorithm>
#include <cstddef>
#include <segue/core/footprint.hpp>
#include <segue/core/tensor.hpp>
#include <segue/lower/root.hpp>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class N>
using IsReadInBlocks = std::bool_constant<is_read_in_blocks<op_t<N>>>;

/// The threads that compute a graph's blocks take memory when they need it, so they could fail half way.
template <class N>
inline constexpr bool allocates_as_it_goes = any_node<IsReadInBlocks, N>;

template <class N>
using CallsUserOnRows = std::bool_constant<CallsUser<N>::value && op_t<N>::properties.works_on_rows>;

/// Finds a user's code that could throw after a map has written something. A function of one entry cannot look at its
/// values, so it throws at its first call or never. That is in time, unless some elements do not call it.
template <class N>
struct MayThrowLate : std::bool_constant<!is_apply<op_t<N>> && !op_t<N>::properties.works_on_rows &&
                                         !op_t<N>::properties.only_moves && any_in_kernel<CallsUserOnRows, N>> {};
template <class F, class T, class S, class... Below>
struct MayThrowLate<Node<op::Apply<fn::User<F>>, T, S, Below...>>
    : std::bool_constant<!std::is_nothrow_invocable_v<const F&, const typename Below::value_type&...>> {};

/// The same for a stage, which writes its empty segments without a call.
template <class N>
using MayThrowInStage = std::bool_constant<MayThrowLate<N>::value || CallsUserOnRows<N>::value ||
                                           (IsStage<op_t<N>> && CallsUser<N>::value)>;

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
  const Output<typename AnyTensor::value_type, AnyTensor::rank> output{{out.data(), strides_of(out)},
                                                                       out.shape().extents()};
  if (overlaps_itself(output.footprint()))
    throw_shape_error(operation, "out has a zero stride or overlapping ones, so its elements share memory",
                      output.extents);
  return output;
}

/// A value that waits, in row-major order, until nothing can fail or read `out` any more.
template <class T, int Rank>
struct Staged {
  Output<T, Rank> out;
  Buffer<T> values;

  index_t size() const { return product(out.extents); }
  auto copy() const { return assignment(row_major<T>(values.data, out.extents), out.extents, out.target); }

  void deliver(index_t begin, index_t end) const {
    if constexpr (Text<T>) {
      for (index_t i = begin; i < end; ++i) {
        const Index<Rank> at = unravel(i, out.extents);
        if (out.target.has_place_for(at)) *out.target.address(at) = std::move(values.data[i]);
      }
    } else {
      map_range(copy(), begin, end - begin);
    }
  }
};

template <class T, int Rank>
Staged<T, Rank> staged_for([[maybe_unused]] Call& call, const Output<T, Rank>& out) {
  // Each string takes memory of its own, so all of them are made before any is moved into `out`.
  if constexpr (Text<T>) {
    return {out, host_array<T>("assign", "segue::strings", product(out.extents))};
  } else {
    return {out, call.scratch<T>("aliased_copy", product(out.extents))};
  }
}

template <class AnyCall, class T, int Rank>
void deliver_staged(AnyCall& call, const Staged<T, Rank>& staged) {
  if constexpr (Text<T>) {
    for_each(call, {"copy", "moves the strings"}, staged.size(), [&](index_t i) { staged.deliver(i, i + 1); });
  } else {
    write_by_map(call, "copy", staged.copy());
  }
}

/// On a host one launch writes them all, since a second could run out of memory after the first had written.
template <class AnyCall, class... Several>
  requires(sizeof...(Several) != 1)
void deliver_staged(AnyCall& call, const Several&... staged) {
  if constexpr (AnyCall::on_device) {
    (deliver_staged(call, staged), ...);
  } else {
    call.run_parts({"copy", "writes the outputs"}, Split::by_work((staged.size() + ...)),
                   [&](index_t begin, index_t end) {
                     const auto deliver_part = [&](const auto& next) {
                       if (larger(begin, 0) < smaller(end, next.size()))
                         next.deliver(larger(begin, 0), smaller(end, next.size()));
                       begin -= next.size();
                       end -= next.size();
                     };
                     (deliver_part(staged), ...);
                   });
  }
}

/// Whether one kernel of a device can compute these values, an element of each at a time.
template <class AnyCall, class First, class... Rest>
inline constexpr bool may_share_kernel = AnyCall::on_device && First::rank > 0 && !is_rowwise<First> &&
                                         ((Rest::rank == First::rank && !is_rowwise<Rest>) && ...);

/// Whether a node has the shape of all the outputs, and reads each at no other place than its own.
template <class N, class... Outputs>
bool reads_in_step(const N& node, const Outputs&... out) {
  Outline outline;
  add_to_outline(outline, node);
  return ((std::ranges::equal(node.extents().items, out.extents.items) &&
           !outline.reads_overwritten(out.footprint(), nullptr, false)) &&
          ...);
}

template <std::size_t I = 0, class AnyCall, class Values, class Outputs>
auto lower_assignments([[maybe_unused]] AnyCall& call, [[maybe_unused]] const Values& values,
                       [[maybe_unused]] const Outputs& outputs) {
  if constexpr (I == std::tuple_size_v<Values>) {
    return Assignments<>{};
  } else {
    const auto source = lower(call, std::get<I>(values));
    return followed_by(source, std::get<I>(outputs).target, lower_assignments<I + 1>(call, values, outputs));
  }
}

/// `out = node`, by way of a copy if `node` could throw half way, or read an element that has been overwritten.
/// `hazards` is the part of the tree that might read one.
template <class AnyCall, class N, class T>
void write_over(AnyCall& call, const N& node, const Output<T, N::rank>& out, [[maybe_unused]] const Outline& hazards) {
  if constexpr (!Text<T> && (AnyCall::on_device || !any_in_kernel<MayThrowLate, N>)) {
    constexpr bool may_fuse = !allocates_as_it_goes<N> && (AnyCall::on_device || !any_node<MayThrowInStage, N>);
    constexpr bool takes_whole_rows = N::rank == 2 && short_axis<typename N::shape_type> > 0 && is_rowwise<N>;
    if (!hazards.reads_overwritten(out.footprint(), nullptr, takes_whole_rows && out.target.rows == nullptr)) {
      return write(call, node, out.target,
                   may_fuse && !hazards.reads_overwritten(out.footprint(), fusable_identity(node), false));
    }
  }
  const auto staged = staged_for(call, Output<T, N::rank>{out.target, node.extents()});
  write(call, node, row_major_target(staged.values.data, node.extents()), true);
  deliver_staged(call, staged);
}

}  // namespace segue::detail::inline SEGUE_TARGET
