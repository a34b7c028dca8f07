#include <segue/segue.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// Whole numbers make every order of summation exact, so one lost or repeated entry shows.
template <class T = float>
Verdict segment_sum_matches_loops(const std::vector<int>& ids, index_t segments, index_t width,
                                  Layout layout = Layout::right) {
  const index_t count = std::ssize(ids);
  const auto values = Random(41).whole_numbers<T>(count * width);
  const auto data = tensor_of(values, sg::shape(count, width), layout);
  return equals(sg::segment_sum(data, vector_of(ids, layout), segments), add_rows<T>(values, ids, segments, width));
}

}  // namespace

TEST_CASE("segment_sum gives 0 for skipped ids, and reads n from the last id") {
  const auto data = matrix_of<float>(3, 2, {1, 2, 3, 4, 5, 6});
  const auto ids = vector_of<int>({1, 1, 3});
  CHECK(sg::segment_sum(data, ids).shape() == sg::shape(4, 2));
  CHECK(equals(sg::segment_sum(data, ids), {0, 0, 4, 6, 0, 0, 5, 6}));
  CHECK(equals(sg::segment_sum(data, ids, 5), {0, 0, 4, 6, 0, 0, 5, 6, 0, 0}));
}

TEST_CASE("segment_sum keeps static extents") {
  using Sums = decltype(sg::segment_sum(sg::tensor<float>({{1, 2}}), sg::tensor<int>({0})));
  using FixedSums = decltype(sg::segment_sum(sg::tensor<float>({{1, 2}}), sg::tensor<int>({0}), sg::fixed<5>));
  STATIC_CHECK(std::is_same_v<Sums::shape_type, sg::Shape<sg::dyn, 2>>);
  STATIC_CHECK(std::is_same_v<FixedSums::shape_type, sg::Shape<5, 2>>);
}

TEST_CASE("segment_sum takes empty input") {
  const auto none = vector_of<int>({});
  CHECK(sg::eval(sg::segment_sum(matrix_of<float>(0, 2, {}), none)).shape() == sg::shape(0, 2));
  CHECK(equals(sg::segment_sum(matrix_of<float>(0, 2, {}), none, 2), {0, 0, 0, 0}));
  CHECK(sg::eval(sg::segment_sum(matrix_of<float>(2, 0, {}), vector_of<int>({0, 2}))).shape() == sg::shape(3, 0));
}

TEST_CASE("segment_sum counts bool as int64_t") {
  const auto e = sg::segment_sum(vector_of(std::vector<bool>(700, true)), vector_of(ids_of_lengths({300, 0, 400})), 3);
  STATIC_CHECK(std::is_same_v<decltype(e)::value_type, std::int64_t>);
  CHECK(equals(e, {300, 0, 400}));
}

TEST_CASE("segment_sum checks its ids, even when the result is empty") {
  const auto data = matrix_of<float>(3, 1, {1, 2, 4});
  CHECK(throws<sg::IndexError>([&] { sg::eval(sg::segment_sum(data, vector_of<int>({-1, 0, 1}), 2)); },
                               {"segue::segment_sum", "value -1", "position 0", "[0, 2)"}));
  CHECK(bad_position(sg::segment_sum(data, vector_of<int>({0, 2, 3}), 2)) == 1);
  CHECK(bad_position(sg::segment_sum(data, vector_of<int>({0, 5, 1}))) == 2);
  CHECK(bad_position(sg::segment_sum(data, vector_of<int>({-3, -2, -2}))) == 0);
  CHECK(bad_position(sg::segment_sum(data, vector_of<int>({0, 0, 0}), 0)) == 0);
  CHECK(bad_position(sg::segment_sum(matrix_of<float>(3, 0, {}), vector_of<int>({0, 1, 0}), 2)) == 2);
  CHECK(throws<sg::ShapeError>([&] { sg::segment_sum(data, vector_of<int>({0, 1}), 2); }, {"[3, 1]", "[2]"}));
}

TEST_CASE("segment_sum finds the first id out of order, wherever blocks and tasks meet") {
  const index_t count = 131'072;
  const auto data = matrix_of(count, 1, std::vector<float>(count));
  for (const index_t position : {1, 63, 64, 512, 513, 32'767, 32'768, 32'769, 65'536, 131'070, 131'071}) {
    std::vector<int> ids(count, 5);
    ids.back() = 3;
    ids[static_cast<std::size_t>(position)] = 4;
    CHECK(bad_position(sg::segment_sum(data, vector_of(ids), 6)) == position);
  }
}

