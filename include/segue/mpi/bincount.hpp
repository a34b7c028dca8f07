#pragma once

// Each rank adds up one part of the bins, in rank order, and sends it to all. `MPI_Allreduce` promises neither an order
// nor the same bits on every rank.

#include <segue/mpi/arguments.hpp>
#include <segue/mpi/segment.hpp>
#include <segue/ops/dense.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/run/require.hpp>
#include <segue/segments/bincount.hpp>
#include <string>

namespace segue::detail::inline SEGUE_TARGET {

/// `count_here()` gives this rank's bins from the `Operands`, and `Result` is the element type of their sum.
template <class Result, class... Operands, class Space, class Extent, class Count>
auto sum_over_ranks(const Space& instance, const Channel& channel, Extent size, const Count& count_here) {
  using Bins = decltype(count_here());
  using T = typename Bins::value_type;
  using Part = Tensor<T, Shape<dyn>, typename Space::memory_space>;
  const Collective call{"mpi::bincount", 0, std::to_string(+size) + " bins of " + element_name<Result>(),
                        has_users_code<Operands...>};
  const ProfilingRegion region(call.operation);
  const bool is_staged = needs_staging<Space>(channel);

  Bins bins;
  Part parts;
  Part total;
  Pattern pattern;
  index_t length = 0;
  const auto scatter = [&] {
    bins = count_here();
    pattern = scatter_parts(channel, bins.size());
    length = pattern.received.front().count;
    parts = new_tensor<Part>(instance, call.operation, "segue::mpi::delivered", shape(channel.size() * length));
    return Transfer<Space>(instance, bins, parts, is_staged);
  };
  const auto add_up = [&] {
    const auto by_rank = segue::reshape(parts, shape(channel.size(), length));
    total = segue::eval(instance, cast_unless_same<T>(segue::sum<0>(cast_unless_same<wide_t<T>>(by_rank))));
    pattern = gather_parts(channel, bins.size());
    return Transfer<Space>(instance, total, bins, is_staged);
  };
  channel.agreed(call, scatter).run(instance, channel, pattern);
  channel.agreed(call, add_up).run(instance, channel, pattern);
  if constexpr (std::is_same_v<T, Result>) {
    return bins;
  } else {
    return channel.agreed(call, [&] { return stored_as<Result>(instance, bins); });
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

// clang-format off
#define SEGUE_REQUIRE_MPI_BINCOUNT(Space, X, Extent, ...) \
  SEGUE_REQUIRE_PLAN("mpi::bincount", "x", Space, X) \
  SEGUE_REQUIRE("mpi::bincount", "size must be an integer or fixed<N>", detail::Size<Extent>) \
  SEGUE_REQUIRE("mpi::bincount", "its options are on_bad_index::error, ::drop or ::unchecked, and any_order", \
             detail::takes_options<detail::option::for_ids | detail::option::any_order, __VA_ARGS__>)
// clang-format on

namespace segue::mpi::inline SEGUE_TARGET {

/// How often each value of `[0, size)` occurs in the `x` of all ranks. Every rank gets the whole result.
template <detail::Executor Space, class X, class Extent, class... Rest>
  requires(!detail::AnyOperand<Extent>)
auto bincount(const Space& instance, const Communicator& comm, const X& x, const Extent& size, const Rest&... options) {
  SEGUE_REQUIRE_MPI_BINCOUNT(Space, X, Extent, Rest...)
  {
    const auto runner = detail::checked_runner(comm.channel(), "mpi::bincount", instance);
    return detail::sum_over_ranks<index_t, X>(
        runner, comm.channel(), size, [&] { return segue::eval(runner, segue::bincount(x, size, options...)); });
  }
}

/// The sum of the weights of all ranks for each value. Weights of length 0 mean all ones.
template <detail::Executor Space, class X, detail::AnyOperand Weights, class Extent, class... Rest>
auto bincount(const Space& instance, const Communicator& comm, const X& x, const Weights& weights, const Extent& size,
              const Rest&... options) {
  SEGUE_REQUIRE_MPI_BINCOUNT(Space, X, Extent, Rest...)
  SEGUE_REQUIRE_WEIGHTS("mpi::bincount", Weights, X)
  SEGUE_REQUIRE_SPACE("mpi::bincount", Space, detail::node_t<const Weights&>)
  {
    using T = detail::element_t<Weights>;
    const auto runner = detail::checked_runner(comm.channel(), "mpi::bincount", instance);
    return detail::sum_over_ranks<detail::reducers::sum_t<T>, X, Weights>(runner, comm.channel(), size, [&] {
      return segue::eval(
          runner, segue::bincount(x, detail::cast_unless_same<detail::gradient_t<T>>(weights), size, options...));
    });
  }
}

/// The same, on the default instance.
template <class Space = void, class X, class... Rest>
auto bincount(const Communicator& comm, const X& x, const Rest&... rest) {
  SEGUE_REQUIRE("mpi::bincount", "size must be given, since every rank must use the same", (detail::Size<Rest> || ...))
  {
    using Chosen = detail::SpaceFor<Space, const X&, const Rest&...>;
    return mpi::bincount(detail::checked_instance<Chosen>(comm.channel(), "mpi::bincount"), comm, x, rest...);
  }
}

}  // namespace segue::mpi::inline SEGUE_TARGET
