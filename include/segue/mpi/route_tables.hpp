#pragma once

// The host's part in building a route.
//
// A rank numbers the rows that it deals with as *slots*: the remote rows below its block, its block, and the remote
// rows above. That keeps sorted ids sorted. A reduction writes slots, and a gather reads them.

#include <segue/mpi/exchange.hpp>
#include <segue/mpi/rows.hpp>
#include <utility>
#include <vector>

namespace segue::detail {

using IndexList = std::vector<index_t>;

struct Numbering {
  /// The distinct remote ids, ascending.
  IndexList remote;
  /// How many of them lie below this rank's block.
  index_t below = 0;
  /// The slot of each distinct id.
  IndexList slots;
};

Numbering number_rows(const mpi::Rows& rows, const IndexList& distinct_ids);

/// How a route's rows travel.
struct Traffic {
  /// From the served rows to the slots.
  Pattern fetch;
  /// The most rows that any rank serves.
  index_t most_served = 0;
};

struct RouteTables {
  /// The rows of this rank's block that each other rank names, in rank order.
  IndexList served;
  /// The slots of those rows, once each, and their entries on all ranks.
  IndexList shared, shared_counts;
  /// The partial results for each shared slot, in rank order: which shared slot it is, and where the result lies in
  /// the slots followed by the delivered rows. A rank without entries for a row has no partial result.
  IndexList merge_ids, merge_sources;
  /// What a mean divides each slot by. It is 1 for sums that have still to be merged.
  IndexList divisors;
  /// The entries of each own row on all ranks, or 1 if it has none.
  IndexList own_counts;
};

/// Tells each owner which of its rows this rank names. Collective. `slot_counts` has the entries in each slot.
std::pair<Traffic, RouteTables> connect_route(const mpi::Rows& rows, const Numbering& numbering,
                                              const IndexList& slot_counts);

}  // namespace segue::detail
