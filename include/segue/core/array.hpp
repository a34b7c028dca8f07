#pragma once

#include <cstddef>
#include <segue/core/index.hpp>
#include <segue/core/macros.hpp>

namespace segue::detail {

/// An aggregate array that device code can use, and that may have length 0.
template <class T, int N>
struct Array {
  T items[static_cast<std::size_t>(N > 0 ? N : 1)];

  SEGUE_INLINE constexpr T& operator[](int i) { return items[i]; }
  SEGUE_INLINE constexpr const T& operator[](int i) const { return items[i]; }
  constexpr operator std::span<const T>() const { return {items, static_cast<std::size_t>(N)}; }
};

/// Coordinates, extents or strides.
template <int Rank>
using Index = Array<index_t, Rank>;

template <int Rank>
SEGUE_INLINE constexpr index_t product(const Index<Rank>& extents, int first = 0, int last = Rank) {
  index_t size = 1;
  for (int axis = first; axis < last; ++axis) size *= extents[axis];
  return size;
}

template <int Rank>
SEGUE_INLINE index_t dot(const Index<Rank>& at, const Index<Rank>& strides) {
  index_t offset = 0;
  SEGUE_UNROLL
  for (int axis = 0; axis < Rank; ++axis) offset += at[axis] * strides[axis];
  return offset;
}

/// Axes of extent 1 get stride 0, which is how they broadcast.
template <int Rank>
constexpr Index<Rank> row_major_strides(const Index<Rank>& extents) {
  Index<Rank> strides{};
  for (int axis = 0; axis < Rank; ++axis) strides[axis] = extents[axis] == 1 ? 0 : product(extents, axis + 1);
  return strides;
}

/// The coordinates of a row-major position on the axes `[First, Last)`. The others are 0.
template <int First, int Last, int Rank>
SEGUE_INLINE Index<Rank> unravel_axes(index_t position, const Index<Rank>& extents) {
  Index<Rank> at{};
  SEGUE_UNROLL
  for (int axis = Last - 1; axis > First; --axis) {
    at[axis] = position % extents[axis];
    position /= extents[axis];
  }
  if constexpr (First < Last) at[First] = position;
  return at;
}

template <int Rank>
SEGUE_INLINE Index<Rank> unravel(index_t position, const Index<Rank>& extents) {
  return unravel_axes<0, Rank>(position, extents);
}

/// The coordinates of a column-major position if `is_column_major`, and otherwise of a row-major one.
template <int Rank>
SEGUE_INLINE Index<Rank> unravel(index_t position, const Index<Rank>& extents, bool is_column_major) {
  if (Rank < 2 || !is_column_major) return unravel(position, extents);
  Index<Rank> at{};
  SEGUE_UNROLL
  for (int axis = 0; axis < Rank - 1; ++axis) {
    at[axis] = position % extents[axis];
    position /= extents[axis];
  }
  at[Rank - 1] = position;
  return at;
}

/// Moves to the next line along the last axis, and from the last line back to the first. Axes before `First` stay.
template <int First = 0, int Rank>
SEGUE_INLINE void next_line(Index<Rank>& at, const Index<Rank>& extents) {
  SEGUE_UNROLL
  for (int axis = Rank - 2; axis >= First; --axis) {
    if (++at[axis] < extents[axis]) return;
    at[axis] = 0;
  }
}

}  // namespace segue::detail
