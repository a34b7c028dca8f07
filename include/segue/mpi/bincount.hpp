#pragma once

#include <segue/mpi/sum.hpp>
#include <segue/ops/require_indexed.hpp>
#include <segue/run/require.hpp>
#include <segue/segments/bincount.hpp>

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
    return detail::sum_over_ranks<index_t>(runner, comm, "mpi::bincount",
                                           [&] { return segue::bincount(x, size, options...); });
  }
}

/// The sum of the weights of all ranks for each value. Weights of length 0 mean all ones. In a gradient the
/// result is like that of `mpi::sum`.
template <detail::Executor Space, class X, detail::AnyOperand Weights, class Extent, class... Rest>
auto bincount(const Space& instance, const Communicator& comm, const X& x, const Weights& weights, const Extent& size,
              const Rest&... options) {
  SEGUE_REQUIRE_MPI_BINCOUNT(Space, X, Extent, Rest...)
  SEGUE_REQUIRE_WEIGHTS("mpi::bincount", Weights, X)
  SEGUE_REQUIRE_SPACE("mpi::bincount", Space, detail::node_t<const Weights&>)
  {
    using T = detail::element_t<Weights>;
    const auto runner = detail::checked_runner(comm.channel(), "mpi::bincount", instance);
    return detail::sum_over_ranks<detail::reducers::sum_t<T>>(runner, comm, "mpi::bincount", [&] {
      return segue::bincount(x, detail::cast_unless_same<detail::gradient_t<T>>(weights), size, options...);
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
