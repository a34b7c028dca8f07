#include <cstdint>
#include <limits>
#include <segue/kernels/host/tasks.hpp>
#include <segue/kernels/schedule.hpp>

namespace segue::detail {
namespace {

/// Whether clearing and folding the tables costs little beside filling them.
bool suits_tables(const ReductionSizes& sizes) {
  // Wider rows are cheaper to group, unless the whole table stays in a cache.
  constexpr index_t max_narrow_width = 15;
  const index_t max_cached_cells = sizes.width < 32 ? 1 << 21 : 1 << 18;
  const bool is_cached = sizes.has_packed_cells && sizes.width <= table_block_elements / 16 &&
                         sizes.segments <= max_cached_cells / sizes.width;
  const index_t entries_per_segment = sizes.entries * sizes.width < 2 * task_grain ? 1 : 8;
  return (sizes.width <= max_narrow_width || is_cached) && sizes.segments <= std::numeric_limits<std::int32_t>::max() &&
         sizes.segments <= sizes.entries / entries_per_segment;
}

/// Where segments are short and rows narrow, stored offsets would be as large as the data. But a bad id shows only once
/// results have been written.
bool suits_stretches(const ReductionSizes& sizes) {
  return !sizes.protects_output && sizes.entries > 0 && sizes.width <= task_grain / stretch_entries &&
         sizes.segments >= sizes.entries / 64 && sizes.segments / 2 <= sizes.entries;
}

}  // namespace

Schedule choose_schedule(const ReductionSizes& sizes) {
  using Ids = ReductionSizes::Ids;
  if (sizes.segments == 0 || sizes.width == 0) return Schedule::check_only;
  if (sizes.on_device) {
    if (sizes.ids != Ids::unsorted) return Schedule::grouped;
    return sizes.allows_own_order ? Schedule::atomics : Schedule::sorting;
  }
  if (sizes.ids == Ids::sorted_in_memory && suits_stretches(sizes)) return Schedule::stretches;
  const bool is_out_of_order = sizes.ids == Ids::unsorted || sizes.ids == Ids::shuffled_plan;
  if (is_out_of_order && sizes.allows_own_order && suits_tables(sizes)) return Schedule::tables;
  if (sizes.ids != Ids::unsorted) return Schedule::grouped;
  return sizes.allows_own_order && sizes.width == 1 ? Schedule::partition : Schedule::sorting;
}

const char* to_text(Schedule schedule) {
  switch (schedule) {
    case Schedule::check_only: return "check only";
    case Schedule::grouped: return "grouped";
    case Schedule::stretches: return "stretches";
    case Schedule::sorting: return "sorting";
    case Schedule::tables: return "tables";
    case Schedule::partition: return "partition";
    case Schedule::atomics: return "atomics";
  }
  return "";
}

}  // namespace segue::detail
