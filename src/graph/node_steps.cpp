#include <algorithm>
#include <segue/graph/node_steps.hpp>

namespace segue::detail {
namespace {

Index<max_rank> block_extents(const Step& step, const RowBlock& block) {
  Index<max_rank> extents = step.extents;
  extents[0] = block.count;
  return extents;
}

}  // namespace

WholeStep::WholeStep(Graph& graph, const Value& value, const Inputs& read, bool is_stage, Call* call, const Owner& node,
                     Run compute)
    : Step(graph, value), call_(call), node_(node), run_(compute) {
  for (const Input& input : read) inputs.push_back({input.step, input.is_read_in_blocks && is_stage});
}

RowStep::RowStep(Graph& graph, const Value& value, const Inputs& read, int least_rank, const Owner& node, Run compute)
    : Step(graph, value), node_(node), run_(compute) {
  // An operand that broadcasts along the rows is small, and every block reads all of it.
  for (const Input& input : read)
    inputs.push_back({input.step, input.step->rank >= least_rank && input.step->rows() == rows()});
}

void RowStep::run_block(const RowBlock& block, const Place& to, const BlockInputs& places) const {
  run_(node_.get(), block_extents(*this, block), to, places);
}

ReadingStep::ReadingStep(Graph& graph, const Value& value, const Inputs& read, Call* call, const Owner& node,
                         Lower lower, Run compute)
    : Step(graph, value), call_(call), node_(node), lower_(lower), run_(compute) {
  for (const Input& input : read) inputs.push_back({input.step, false});
}

void ReadingStep::run_block(const RowBlock& block, const Place& to, const BlockInputs& /*places*/) const {
  run_(evaluator_.get(), block_extents(*this, block), block, to);
}

GivenStep::GivenStep(Graph& graph, const Value& value, const void* data, Extents strides, const Owner& owner)
    : Step(graph, value), owner_(owner) {
  is_stored = is_given = true;
  place.data = const_cast<void*>(data);
  std::ranges::copy(strides, place.strides.items);
}

}  // namespace segue::detail
