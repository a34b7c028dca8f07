#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <segue/core/target.hpp>
#include <segue/kernels/host/buckets.hpp>
#include <span>

namespace segue::detail::inline SEGUE_TARGET {

constexpr index_t table_block_rows(index_t width) { return smaller(source_block, table_block_elements / width); }

/// The entries of one slice of a chunk that go to some neighbouring rows of a table.
template <class T>
struct DealtBucket {
  index_t chunk;
  bool begins_chunk;
  bool ends_chunk;
  Range table_rows;
  /// The row of each entry, and its elements.
  std::span<const std::uint32_t> rows;
  const T* values;
};

/// Sorts each chunk into buckets, stably and a slice at a time, so that many threads can fill one table. Visits every
/// bucket, even an empty one. Tells whether an entry has the spare row, which comes after the `segments`.
template <class T>
SEGUE_NOINLINE bool deal_entries(HostCall& call, const Label& label, const Source<std::uint32_t>& rows,
                                 const Source<T>& values, index_t segments, index_t width, const Split& chunks,
                                 FunctionRef<void(const DealtBucket<T>&)> visit) {
  constexpr index_t bucket_bits = 9;
  const auto limit = static_cast<std::uint64_t>(segments);
  const auto shift = static_cast<unsigned>(larger(static_cast<index_t>(std::bit_width(limit)) - bucket_bits, 0));
  const index_t capacity = smaller(chunks.end(0), 2 * task_grain * call.workers() / width);
  const Buffer<std::uint32_t> dealt_rows = call.scratch<std::uint32_t>("partition", capacity);
  const Buffer<T> dealt_values = call.scratch<T>("partition", capacity, width);

  const auto deal = [&](index_t begin, index_t end, index_t* cursors) {
    BlockReader row_reader(rows);
    BlockReader<T, table_block_elements> value_reader(values);
    for_each_block(begin, end, table_block_rows(width), [&](index_t first, index_t count) {
      const std::uint32_t* const row = row_reader.read(first, count);
      const T* value = value_reader.read(first * width, count * width);
      for (index_t i = 0; i < count; ++i) {
        const index_t place = cursors[row[i] >> shift]++;
        dealt_rows.data[place] = row[i];
        for (index_t k = 0; k < width; ++k) dealt_values.data[place * width + k] = *value++;
      }
    });
  };
  bool has_spare_row = false;
  for (index_t chunk = 0; chunk < chunks.parts(); ++chunk) {
    for_each_part(chunks[chunk], capacity, [&](const Range& slice) {
      const auto wide_rows = [&](index_t first, index_t count, index_t* to) {
        std::copy_n(BlockReader(rows).read(slice.first + first, count), count, to);
      };
      const Buckets buckets(call, {nullptr, wide_rows}, slice.count, {limit, shift, ~std::uint64_t{0}}, width);
      has_spare_row |= buckets.has_key_at_limit();
      buckets.distribute(label, [&](index_t begin, index_t end, index_t* cursors) {
        deal(slice.first + begin, slice.first + end, cursors);
      });
      buckets.for_each({"fold", "each bucket into its cells"}, [&](index_t bucket, index_t begin, index_t end, int) {
        const Range table_rows{bucket << shift, smaller(index_t{1} << shift, segments + 1 - (bucket << shift))};
        const std::span<const std::uint32_t> own(dealt_rows.data + begin, dealt_rows.data + end);
        visit({chunk, slice.first == chunks.begin(chunk), slice.end() == chunks.end(chunk), table_rows, own,
               dealt_values.data + begin * width});
      });
    });
  }
  return has_spare_row;
}

}  // namespace segue::detail::inline SEGUE_TARGET
