#pragma once

#include <segue/simd/columns.hpp>

namespace segue::detail::inline SEGUE_TARGET::simd {

/// Element `j` of line `i` becomes element `i` of line `j`. The lines lie `from_step` and `to_step` apart.
template <class T>
SEGUE_NOINLINE void copy_transposed(const T* from, index_t from_step, index_t lines, index_t length, T* to,
                                    index_t to_step) {
  constexpr int width = RealOrInteger<T> ? lanes_for<lane_bytes<T>> : 1;
  const index_t whole_lines = lines / width * width;
  const index_t whole_length = length / width * width;
  const auto copy_square = [&](index_t line, index_t place) SEGUE_INLINE_LAMBDA {
    Array<Pack<T, width>, width> square;
    SEGUE_UNROLL
    for (int i = 0; i < width; ++i) square[i] = load<width>(from + (line + i) * from_step + place);
    transpose<width / 2>(square);
    SEGUE_UNROLL
    for (int i = 0; i < width; ++i) store(to + (place + i) * to_step + line, square[i]);
  };
  // The side whose lines lie further apart is the one outside the cache, so it is walked along.
  if (from_step >= to_step) {
    for (index_t line = 0; line < whole_lines; line += width) {
      for (index_t place = 0; place < whole_length; place += width) copy_square(line, place);
    }
  } else {
    for (index_t place = 0; place < whole_length; place += width) {
      for (index_t line = 0; line < whole_lines; line += width) copy_square(line, place);
    }
  }
  for (index_t line = whole_lines; line < lines; ++line) {
    for (index_t place = 0; place < whole_length; ++place) to[place * to_step + line] = from[line * from_step + place];
  }
  for (index_t place = whole_length; place < length; ++place) {
    for (index_t line = 0; line < lines; ++line) to[place * to_step + line] = from[line * from_step + place];
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET::simd
