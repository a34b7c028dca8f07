#include <algorithm>
#include <segue/graph/places.hpp>

namespace segue::detail {
namespace {

Place evenly_spaced(void* data, const Index<max_rank>& extents, index_t row_step, index_t spacing) {
  Place place{data, {row_step}};
  for (int axis = max_rank - 1; axis > 0; spacing *= extents[axis--])
    place.strides[axis] = extents[axis] == 1 ? 0 : spacing;
  return place;
}

}  // namespace

Index<max_rank> block_extents(Extents whole, index_t rows) {
  Index<max_rank> extents{1, 1, 1, 1, 1, 1};
  std::ranges::copy(whole, extents.items);
  extents[0] = rows;
  return extents;
}

Place by_columns(void* data, const Index<max_rank>& extents, index_t length) {
  return evenly_spaced(data, extents, 1, length);
}

Place part_of(const Place& place, std::size_t element_bytes, int axis, index_t begin, index_t length) {
  Place part = place;
  if (length > 0 && place.data != nullptr)
    part.data = static_cast<std::byte*>(place.data) + begin * place.strides[axis] * static_cast<index_t>(element_bytes);
  if (length == 1) part.strides[axis] = 0;
  return part;
}

std::optional<Place> with_row_shape(const Place& place, Extents from, Extents to) {
  const Index<max_rank> extents = block_extents(from, 1);
  index_t spacing = 0;
  for (int axis = 1; axis < max_rank; ++axis) spacing = extents[axis] == 1 ? spacing : place.strides[axis];
  const Place even = evenly_spaced(place.data, extents, place.strides[0], spacing);
  if (!std::ranges::equal(even.strides.items, place.strides.items)) return std::nullopt;
  return evenly_spaced(place.data, block_extents(to, 1), place.strides[0], spacing);
}

}  // namespace segue::detail
