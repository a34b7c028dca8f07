#pragma once

// The two exchanges of a route, which serve its calls and their gradients: owners fill the remote slots of all ranks,
// or the remote slots go to their owners. Both work on matrices, so every shape of row shares their kernels.

#include <optional>
#include <segue/mpi/pack.hpp>
#include <segue/mpi/rounds.hpp>
#include <segue/mpi/route.hpp>
#include <segue/mpi/transfer.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/shaping.hpp>
#include <segue/run/assign.hpp>
#include <segue/run/scatter_in_place.hpp>
#include <segue/segments/segment.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class T, class MemorySpace>
using Matrix = Tensor<T, Shape<dyn, dyn>, MemorySpace>;

/// `count` rows like those of `like`, in memory that the caller keeps alive.
template <class MemorySpace, class T>
Matrix<T, MemorySpace> matrix_at(T* data, index_t count, Extents like) {
  Index<2> extents{count, 1};
  for (const index_t extent : like.subspan(1)) extents[1] *= extent;
  return Matrix<T, MemorySpace>(make_view<typename Matrix<T, MemorySpace>::view_type>("mpi", data, extents));
}

template <class T, class S, class MemorySpace>
Matrix<T, MemorySpace> as_matrix(const Tensor<T, S, MemorySpace>& tensor) {
  return matrix_at<MemorySpace>(tensor.data(), tensor.extent(0), tensor.shape().extents());
}

/// Which partial results count, among the slots and then the served rows. In a sum all do. For a maximum it is a matrix
/// of `bool`, which tells those that equal the maximum of all ranks.
struct AllCount {};

template <class Space, class Rows>
void clear_others(const Space& /*instance*/, const Rows& /*rows*/, AllCount /*counting*/, index_t /*first*/) {}

template <class Space, class Rows, class MemorySpace>
void clear_others(const Space& instance, const Rows& rows, const Matrix<bool, MemorySpace>& counting, index_t first) {
  segue::assign(instance, rows, segue::where(rows_in(counting, {first, rows.extent(0)}), rows, 0));
}

/// Fills the remote slots of the matrix that `make_slots()` gives, whose own block is written.
template <class Space, class MemorySpace, class Make, class Counting>
void fill_remote_slots(const Space& instance, const RouteState<MemorySpace>& route, const Collective& call,
                       const Make& make_slots, const Counting& counting) {
  using Slots = decltype(make_slots());
  const Channel& channel = route.channel();
  Slots slots;
  Slots buffer;
  std::optional<Rounds> rounds;
  Round round;
  const auto pack = [&](index_t number) {
    round = rounds.value()[number];  // NOLINT(bugprone-unchecked-optional-access): the first step makes it.
    index_t filled = 0;
    for (const Range& rows : round.packed) {
      const auto served =
          segue::gather(rows_in(slots, route.own()), rows_in(route.served, rows), on_bad_index::unchecked);
      const Slots part = rows_in(buffer, {filled, rows.count});
      pack_rows(instance, to_node(served), part.data());
      clear_others(instance, part, counting, route.slot_count() + rows.first);
      filled += rows.count;
    }
  };
  index_t count = 0;
  const Transfer<Space> transfer = channel.agreed(call, [&] {
    slots = make_slots();
    const Rounds& all = rounds.emplace(channel, route.traffic.fetch, route.traffic.most_served, row_bytes_of(slots));
    count = all.count();
    buffer = new_tensor<Slots>(instance, call.operation, "segue::mpi::served", with_rows(slots, all.buffer_rows()));
    pack(0);
    return Transfer<Space>(instance, buffer, slots, needs_staging<Space>(channel));
  });
  for (index_t number = 0; number < count; ++number) {
    if (number > 0) channel.agree(call, [&] { pack(number); });
    transfer.run(instance, channel, round.pattern);
  }
}

/// Sends the remote slots of the matrix that `make_slots()` gives to their owners, and returns
/// `finish(slots, delivered)`.
template <class Space, class MemorySpace, class Make, class Finish>
auto deliver_remote_slots(const Space& instance, const RouteState<MemorySpace>& route, const Collective& call,
                          const Make& make_slots, const Finish& finish) {
  using Slots = decltype(make_slots());
  const Channel& channel = route.channel();
  Slots slots;
  Slots delivered;
  const Transfer<Space> transfer = channel.agreed(call, [&] {
    slots = make_slots();
    delivered =
        new_tensor<Slots>(instance, call.operation, "segue::mpi::delivered", with_rows(slots, route.served.size()));
    return Transfer<Space>(instance, slots, delivered, needs_staging<Space>(channel));
  });
  transfer.run(instance, channel, reversed(route.traffic.fetch));
  return channel.agreed(call, [&] { return finish(slots, delivered); });
}

enum class Routed { sum, mean, max, min };

/// Adds trailing axes, so that each element meets a row.
template <int Rank, class E>
auto along_rows(const E& e) {
  if constexpr (rank_of<E> == Rank) {
    return e;
  } else {
    return along_rows<Rank>(segue::expand_dims<1>(e));
  }
}

/// Sums are taken in the type `Sum`.
template <Routed Kind, class Sum, class Data, class AnyPlan, class Counts, class... Options>
auto reduce_as(const Data& data, const AnyPlan& plan, [[maybe_unused]] const Counts& divisors,
               const Options&... options) {
  if constexpr (Kind == Routed::max) {
    return segue::segment_max(data, plan, options...);
  } else if constexpr (Kind == Routed::min) {
    return segue::segment_min(data, plan, options...);
  } else if constexpr (Kind == Routed::sum) {
    return segue::segment_sum(cast_unless_same<Sum>(data), plan, options...);
  } else {
    return segue::segment_sum(cast_unless_same<Sum>(data), plan, options...) /
           along_rows<rank_of<Data>>(segue::cast<Sum>(divisors));
  }
}

/// Rewrites the own rows for which something came. If `counting` is a matrix, it learns which partial results lost.
template <Routed Kind, class Space, class Slots, class MemorySpace, class Counting = AllCount>
void merge_delivered(const Space& instance, const RouteState<MemorySpace>& route, const Slots& slots,
                     const Slots& delivered, [[maybe_unused]] const Counting& counting = {}) {
  using T = typename Slots::value_type;
  if (route.shared.size() == 0) return;
  const auto parts = segue::gather(segue::concat<0>(slots, delivered), route.merge_sources, on_bad_index::unchecked);
  // The wide type keeps a sum as accurate on many ranks as on one.
  const auto merged = segue::eval(
      instance, cast_unless_same<T>(reduce_as<Kind, wide_t<T>>(parts, route.by_shared_slot, route.shared_counts)));
  if constexpr (is_tensor<Counting>) {
    const auto wins = apply_node<bool>("wins", fn::EqualOrNan{}, parts, segue::gather(merged, route.by_shared_slot));
    segue::scatter_assign(instance, counting, route.merge_sources, segue::eval(instance, wins),
                          on_bad_index::unchecked);
  }
  segue::scatter_assign(instance, slots, route.shared, merged, on_bad_index::unchecked);
}

}  // namespace segue::detail::inline SEGUE_TARGET
