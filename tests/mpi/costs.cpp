// Holds the formulas of docs/mpi.md to what MPI's profiling interface and Kokkos Tools see.

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cstdint>
#include <iostream>
#include <set>
#include <vector>

#include "world.hpp"

namespace world {
namespace {

struct Costs {
  /// To other ranks.
  index_t bytes_sent = 0;
  index_t longest_message = 0;
  /// Of Kokkos allocations, above the level at the start.
  index_t bytes_held = 0;
  index_t peak_bytes = 0;
};

Costs meter;

void count_message(int to, int count, MPI_Datatype type) {
  int type_bytes = 0;
  MPI_Type_size(type, &type_bytes);
  const index_t bytes = index_t{count} * type_bytes;
  if (to != rank()) meter.bytes_sent += bytes;
  meter.longest_message = std::max(meter.longest_message, bytes);
}

template <int Sign>
void count_memory(Kokkos_Profiling_SpaceHandle /*space*/, const char* /*label*/, const void* /*data*/,
                  std::uint64_t bytes) {
  meter.bytes_held += Sign * static_cast<index_t>(bytes);
  meter.peak_bytes = std::max(meter.peak_bytes, meter.bytes_held);
}

/// The costs of `action()`, while its result is alive.
template <class Action>
Costs costs_of(const Action& action) {
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet earlier = tools::get_callbacks();
  tools::set_allocate_data_callback(count_memory<1>);
  tools::set_deallocate_data_callback(count_memory<-1>);
  meter = {};
  [[maybe_unused]] const auto result = action();
  tools::set_callbacks(earlier);
  return meter;
}

/// The symbols of the formulas, counted from the ids of all ranks.
struct Sizes {
  Sizes(const sg::mpi::Rows& rows, const Ids& ids, index_t entries_per_rank) : n(rows.count()), m(entries_per_rank) {
    std::set<index_t> shared;
    for (int r = 0; r < size(); ++r) {
      for (const index_t id : std::set<index_t>(ids.begin() + r * m, ids.begin() + (r + 1) * m)) {
        const bool is_mine = rows.owner(id) == rank();
        if (r == rank() && !is_mine) ++h;
        if (r == rank() || !is_mine) continue;
        ++s;
        shared.insert(id);
      }
    }
    t = std::ssize(shared);
  }

