// An edge list whose nodes are numbered from 0.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <segue/segue.hpp>
#include <vector>

#include "edge_list.hpp"
#include "program.hpp"

namespace examples {

struct Graph {
  /// The file's id for each node, ascending.
  std::vector<std::int64_t> ids;
  std::vector<sg::index_t> src, dst;

  sg::index_t node_count() const { return std::ssize(ids); }
  sg::index_t edge_count() const { return std::ssize(src); }
};

inline Graph read_graph(const std::filesystem::path& path) {
  const EdgeList edges = read_edge_list(path);
  std::vector<std::int64_t> ends = edges.from;
  ends.insert(ends.end(), edges.to.begin(), edges.to.end());
  for (std::int64_t id = 1; id <= edges.declared_nodes; ++id) ends.push_back(id);

  const auto nodes = sg::unique(upload(ends));
  const auto numbers = sg::to_vector(nodes.inverse);
  const auto middle = numbers.begin() + std::ssize(edges.from);
  return {sg::to_vector(nodes.values), {numbers.begin(), middle}, {middle, middle + std::ssize(edges.to)}};
}

}  // namespace examples
