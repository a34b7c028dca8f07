#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <segue/core/range.hpp>
#include <segue/core/target.hpp>
#include <segue/kernels/host/buckets.hpp>

namespace segue::detail::inline SEGUE_TARGET {

constexpr index_t table_block_rows(index_t width) { return smaller(source_block, table_block_elements / width); }

/// Deals entries, stably, into buckets of neighbouring rows of a table, so that many threads can fill one table.
template <class T>
class DealtEntries {
 public:
  /// Takes a bucket's rows of the table, and then the row and the values of each of its `count` entries.
  using Visit = FunctionRef<void(const Range& table_rows, const std::uint32_t* rows, const T* values, index_t count)>;

  /// The table has a spare row after its `segments`.
  DealtEntries(HostCall& call, const Source<std::uint32_t>& rows, const Source<T>& values, index_t segments,
               index_t width, index_t most)
      : call_(&call),
        rows_(rows),
        values_(values),
        segments_(segments),
        width_(width),
        capacity_(smaller(most, 2 * task_grain * call.workers() / width)),
        dealt_rows_(call.scratch<std::uint32_t>("partition", capacity_)),
        dealt_values_(call.scratch<T>("partition", capacity_, width)) {}

  /// The most entries that one deal takes.
  index_t capacity() const { return capacity_; }

  /// Visits every bucket, even an empty one. Tells whether an entry has the spare row.
  SEGUE_NOINLINE bool deal(const Label& label, const Range& entries, Visit visit) const {
    constexpr index_t bucket_bits = 9;
    const auto limit = static_cast<std::uint64_t>(segments_);
    const auto shift = static_cast<unsigned>(larger(static_cast<index_t>(std::bit_width(limit)) - bucket_bits, 0));
    const auto wide_rows = [&](index_t first, index_t count, index_t* to) {
      std::copy_n(BlockReader(rows_).read(entries.first + first, count), count, to);
    };
    const Buckets buckets(*call_, {nullptr, wide_rows}, entries.count, {limit, shift, ~std::uint64_t{0}}, width_);
    buckets.distribute(label, [&](index_t begin, index_t end, index_t* cursors) {
      BlockReader row_reader(rows_);
      BlockReader<T, table_block_elements> value_reader(values_);
      for_each_block(entries.first + begin, entries.first + end, table_block_rows(width_),
                     [&](index_t first, index_t count) {
                       const std::uint32_t* const row = row_reader.read(first, count);
                       const T* value = value_reader.read(first * width_, count * width_);
                       for (index_t i = 0; i < count; ++i) {
                         const index_t place = cursors[row[i] >> shift]++;
                         dealt_rows_.data[place] = row[i];
                         for (index_t k = 0; k < width_; ++k) dealt_values_.data[place * width_ + k] = *value++;
                       }
                     });
    });
    buckets.for_each({"fold", "each bucket into its cells"}, [&](index_t bucket, index_t begin, index_t end, int) {
      const index_t first = bucket << shift;
      visit({first, smaller(index_t{1} << shift, segments_ + 1 - first)}, dealt_rows_.data + begin,
            dealt_values_.data + begin * width_, end - begin);
    });
    return buckets.has_key_at_limit();
  }

 private:
  HostCall* call_;
  Source<std::uint32_t> rows_;
  Source<T> values_;
  index_t segments_;
  index_t width_;
  index_t capacity_;
  Buffer<std::uint32_t> dealt_rows_;
  Buffer<T> dealt_values_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
