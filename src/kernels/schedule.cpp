#include <bit>
#include <cstdint>
#include <limits>
#include <segue/kernels/schedule.hpp>

namespace segue::detail {
namespace {

/// Where segments are short and rows narrow, stored offsets would be as large as the data. But a bad id shows only once
/// results have been written.
bool suits_stretches(const ReductionSizes& sizes) {
  return !sizes.protects_output && sizes.entries > 0 && sizes.width <= task_grain / stretch_entries &&
         sizes.segments >= sizes.entries / 64 && sizes.segments / 2 <= sizes.entries;
}

constexpr index_t max_copied_cells = 4096;
constexpr index_t max_cached_table_bytes = index_t{1} << 20U;

index_t count_chunks(const ReductionSizes& sizes, index_t table_cells) {
  constexpr index_t max_chunks = 64;
  const index_t work = sizes.entries * sizes.width;
  // Entries that take long to compute are worth a second thread, even with a large table.
  const index_t affordable =
      larger(work / larger(3 * table_cells, task_grain), sizes.is_costly && work >= task_grain ? 2 : 1);
  if (sizes.ignores_order) return smaller(affordable, sizes.workers);
  // Where the order matters, the sizes alone fix the number of tables.
  const index_t cheap = work / larger(32 * table_cells, task_grain);
  // From a quarter of the most, dealing each chunk would cost more than the idle threads would give.
  if (cheap >= max_chunks / 4) return max_chunks;
  // Clearing and folding a table beyond the cache costs more, so past two there are fewer.
  const bool is_cached = table_cells * sizes.cell_bytes <= max_cached_table_bytes;
  const index_t worthwhile = is_cached ? affordable : smaller(affordable, larger(affordable / 3, 2));
  // A power of two divides evenly on most machines.
  return static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(larger(smaller(worthwhile, 8), cheap))));
}

Schedule choose_tables(const ReductionSizes& sizes) {
  const TableLayout layout(sizes);
  const index_t chunks = layout.chunks.parts();
  const index_t workers = sizes.workers;
  if (layout.is_copied) return Schedule::copied_tables;
  if (workers >= 4 * chunks && tasks_for(sizes.entries, sizes.width) >= 4 * chunks * chunks)
    return Schedule::dealt_tables;
  return choose_private_tables(sizes);
}

}  // namespace

Schedule choose_private_tables(const ReductionSizes& sizes) {
  const TableLayout layout(sizes);
  const index_t chunks = layout.chunks.parts();
  const index_t workers = sizes.workers;
  // The fresh pages of large tables cost as much as folding them, but many workers would queue for their turn.
  const bool are_large = layout.cells * sizes.cell_bytes > max_cached_table_bytes / 2;
  return are_large && workers * workers <= chunks && workers + 1 < chunks ? Schedule::tables_in_turn : Schedule::tables;
}

bool suits_tables(index_t entries, index_t segments, index_t width, bool has_packed_cells, bool is_costly_to_sort) {
  // Wider rows are cheaper to group, unless the whole table stays in a cache.
  constexpr index_t max_narrow_width = 15;
  const index_t max_cached_cells = width < 32 ? 1 << 21 : 1 << 18;
  const bool is_cached = has_packed_cells && width <= table_block_elements / 16 && segments <= max_cached_cells / width;
  // After a sort, costly rows would be stored first, or computed one at a time. Single elements have the partition.
  const bool needs_lanes = is_costly_to_sort && width > 1 && width <= max_narrow_width;
  const index_t max_segments = needs_lanes ? 2 * entries : entries * width < 2 * task_grain ? entries : entries / 8;
  return (width <= max_narrow_width || is_cached) && segments <= std::numeric_limits<std::int32_t>::max() &&
         segments <= max_segments;
}

TableLayout::TableLayout(const ReductionSizes& sizes)
    : is_copied(sizes.width == 1 && sizes.segments <= max_copied_cells && sizes.entries >= 64 * sizes.segments),
      // Whole cache lines, or two tables would share one.
      copy_cells(ceil_div((sizes.segments + 1) * sizes.width, 8) * 8),
      cells(copy_cells * (is_copied ? copies : 1)),
      is_cached(cells * sizes.cell_bytes <= max_cached_table_bytes),
      chunks(sizes.entries, count_chunks(sizes, cells)) {}

Schedule choose_schedule(const ReductionSizes& sizes, FitStretches fit_stretches) {
  using Ids = ReductionSizes::Ids;
  if (sizes.segments == 0 || sizes.width == 0) return Schedule::check_only;
  if (sizes.on_device) {
    if (sizes.ids != Ids::unsorted) return Schedule::grouped;
    return sizes.allows_own_order ? Schedule::atomics : Schedule::sorting;
  }
  if (sizes.ids == Ids::sorted_in_memory && suits_stretches(sizes) && (!fit_stretches || fit_stretches()))
    return Schedule::stretches;
  const bool is_out_of_order = sizes.ids == Ids::unsorted || sizes.ids == Ids::shuffled_plan;
  if (is_out_of_order && sizes.allows_own_order &&
      suits_tables(sizes.entries, sizes.segments, sizes.width, sizes.has_packed_cells,
                   sizes.is_costly && sizes.ids == Ids::unsorted))
    return choose_tables(sizes);
  if (sizes.ids != Ids::unsorted) return Schedule::grouped;
  return sizes.allows_own_order && sizes.width == 1 ? Schedule::partition : Schedule::sorting;
}

std::optional<Split> chunks_of_plain_tables(const ReductionSizes& sizes) {
  const Schedule schedule = choose_schedule(sizes, {});
  if (schedule != Schedule::tables && schedule != Schedule::tables_in_turn) return std::nullopt;
  return TableLayout(sizes).chunks;
}

const char* to_text(Schedule schedule) {
  switch (schedule) {
    case Schedule::check_only: return "check only";
    case Schedule::grouped: return "grouped";
    case Schedule::stretches: return "stretches";
    case Schedule::sorting: return "sorting";
    case Schedule::tables: return "tables";
    case Schedule::copied_tables: return "tables, with copies";
    case Schedule::tables_in_turn: return "tables, folded in turn";
    case Schedule::dealt_tables: return "tables, dealt";
    case Schedule::partition: return "partition";
    case Schedule::atomics: return "atomics";
  }
  return "";
}

}  // namespace segue::detail