TEMPLATE_LIST_TEST_CASE("segment_sum matches plain loops at every tile tail", "", NumberTypes) {
  const auto ids = ids_of_lengths({0, 1, 2, 0, 0, 17, 260, 3, 0});
  // Four packs of 64 bytes make the widest tile.
  for (index_t width = 1; width <= 2 * 256 / index_t{sizeof(TestType)} + 1; width += on_device && width > 20 ? 13 : 1) {
    CAPTURE(width);
    CHECK(segment_sum_matches_loops<TestType>(ids, 9, width));
  }
}

TEMPLATE_LIST_TEST_CASE("segment_sum matches plain loops at every length around a pack and a block", "", NumberTypes) {
  std::vector<index_t> lengths{255, 256, 257, 0, 511, 512, 513, 2047, 2048, 2049, 8191, 8192, 8193};
  for (index_t length = 0; length <= 130; ++length) lengths.push_back(length);
  const auto ids = ids_of_lengths(lengths);
  for (const index_t width : {1, 2, 5}) {
    for (const Layout layout : layouts) {
      CAPTURE(width, layout);
      CHECK(segment_sum_matches_loops<TestType>(ids, std::ssize(lengths), width, layout));
    }
  }
}

TEST_CASE("The sum of a tiny segment has the same bits beside other tiny ones, and beside a longer one") {
  support::Random random(276);
  std::vector<sg::index_t> crowded, spread;
  std::vector<float> values, padded;
  for (int segment = 0; segment < 400; ++segment) {
    const sg::index_t length = random.below(segment % 7 == 0 ? 10 : 3);
    const auto own = random.reals<float>(length);
    crowded.push_back(length);
    spread.insert(spread.end(), {length, 40});
    values.insert(values.end(), own.begin(), own.end());
    padded.insert(padded.end(), own.begin(), own.end());
    padded.resize(padded.size() + 40);
  }
  const auto sums_of = [](const std::vector<float>& data, const std::vector<sg::index_t>& lengths) {
    const auto ids = support::vector_of(support::ids_of_lengths(lengths));
    return sg::to_vector(sg::segment_sum(support::vector_of(data), ids, std::ssize(lengths)));
  };
  const std::vector<float> apart = sums_of(padded, spread);
  const auto wanted = plain::generate<float>(400, [&](sg::index_t segment) { return plain::at(apart, 2 * segment); });
  // A device's teams go by the mean length.
  CHECK(support::is_close(sums_of(values, crowded), wanted,
                          sg::detail::is_device<Kokkos::DefaultExecutionSpace> ? 1e-6 : 0));
}

TEST_CASE("segment_sum matches plain loops on rows that are cut into strips") {
  for (const index_t width : {1023, 1024, 1025, 2048, 2500}) {
    CAPTURE(width);
    CHECK(segment_sum_matches_loops(ids_of_lengths({2, 0, 1}), 4, width));
    CHECK(segment_sum_matches_loops(ids_of_lengths({3, 0, 600, 1, 257}), 6, width));
  }
}

