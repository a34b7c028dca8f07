#pragma once

// An expression that uses its values many times would explode if each use were fused. So it runs as a graph, with one
// step for each distinct node. Nodes are told apart by address, so the graph is built when the expression is evaluated.

#include <map>
#include <memory>
#include <optional>
#include <segue/graph/step.hpp>
#include <segue/kernels/call.hpp>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace segue::detail {

/// A value of a graph as a gradient sees it. Two variables can have one step, and yet each has a gradient of its own.
struct Vertex {
  Step* step = nullptr;
  VertexId id = VertexId::none;
};

class Tape;

class Graph {
 public:
  /// What a node can be made into.
  enum class Made { fused_tree, small_node, tape };

  struct Key {
    Made made;
    /// The node's identity, which is kept from being given to another.
    const Owner& node;
    /// The innermost tape on which that was recorded.
    const Tape* tape;
  };

  explicit Graph(Call& call) : call_(&call) {}

  Step& add(const Step::Value& value, const Owner& node, std::vector<Step::Input> inputs, const Step::Kernels& kernels);
  /// Memory that is read where it lies: a tensor, or one element that stands at every coordinate.
  Step& add_given(const Step::Value& value, const Owner& owner, const void* data, Extents strides = {});

  using MakeStep = Step& (*)(Graph& graph, Call* call, const Owner& small);

  /// Calls `add_steps`, out of the compiler's sight. Such code is marked cold, and g++ would take its callers for cold
  /// too, up to the user's own function.
  static void build(FunctionRef<void()> add_steps);

  /// The `T` that has been made of a node, or null.
  template <class T>
  const T* recall(const Key& key) const {
    return static_cast<const T*>(find(key, &type_tag<T>));
  }
  template <class T>
  const Owner& remember(const Key& key, const T& made) {
    return keep(key, &type_tag<T>, Owner::of(made));
  }

  /// Gives a node its vertex and its step, unless it has them. `small` holds the node with values of the graph for its
  /// operands. That has the same vertex, since the rules of gradients use it for the value.
  void enter(const Owner& node, const Owner& small, const Owner& small_identity, MakeStep make_step);
  Vertex vertex_of(const Owner& node) const { return vertices_.at(node.get()); }

  /// Says that the call will read a step. All such calls come before any step runs, so that each knows its users.
  void demand(Step& step);

  /// Runs the demanded steps that call a user's code. This comes before anything else runs, so that no callback can
  /// change an index between its check and its use.
  void run_callbacks();

  /// Computes a step whole, in the caller's `memory` if there is some.
  void store(Step& step, std::optional<void*> memory = {});
  void read_in_blocks(Step& step, FunctionRef<void(ReadInOrder)> use);

 private:
  const void* find(const Key& key, const char* type) const;
  const Owner& keep(const Key& key, const char* type, const Owner& made);
  void prepare(Step& step);
  void give_memory(Step& step, std::optional<void*> memory);
  void store_in_one_pass(const std::vector<Step*>& steps);
  void keep(Step& step);
  void finish(Step& step);
  void release(Step& step);
  static Step* input_to_rename(const Step& step);
  static Step* input_to_overwrite(const Step& step);
  std::vector<Step*> ready_beside(Step& reduction);
  static std::vector<Step*> worth_keeping(const std::vector<Step*>& wanted);

  Call* call_;
  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<Step*> reductions_;
  /// Each after those that it depends on.
  std::vector<Step*> callbacks_;
  std::unordered_map<const void*, Vertex> vertices_;
  /// The node, and what was made of it.
  std::map<std::tuple<Made, const void*, const Tape*, const char*>, std::pair<Owner, Owner>> made_;
  /// By its size in bytes, the memory of steps that have no users left.
  std::multimap<index_t, Buffer<char>> idle_;
};

}  // namespace segue::detail
