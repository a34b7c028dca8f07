#pragma once

#include <cstddef>
#include <segue/core/index.hpp>

namespace segue::detail {

/// Where a tensor's elements lie.
struct Footprint {
  const void* data = nullptr;
  std::size_t element_bytes = 0;
  Extents extents;
  Extents strides;
};

/// Whether the ranges from the first element to the last meet. The elements may still lie between each other.
bool may_overlap(const Footprint& a, const Footprint& b);

/// Whether some byte belongs to an element of each.
bool overlap(const Footprint& a, const Footprint& b);

/// Whether two of its elements have one address.
bool overlaps_itself(const Footprint& footprint);

/// Whether every element of one is the same element of the other.
bool coincide(const Footprint& a, const Footprint& b);

}  // namespace segue::detail
