#pragma once

#include <functional>
#include <segue/graph/graph.hpp>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace segue::detail {

/// What one backward pass has to do: the vertices that depend on its variables, each after its inputs.
class Tape {
 public:
  /// Passes the upstream of a vertex on to its inputs.
  using PullBack = std::function<void(const Vertex& upstream)>;

  /// What a sparse gradient gets from one gather of its variable.
  struct TouchedRows {
    Vertex indices;
    Vertex rows;
  };

  bool has(const void* vertex) const { return recorded_.contains(vertex); }
  void record(const void* vertex, PullBack pull_back);

  /// All that has reached a vertex so far. It has no step if nothing has.
  Vertex& upstream(const void* vertex) { return upstreams_[vertex]; }

  /// Goes through the vertices from last to first, so all that reaches one has been added up before it is passed on.
  void sweep();

  std::unordered_set<const void*> variables;
  std::vector<TouchedRows> touched;

 private:
  std::vector<std::pair<const void*, PullBack>> entries_;
  std::unordered_set<const void*> recorded_;
  std::unordered_map<const void*, Vertex> upstreams_;
};

}  // namespace segue::detail
