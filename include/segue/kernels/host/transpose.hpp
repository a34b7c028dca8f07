#pragma once

#include <segue/evaluators/strided.hpp>
#include <segue/kernels/host/tasks.hpp>
#include <segue/simd/transposed_copy.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Whether a tensor is contiguous along its first axis, where a walk goes along its last.
template <int Rank>
bool is_crossed(const Index<Rank>& strides, const Index<Rank>& extents) {
  return strides[0] == 1 && strides[Rank - 1] > 1 && extents[0] > 1 && extents[Rank - 1] > 1;
}

/// Copies a column-major matrix to row-major memory, in blocks that stay in the cache.
template <class T>
SEGUE_NOINLINE void copy_crossed(HostCall& call, const char* name, const Strided<T, 2>& from, const Index<2>& extents,
                                 T* to) {
  constexpr index_t block_elements = 16384;
  const index_t width = extents[1];
  const index_t columns = width < 256 ? width : 128;
  const index_t rows = block_elements / columns / 16 * 16;
  call.run_parts({name, "a row-major copy"}, Split::by_cost(extents[0], width), [&](index_t begin, index_t end) {
    for_each_part({begin, end - begin}, rows, [&](const Range& down) {
      for_each_part({0, width}, columns, [&](const Range& across) {
        simd::copy_transposed(&from.get({down.first, across.first}), from.strides[1], across.count, down.count,
                              to + down.first * width + across.first, width);
      });
    });
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
