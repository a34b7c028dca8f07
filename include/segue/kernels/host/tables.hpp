#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <segue/functions/function.hpp>
#include <segue/kernels/host/cell.hpp>
#include <segue/kernels/host/check.hpp>
#include <segue/kernels/host/dealt_entries.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// An id as a row of a table. Every bad id gets the spare row after the last segment.
struct ToTableRow : OnPacks {
  std::uint32_t segments;

  template <class V>
  SEGUE_INLINE auto operator()(const V& id) const {
    using Wide = std::conditional_t<sizeof(simd::element_of<V>) == 8, std::uint64_t, std::uint32_t>;
    const auto row = simd::convert<Wide>(id);
    const decltype(row) spare(segments);
    return simd::minimum(row, spare);
  }
};

/// Where the memory behind a source lies, from some element on.
struct Ahead {
  const char* origin;
  index_t bytes;

  template <class T>
  Ahead(const Source<T>& source, index_t first)
      : origin(simd::displaced(static_cast<const char*>(source.origin), first * source.origin_bytes)),
        bytes(source.origin_bytes) {
    // Asking for an address with no page is slow.
    if (source.origin == nullptr) origin = reinterpret_cast<const char*>(&source);
  }

  SEGUE_HOST_INLINE const char* at(index_t i) const { return simd::displaced(origin, i * bytes); }
};

/// An unsorted reduction with many entries for each segment. Each chunk of the entries fills a private table, and the
/// tables are folded in chunk order. The chunks come from the sizes alone, so the bits repeat.
template <class R>
class TableReduction {
  using Input = typename R::Input;

  static constexpr const char* method = "fused reduction into private tables";
  static constexpr index_t copies = TableLayout::copies;
  /// Past this the copies crowd the first-level cache, and only blocks with many repeats use them.
  static constexpr index_t max_always_copied_cells = 512;
  static constexpr index_t cells_per_line = larger(1, 64 / sizeof(Cell<R>));

 public:
  TableReduction(HostCall& call, const R& reducer, Schedule schedule, const ReductionSizes& sizes)
      : call_(&call),
        reducer_(reducer),
        schedule_(schedule),
        segments_(sizes.segments),
        width_(sizes.width),
        layout_(sizes),
        tables_(call.scratch<Cell<R>>("tables", count_tables(), layout_.cells)) {}

  /// Tells whether some id was bad, if `looks_for_bad`.
  bool fill(const char* name, const Source<std::uint32_t>& rows, const Source<Input>& values,
            bool looks_for_bad) const {
    if (schedule_ == Schedule::dealt_tables) return fill_by_buckets({name, method}, rows, values) && looks_for_bad;
    std::atomic<bool> has_bad = false;
    fill_each(name, [&](Cell<R>* table, const Range& chunk) {
      if (fill_chunk(table, chunk, chunk, rows, values, looks_for_bad)) has_bad = true;
    });
    return has_bad;
  }

  /// Has `add(table, chunk)` clear and fill the table of each chunk. The schedule must not be `dealt_tables`.
  void fill_each(const char* name, FunctionRef<void(Cell<R>*, const Range&)> add) const {
    const bool is_in_turn = schedule_ == Schedule::tables_in_turn;
    const auto fill_table = [&](index_t chunk, int worker) {
      add(table_at(is_in_turn && chunk > 0 ? worker + 1 : chunk), layout_.chunks[chunk]);
    };
    if (is_in_turn) {
      call_->run_in_turn({name, method}, layout_.chunks.parts(), fill_table, [&](index_t chunk, int worker) {
        if (chunk > 0) merge(table_at(0), table_at(worker + 1), segments_ * width_);
      });
    } else {
      call_->run_tasks({name, method}, layout_.chunks.parts(), fill_table);
    }
  }

  void clear(Cell<R>* table) const { std::fill_n(table, layout_.cells, Cell<R>::empty(reducer_)); }

  /// For `Schedule::tables`, in place of `fill`: adds the next entries of a chunk, whose values lie in memory.
  void fill_part(index_t chunk, const Range& part, const Source<std::uint32_t>& rows, const Input* values) const {
    fill_chunk(table_at(chunk), layout_.chunks[chunk], part, rows, {simd::displaced(values, -part.first * width_), {}},
               false);
  }

  void fold(const Sink<typename R::Result>& sink) const {
    const index_t cells = segments_ * width_;
    const bool is_folded = schedule_ == Schedule::dealt_tables || schedule_ == Schedule::tables_in_turn;
    const index_t unfolded = is_folded ? 1 : layout_.chunks.parts();
    const Split split(cells, tasks_for(cells * unfolded));
    call_->run_parts({"fold", "the private tables, in order"}, split, [&](index_t begin, index_t end) {
      for_each_block(begin, end, sink.capacity, [&](index_t first, index_t count) {
        for (index_t next = 1; next < unfolded; ++next) merge(table_at(0) + first, table_at(next) + first, count);
        write_cells(reducer_, table_at(0) + first, first, count, sink);
      });
    });
  }

