#include <algorithm>
#include <array>
#include <cstddef>
#include <segue/mpi/route_tables.hpp>
#include <utility>
#include <vector>

namespace segue::detail {
namespace {

const char* const operation = "mpi::route";

/// What a rank tells an owner about one row.
struct Request {
  index_t id;
  index_t entries;
};

std::size_t at(index_t position) { return static_cast<std::size_t>(position); }

index_t count_below(const IndexList& ascending, index_t id) {
  return std::ranges::lower_bound(ascending, id) - ascending.begin();
}

Traffic traffic_for(const mpi::Rows& rows, const IndexList& remote) {
  const Channel& channel = rows.communicator().channel();
  IndexList asked(at(channel.size()));
  for (int rank = 0; rank < channel.size(); ++rank) {
    asked[at(rank)] = count_below(remote, rows.first(rank + 1)) - count_below(remote, rows.first(rank));
  }
  IndexList served(asked.size());
  require_success(MPI_Alltoall(asked.data(), 1, MPI_INT64_T, served.data(), 1, MPI_INT64_T, channel.comm()));

  Pattern fetch{laid_out(served), laid_out(asked)};
  std::array<index_t, 3> most{std::ranges::max(asked), rows.count() + std::ssize(remote), fetch.sent.back().end()};
  require_success(MPI_Allreduce(MPI_IN_PLACE, most.data(), 3, MPI_INT64_T, MPI_MAX, channel.comm()));
  const auto [most_asked, most_slots, most_served] = most;
  fetch.longest_message = most_asked;
  fetch.longest_buffer = larger(most_slots, most_served);

  return {std::move(fetch), most_served};
}

/// `from_lower` of the requests come from lower ranks.
RouteTables tables_for(const mpi::Rows& rows, index_t below, const IndexList& slot_counts,
                       const std::vector<Request>& requests, index_t from_lower) {
  RouteTables tables;
  tables.divisors.assign(slot_counts.size(), 1);
  for (index_t slot = below; slot < below + rows.count(); ++slot) {
    tables.divisors[at(slot)] = larger(slot_counts[at(slot)], 1);
  }

  tables.own_counts.assign(tables.divisors.begin() + below, tables.divisors.begin() + below + rows.count());

  const index_t first = rows.first();
  std::vector<std::pair<index_t, index_t>> slots_and_requests;
  for (const Request& request : requests) {
    slots_and_requests.emplace_back(below + request.id - first, std::ssize(tables.served));
    tables.served.push_back(request.id - first);
  }
  std::ranges::sort(slots_and_requests);

  const auto add_source = [&](index_t source, index_t entries) {
    tables.merge_ids.push_back(std::ssize(tables.shared) - 1);
    tables.merge_sources.push_back(source);
    tables.shared_counts.back() += entries;
  };
  for (auto next = slots_and_requests.begin(); next != slots_and_requests.end();) {
    const index_t slot = next->first;
    const auto add_requests_before = [&](index_t end) {
      for (; next != slots_and_requests.end() && next->first == slot && next->second < end; ++next) {
        add_source(std::ssize(slot_counts) + next->second, requests[at(next->second)].entries);
      }
    };
    tables.shared.push_back(slot);
    tables.shared_counts.push_back(0);
    tables.divisors[at(slot)] = 1;
    add_requests_before(from_lower);
    if (slot_counts[at(slot)] > 0) add_source(slot, slot_counts[at(slot)]);
    add_requests_before(std::ssize(requests));
    tables.own_counts[at(slot - below)] = tables.shared_counts.back();
  }
  return tables;
}

}  // namespace

Numbering number_rows(const mpi::Rows& rows, const IndexList& distinct_ids) {
  const index_t first = rows.first();
  const index_t count = rows.count();
  Numbering numbering;
  numbering.below = count_below(distinct_ids, first);
  numbering.slots.reserve(distinct_ids.size());
  for (const index_t id : distinct_ids) {
    if (in_range(id - first, count)) {
      numbering.slots.push_back(numbering.below + id - first);
    } else {
      const index_t in_halo = std::ssize(numbering.remote);
      numbering.slots.push_back(id < first ? in_halo : count + in_halo);
      numbering.remote.push_back(id);
    }
  }
  return numbering;
}

std::pair<Traffic, RouteTables> connect_route(const mpi::Rows& rows, const Numbering& numbering,
                                              const IndexList& slot_counts) {
  const Channel& channel = rows.communicator().channel();
  Traffic traffic = traffic_for(rows, numbering.remote);
  const Pattern pattern = reversed(traffic.fetch);
  // Among the slots, this rank's block stands between the rows of lower and of higher ranks.
  for (int rank = channel.rank() + 1; rank < channel.size(); ++rank)
    traffic.fetch.received[at(rank)].first += rows.count();

  std::vector<Request> sent;
  std::vector<Request> received;
  channel.agree({operation}, [&] {
    const index_t count = rows.count();
    sent.reserve(numbering.remote.size());
    for (index_t i = 0; i < std::ssize(numbering.remote); ++i) {
      sent.push_back({numbering.remote[at(i)], slot_counts[at(i < numbering.below ? i : count + i)]});
    }
    received.resize(at(pattern.received.back().end()));
  });
  exchange_rows(channel, pattern, sizeof(Request), sent.data(), received.data());

  return channel.agreed({operation}, [&] {
    const index_t from_lower = pattern.received[at(channel.rank())].first;
    return std::pair(traffic, tables_for(rows, numbering.below, slot_counts, received, from_lower));
  });
}

}  // namespace segue::detail
