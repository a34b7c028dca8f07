#pragma once

// The strides of a block of rows. An axis of extent 1, other than the first, has stride 0.

#include <cstddef>
#include <optional>
#include <segue/expr/shared_value.hpp>

namespace segue::detail {

/// The extents of `rows` rows of a value, padded with ones.
Index<max_rank> block_extents(Extents whole, index_t rows);

/// Each element of a row has a column of `length`, and the columns follow each other in row-major order.
Place by_columns(void* data, const Index<max_rank>& extents, index_t length);

/// `length` places along an axis, from `begin` on.
Place part_of(const Place& place, std::size_t element_bytes, int axis, index_t begin, index_t length);

/// The same rows under the extents `to`, if the elements of a row are evenly spaced.
std::optional<Place> with_row_shape(const Place& place, Extents from, Extents to);

}  // namespace segue::detail