TEST_CASE("segment_sum matches plain loops when tasks cut segments") {
  const std::vector<std::vector<index_t>> cases{
      {65'534}, {65'535}, {65'536}, {200'000}, {100'000, 100'000}, {1, 99'999, 0, 0, 70'001, 2}, {0, 0, 131'072, 0}};
  for (const auto& lengths : cases) {
    for (const index_t width : {1, 3}) {
      CAPTURE(lengths, width);
      CHECK(segment_sum_matches_loops(ids_of_lengths(lengths), std::ssize(lengths), width));
    }
  }
}

TEST_CASE("segment_sum matches plain loops on random input") {
  Random random(42);
  for (int turn = 0; turn < (on_device ? 40 : 150); ++turn) {
    const index_t width = 1 + random.below(turn % 3 == 0 ? 2 : 40);
    const index_t count = random.below(index_t{1} << random.below(20)) / width;
    const index_t segments = 1 + random.below(index_t{1} << random.below(on_device ? 12 : 18)) / width;
    const Layout layout = layouts.at(static_cast<std::size_t>(random.below(4)));
    const auto ids = turn % 2 == 0 ? random.sorted_ids(count, segments) : random.sorted_skewed_ids(count, segments);
    CAPTURE(turn, count, segments, width, layout);
    CHECK(segment_sum_matches_loops(ids, segments, width, layout));
  }
}

TEST_CASE("segment_sum matches plain loops at ranks 1 and 3") {
  Random random(43);
  for (const index_t count : {0, 9, 3000, 70'000}) {
    const auto ids = random.sorted_skewed_ids(count, 700);
    const auto elements = random.whole_numbers<float>(count);
    const auto blocks = random.whole_numbers<float>(count * 6);
    for (const Layout layout : layouts) {
      CAPTURE(count, layout);
      CHECK(equals(sg::segment_sum(vector_of(elements, layout), vector_of(ids), 700),
                   add_rows<float>(elements, ids, 700)));
      CHECK(equals(sg::segment_sum(tensor_of(blocks, sg::shape(count, 2, 3), layout), vector_of(ids), 700),
                   add_rows<float>(blocks, ids, 700, 6)));
    }
  }
  // A strip begins in the middle of a line.
  const auto ids = ids_of_lengths({2, 300});
  const auto wide = random.whole_numbers<float>(302 * 1500);
  CHECK(equals(sg::segment_sum(tensor_of(wide, sg::shape(302, 5, 300), Layout::padded), vector_of(ids), 2),
               add_rows<float>(wide, ids, 2, 1500)));
}

TEST_CASE("segment_sum reads operands that broadcast at run time") {
  const auto data = matrix_of<float>(3, 2, {1, 2, 3, 4, 5, 6});
  const auto ids = vector_of<int>({0, 0, 1});
  CHECK(equals(sg::segment_sum(data * matrix_of<float>(3, 1, {1, 10, 100}), ids, 2), {31, 42, 500, 600}));
  CHECK(equals(sg::segment_sum(data * matrix_of<float>(1, 2, {1, 10}), ids, 2), {4, 60, 5, 60}));
  CHECK(equals(sg::segment_sum(matrix_of<float>(3, 1, {1, 2, 4}) * matrix_of<float>(1, 2, {1, 10}), ids, 2),
               {3, 30, 4, 40}));
  CHECK(throws<sg::ShapeError>([&] { return data * matrix_of<float>(2, 1, {1, 2}); }, {"[3, 2]", "[2, 1]"}));
}

TEST_CASE("sparse_segment_sum sums the rows that its indices name") {
  const auto table = matrix_of<float>(3, 2, {1, 2, 10, 20, 100, 200});
  const auto indices = vector_of<int>({2, 2, 0, 1});
  const auto ids = vector_of<int>({0, 0, 0, 2});
  CHECK(equals(sg::sparse_segment_sum(table, indices, ids), {201, 402, 0, 0, 10, 20}));
  CHECK(equals(sg::sparse_segment_sum(table, indices, ids, 4), {201, 402, 0, 0, 10, 20, 0, 0}));
  CHECK(equals(sg::sparse_segment_sum(matrix_of<float>(0, 2, {}), vector_of<int>({}), vector_of<int>({}), 1), {0, 0}));
}

TEST_CASE("sparse_segment_sum says which of its index arguments is bad") {
  const auto table = matrix_of<float>(3, 1, {1, 2, 4});
  const auto run = [&](const std::vector<int>& indices, const std::vector<int>& ids) {
    sg::eval(sg::sparse_segment_sum(table, vector_of(indices), vector_of(ids), 2));
  };
  CHECK(throws<sg::IndexError>([&] { run({0, 3}, {0, 1}); },
                               {"segue::sparse_segment_sum", "indices has the value 3", "position 1", "[0, 3)"}));
  CHECK(throws<sg::IndexError>([&] { run({0, 1}, {0, 2}); }, {"ids has the value 2", "position 1", "[0, 2)"}));
  CHECK(throws<sg::IndexError>([&] { run({0, 1}, {1, 0}); }, {"position 1", "unsorted"}));
  CHECK(throws<sg::ShapeError>([&] { run({0, 1}, {0, 0, 0}); }, {"[2]", "[3]"}));
}

TEMPLATE_LIST_TEST_CASE("sparse_segment_sum matches plain loops on random input", "", RealTypes) {
  Random random(51);
  for (index_t width = 1; width <= 140; width += on_device ? 9 : 1) {
    const index_t rows = 1 + random.below(300);
    const index_t count = random.below(index_t{1} << (9 + random.below(10))) / width;
    const index_t segments = 1 + random.below(200);
    const Layout layout = layouts.at(static_cast<std::size_t>(random.below(4)));
    CAPTURE(width, rows, count, segments, layout);
    const auto table = random.whole_numbers<TestType>(rows * width);
    const auto indices = random.ids(count, rows);
    const auto ids = random.sorted_skewed_ids(count, segments);
    CHECK(equals(sg::sparse_segment_sum(tensor_of(table, sg::shape(rows, width), layout), vector_of(indices, layout),
                                        vector_of(ids), segments),
                 add_rows<TestType>(take_rows(table, indices, width), ids, segments, width)));
  }
}

TEST_CASE("sparse_segment_sum of single elements matches plain loops") {
  Random random(52);
  const auto table = random.whole_numbers<float>(1000);
  for (const index_t count : {1, 255, 2047, 2049, 5000, 150'000}) {
    CAPTURE(count);
    const auto indices = random.ids(count, 1000);
    const auto ids = random.sorted_skewed_ids(count, 900);
    CHECK(equals(sg::sparse_segment_sum(vector_of(table), vector_of(indices), vector_of(ids), 900),
                 add_rows<float>(take_rows(table, indices), ids, 900)));
  }
}
