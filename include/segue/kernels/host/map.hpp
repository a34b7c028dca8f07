#pragma once

// Splits a map into parts, and walks it in the order that its strides give.

#include <segue/kernels/host/map_patches.hpp>
#include <segue/kernels/host/map_range.hpp>
#include <segue/kernels/host/tasks.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A result of this size would leave the cache before anything read it.
inline constexpr index_t min_streamed_bytes = 4 * simd::shared_cache_bytes;

template <class E>
inline constexpr bool is_reshaped_matrix = false;
template <int Rank, NumberOrBoolean T>
inline constexpr bool is_reshaped_matrix<Reshaped<Rank, 0, Strided<T, 2>>> = true;

template <class E>
void run_map(HostCall& call, const Label& label, const Assignment<E>& work) {
  if constexpr (is_stored_rows<E>) {
    if (work.extents[1] == 1) {
      const Target<value_t<E>, 1> column{work.target.data, {work.target.strides[0]}, work.target.rows};
      return run_map(call, label, assignment(only_column(work.source), Index<1>{work.extents[0]}, column));
    }
  }
  if constexpr (is_reshaped_matrix<E>) {
    const auto& matrix = work.source;
    if (is_crossed(matrix.inner.strides, matrix.inner_extents) && work.target.rows == nullptr &&
        is_row_major(work.target.strides, work.extents))
      return copy_crossed(call, label.name, matrix.inner, matrix.inner_extents, work.target.data);
  }
  Assignment<E> walked = work;
  if constexpr (E::rank > 1 && !is_short_rows<E> && NumberOrBoolean<value_t<E>>) {
    if (work.target.rows == nullptr) {
      if constexpr (is_reversible<E>) {
        const int target = vote_of_strides(work.target.strides[0], work.target.strides[E::rank - 1]);
        if (2 * votes_for_first_axis(work.source) + target > 0) {
          reverse(walked.source, walked.extents);
          walked.target.strides = reversed_axes(walked.target.strides);
          walked.join();
        }
      }
      if (const int bytes = crossed_bytes_of(walked); bytes > 0 && bytes <= patch_bytes / 64)
        return map_in_patches(call, label, walked, bytes);
    }
  }
  const index_t elements = product(walked.extents);
  // An update has just read the user's own memory into the cache, and there streaming is slower.
  const bool may_stream = !call.protects_output() && elements >= min_streamed_bytes / index_t{sizeof(value_t<E>)};
  call.run_parts(label, Split::by_work(elements), [&](index_t begin, index_t end) {
    map_range(walked, begin, end - begin, may_stream);
    if (may_stream) simd::finish_streams();
  });
}

/// Splits whole rows, since each may read all of the row that it overwrites.
template <int K, class E>
void run_map(HostCall& call, const Label& label, const Assignment<ShortRows<K, true, E>>& work) {
  const index_t rows = work.extents[0];
  call.run_parts(label, Split::by_cost(rows, K),
                 [&](index_t begin, index_t end) { map_range(work, begin * K, (end - begin) * K); });
}

}  // namespace segue::detail::inline SEGUE_TARGET
