#include <cstring>
#include <segue/graph/copy_rows.hpp>
#include <type_traits>

namespace segue::detail {
namespace {

/// Puts columns together into rows. It tries each short width, since the loop is fast only for one that it knows.
template <index_t Bytes, index_t Width = max_narrow_axis>
void interleave(const std::byte* __restrict columns, index_t column_step, index_t width, index_t count,
                std::byte* __restrict to) {
  if constexpr (Width > 1) {
    if (width < Width) return interleave<Bytes, Width - 1>(columns, column_step, width, count, to);
  }
  for (index_t i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (index_t k = 0; k < Width; ++k)
      std::memcpy(to + (i * Width + k) * Bytes, columns + (k * column_step + i) * Bytes, Bytes);
  }
}

template <index_t Bytes>
void copy_elements(const Step& step, const RowBlock& rows, const Place& from, const Place& to) {
  const auto* const source = static_cast<const std::byte*>(from.data);
  auto* const target = static_cast<std::byte*>(to.data);
  if (step.rank <= 2 && step.width() <= max_narrow_axis && rows.order == nullptr && from.strides[0] == 1 &&
      to.strides[0] == step.width() && to.strides[1] <= 1)
    return interleave<Bytes>(source + rows.first * Bytes, from.strides[1], step.width(), rows.count, target);

  const index_t from_step = from.strides[0] * Bytes;
  const index_t to_step = to.strides[0] * Bytes;
  const auto copy_each_row = [&, rows, from_step, to_step](const Index<max_rank>& at, auto bytes) {
    const std::byte* const first = source + dot(at, from.strides) * Bytes;
    std::byte* const into = target + dot(at, to.strides) * Bytes;
    if (rows.order != nullptr) {
      for (index_t i = 0; i < rows.count; ++i)
        std::memcpy(into + i * to_step, first + rows.order[rows.first + i] * from_step, bytes);
      return;
    }
#pragma GCC unroll 8
    for (index_t i = 0; i < rows.count; ++i)
      std::memcpy(into + i * to_step, first + (rows.first + i) * from_step, bytes);
  };

  const int last = step.rank - 1;
  const bool has_lines = last > 0 && from.strides[last] == 1 && to.strides[last] == 1;
  const index_t line = has_lines ? step.extents[last] : 1;
  for (index_t column = 0; column < step.width(); column += line) {
    const Index<max_rank> at = unravel_axes<1, max_rank>(column, step.extents);
    if (has_lines) {
      copy_each_row(at, static_cast<std::size_t>(line * Bytes));
    } else {
      copy_each_row(at, std::integral_constant<std::size_t, Bytes>{});
    }
  }
}

}  // namespace

Place from_row(const Place& place, index_t row, const Step& step) {
  if (step.width() == 0) return place;
  return {static_cast<std::byte*>(place.data) + row * place.strides[0] * static_cast<index_t>(step.element_bytes),
          place.strides};
}

void copy_rows(const Step& step, const RowBlock& rows, const Place& from, const Place& to) {
  if (step.width() == 0) return;
  switch (step.element_bytes) {
    case 1: return copy_elements<1>(step, rows, from, to);
    case 2: return copy_elements<2>(step, rows, from, to);
    case 4: return copy_elements<4>(step, rows, from, to);
    case 8: return copy_elements<8>(step, rows, from, to);
    default: return copy_elements<16>(step, rows, from, to);
  }
}

void copy_wide_rows(const Step& step, IndexPointer order, index_t first, index_t count, void* to) {
  const int last = step.rank - 1;
  const auto bytes = static_cast<index_t>(step.element_bytes);
  for (index_t done = 0; done < count;) {
    Index<max_rank> at = unravel(first + done, step.extents);
    const index_t length = step.place.strides[last] == 1 ? smaller(count - done, step.extents[last] - at[last]) : 1;
    if (order != nullptr) at[0] = order[at[0]];
    std::memcpy(static_cast<std::byte*>(to) + done * bytes,
                static_cast<const std::byte*>(step.place.data) + dot(at, step.place.strides) * bytes,
                static_cast<std::size_t>(length * bytes));
    done += length;
  }
}

}  // namespace segue::detail
