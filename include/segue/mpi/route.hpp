#pragma once

#include <memory>
#include <segue/mpi/arguments.hpp>
#include <segue/mpi/route_tables.hpp>
#include <segue/ops/gather.hpp>
#include <segue/ops/generators.hpp>
#include <segue/run/require.hpp>
#include <segue/run/unique.hpp>
#include <utility>

namespace segue {
namespace detail {

template <class MemorySpace>
using IndexColumn = Tensor<index_t, Shape<dyn>, MemorySpace>;

/// All that a `Route` knows. route_tables.hpp explains slots.
template <class MemorySpace>
struct RouteState {
  explicit RouteState(mpi::Rows table_rows) : rows(std::move(table_rows)) {}

  mpi::Rows rows;
  index_t number = 0;
  /// The remote rows, and those of them below this rank's block.
  index_t remote = 0;
  index_t below = 0;
  Segments<MemorySpace> by_slot;

  Traffic traffic;
  IndexColumn<MemorySpace> served, shared, shared_counts, merge_sources, divisors, own_counts;
  Segments<MemorySpace> by_shared_slot;

  Channel& channel() const { return rows.communicator().channel(); }
  index_t slot_count() const { return rows.count() + remote; }
  Range own() const { return {below, rows.count()}; }
};

}  // namespace detail

namespace mpi {

/// A plan for one rank's global ids: which rows it needs from the others, and which they need from it. It is a handle:
/// copies are cheap, and nothing can change it. One route serves gathers and reductions of any type and width.
template <class MemorySpace = detail::DefaultMemory>
class Route {
 public:
  using memory_space = MemorySpace;

  explicit Route(std::shared_ptr<const detail::RouteState<MemorySpace>> state) : state_(std::move(state)) {}

  const Rows& rows() const { return state_->rows; }
  /// The number of this rank's ids.
  index_t entry_count() const { return state_->by_slot.entry_count(); }
  /// The distinct rows of other ranks that they name.
  index_t remote_count() const { return state_->remote; }
  /// This rank's rows that others name, counted once for each of those ranks.
  index_t served_count() const { return state_->served.size(); }

  /// For segue's own use.
  const detail::RouteState<MemorySpace>& state() const { return *state_; }
  const std::shared_ptr<const detail::RouteState<MemorySpace>>& shared_state() const { return state_; }

 private:
  std::shared_ptr<const detail::RouteState<MemorySpace>> state_;
};

}  // namespace mpi

namespace detail {

template <class X>
inline constexpr bool is_route = false;
template <class MemorySpace>
inline constexpr bool is_route<mpi::Route<MemorySpace>> = true;

/// A tensor in a route's memory, for the rules about spaces. It answers for any type.
template <class X>
struct RouteMemory {
  using column = IndexColumn<DefaultMemory>;
};
template <class MemorySpace>
struct RouteMemory<mpi::Route<MemorySpace>> {
  using column = IndexColumn<MemorySpace>;
};
template <class X>
using route_column_t = typename RouteMemory<X>::column;

inline namespace SEGUE_TARGET {

template <class Space>
auto to_column(const Space& instance, const IndexList& list) {
  return copy_to<typename Space::memory_space>(instance, wrap(list));
}

/// Finds the slot of each entry, which takes no communication.
template <class Space, class MemorySpace>
Numbering place_entries(const Space& instance, RouteState<MemorySpace>& route, IndexColumn<MemorySpace> ids) {
  const auto distinct = segue::unique(instance, std::exchange(ids, {}));
  Numbering numbering = number_rows(route.rows, segue::to_vector(instance, distinct.values));
  route.remote = std::ssize(numbering.remote);
  route.below = numbering.below;
  const auto slots = segue::gather(to_column(instance, numbering.slots), distinct.inverse, on_bad_index::unchecked);
  route.by_slot = segue::unsorted_segments(instance, segue::eval(instance, slots), route.slot_count());
  return numbering;
}

template <class Space, class Ids>
auto make_route(const Space& instance, const mpi::Rows& rows, const Ids& ids) {
  using MemorySpace = typename Space::memory_space;
  constexpr Name name = "mpi::route";
  const ProfilingRegion region(name);
  Channel& channel = rows.communicator().channel();
  std::shared_ptr<RouteState<MemorySpace>> route;
  Numbering numbering;
  IndexList slot_counts;
  channel.agree({name, 0, "Rows number " + std::to_string(rows.number()), has_users_code<Ids>}, [&] {
    route = std::make_shared<RouteState<MemorySpace>>(rows);
    // Reading each id from the list of all ids, which is lazy, checks it and widens it.
    const auto checked = rows_node<BadIndex::error>(name, "ids", segue::arange(rows.global_count()), to_node(ids));
    numbering = place_entries(instance, *route, segue::eval(instance, restated<Shape<dyn>>(checked)));
    slot_counts = segue::to_vector(instance, route->by_slot.counts());
  });
  route->number = channel.next_route_number();

  auto connection = connect_route(rows, numbering, slot_counts);
  channel.agree({name}, [&] {
    const RouteTables& tables = connection.second;
    route->traffic = std::move(connection.first);
    route->served = to_column(instance, tables.served);
    route->shared = to_column(instance, tables.shared);
    route->shared_counts = to_column(instance, tables.shared_counts);
    route->merge_sources = to_column(instance, tables.merge_sources);
    route->divisors = to_column(instance, tables.divisors);
    route->own_counts = to_column(instance, tables.own_counts);
    route->by_shared_slot =
        segue::unsorted_segments(instance, to_column(instance, tables.merge_ids), route->shared.size());
  });
  return mpi::Route<MemorySpace>(std::move(route));
}

}  // namespace SEGUE_TARGET
}  // namespace detail

namespace mpi::inline SEGUE_TARGET {

/// A route for this rank's global ids into `rows`, which may be in any order.
template <detail::Executor Space, class Ids>
auto route(const Space& instance, const Rows& rows, const Ids& ids) {
  SEGUE_REQUIRE_PLAN("mpi::route", "ids", Space, Ids)
  {
    return detail::make_route(detail::checked_runner(rows.communicator().channel(), "mpi::route", instance), rows, ids);
  }
}

/// The same, on the default instance.
template <class Space = void, class Ids>
auto route(const Rows& rows, const Ids& ids) {
  using Chosen = detail::SpaceFor<Space, const Ids&>;
  return mpi::route(detail::checked_instance<Chosen>(rows.communicator().channel(), "mpi::route"), rows, ids);
}

}  // namespace mpi::inline SEGUE_TARGET
}  // namespace segue
