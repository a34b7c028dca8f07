#include <segue/segue.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

struct UnsortedSizes {
  const char* what;
  const char* schedule;
  index_t count;
  index_t segments;
  index_t width;
};

const std::vector<UnsortedSizes> unsorted_sizes{
    {"one table", "tables", 900, 30, 2},
    {"several tables of narrow rows", "tables", 20'000, 30, 15},
    {"tables of the widest rows", "tables", 2000, 30, 256},
    {"too wide for tables", "sorting", 2000, 30, 257},
    {"the most cells in a table of wide rows", "tables", 17'000, 2048, 128},
    {"too many cells for a table of wide rows", "sorting", 17'000, 2049, 128},
    {"the most cells in a table of middling rows", "tables", 1'050'000, 131'072, 16},
    {"narrow rows in tables past the cache", "tables", 400'000, 45'000, 3},
    {"too many segments for tables", "sorting", 20'000, 2501, 4},
    {"the partition", "partition", 70'000, 50'000, 1},
    {"a sort by several tasks", "sorting", 70'000, 35'000, 2},
    {"a bucket for each id", "sorting", 100, 127, 2},
    {"two ids in a bucket", "sorting", 100, 128, 2},
    {"the most ids in a bucket", "sorting", 3000, 8'400'000, 2},
    {"strips", "sorting", 700, 3, 1030},
};

}  // namespace

TEST_CASE("A sum of rows by unsorted ids matches plain loops in every schedule") {
  Random random(91);
  for (const UnsortedSizes& sizes : unsorted_sizes) {
    if (on_device && sizes.segments + sizes.count > 400'000) continue;
    CAPTURE(sizes.what);
    const auto values = random.whole_numbers<float>(sizes.count * sizes.width);
    const auto data = matrix_of(sizes.count, sizes.width, values);
    const auto sum_by = [&](const std::vector<int>& ids) {
      return sg::unsorted_segment_sum(data, vector_of(ids), sizes.segments);
    };

    auto ids = random.skewed_ids(sizes.count, sizes.segments);
    ids.front() = static_cast<int>(sizes.segments - 1);
    CHECK(schedule_of(sum_by(ids)) == (on_device ? "sorting" : sizes.schedule));
    CHECK(equals(sum_by(ids), add_rows<float>(values, ids, sizes.segments, sizes.width)));

    ids.back() = -1;
    CHECK(bad_position(sum_by(ids)) == sizes.count - 1);
    ids[ids.size() / 2] = static_cast<int>(sizes.segments);
    CHECK(bad_position(sum_by(ids)) == sizes.count / 2);
  }
}

TEST_CASE("The host does not sort unsorted ids that turn out to be sorted") {
  Random random(92);
  const auto values = random.whole_numbers<float>(70'000 * 16);
  const auto data = matrix_of(70'000, 16, values);
  auto ids = random.sorted_skewed_ids(70'000, 9000);
  const auto sorts = [&] {
    const auto sums = sg::unsorted_segment_sum(data, vector_of(ids), 9000);
    CHECK(schedule_of(sums) == "sorting");
    CHECK(equals(sums, add_rows<float>(values, ids, 9000, 16)));
    return record([&] { sg::eval(sums); }).bytes("segue::order") > 0;
  };
  CHECK(sorts() == on_device);
  ids.back() = 0;
  CHECK(sorts());
}