  index_t n, m, h = 0, s = 0, t = 0;
};

}  // namespace

TEST_CASE("bytes sent and memory follow the formulas", "[costs]") {
  const index_t entries = 30'000;
  // Larger tensors would come from the host's cache, which the meter cannot see into.
  const index_t width = 48;
  const index_t b = 4 * width;
  const index_t r = 1024 * b;
  const sg::mpi::Communicator comm(MPI_COMM_WORLD, {.round_bytes = r});
  const sg::mpi::Rows rows(comm, 5'000);
  support::Random random(3);
  const Ids ids = random.ids(entries * size(), rows.global_count());
  const auto [n, m, h, s, t] = Sizes(rows, ids, entries);
  if (rank() == 0) std::cout << "n " << n << ", m " << m << ", h " << h << ", s " << s << ", t " << t << '\n';
  const auto mine = vector_of(Share(entries * size(), Shares::even).of(ids));
  const auto x = matrix_of(n, width, random.reals<float>(n * width));
  const auto route = sg::mpi::route(rows, mine);
  const auto fetched = sg::mpi::gather(x, route);
  CHECK(route.remote_count() == h);
  CHECK(route.served_count() == s);

  const Costs building = costs_of([&] { return sg::mpi::route(rows, mine); });
  const Costs gathering = costs_of([&] { return sg::mpi::gather(x, route); });
  const Costs summing = costs_of([&] { return sg::mpi::segment_sum(fetched, route); });
  CHECK(building.bytes_sent == 16 * h);
  CHECK(gathering.bytes_sent == b * s);
  CHECK(summing.bytes_sent == b * h);
  const index_t part = std::min<index_t>((1000 + size() - 1) / size(), 1000 - (1000 + size() - 1) / size() * rank());
  CHECK(costs_of([&] { return sg::mpi::bincount(comm, mine, index_t{1000}); }).bytes_sent ==
        8 * (1000 - part) + 8 * part * (size() - 1));

  const index_t route_bytes = 8 * m + 8 * n + 24 * (n + h + s) + 40 * t;
  const index_t gather_bytes = b * (n + h) + std::min(b * s, (r + b) * (size() - 1));
  const index_t sum_bytes = b * (n + h + s) + std::max(t * (b + 64), h > n ? b * n : 0);
  const auto report = [](const char* what, index_t formula, index_t measured) {
    if (rank() == 0) std::cout << what << ": formula " << formula << ", measured " << measured << '\n';
  };
  report("route, sent", 16 * h, building.bytes_sent);
  report("gather, sent", b * s, gathering.bytes_sent);
  report("segment_sum, sent", b * h, summing.bytes_sent);
  report("route, held", route_bytes, building.bytes_held);
  report("route, peak", route_bytes + 48 * m, building.peak_bytes);
  report("gather, held", b * (n + h), gathering.bytes_held);
  report("gather, peak", gather_bytes, gathering.peak_bytes);
  report("segment_sum, held", b * (h > n ? n : n + h), summing.bytes_held);
  report("segment_sum, peak", sum_bytes, summing.peak_bytes);

  // Staging and the device kernels' scratch come on top.
  if (sg::detail::is_device<Kokkos::DefaultExecutionSpace>) return;
  const auto is_near = [](index_t measured, index_t formula) {
    return formula - formula / 10 <= measured && measured <= formula + 4096;
  };
  CHECK(is_near(building.bytes_held, route_bytes));
  CHECK(building.peak_bytes <= route_bytes + 48 * m);
  CHECK(is_near(gathering.bytes_held, b * (n + h)));
  CHECK(is_near(gathering.peak_bytes, gather_bytes));
  CHECK(is_near(summing.bytes_held, b * (h > n ? n : n + h)));
  CHECK(is_near(summing.peak_bytes, sum_bytes));
}

TEST_CASE("a small rank allocates nothing by the size of the others") {
  const sg::mpi::Rows rows(MPI_COMM_WORLD, rank() == 0 ? 4 : 200'000);
  const auto ids = vector_of(Ids{0, static_cast<std::int32_t>(rows.global_count() - 1)});
  const auto x = matrix_of(rows.count(), 1, std::vector<float>(static_cast<std::size_t>(rows.count())));
  const Costs costs = costs_of([&] {
    const auto route = sg::mpi::route(rows, ids);
    return sg::mpi::segment_sum(sg::mpi::gather(x, route), route);
  });
  CHECK((rank() > 0 || costs.peak_bytes < 100'000));
}

TEST_CASE("a backward pass sends what the other call's forward pass does", "[costs]") {
  const index_t entries = 500;
  const index_t width = 8;
  const index_t b = 4 * width;
  const sg::mpi::Communicator comm(MPI_COMM_WORLD, {.round_bytes = 16 * b});
  const sg::mpi::Rows rows(comm, 100 + 50 * rank());
  support::Random random(6);
  const Ids ids = random.ids(entries * size(), rows.global_count());
  const auto [n, m, h, s, t] = Sizes(rows, ids, entries);
  const auto route = sg::mpi::route(rows, vector_of(Share(entries * size(), Shares::even).of(ids)));
  const auto x = sg::variable<"x">(matrix_of(n, width, random.reals<float>(n * width)));
  const auto data = sg::variable<"x">(matrix_of(m, width, random.reals<float>(m * width)));
  // However often a value is used, its gradient crosses once.
  const auto sent_for = [](const auto& e) {
    return costs_of([&] { return sg::eval(sg::vjp<"x">(sg::sum(e * e + e), 1.0F)); }).bytes_sent;
  };
  CHECK(sent_for(sg::mpi::gather(x, route)) == b * h);
  CHECK(sent_for(sg::mpi::segment_sum(data, route)) == b * s);
  CHECK(sent_for(sg::mpi::segment_mean(data, route)) == b * s);
  CHECK(sent_for(sg::mpi::segment_max(data, route)) == b * (h + s));
  const auto weights = sg::variable<"x">(vector_of(random.reals<float>(120)));
  CHECK(sent_for(sg::mpi::sum(comm, weights)) == 0);
  CHECK(sent_for(sg::mpi::replicated(comm, weights)) == 2 * 480 * (size() - 1) / size());
}

TEST_CASE("messages past the limit travel in pieces") {
  // The first limit is shorter than a row, and cuts through elements.
  const int limit = GENERATE(7, 100);
  const index_t width = 5;
  const Share own(90, Shares::growing);
  const Share edges(300, Shares::growing);
  support::Random random(4);
  const Ids ids = random.ids(300, 90);
  const auto x = random.whole_numbers<float>(90 * width);
  const auto round_trip = [&](const sg::mpi::Options& options) {
    const sg::mpi::Rows rows({MPI_COMM_WORLD, options}, own.count);
    const auto route = sg::mpi::route(rows, vector_of(edges.of(ids)));
    const auto fetched = sg::mpi::gather(own.rows_of(x, width), route);
    CHECK(equals(fetched, rows_at(x, width, edges.of(ids))));
    const auto sums = sg::mpi::segment_sum(fetched, route);
    const auto plan = sg::unsorted_segments(vector_of(ids), 90);
    CHECK(equals(sums,
                 own.of(sg::to_vector(sg::segment_sum(matrix_of(300, width, rows_at(x, width, ids)), plan)), width)));
    return sums;
  };
  const Costs whole = costs_of([&] { return round_trip({}); });
  const Costs cut = costs_of([&] { return round_trip({.max_message_bytes = limit}); });
  CHECK(cut.bytes_sent == whole.bytes_sent);
  CHECK(cut.longest_message == std::min<index_t>(limit, whole.longest_message));
  CHECK((size() == 1 || whole.longest_message > limit));
}

}  // namespace world

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
int MPI_Alltoallv(const void* from, const int* counts, const int* starts, MPI_Datatype type, void* to,
                  const int* to_counts, const int* to_starts, MPI_Datatype to_type, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  for (int r = 0; r < ranks; ++r) world::count_message(r, counts[r], type);
  return PMPI_Alltoallv(from, counts, starts, type, to, to_counts, to_starts, to_type, comm);
}

int MPI_Alltoallw(const void* from, const int* counts, const int* starts, const MPI_Datatype* types, void* to,
                  const int* to_counts, const int* to_starts, const MPI_Datatype* to_types, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  for (int r = 0; r < ranks; ++r) world::count_message(r, counts[r], types[r]);
  return PMPI_Alltoallw(from, counts, starts, types, to, to_counts, to_starts, to_types, comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
