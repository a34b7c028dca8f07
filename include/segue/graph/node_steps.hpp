#pragma once

// The steps that compute a small node. A graph has hundreds of node types, so these classes are not templates: each
// holds its node unseen, and the few functions of graph/steps.hpp that know its type.

#include <segue/graph/step.hpp>
#include <segue/kernels/call.hpp>

namespace segue::detail {

/// Lists the values of the graph that a small node reads, and whether it could take each a block at a time.
using Inputs = std::vector<Step::Input>;

/// A stage, or any step on a device: it has kernels of its own.
class WholeStep final : public Step {
 public:
  using Run = void (*)(Call& call, const void* node, void* to);

  WholeStep(Graph& graph, const Value& value, const Inputs& read, bool is_stage, Call* call, const Owner& node,
            Run compute);

  void run(void* to) override { run_(*call_, node_.get(), to); }

 private:
  Call* call_;
  Owner node_;
  Run run_;
};

/// An operation that needs, for each row, only that row of its operands. It works on their blocks.
class RowStep final : public Step {
 public:
  using Run = void (*)(const void* node, const Index<max_rank>& extents, const Place& to, const BlockInputs& places);

  /// An operand has the step's rows only if its rank is at least `least_rank`.
  RowStep(Graph& graph, const Value& value, const Inputs& read, int least_rank, const Owner& node, Run compute);

  bool runs_in_blocks() const override { return true; }
  void run_block(const RowBlock& block, const Place& to, const BlockInputs& places) const override;

 private:
  Owner node_;
  Run run_;
};

/// An operation that reads its operands anywhere, as a gather does. They are stored, but it is not.
class ReadingStep final : public Step {
 public:
  /// Gives the node's evaluator.
  using Lower = Owner (*)(Call& call, const void* node);
  using Run = void (*)(const void* evaluator, const Index<max_rank>& extents, const RowBlock& block, const Place& to);

  ReadingStep(Graph& graph, const Value& value, const Inputs& read, Call* call, const Owner& node, Lower lower,
              Run compute);

  bool runs_in_blocks() const override { return true; }
  void prepare() override { evaluator_ = lower_(*call_, node_.get()); }
  void run_block(const RowBlock& block, const Place& to, const BlockInputs& places) const override;

 private:
  Call* call_;
  Owner node_;
  Owner evaluator_;
  Lower lower_;
  Run run_;
};

/// Memory that is read where it lies: a tensor, or one element that stands at every coordinate.
class GivenStep final : public Step {
 public:
  GivenStep(Graph& graph, const Value& value, const void* data, Extents strides, const Owner& owner);

 private:
  Owner owner_;
};

}  // namespace segue::detail
