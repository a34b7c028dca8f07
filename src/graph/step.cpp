#include <algorithm>
#include <segue/graph/block_program.hpp>
#include <segue/graph/graph.hpp>
#include <utility>

namespace segue::detail {
namespace {

/// A scalar or a broadcast, which is as cheap to read either way.
bool is_repeated(const Step& step) {
  if (step.is_given) return step.place.strides[0] == 0;
  return step.kernels.view != nullptr && step.width() > step.inputs.front().step->width();
}

bool suits_columns(const Step& step) {
  constexpr index_t max_inherited_width = 64;
  if (step.rank < 2) return true;
  if (step.extents[step.rank - 1] <= max_narrow_axis) return step.width() <= max_block_width;
  if (step.width() > max_inherited_width) return false;
  // A short row that is put together from columns, as a flattened matrix is, stays in them.
  index_t columns = 0;
  for (const Step::Input& input : step.inputs) {
    if (!step.runs_in_blocks() || !input.is_read_in_blocks || is_repeated(*input.step)) continue;
    if (!input.step->is_by_columns) return false;
    columns = larger(columns, input.step->width());
  }
  return columns >= (step.is_elementwise || step.kernels.view != nullptr ? step.width() : 1);
}

}  // namespace

Step::Step(Graph& graph, const Value& value, Owner small, std::vector<Input> read, const Kernels& functions)
    : name(value.operation),
      rank(static_cast<int>(value.extents.size())),
      element_bytes(value.element_bytes),
      cost(value.cost),
      is_elementwise(value.is_elementwise),
      is_callback(value.is_callback),
      is_reshape(value.is_reshape),
      is_transcendental(value.transcendental != nullptr),
      inputs(std::move(read)),
      node(std::move(small)),
      kernels(functions),
      graph_(&graph) {
  std::ranges::copy(value.extents, extents.items);
  for (Input& input : inputs) {
    // An operand that broadcasts along the rows is small, and every block reads all of it.
    const bool has_same_rows = input.step->rank >= (is_elementwise ? rank : 1) && input.step->rows() == rows();
    input.is_read_in_blocks =
        runs_in_blocks() && kernels.lower == nullptr ? has_same_rows : input.is_read_in_blocks && value.is_stage;
  }
  is_by_columns = suits_columns(*this) && !(value.is_stage && kernels.lower != nullptr);
}

Place Step::stored() {
  graph_->store(*this);
  return place;
}

bool Step::try_store_into(void* data) {
  if (is_stored) return false;
  graph_->store(*this, data);
  return true;
}

void Step::read_in_blocks(FunctionRef<void(ReadInOrder)> use) {
  const BlockProgram program({this});
  use([&](IndexPointer order, index_t first, index_t count, void* to) { program.read(order, first, count, to); });
}

Footprint Step::footprint() const {
  const auto axes = static_cast<std::size_t>(rank);
  return {is_given ? place.data : nullptr, element_bytes, Extents(extents).first(axes),
          Extents(place.strides).first(axes)};
}

}  // namespace segue::detail
