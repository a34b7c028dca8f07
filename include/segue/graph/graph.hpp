#pragma once

// An expression that uses its values many times would explode if each use were fused. So it runs as a graph, with one
// step for each distinct node. Nodes are told apart by address, so the graph is built when the expression is evaluated.

#include <map>
#include <optional>
#include <segue/graph/node_table.hpp>
#include <segue/graph/step.hpp>
#include <segue/kernels/call.hpp>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

namespace segue::detail {

class Graph : public NodeTable {
 public:
  explicit Graph(Call& call) : call_(&call) {}

  Step& add(const Step::Value& value, const Owner& node, std::vector<Step::Input> inputs, const Step::Kernels& kernels);
  /// Memory that is read where it lies: a tensor, or one element that stands at every coordinate.
  Step& add_given(const Step::Value& value, const Owner& owner, const void* data, Extents strides = {});

  using MakeStep = Step& (*)(Graph& graph, Call* call, const Owner& small);

  /// Calls `add_steps`, out of the compiler's sight. Such code is marked cold, and g++ would take its callers for cold
  /// too, up to the user's own function.
  static void build(FunctionRef<void()> add_steps);

  /// Gives a node its vertex and its step, unless it has them. `small` holds the node with values of the graph for its
  /// operands. That has the same vertex, since the rules of gradients use it for the value.
  Vertex enter(const Owner& node, const Owner& small, const Owner& small_identity, MakeStep make_step);

  /// Gives the next turn of a loop its state, whose leaves have these tokens.
  void hand_over(std::span<const Vertex> state, std::span<const Owner> tokens);
  Vertex handed_to(const Owner& token);
  /// Says that the turn of a loop with this number hands a value on.
  void carry(Step& value, index_t number);

  /// Says that the call will read a step. All such calls come before any step runs, so that each knows its users.
  void demand(Step& step);

  /// Runs what cannot wait until it is asked for. That is each turn of a loop in order, so that no chain of requests is
  /// long, and each call of a user's code, so that none can change an index between its check and its use.
  void start();

  /// Computes a step whole, in the caller's `memory` if there is some.
  void store(Step& step, std::optional<void*> memory = {});

 private:
  /// One turn of a loop, forwards or backwards. It has the steps that were made since the turn before, up to `end`.
  struct Turn {
    index_t number;
    std::size_t end;
    std::vector<Step*> carried;
  };

  void open_turn(std::span<Step* const> steps);
  void close_turn(std::span<Step* const> steps, const Turn& turn);
  void unprepare();
  void prepare(Step& step);
  void prepare_for_reading(Step& step);
  void give_memory(Step& step, std::optional<void*> memory);
  void take_memory(Step& step);
  void store_in_one_pass(const std::vector<Step*>& steps);
  void keep(Step& step);
  void finish(Step& step);
  void release(Step& step);
  static Step* input_to_rename(const Step& step);
  static Step* input_to_overwrite(const Step& step);
  std::vector<Step*> ready_beside(Step& reduction);
  std::vector<Step*> worth_keeping(const std::vector<Step*>& wanted) const;

  Call* call_;
  std::pmr::deque<Step> all_steps_{arena()};
  /// In the order in which they were made, which has each after its inputs.
  std::vector<Step*> steps_;
  std::vector<Turn> turns_;
  /// The step for each transcendental function of each argument.
  std::map<std::pair<const char*, const Step*>, Step*> functions_;
  /// The row counts of the heavy steps.
  std::unordered_set<index_t> heavy_rows_;
  /// Those of the turn in hand.
  std::vector<Step*> reductions_;
  std::vector<Step*> prepared_;
  std::size_t vertex_count_ = 0;
  /// By its size in bytes, the memory of steps that have no users left.
  std::multimap<index_t, Buffer<char>> idle_;
  /// Pinned steps that have no users left: the latest, and those that the call is about to forget.
  std::vector<Step*> retired_;
  std::vector<Step*> long_retired_;
};

}  // namespace segue::detail
