#pragma once

// The one place that chooses how a reduction by ids runs. `eval` follows the choice, and `explain` prints it.

#include <optional>
#include <segue/core/function_ref.hpp>
#include <segue/kernels/split.hpp>

namespace segue::detail {

enum class Schedule {
  check_only,      ///< The result has no elements.
  grouped,         ///< Each segment is reduced where its entries stand, which a plan or the offsets of sorted ids say.
  stretches,       ///< The same, with the offsets of one stretch of ids at a time, which never leave the cache.
  sorting,         ///< The entries are put in order of id first.
  tables,          ///< Each chunk of the entries fills a private table, and the tables are folded.
  copied_tables,   ///< The same, with several copies of each cell, since equal ids would wait for each other's stores.
  tables_in_turn,  ///< As `tables`, but each worker reuses one table, and folds it into the first as it goes.
  dealt_tables,    ///< As `tables`, but all workers fill each table together, each with its own range of the segments.
  partition,       ///< The entries are dealt into buckets by id, and each bucket fills a table.
  atomics,         ///< A device adds each entry straight to its segment.
};

const char* to_text(Schedule schedule);

/// What the choice depends on.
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
  /// It chooses only between schedules that give the same bits.
  index_t workers;
  /// Whether kernels that take the entries in their own order can run this reducer on this data.
  bool allows_own_order;
  /// Whether a row of a table can be updated with packs.
  bool has_packed_cells;
  index_t cell_bytes;
  /// Whether the reducer may take its entries in any order.
  bool ignores_order;
  /// Whether the entries come from a user's function or a graph.
  bool is_costly = false;
  /// Whether a bad id must be found before any result is written.
  bool protects_output;
};

/// Reads a few ids that are `sorted_in_memory`, and tells whether they can be cut into stretches.
using FitStretches = FunctionRef<bool()>;

/// Without `fit_stretches` it takes them to fit.
Schedule choose_schedule(const ReductionSizes& sizes, FitStretches fit_stretches);

/// `tables` or `tables_in_turn`, for a kernel that has no other schedule.
Schedule choose_private_tables(const ReductionSizes& sizes);

/// The chunks, if plain `tables` would give the bits of the chosen schedule, and keep as many workers busy.
std::optional<Split> chunks_of_plain_tables(const ReductionSizes& sizes);

/// Whether clearing and folding the tables costs little beside filling them.
bool suits_tables(index_t entries, index_t segments, index_t width, bool has_packed_cells,
                  bool is_costly_to_sort = false);

/// The chunks and the tables, which are the same in each schedule that has them.
struct TableLayout {
  static constexpr index_t copies = 4;

  explicit TableLayout(const ReductionSizes& sizes);

  bool is_copied;
  /// The cells of one copy, with a spare row for bad ids, and those of a whole table.
  index_t copy_cells;
  index_t cells;
  /// Whether a table stays in a core's own caches.
  bool is_cached;
  Split chunks;
};

/// Sorted ids are taken this many at a time.
inline constexpr index_t stretch_entries = 4096;
/// The entries' elements reach a table this many at a time.
inline constexpr index_t table_block_elements = 4096;

}  // namespace segue::detail
