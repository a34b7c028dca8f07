// Raw sorted ids of narrow rows are used 4,096 at a time, so these cases put each kind of segment where stretches meet.
#include <segue/segue.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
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

/// Segments of one entry up to `position`, then `empty` empty ones, one of `length` entries, and 5,000 pairs.
std::vector<index_t> lengths_around(index_t position, index_t empty, index_t length) {
  std::vector<index_t> lengths(static_cast<std::size_t>(position), 1);
  lengths.insert(lengths.end(), static_cast<std::size_t>(empty), 0);
  lengths.push_back(length);
  lengths.insert(lengths.end(), 5000, 2);
  return lengths;
}

}  // namespace

TEST_CASE("Sorted ids may have gaps and long segments wherever stretches meet") {
  Random random(61);
  for (const index_t position : {0, 4095, 4096, 4097}) {
    for (const index_t empty : {0, 1, 70, 4096, 4097, 9000}) {
      for (const index_t length : {1, 2, 300, 4096, 8191}) {
        const auto lengths = lengths_around(position, empty, length);
        const auto ids = ids_of_lengths(lengths);
        const index_t segments = std::ssize(lengths) + random.below(3) * empty;
        const index_t width = 1 + random.below(3);
        CAPTURE(position, empty, length, segments, width);
        const auto values = random.whole_numbers<float>(std::ssize(ids) * width);
        CHECK(equals(sg::segment_sum(matrix_of(std::ssize(ids), width, values), vector_of(ids), segments),
                     add_rows<float>(values, ids, segments, width)));
      }
    }
  }
}

TEMPLATE_TEST_CASE("Sorted ids of short segments match plain loops", "", std::int32_t, std::int64_t) {
  Random random(62);
  for (const index_t count : {4096, 4097, 8192, 100'001}) {
    for (const index_t segments : {count / 64, count / 3, count, 2 * count}) {
      CAPTURE(count, segments);
      const auto ids = random.sorted_ids<TestType>(count, segments);
      const auto values = random.whole_numbers<float>(count);
      const auto sums = sg::segment_sum(vector_of(values), vector_of(ids), segments);
      CHECK(schedule_of(sums) == (on_device ? "grouped" : "stretches"));
      CHECK(equals(sums, add_rows<float>(values, ids, segments)));
    }
  }
}

TEST_CASE("A bad id among short segments is found wherever stretches meet, and assign then writes nothing") {
  const index_t count = 70'000;
  const auto ids = ids_of_lengths(std::vector<index_t>(count / 2, 2));
  const auto data = vector_of(std::vector<float>(count, 1));
  const std::vector<float> before(count / 2, 7);
  auto out = vector_of(before);
  for (const index_t position : {0, 64, 4095, 4096, 4097, 32'767, 32'768, 69'631, 69'632, 69'999}) {
    const auto at = static_cast<std::size_t>(position);
    for (const int id : {-1'000'000, -1, ids[at] - 2, static_cast<int>(count / 2), 1'000'000}) {
      CAPTURE(position, id);
      auto spoiled = ids;
      spoiled[at] = id;
      const auto sums = sg::segment_sum(data, vector_of(spoiled), count / 2);
      CHECK(bad_position(sums) == position);
      CHECK(throws<sg::IndexError>([&] { sg::assign(out, sums); }));
    }
  }
  CHECK(equals(out, before));
}

TEST_CASE("The offsets of short segments of single elements are stored on a device only") {
  const index_t count = 100'000;
  const auto data = vector_of(std::vector<float>(count, 1));
  const auto ids = vector_of(Random(63).sorted_ids(count, count / 4));
  const Recording recording = record([&] { sg::eval(sg::segment_sum(data, ids, count / 4)); });
  CHECK((recording.bytes("segue::offsets") > 0) == on_device);
}
