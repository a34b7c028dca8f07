#include <array>
#include <cstddef>
#include <segue/expr/grouping.hpp>
#include <segue/graph/sum_within_rows.hpp>
#include <span>

SEGUE_BEGIN_PRECISE
namespace segue::detail {

template <class T>
void sum_within_rows(const Place& from, const Index<max_rank>& whole, double start, const Place& to,
                     const Index<max_rank>& cells) {
  if (product(cells) == 0) return;
  Index<max_rank> repeats{};
  for (int axis = 0; axis < max_rank; ++axis) repeats[axis] = cells[axis] == whole[axis] ? 1 : whole[axis];
  std::array<index_t, block_entries> room{};
  const auto offsets = std::span(room).first(static_cast<std::size_t>(product(repeats)));
  for (index_t repeat = 0; index_t & offset : offsets) offset = dot(unravel(repeat++, repeats), from.strides);

  for (index_t cell = 0; cell < product(cells, 1); ++cell) {
    const Index<max_rank> at = unravel_axes<1, max_rank>(cell, cells);
    const index_t first = dot(at, from.strides);
    T* const totals = static_cast<T*>(to.data) + dot(at, to.strides);
    for (index_t row = 0; row < cells[0]; ++row) {
      double total = -0.0;
      for (const index_t offset : offsets)
        total += static_cast<const T*>(from.data)[first + row * from.strides[0] + offset];
      totals[row * to.strides[0]] = static_cast<T>(start + total);
    }
  }
}

template void sum_within_rows<float>(const Place&, const Index<max_rank>&, double, const Place&,
                                     const Index<max_rank>&);
template void sum_within_rows<double>(const Place&, const Index<max_rank>&, double, const Place&,
                                      const Index<max_rank>&);

}  // namespace segue::detail
SEGUE_END_PRECISE
