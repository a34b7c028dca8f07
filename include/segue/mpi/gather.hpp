#pragma once

#include <segue/grad/paths.hpp>
#include <segue/mpi/arguments.hpp>
#include <segue/mpi/pack.hpp>
#include <segue/mpi/require.hpp>
#include <segue/mpi/rounds.hpp>
#include <segue/mpi/route.hpp>
#include <segue/mpi/transfer.hpp>
#include <segue/ops/shaping.hpp>
#include <segue/run/require.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class Op>
inline constexpr bool is_costly_to_lower = IsStage<Op>;
template <int Axis, int Count, bool AreTuples, BadIndex Policy, class T>
inline constexpr bool is_costly_to_lower<op::Gather<Axis, Count, AreTuples, Policy, T>> =
    Policy != BadIndex::skip && Policy != BadIndex::unchecked;

template <class N>
using IsCostlyToLower = std::bool_constant<is_costly_to_lower<typename N::operation_type>>;

/// Every round reads the table, and so does the lazy result. It is stored first if each would repeat a reduction, or a
/// check of all its indices. So is one with a user's function, which must throw while the other ranks can hear of it.
template <class Space, class N>
auto cheap_to_reread(const Space& instance, const N& table) {
  if constexpr (N::measure.is_tangled || any_node<IsCostlyToLower, N> || has_users_code<N>) {
    return to_node(segue::eval(instance, table));
  } else {
    return table;
  }
}

/// Marks rows that other ranks computed from their own `Table`, which is a sealed node. They are plain values by now,
/// so only this type still tells which variables they depend on.
template <class Table>
struct Remote : fn::Marker {
  static auto refuse_gradient() {
    static_assert(never<Table>,
                  "segue::vjp: a gradient does not cross ranks: make the result of mpi::gather the variable, and pass "
                  "its gradient to mpi::segment_sum with the same route");
    return Refused{};
  }
};

template <class V, class Table>
inline constexpr bool hides<V, op::Apply<Remote<Table>>> =
    reaches<V, open_t<Table>> || reaches<Hidden<V>, open_t<Table>>;

template <class N>
using IsMarker = std::bool_constant<is_marker<op_t<N>>>;

/// Rows that other ranks computed from their `X`. If that may hold a variable, `vjp` must not take them for constants.
template <class X, class Rows>
auto remote_rows_of(const Rows& rows) {
  if constexpr (any_node<IsMarker, X>) {
    return apply_node<element_t<X>>("remote_rows", Remote<below_t<X, true>>{}, to_node(rows));
  } else {
    return rows;
  }
}

/// The exchange of one gather. All of it but `send` is local, and may throw.
template <class Space, class Table, class MemorySpace>
class Fetch {
 public:
  Fetch(const Space& instance, const char* operation, Table table, const RouteState<MemorySpace>& route)
      : instance_(instance),
        route_(&route),
        table_(std::move(table)),
        halo_(new_tensor<Block>(instance, operation, "segue::mpi::halo", with_rows(table_, route.remote))),
        rounds_(route.channel(), route.traffic.fetch, route.traffic.most_served, row_bytes_of(halo_)),
        buffer_(new_tensor<Block>(instance, operation, "segue::mpi::served", with_rows(table_, rounds_.buffer_rows()))),
        transfer_(instance, buffer_, halo_, needs_staging<Space>(route.channel())) {}

  /// The row of each entry, once all rounds are sent. `X` is the table as it was given, before it was stored.
  template <class X>
  auto rows() const {
    return segue::gather(segue::concat<0>(table_, remote_rows_of<X>(halo_)), route_->places, on_bad_index::unchecked);
  }

  /// Throws what reading the table would. A rank that serves no rows would otherwise learn of it alone, after the call.
  void check_table() const {
    if (route_->served.size() == 0) run_call(instance_, [&](auto& call) { lower(call, table_); });
  }

  bool has_more_to_pack() const { return packed_rounds_ < rounds_.count(); }

  void pack() {
    round_ = rounds_[packed_rounds_++];
    index_t filled = 0;
    for (const Range& rows : round_.packed) {
      const auto served = segue::gather(table_, rows_in(route_->served, rows), on_bad_index::unchecked);
      pack_rows(instance_, to_node(served), rows_in(buffer_, {filled, rows.count}).data());
      filled += rows.count;
    }
  }

  void send() const { transfer_.run(instance_, route_->channel(), round_.pattern); }

 private:
  using Block =
      Tensor<typename Table::value_type, decltype(with_rows(std::declval<Table>(), 0)), typename Space::memory_space>;

  Space instance_;
  const RouteState<MemorySpace>* route_;
  Table table_;
  Block halo_;
  Rounds rounds_;
  Block buffer_;
  Transfer<Space> transfer_;
  Round round_;
  index_t packed_rounds_ = 0;
};

template <class Space, class X, class MemorySpace>
auto gather_routed(const Space& instance, const X& operand, const RouteState<MemorySpace>& route) {
  using N = node_t<const X&>;
  const char* const operation = "mpi::gather";
  const ProfilingRegion region(operation);
  const N x = checked_node(route.channel(), operation, operand);
  const Collective call{operation, route.number, describe_rows<typename N::value_type>(x.extents()), has_users_code<N>};
  auto [rows, fetch] = route.channel().agreed(call, [&] {
    require_same_shape(operation, "x must have this rank's rows", x.extents(),
                       with_rows(x, route.rows.count()).extents());
    Fetch started(instance, operation, cheap_to_reread(instance, x), route);
    started.check_table();
    started.pack();
    return std::pair(started.template rows<N>(), started);
  });
  for (fetch.send(); fetch.has_more_to_pack(); fetch.send())
    route.channel().agree(call, [&next = fetch] { next.pack(); });
  return rows;
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::mpi::inline SEGUE_TARGET {

/// The row of the global table for each id of the route, where `x` is this rank's block. Each distinct remote row is
/// fetched once, now. The result is lazy, and reads this rank's rows from `x` itself.
template <detail::Executor Space, class X, class AnyRoute>
auto gather(const Space& instance, const X& x, const AnyRoute& route) {
  SEGUE_REQUIRE_OPERAND("mpi::gather", "x", X)
  SEGUE_REQUIRE("mpi::gather", "x must have rank 1 or more", detail::rank_of<X> >= 1)
  SEGUE_REQUIRE_ELEMENT("mpi::gather", "x", NumberOrBoolean, detail::element_t<X>)
  SEGUE_REQUIRE_ROUTE("mpi::gather", Space, X, AnyRoute)
  {
    return detail::gather_routed(detail::checked_runner(route.state().channel(), "mpi::gather", instance), x,
                                 route.state());
  }
}

/// The same, on the default instance.
template <class Space = void>
auto gather(const detail::NoInstance auto& x, const auto& route, const auto&... options) {
  SEGUE_ROUTED(gather, x)
}

}  // namespace segue::mpi::inline SEGUE_TARGET
