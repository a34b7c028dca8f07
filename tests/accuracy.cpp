#include <segue/segue.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "support/compare.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// For terms that are all positive, whose sum is the sum of their magnitudes.
template <class E>
Verdict is_accurate(const E& sums, const std::vector<double>& exact) {
  return compare(sg::to_vector(sums), exact,
                 [](double found, double wanted) { return std::abs(found - wanted) <= 2e-5 * wanted; });
}

/// Each small term is lost when it is added to the first in `float`.
std::vector<float> terms_that_vanish(index_t count, index_t width) {
  std::vector<float> terms(static_cast<std::size_t>(count * width), 0x1.fp-25F);
  std::fill_n(terms.begin(), width, 1.0F);
  return terms;
}

}  // namespace

TEST_CASE("A float sum is accurate in a long segment, sorted or not") {
  Random random(121);
  for (const index_t width : {1, 2, 16}) {
    const index_t count = (on_device ? 64'000 : 2'000'000) / width;
    const std::vector<int> sorted(static_cast<std::size_t>(count));
    auto unsorted = sorted;
    unsorted[1] = 1;
    const std::vector<float> tenths(static_cast<std::size_t>(count * width), 0.1F);
    for (const auto& terms : {tenths, terms_that_vanish(count, width), random.reals<float>(count * width, 0, 1)}) {
      CAPTURE(width, terms.back());
      const auto data = matrix_of(count, width, terms);
      CHECK(is_accurate(sg::segment_sum(data, vector_of(sorted), 1), add_rows<double>(terms, sorted, 1, width)));
      for (const index_t segments : {index_t{2}, index_t{5000}, count / 4}) {
        // The counts choose among the host's schedules. A device has one.
        if (on_device && segments > 2) break;
        CAPTURE(segments);
        CHECK(is_accurate(sg::unsorted_segment_sum(data, vector_of(unsorted), segments),
                          add_rows<double>(terms, unsorted, segments, width)));
      }
    }
  }
}

TEST_CASE("A float sum is accurate at every length around a block") {
  for (const index_t count : {255, 256, 257, 340, 512, 1000, 8193}) {
    CAPTURE(count);
    const auto terms = terms_that_vanish(count, 2);
    const std::vector<int> ids(static_cast<std::size_t>(count));
    CHECK(is_accurate(sg::segment_sum(matrix_of(count, 2, terms), vector_of(ids), 1),
                      add_rows<double>(terms, ids, 1, 2)));
  }
}

TEST_CASE("Float sums have the same bits on every run") {
  Random random(122);
  for (const index_t width : {1, 4, 20}) {
    CAPTURE(width);
    const index_t count = (on_device ? 40'000 : 200'000) / width;
    const auto data = matrix_of(count, width, random.reals<float>(count * width));
    const auto sorted = sg::segment_sum(data, vector_of(random.sorted_skewed_ids(count, 50)), 50);
    const auto unsorted = sg::unsorted_segment_sum(data, vector_of(random.skewed_ids(count, 50)), 50);
    const auto first_sorted = sg::to_vector(sorted);
    const auto first_unsorted = sg::to_vector(unsorted);
    for (int run = 0; run < 3; ++run) {
      CHECK(equals(sorted, first_sorted));
      CHECK(equals(unsorted, first_unsorted));
    }
  }
}

TEST_CASE("The spread of doubles is right wherever it fits, although its squares do not") {
  Random random(123);
  const auto is_near = [](double found, double wanted) {
    return found == wanted || (std::isfinite(wanted) && std::abs(found - wanted) <= 1e-12 * wanted + 1e-320);
  };
  for (const index_t count : {2, 7, 40, 3000, 70'000}) {
    for (const index_t width : {1, 3}) {
      if (count * width > 100'000) continue;
      const auto values = random.reals<double>(count * width, -1.9, 1.9);
      const auto ids = vector_of(std::vector<int>(static_cast<std::size_t>(count)));
      const auto ordinary = sg::to_vector(sg::segment_std(matrix_of(count, width, values), ids, 1));
      for (const int exponent : {-1040, -1000, -540, -520, -452, 497, 511, 600, 1023}) {
        CAPTURE(count, width, exponent);
        auto scaled = values;
        for (double& value : scaled) value = std::ldexp(value, exponent);
        auto expected = ordinary;
        for (double& value : expected) value = std::ldexp(value, exponent);
        const auto data = matrix_of(count, width, scaled);
        CHECK(compare(sg::to_vector(sg::segment_std(data, ids, 1)), expected, is_near));
        CHECK(compare(sg::to_vector(sg::segment_std(data, sg::segments(ids, 1))), expected, is_near));
        for (double& value : expected) value *= value;
        CHECK(compare(sg::to_vector(sg::segment_variance(data, ids, 1)), expected, is_near));
      }
    }
  }
}

TEST_CASE("Equal doubles of any size have no spread, and one that is not finite makes it NaN") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const std::size_t count : {3U, 20U, 500U}) {
    const auto ids = vector_of(std::vector<int>(count));
    for (const double value : {0.0, 1e-310, 1e-200, -1e200, 1.7e308}) {
      CAPTURE(count, value);
      std::vector<double> values(count, value);
      CHECK(equals(sg::segment_std(vector_of(values), ids, 1), {0.0}));
      for (const double odd : {infinity, -infinity, std::numeric_limits<double>::quiet_NaN()}) {
        values[0] = 1e300;
        values[count - 2] = odd;
        CHECK(std::isnan(sg::item(sg::segment_std(vector_of(values), ids, 1))));
        std::vector<double> rows;
        for (const double each : values) rows.insert(rows.end(), {each, odd, value});
        const auto columns = sg::to_vector(sg::segment_std(matrix_of(std::ssize(values), 3, rows), ids, 1));
        CHECK((std::isnan(columns[0]) && std::isnan(columns[1]) && columns[2] == 0));
      }
    }
  }
}

TEMPLATE_LIST_TEST_CASE("16-bit floats are summed in float or wider", "", HalfTypes) {
  // A running sum of ones stalls at 2048 in float16, and at 256 in bfloat16.
  const auto ones = vector_of(std::vector<TestType>(8192, TestType(1.0F)));
  const auto ids = vector_of(std::vector<int>(8192));
  CHECK(equals(sg::segment_sum(ones, ids, 1), {TestType(8192.0F)}));
  CHECK(equals(sg::bincount(ids, ones, 1), {TestType(8192.0F)}));
}
