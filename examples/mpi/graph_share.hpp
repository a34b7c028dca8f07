// Numbers the nodes of a graph whose edges are spread over the ranks. No rank sees all the ids.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <segue/mpi.hpp>
#include <vector>

#include "../edge_list.hpp"
#include "../program.hpp"

namespace examples {

struct GraphShare {
  sg::mpi::Rows nodes;
  /// The file's id for each of this rank's nodes, ascending.
  std::vector<std::int64_t> ids;
  /// This rank's edges, as global node numbers.
  std::vector<sg::index_t> src, dst;
};

/// The multiplier spreads ids that share a pattern, such as even ones.
inline int owner_of(std::int64_t id, int ranks) {
  const std::uint64_t mixed = static_cast<std::uint64_t>(id) * 0x9e37'79b9'7f4a'7c15U;
  return static_cast<int>((mixed >> 32U) % static_cast<std::uint64_t>(ranks));
}

inline std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts{0};
  for (const int count : counts) {
    require(count <= std::numeric_limits<int>::max() - starts.back(), "too many ids for one rank; use more ranks");
    starts.push_back(starts.back() + count);
  }
  return starts;
}

/// Sends each rank the next `sent[rank]` values.
inline std::vector<std::int64_t> exchange(const std::vector<std::int64_t>& values, const std::vector<int>& sent,
                                          const std::vector<int>& received) {
  const std::vector<int> received_starts = starts_of(received);
  std::vector<std::int64_t> result(static_cast<std::size_t>(received_starts.back()));
  MPI_Alltoallv(values.data(), sent.data(), starts_of(sent).data(), MPI_INT64_T, result.data(), received.data(),
                received_starts.data(), MPI_INT64_T, MPI_COMM_WORLD);
  return result;
}

/// Each distinct id goes to its owner, who numbers those it gets and answers with the numbers.
inline GraphShare number_nodes(const sg::mpi::Communicator& world, const EdgeList& edges) {
  std::vector<std::int64_t> ends = edges.from;
  ends.insert(ends.end(), edges.to.begin(), edges.to.end());
  for (std::int64_t id = 1 + world.rank(); id <= edges.declared_nodes; id += world.size()) ends.push_back(id);
  const auto seen = sg::unique(upload(ends));
  const std::vector<std::int64_t> seen_ids = sg::to_vector(seen.values);
  require(seen.values.size() <= std::numeric_limits<int>::max(), "too many ids for one rank; use more ranks");

  std::vector<int> asked(static_cast<std::size_t>(world.size()));
  for (const std::int64_t id : seen_ids) ++at(asked, owner_of(id, world.size()));
  std::vector<int> next = starts_of(asked);
  std::vector<std::int64_t> questions(seen_ids.size());
  std::vector<int> question_of;
  for (const std::int64_t id : seen_ids) {
    question_of.push_back(at(next, owner_of(id, world.size()))++);
    at(questions, question_of.back()) = id;
  }

  std::vector<int> heard(asked.size());
  MPI_Alltoall(asked.data(), 1, MPI_INT, heard.data(), 1, MPI_INT, MPI_COMM_WORLD);
  const auto owned = sg::unique(upload(exchange(questions, asked, heard)));
  const sg::mpi::Rows nodes(world, owned.values.size());
  const std::vector<std::int64_t> answers = exchange(sg::to_vector(owned.inverse + nodes.first()), heard, asked);

  std::vector<sg::index_t> numbers = sg::to_vector(seen.inverse);
  for (sg::index_t& number : numbers) number = at(answers, at(question_of, number));
  const auto middle = numbers.begin() + std::ssize(edges.from);
  return {nodes, sg::to_vector(owned.values), {numbers.begin(), middle}, {middle, middle + std::ssize(edges.to)}};
}

}  // namespace examples
