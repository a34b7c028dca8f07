#pragma once

// The one place that chooses how a reduction by ids runs. `eval` follows the choice, and `explain` prints it.

#include <segue/core/index.hpp>

namespace segue::detail {

enum class Schedule {
  check_only,  ///< The result has no elements.
  grouped,     ///< Each segment is reduced where its entries stand, which a plan or the offsets of sorted ids say.
  stretches,   ///< The same, with the offsets of one stretch of ids at a time, which never leave the cache.
  sorting,     ///< The entries are put in order of id first.
  tables,      ///< Each chunk of the entries fills a private table, and the tables are folded.
  partition,   ///< The entries are dealt into buckets by id, and each bucket fills a table.
  atomics,     ///< A device adds each entry straight to its segment.
};

const char* to_text(Schedule schedule);

/// All that the choice depends on. The number of threads is not part of it, so the bits repeat.
struct ReductionSizes {
  enum class Ids {
    grouped,           ///< A plan, or ids that this call has grouped already.
    shuffled_plan,     ///< A plan whose entries do not stand in order, and that has kept their ids.
    sorted,            ///< Never decreasing.
    sorted_in_memory,  ///< The same, contiguous, of 32 or 64 bits, and none to be dropped.
    unsorted,
  };

  index_t entries;
  index_t segments;
  /// The elements of one entry.
  index_t width;
  Ids ids;
  bool on_device;
  /// Whether kernels that take the entries in their own order can run this reducer on this data.
  bool allows_own_order;
  /// Whether a row of a table can be updated with packs.
  bool has_packed_cells;
  /// Whether a bad id must be found before any result is written.
  bool protects_output;
};

Schedule choose_schedule(const ReductionSizes& sizes);

/// Sorted ids are taken this many at a time.
inline constexpr index_t stretch_entries = 4096;
/// The entries' elements reach a table this many at a time.
inline constexpr index_t table_block_elements = 4096;

}  // namespace segue::detail
