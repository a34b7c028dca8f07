#pragma once

#include <segue/graph/graph.hpp>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace segue::detail {

/// Values that are added, each from its `begin` on along some axis, to one of these `extents` that is all `start`.
struct Parts {
  struct Part {
    Vertex value;
    index_t begin;
  };

  Index<max_rank> extents{};
  double start = -0.0;
  std::vector<Part> list;
};

/// What one backward pass has to do: the vertices that depend on its variables, each after its inputs.
class Tape {
 public:
  /// Passes the upstream of a vertex on to its inputs.
  using PullBack = void (*)(const void* builder, const void* small, const Vertex& upstream);

  /// `small` holds the vertex's node. Nothing happens if the tape has the vertex already.
  void record(VertexId vertex, bool is_variable, const Owner& small, PullBack pull_back);

  bool is_variable(VertexId vertex) const { return variables_.contains(vertex); }

  /// All that has reached a vertex so far. It has no step if nothing has.
  Vertex& upstream(VertexId vertex) { return upstreams_[vertex]; }

  /// Makes one vertex of the parts of an upstream.
  using AddUp = Vertex (*)(const void* builder, Parts parts);

  /// What has reached the slices of a vertex along one axis. `add_up` knows the axis.
  Parts& upstream_in_parts(VertexId vertex, AddUp add_up);

  /// A result of the pass, such as the gradient of a variable, by a type that names it.
  template <class Result>
  Vertex& result() {
    return results_[&type_tag<Result>];
  }
  template <class Result>
  Parts& result_in_parts() {
    return results_in_parts_[&type_tag<Result>];
  }

  /// Goes through the vertices from last to first, so all that reaches one has been added up before it is passed on.
  void sweep(const void* builder);

 private:
  struct Entry {
    VertexId vertex;
    Owner small;
    PullBack pull_back;
  };

  std::vector<Entry> entries_;
  std::unordered_set<VertexId> variables_;
  std::unordered_set<VertexId> recorded_;
  std::unordered_map<VertexId, Vertex> upstreams_;
  std::unordered_map<VertexId, std::vector<std::pair<AddUp, Parts>>> upstreams_in_parts_;
  std::unordered_map<const char*, Vertex> results_;
  std::unordered_map<const char*, Parts> results_in_parts_;
};

}  // namespace segue::detail
