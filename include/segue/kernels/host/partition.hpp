#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <segue/kernels/host/buckets.hpp>
#include <segue/kernels/host/cell.hpp>
#include <segue/kernels/host/check.hpp>
#include <span>

namespace segue::detail::inline SEGUE_TARGET {

/// An unsorted reduction of single elements into many segments. It partitions the entries, stably, by the high bits of
/// their ids, and then reduces each bucket in a table that fits the cache. Every cell gets its entries in their order.
template <class R>
SEGUE_NOINLINE void reduce_by_partition(HostCall& call, const char* name, const R& reducer,
                                        const Source<typename R::Input>& values, const Source<index_t>& ids,
                                        index_t entries, const IndexSpec& spec, bool refuses_bad,
                                        const Sink<typename R::Result>& sink) {
  struct Entry {
    typename R::Input value;
    std::uint16_t cell;
  };
  const index_t segments = spec.limits[0];
  const auto limit = static_cast<std::uint64_t>(segments);
  // At least 64 buckets where there is work for them. Bad ids land on a cell past the last segment.
  const auto shift = static_cast<unsigned>(std::clamp(static_cast<int>(std::bit_width(limit)) - 7, 11, 15));
  const index_t bucket_cells = index_t{1} << shift;
  const Digit digit{limit, shift, ~std::uint64_t{0}};

  const Buckets buckets(call, ids, entries, digit);
  if (refuses_bad && buckets.has_key_at_limit()) refuse_source(spec, entries, ids);
  const Buffer<Entry> partitioned = call.scratch<Entry>("partition", entries);
  const index_t table_cells = smaller(bucket_cells, segments + 1);
  const Buffer<Cell<R>> tables = call.scratch<Cell<R>>("tables", buckets.workers(), table_cells);

  buckets.distribute({name, "fused partition of the entries by id"}, [&](index_t begin, index_t end, index_t* cursors) {
    BlockReader<index_t> id_reader(ids);
    BlockReader<typename R::Input> value_reader(values);
    for_each_block(begin, end, source_block, [&, digit, cursors, to = partitioned.data](index_t first, index_t count) {
      const index_t* const id = id_reader.read(first, count);
      const auto* const value = value_reader.read(first, count);
      const std::uint64_t cell_mask = (std::uint64_t{1} << digit.shift) - 1;
      for (index_t i = 0; i < count; ++i) {
        const std::uint64_t key = digit.clamp(id[i]);
        Entry* const place = to + cursors[key >> digit.shift]++;
        prefetch_for_bucket(place);
        *place = {value[i], static_cast<std::uint16_t>(key & cell_mask)};
      }
    });
  });

  buckets.for_each({"fold", "each bucket in a table of its own"},
                   [&](index_t bucket, index_t begin, index_t end, int worker) {
                     Cell<R>* const table = tables.data + worker * table_cells;
                     std::fill_n(table, table_cells, Cell<R>::empty(reducer));
                     for (const Entry& entry : std::span(partitioned.data + begin, partitioned.data + end))
                       table[entry.cell].add(reducer, entry.value);
                     const index_t first = bucket * bucket_cells;
                     write_cells(reducer, table, first, smaller(bucket_cells, segments - first), sink);
                   });
}

}  // namespace segue::detail::inline SEGUE_TARGET