 private:
  index_t count_tables() const {
    if (schedule_ == Schedule::dealt_tables) return 2;
    return schedule_ == Schedule::tables_in_turn ? call_->workers() + 1 : layout_.chunks.parts();
  }

  Cell<R>* table_at(index_t number) const { return tables_.data + number * layout_.cells; }

  SEGUE_NOINLINE void merge(Cell<R>* __restrict total, const Cell<R>* __restrict next, index_t count) const {
    for (index_t i = 0; i < count; ++i) total[i].merge(reducer_, next[i]);
  }

  /// Gives every cell the same operations in the same order as `fill_chunk` and the fold do. Tells whether some id was
  /// bad.
  SEGUE_NOINLINE bool fill_by_buckets(const Label& label, const Source<std::uint32_t>& rows,
                                      const Source<Input>& values) const {
    const auto fill_bucket = [&](const DealtBucket<Input>& bucket) {
      Cell<R>* const table = table_at(bucket.chunk > 0 ? 1 : 0);
      const Range cells{bucket.table_rows.first * width_, bucket.table_rows.count * width_};
      if (bucket.begins_chunk) std::fill_n(table + cells.first, cells.count, Cell<R>::empty(reducer_));
      const Input* value = bucket.values;
      for (const std::uint32_t row : bucket.rows) {
        for (index_t k = 0; k < width_; ++k) table[row * width_ + k].add(reducer_, *value++);
      }
      if (bucket.chunk > 0 && bucket.ends_chunk) merge(table_at(0) + cells.first, table + cells.first, cells.count);
    };
    return deal_entries<Input>(*call_, label, rows, values, segments_, width_, layout_.chunks, fill_bucket);
  }

  SEGUE_NOINLINE bool fill_chunk(Cell<R>* table, const Range& chunk, const Range& part,
                                 const Source<std::uint32_t>& rows, const Source<Input>& values,
                                 bool looks_for_bad) const {
    const R reducer = reducer_;
    if (part.first == chunk.first) clear(table);

    // The rows of this block and the next, whose cells are fetched meanwhile.
    alignas(64) std::uint32_t row_blocks[2][source_block] = {};
    BlockReader<Input, table_block_elements> value_reader(values);
    const index_t block = table_block_rows(width_);
    const index_t end = chunk.end();
    const auto read_rows = [&](index_t first, std::uint32_t* to) {
      if (first < end) rows.evaluate(first, smaller(block, end - first), to);
    };
    std::uint32_t* row = row_blocks[0];
    std::uint32_t* next_row = row_blocks[1];
    read_rows(part.first, row);
    bool has_bad = false;
    for_each_block(part.first, part.end(), block, [&](index_t first, index_t count) {
      read_rows(first + block, next_row);
      const auto is_spare = [spare = static_cast<std::uint32_t>(segments_)](auto a, auto)
                                SEGUE_INLINE_LAMBDA { return a == spare; };
      if (looks_for_bad) has_bad |= any_pair(row, row, count, is_spare);
      const Input* const value = value_reader.read(first * width_, count * width_);
      // Beside so many random reads, a processor's own prefetcher falls behind.
      const auto fetch_ahead = [ids = Ahead(rows, first + 12 * source_block),
                                numbers = Ahead(values, first + 2 * source_block)](index_t i) SEGUE_INLINE_LAMBDA {
        simd::prefetch<Cache::second>(ids.at(i));
        simd::prefetch<Cache::first>(numbers.at(i));
      };
      if (width_ > 1) {
        add_rows(reducer, table, row, next_row, count, value);
      } else if (values.is_constant) {
        add_elements(reducer, table, row, next_row, count, [same = *value](index_t) { return same; }, fetch_ahead);
      } else {
        add_elements(reducer, table, row, next_row, count, [value](index_t i) { return value[i]; }, fetch_ahead);
      }
      std::swap(row, next_row);
    });

    for (index_t copy = layout_.copy_cells; copy < layout_.cells; copy += layout_.copy_cells)
      merge(table, table + copy, segments_);
    return has_bad;
  }

  SEGUE_HOST_INLINE void add_rows(const R& reducer, Cell<R>* table, const std::uint32_t* row,
                                  const std::uint32_t* next_row, index_t count, const Input* value) const {
    const bool prefetches = !layout_.is_cached;
    const auto loop = [&](const index_t width) SEGUE_INLINE_LAMBDA {
      for (index_t i = 0; i < count; ++i) {
        if (prefetches) {
          const Cell<R>* const next = table + next_row[i] * width;
          for (index_t k = 0; k < width; k += cells_per_line) simd::prefetch<Cache::second>(next + k);
          if (width > 2) simd::prefetch<Cache::second>(next + width - 1);
        }
        if (width > 3) simd::prefetch<Cache::second>(simd::displaced(value, i * width + 2 * source_block));
        add_row(reducer, table + row[i] * width, value + i * width, static_cast<int>(width));
      }
    };
    if constexpr (has_packed_cells<R>) {
      // A row that fills no pack would spend most of its time on the loop over it, so each such width is unrolled.
      const auto unrolled = [&]<int... Less>(std::integer_sequence<int, Less...>) SEGUE_INLINE_LAMBDA {
        constexpr int most = simd::narrowest_pack - 1;
        return (
            (width_ == most - Less &&
             (has_repeats(row) ? add_runs<most - Less>(reducer, table, row, count, value) : loop(most - Less), true)) ||
            ...);
      };
      if (unrolled(std::make_integer_sequence<int, simd::narrowest_pack - 2>{})) return;
      if (cell_lanes<R> > 1 && width_ >= cell_lanes<R>)
        return add_wide_rows(reducer, table, row, next_row, count, value);
    }
    loop(width_);
  }

