#pragma once

#include <segue/simd/columns.hpp>

namespace segue::detail::inline SEGUE_TARGET::simd {

/// Element `j` of line `i` becomes element `i` of line `j`. The lines lie `from_step` and `to_step` apart.
template <class T>
SEGUE_NOINLINE void copy_transposed(const T* from, index_t from_step, index_t lines, index_t length, T* to,
                                    index_t to_step) {
  constexpr int width = RealOrInteger<T> ? lanes_for<lane_bytes<T>> : 1;
  if (lines < width || length < width) {
    const bool is_along_lines = length >= lines;
    for (index_t outer = 0; outer < (is_along_lines ? lines : length); ++outer) {
      const T* const source = from + outer * (is_along_lines ? from_step : 1);
      T* const target = to + outer * (is_along_lines ? 1 : to_step);
      for (index_t i = 0; i < (is_along_lines ? length : lines); ++i)
        target[i * (is_along_lines ? to_step : 1)] = source[i * (is_along_lines ? 1 : from_step)];
    }
    return;
  }
  // The last square along each side may overlap the one before.
  const auto copy_square = [&](index_t line, index_t place) SEGUE_INLINE_LAMBDA {
    line = smaller(line, lines - width);
    place = smaller(place, length - width);
    Array<Pack<T, width>, width> square;
    SEGUE_UNROLL
    for (int i = 0; i < width; ++i) square[i] = load<width>(from + (line + i) * from_step + place);
    transpose<width / 2>(square);
    SEGUE_UNROLL
    for (int i = 0; i < width; ++i) store(to + (place + i) * to_step + line, square[i]);
  };
  // The side whose lines lie further apart is the one outside the cache, so it is walked along.
  if (from_step >= to_step) {
    for (index_t line = 0; line < lines; line += width) {
      for (index_t place = 0; place < length; place += width) copy_square(line, place);
    }
  } else {
    for (index_t place = 0; place < length; place += width) {
      for (index_t line = 0; line < lines; line += width) copy_square(line, place);
    }
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
