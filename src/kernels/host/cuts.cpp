#include <algorithm>
#include <cstddef>
#include <segue/kernels/host/cuts.hpp>
#include <segue/kernels/host/tasks.hpp>

namespace segue::detail {

std::vector<Cut> cut_evenly(const Grouping& grouping, index_t shares) {
  const auto work_before = [&](index_t segment) { return grouping.begin(segment) + segment; };
  const index_t work = work_before(grouping.segments);
  const index_t share = ceil_div(work, shares);

  std::vector<Cut> cuts;
  cuts.reserve(static_cast<std::size_t>(shares) + 1);
  cuts.push_back({0, 0});
  index_t slots = 0;
  for (index_t goal = share; goal < work; goal += share) {
    index_t segment = cuts.back().segment;
    for (index_t high = grouping.segments - 1; segment < high;) {
      const index_t middle = high - (high - segment) / 2;
      if (work_before(middle) <= goal) {
        segment = middle;
      } else {
        high = middle - 1;
      }
    }
    const index_t begin = grouping.begin(segment);
    const index_t length = grouping.begin(segment + 1) - begin;
    const index_t depth =
        length > share ? smaller(goal - work_before(segment), length - 1) / block_entries * block_entries : 0;
    if (segment == cuts.back().segment && begin + depth == cuts.back().position) continue;
    cuts.push_back({segment, begin + depth, depth > 0 ? 2 * slots++ : Cut::between_segments});
  }
  cuts.push_back({grouping.segments, grouping.begin(grouping.segments)});
  return cuts;
}

std::vector<Cut> cut_for_tasks(const Grouping& grouping, index_t strip_width, index_t strips) {
  const index_t rows_per_share = ceil_div(task_grain, strip_width);
  return cut_evenly(grouping,
                    larger(smaller((grouping.entries + grouping.segments) / rows_per_share, max_tasks / strips), 1));
}

index_t count_inside(const std::vector<Cut>& cuts) { return std::ranges::count_if(cuts, &Cut::is_inside); }

}  // namespace segue::detail