  /// One loop over a row's whole packs both adds them, and asks for those of a later row.
  SEGUE_HOST_INLINE void add_wide_rows(const R& reducer, Cell<R>* table, const std::uint32_t* row,
                                       const std::uint32_t* next_row, index_t count, const Input* value) const {
    constexpr int lanes = cell_lanes<R>;
    const index_t width = width_;
    const index_t rest = width % lanes;
    for (index_t i = 0; i < count; ++i, value += width) {
      Cell<R>* const cells = table + row[i] * width;
      const Cell<R>* const next = table + next_row[i] * width;
      index_t k = 0;
      do {
        simd::keep_loop(k);
        simd::prefetch<Cache::second>(next + k);
        simd::prefetch<Cache::first>(simd::displaced(value, k + 3 * source_block));
        add_pack<lanes>(reducer, cells + k, value + k);
      } while ((k += lanes) < width - rest);
      if (rest == 0) continue;
      simd::prefetch<Cache::second>(next + k);
      simd::prefetch<Cache::second>(next + width - 1);
      add_row(reducer, cells + k, value + k, static_cast<int>(rest));
    }
  }

  /// Keeps a row in registers for as long as the id stays the same, so that its additions do not wait for stores.
  template <int Width>
  SEGUE_HOST_INLINE static void add_runs(const R& reducer, Cell<R>* table, const std::uint32_t* row, index_t count,
                                         const Input* value) {
    for (index_t i = 0; i < count;) {
      const index_t id = row[i];
      Array<Cell<R>, Width> cells;
      SEGUE_UNROLL
      for (int k = 0; k < Width; ++k) cells[k] = table[id * Width + k];
      for (; i < count && row[i] == id; ++i) {
        SEGUE_UNROLL
        for (int k = 0; k < Width; ++k) cells[k].add(reducer, value[i * Width + k]);
      }
      SEGUE_UNROLL
      for (int k = 0; k < Width; ++k) table[id * Width + k] = cells[k];
    }
  }

  template <class Value, class Fetch>
  SEGUE_HOST_INLINE void add_elements(const R& reducer, Cell<R>* __restrict table, const std::uint32_t* __restrict row,
                                      const std::uint32_t* __restrict next_row, index_t count, Value value,
                                      Fetch fetch_ahead) const {
    index_t i = 0;
    constexpr index_t group = has_packed_cells<R> ? 4 * copies : copies;
    const auto loop = [&](const auto& add) SEGUE_INLINE_LAMBDA {
      for (; i + group <= count; i += group) {
        fetch_ahead(i);
        SEGUE_UNROLL
        for (index_t k = 0; k < group; ++k) add(i + k);
      }
    };
    if (layout_.is_copied && (segments_ <= max_always_copied_cells || has_repeats(row))) {
      const index_t turn = layout_.copy_cells;
      Cell<R>* const copy[copies] = {table, table + turn, table + 2 * turn, table + 3 * turn};
      for (; i + copies <= count; i += copies) {
        SEGUE_UNROLL
        for (index_t k = 0; k < copies; ++k) copy[k][row[i + k]].add(reducer, value(i + k));
      }
    } else if (layout_.is_cached) {
      loop([&](index_t at) SEGUE_INLINE_LAMBDA { table[row[at]].add(reducer, value(at)); });
    } else {
      loop([&](index_t at) SEGUE_INLINE_LAMBDA {
        simd::prefetch<Cache::second>(table + next_row[at]);
        table[row[at]].add(reducer, value(at));
      });
    }
    for (; i < count; ++i) {
      simd::keep_loop(i);
      table[row[i]].add(reducer, value(i));
    }
  }

  /// Judged by the start of a block.
  SEGUE_HOST_INLINE static bool has_repeats(const std::uint32_t* row) {
    int repeats = 0;
    for (int i = 0; i < 16; ++i) repeats += row[i] == row[i + 1] || row[i] == row[i + 2] ? 1 : 0;
    return repeats >= 4;
  }

  HostCall* call_;
  R reducer_;
  Schedule schedule_;
  index_t segments_;
  index_t width_;
  TableLayout layout_;
  Buffer<Cell<R>> tables_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
