#include <algorithm>
#include <segue/graph/graph.hpp>

namespace segue::detail {

Step::Step(Graph& graph, const Value& value)
    : name(value.operation),
      rank(static_cast<int>(value.extents.size())),
      element_bytes(value.element_bytes),
      cost(value.cost),
      is_elementwise(value.is_elementwise),
      is_callback(value.is_callback),
      graph_(&graph) {
  std::ranges::copy(value.extents, extents.items);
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

void Step::read_in_blocks(FunctionRef<void(ReadInOrder)> use) { graph_->read_in_blocks(*this, use); }

Footprint Step::footprint() const {
  const auto axes = static_cast<std::size_t>(rank);
  return {is_given ? place.data : nullptr, element_bytes, Extents(extents).first(axes),
          Extents(place.strides).first(axes)};
}

}  // namespace segue::detail
