#pragma once

#include <segue/expr/grouping.hpp>
#include <vector>

namespace segue::detail {

/// Where one task's share of a grouping ends and the next begins.
struct Cut {
  static constexpr index_t between_segments = -1;

  index_t segment;
  index_t position;
  /// A cut inside a segment has two slots for partial results: this one for the piece before it, if it is the
  /// segment's first cut, and the next for the piece after it.
  index_t slot = between_segments;

  bool is_inside() const { return slot != between_segments; }
};

/// Shares out entries plus segments evenly. Only a segment longer than a share is cut, and only between its blocks.
/// The cuts depend on the grouping and `shares` alone, never on the number of threads, which is why the bits repeat.
std::vector<Cut> cut_evenly(const Grouping& grouping, index_t shares);

/// As many shares as the work is worth, where each is a task for each of the `strips`.
std::vector<Cut> cut_for_tasks(const Grouping& grouping, index_t strip_width, index_t strips = 1);

index_t count_inside(const std::vector<Cut>& cuts);

}  // namespace segue::detail
