// The choices that a device's kernels make from sizes, strides and alignment. On a host these are ordinary cases.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cstdint>
#include <segue/segue.hpp>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

TEST_CASE("Rows are right at every alignment of the operands and the output") {
  Random random(191);
  constexpr index_t width = 16;
  const auto ids = random.sorted_skewed_ids(900, 40);
  const auto picks = random.ids(900, 50);
  const auto values = random.whole_numbers<float>(50 * width);
  std::vector<float> rows;
  for (const index_t pick : picks)
    rows.insert(rows.end(), values.begin() + pick * width, values.begin() + (pick + 1) * width);
  std::vector<float> expected = add_rows<float>(rows, ids, 40, width);
  for (float& sum : expected) sum = std::max(sum, 0.F);

  // `width` columns, from the column `first` on, of a matrix with `spare` more.
  const auto columns = [](index_t count, index_t first, index_t spare) {
    const sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>> whole(sg::shape(count, width + spare));
    return sg::wrap(Kokkos::subview(whole.view(), Kokkos::ALL, Kokkos::pair<index_t, index_t>(first, first + width)));
  };
  for (int turn = 0; turn < 24; ++turn) {
    const auto shifted = [&](index_t count) { return columns(count, random.below(3) * 2, 4 + random.below(3) / 2); };
    const auto x = shifted(50);
    sg::assign(x, matrix_of(50, width, values));
    const auto gathered = shifted(900);
    sg::assign(gathered, sg::gather(x, vector_of(picks)));
    CHECK(equals(gathered, rows));
    const auto out = shifted(40);
    sg::assign(out, sg::relu(sg::segment_sum(sg::gather(x, vector_of(picks)), vector_of(ids), 40)));
    CHECK(equals(out, expected));
  }
}

TEST_CASE("The strides choose the axis along which a device's threads lie") {
  const auto votes = [](const auto& e) {
    int result = 0;
    sg::detail::run_call(
        Space{}, [&](auto& call) { result = sg::detail::votes_for_first_axis(lower(call, sg::detail::to_node(e))); });
    return result;
  };
  const std::vector<float> values(12);
  const auto left = tensor_of(values, sg::shape(4, 3), Layout::left);
  const auto right = tensor_of(values, sg::shape(4, 3), Layout::right);
  CHECK(votes(left * sg::expand_dims<1>(vector_of<float>({1, 2, 3, 4}))) == 1);
  CHECK(votes(right + right - left) == -1);
  CHECK(votes(sg::transpose(right)) == 1);
  CHECK(votes(sg::gather(right, sg::arange(2))) == -1);
  CHECK(votes(sg::gather(left, sg::arange(2))) == 0);
}

TEST_CASE("Short segments of wide rows need no team") {
  const auto method = [](index_t length, index_t width) {
    const auto sums = sg::segment_sum(sg::ones<float>(sg::shape(1'000'000 * length, width)),
                                      sg::arange(1'000'000 * length) / length, 1'000'000);
    return occurrences(sg::explain(sums), "a thread for each tile");
  };
  CHECK(method(32, 64) == (on_device ? 1 : 0));
  CHECK(method(4, 1) == (on_device ? 1 : 0));
  CHECK(method(32, 1) == 0);
  CHECK(method(5000, 64) == 0);
}

TEST_CASE("Offsets are right across gaps of any length") {
  Random random(192);
  for (int turn = 0; turn < 60; ++turn) {
    std::vector<int> ids;
    index_t next = 0;
    const auto gap = [&] {
      return random.below(2) * 256 * random.below(4) + (random.below(2) == 0 ? random.below(3) : 254 + random.below(3));
    };
    for (index_t count = random.below(6); count > 0; --count) ids.push_back(static_cast<int>(next += gap()));
    const index_t segments = next + 1 + gap();
    CAPTURE(ids, segments);
    std::vector<index_t> expected;
    for (int segment = 0; segment <= segments; ++segment)
      expected.push_back(std::ranges::lower_bound(ids, segment) - ids.begin());
    CHECK(equals(sg::segments(vector_of(ids), segments).offsets(), expected));
    ids.push_back(-1);
    std::ranges::reverse(ids);
    CHECK(equals(sg::unsorted_segments(vector_of(ids), segments, sg::on_bad_index::drop).offsets(), expected));
  }
}

TEST_CASE("A team's wide states fit its scratch memory for the narrowest elements") {
  const auto halves = sg::eval(sg::cast<sg::float16>(sg::reshape(sg::arange(4096 * 8) / 8 % 2, sg::shape(4096, 8))));
  CHECK(equals(sg::segment_variance(halves, sg::arange(4096) / 1024, 4), std::vector<sg::float16>(32, 0.25F)));
}

TEST_CASE("A constant is counted in 32 bits and multiplied in 64") {
  constexpr std::int64_t large = -(std::int64_t{1} << 40U);
  const auto sums = sg::unsorted_segment_sum(sg::full(sg::shape(9000), large), sg::arange(9000) % 2, 3);
  CHECK(equals(sums, {4500 * large, 4500 * large, 0}));
}

TEST_CASE("A gather that is read whole checks its indices as it goes, and any other is checked first") {
  const auto x = matrix_of<float>(2, 2, {1, 2, 3, 4});
  const auto bad = sg::gather(x, vector_of<int>({0, 1, 5, -1}));
  const auto is_checked_first = [](const auto& e) { return occurrences(sg::explain(e), "one pass over an index") > 0; };
  const auto plan = sg::segments(vector_of<int>({0, 0, 1, 1}));
  const auto dropping = sg::unsorted_segments(vector_of<int>({0, 0, -1, -1}), 2, sg::on_bad_index::drop);

  CHECK(is_checked_first(bad * 2) == !on_device);
  CHECK(is_checked_first(sg::segment_sum(bad, plan)) == !on_device);
  CHECK(is_checked_first(sg::segment_sum(bad, dropping)));
  CHECK(is_checked_first(sg::slice(bad, 0, 2)));
  CHECK(bad_position(bad * 2) == 2);
  CHECK(bad_position(sg::segment_sum(bad, plan)) == 2);
  CHECK(bad_position(sg::segment_sum(bad, dropping)) == 2);
  CHECK(bad_position(sg::slice(bad, 0, 2)) == 2);
  CHECK(bad_position(sg::where(sg::zeros<bool>(sg::shape()), bad, 0)) == 2);
  CHECK(bad_position(sg::expand_dims<0>(bad) + sg::zeros<float>(sg::shape(0, 1, 1))) == 2);

  // The first fault is the one that a host would meet first, whichever kernel meets it.
  CHECK(throws<sg::IndexError>([&] { sg::eval(sg::segment_sum(bad, vector_of<int>({0, 9, 9, 9}), 2)); },
                               {"gather", "value 5"}));
  CHECK(throws<sg::IndexError>([&] { sg::eval(sg::gather(x, vector_of<int>({0, 0, 0, 7})) + bad); }, {"value 7"}));
}
