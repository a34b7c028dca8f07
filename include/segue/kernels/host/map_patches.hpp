#pragma once

// A map whose tensors disagree on their layout. It takes a patch of the first and last axes at a time, and each tensor
// that lies across the walk is transposed to or from a buffer in the cache.

#include <cstddef>
#include <segue/evaluators/reversed.hpp>
#include <segue/kernels/host/map_range.hpp>
#include <segue/kernels/host/transpose.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// The bytes that one element of a patch takes in all the buffers.
template <class E>
int crossed_bytes_of(Assignment<E> work) {
  std::size_t bytes = is_crossed(work.target.strides, work.extents) ? sizeof(value_t<E>) : 0;
  for_each_tensor(work.source, [&]<class T>(const Strided<T, E::rank>& tensor) {
    if (!Text<T> && is_crossed(tensor.strides, work.extents)) bytes += sizeof(T);
  });
  return static_cast<int>(bytes);
}

inline constexpr index_t patch_bytes = 32768;

/// `corner` is the patch's first element.
template <class E>
SEGUE_NOINLINE void map_patch(Assignment<E> work, const Index<E::rank>& corner, index_t rows, index_t columns,
                              index_t capacity) {
  constexpr int last = E::rank - 1;
  alignas(64) std::byte buffers[patch_bytes];
  std::byte* unused = buffers;
  Index<E::rank> in_buffer{columns};
  in_buffer[last] = 1;
  const auto take = [&]<class T>(const T* /*like*/) {
    return reinterpret_cast<T*>(std::exchange(unused, unused + capacity * index_t{sizeof(T)}));
  };

  for_each_tensor(work.source, [&]<class T>(Strided<T, E::rank>& tensor) {
    if constexpr (!Text<T>) {
      if (!is_crossed(tensor.strides, work.extents)) return;
      T* const buffer = take(tensor.data);
      simd::copy_transposed(&tensor.get(corner), tensor.strides[last], columns, rows, buffer, columns);
      tensor = {{}, simd::displaced(buffer, -dot(corner, in_buffer)), in_buffer};
    }
  });
  const auto target = work.target;
  auto* const results = is_crossed(target.strides, work.extents) ? take(target.data) : nullptr;
  if (results != nullptr) work.target = {simd::displaced(results, -dot(corner, in_buffer)), in_buffer};

  cover_with_tiles<map_lanes<E>, map_packs<E>>(
      corner[last], corner[last] + columns, [&](index_t first, index_t tiles, auto lanes) {
        Walk<E::rank> walk{corner, {1}, rows, 0};
        for (walk.start[last] = first; tiles > 0; --tiles, walk.start[last] += lanes.count())
          map_tiles(work, walk, lanes);
      });
  if (results != nullptr)
    simd::copy_transposed(results, columns, rows, columns, target.address(corner), target.strides[last]);
}

template <class E>
SEGUE_NOINLINE void map_in_patches(HostCall& call, const Label& label, const Assignment<E>& work, int crossed_bytes) {
  constexpr int last = E::rank - 1;
  // Whole cache lines, so that every buffer is aligned.
  const index_t capacity = patch_bytes / crossed_bytes / 16 * 16;
  const index_t columns = smaller(work.extents[last], larger(smaller(capacity, 32), capacity / work.extents[0]));
  const index_t rows = capacity / columns < 16 ? capacity / columns : capacity / columns / 16 * 16;
  Index<E::rank> patches = work.extents;
  patches[0] = ceil_div(patches[0], rows);
  patches[last] = ceil_div(patches[last], columns);
  const index_t count = product(patches);
  const index_t tasks = smaller(count, tasks_for(product(work.extents)));
  call.run_tasks(label, tasks, [&](index_t task, int) {
    for (index_t number = task * count / tasks; number < (task + 1) * count / tasks; ++number) {
      Index<E::rank> corner = unravel(number, patches);
      corner[0] *= rows;
      corner[last] *= columns;
      map_patch(work, corner, smaller(rows, work.extents[0] - corner[0]),
                smaller(columns, work.extents[last] - corner[last]), capacity);
    }
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
