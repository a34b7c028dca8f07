#pragma once

// An expression that uses its values many times would explode if each use were fused. So it runs as a graph, with one
// step for each distinct node. Nodes are told apart by address, so the graph is built when the expression is evaluated.

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <segue/graph/step.hpp>
#include <segue/kernels/call.hpp>
#include <unordered_map>
#include <vector>

namespace segue::detail {

/// A value of a graph as a gradient sees it. Two variables can have one step, and yet each has a gradient of its own.
struct Vertex {
  Step* step = nullptr;
  const void* name = nullptr;
};

class Graph {
 public:
  /// A node's identity, the type of what was made of it, and the tape on which that was recorded.
  using Key = std::array<const void*, 3>;

  explicit Graph(Call& call) : call_(&call) {}

  template <class S, class... Arguments>
  SEGUE_COLD S& add(const Arguments&... arguments) {
    return static_cast<S&>(*steps_.emplace_back(std::make_unique<S>(*this, arguments...)));
  }

  using MakeStep = Step& (*)(Graph& graph, Call* call, const Owner& small);

  /// Calls `add_steps`, out of the compiler's sight. Such code is marked cold, and g++ would take its callers for cold
  /// too, up to the user's own function.
  static void build(FunctionRef<void()> add_steps);

  /// The vertex of a node, if it has been entered for this tape.
  const Vertex* find(const void* identity, const void* tape) const;

  /// Gives a node its vertex, and a step if it has none. `small` holds the node with values of the graph for its
  /// operands, which has that vertex too, since the rules of gradients use it for the value.
  Vertex enter(const Owner& identity, const void* tape, const Owner& small, const void* small_identity,
               MakeStep make_step);

  /// The small node with which a node was entered.
  const void* small_node_of(const void* identity, const void* tape) const { return recall({identity, nullptr, tape}); }

  /// What has been made of a node, or null.
  const void* recall(const Key& key) const;
  const void* remember(const Key& key, const Owner& identity, const Owner& made);

  /// Says that the call will read a step. All such calls come before any step runs, so that each knows its users.
  void demand(Step& step);

  /// Runs the demanded steps that call a user's code. This comes before anything else runs, so that no callback can
  /// change an index between its check and its use.
  void run_callbacks();

  /// Computes a step whole, in the caller's `memory` if there is some.
  void store(Step& step, std::optional<void*> memory = {});
  void read_in_blocks(Step& step, FunctionRef<void(ReadInOrder)> use);

 private:
  void prepare(Step& step);
  void give_memory(Step& step, std::optional<void*> memory);
  void keep(Step& step);
  void finish(Step& step);
  void release(Step& step);
  static Step* input_to_overwrite(const Step& step);
  std::vector<Step*> totals_ready_beside(const Step& total);
  static std::vector<Step*> worth_keeping(const std::vector<Step*>& wanted);

  Call* call_;
  std::vector<std::unique_ptr<Step>> steps_;
  std::vector<Step*> totals_;
  /// Each after those that it depends on.
  std::vector<Step*> callbacks_;
  std::unordered_map<const void*, Vertex> vertices_;
  std::map<Key, Owner> made_;
  /// Keeps each identity from being given to another node.
  std::vector<Owner> identities_;
  /// By its size in bytes, the memory of steps that have no users left.
  std::multimap<index_t, Buffer<char>> idle_;
};

}  // namespace segue::detail
