#pragma once

#include <segue/graph/graph.hpp>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace segue::detail {

/// What one backward pass has to do: the vertices that depend on its variables, each after its inputs.
class Tape {
 public:
  /// Passes the upstream of a vertex on to its inputs.
  using PullBack = void (*)(const void* builder, const void* small, const Vertex& upstream);

  /// What a sparse gradient gets from one gather of its variable.
  struct TouchedRows {
    Vertex indices;
    Vertex rows;
  };

  /// `small` holds the vertex's node. Nothing happens if the tape has the vertex already.
  void record(const void* vertex, bool is_variable, const Owner& small, PullBack pull_back);

  bool is_variable(const void* vertex) const { return variables_.contains(vertex); }

  /// All that has reached a vertex so far. It has no step if nothing has.
  Vertex& upstream(const void* vertex) { return upstreams_[vertex]; }

  /// Goes through the vertices from last to first, so all that reaches one has been added up before it is passed on.
  void sweep(const void* builder);

  std::vector<TouchedRows> touched;

 private:
  struct Entry {
    const void* vertex;
    Owner small;
    PullBack pull_back;
  };

  std::vector<Entry> entries_;
  std::unordered_set<const void*> variables_;
  std::unordered_set<const void*> recorded_;
  std::unordered_map<const void*, Vertex> upstreams_;
};

}  // namespace segue::detail
