#include <cstddef>
#include <segue/kernels/host/cuts.hpp>

namespace segue::detail {

std::vector<Cut> cut_evenly(const Grouping& grouping, index_t parts, index_t granule) {
  const auto work_before = [&](index_t segment) { return grouping.begin(segment) + segment; };
  const index_t work = work_before(grouping.segments);
  const index_t part_size = ceil_div(work, parts);

  std::vector<Cut> cuts;
  cuts.reserve(static_cast<std::size_t>(parts) + 1);
  cuts.push_back({0, 0});
  index_t slots = 0;
  for (index_t goal = part_size; goal < work; goal += part_size) {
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
    const index_t depth = length > part_size ? smaller(goal - work_before(segment), length - 1) / granule * granule : 0;
    if (segment == cuts.back().segment && begin + depth == cuts.back().position) continue;
    cuts.push_back({segment, begin + depth, depth > 0 ? 2 * slots++ : Cut::between_segments});
  }
  cuts.push_back({grouping.segments, grouping.begin(grouping.segments)});
  return cuts;
}

}  // namespace segue::detail
