// Whatever stands above a `rowwise`, its function is called about once for each entry.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <segue/segue.hpp>
#include <string>
#include <vector>

#include "support/compare.hpp"
#include "support/counted.hpp"
#include "support/explained.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace rowwise_calls {
namespace {

namespace sg = segue;
using namespace support;
using sg::fixed;

struct Shuffled {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& r) const {
    return sg::row(r[3], r[0], r[1] + r[3], r[2]);
  }
};

struct CountedRows {
  static constexpr index_t n = 20'001;

  Random random{250};
  CallCounter counter;
  std::vector<float> given = random.whole_numbers<float>(4 * n);
  sg::Tensor<float, sg::Shape<sg::dyn, 4>> input = tensor_of(given, sg::shape(n, fixed<4>));
  decltype(sg::rowwise(counter.counted<Shuffled>(), input)) rows = sg::rowwise(counter.counted<Shuffled>(), input);
  std::vector<float> all = listed(4 * n, [&](index_t i) { return at(i / 4, i % 4); });

  float at(index_t entry, index_t column) const {
    const float* const r = &given[static_cast<std::size_t>(4 * entry)];
    return column == 2 ? r[1] + r[3] : r[(column + 3) % 4];
  }

  template <class Element>
  static std::vector<float> listed(index_t count, const Element& element) {
    std::vector<float> result(static_cast<std::size_t>(count));
    for (index_t i = 0; i < count; ++i) result[static_cast<std::size_t>(i)] = element(i);
    return result;
  }

  template <class E>
  Verdict gives_in_one_pass(const E& e, const std::vector<float>& expected) const {
    const Verdict verdict = equals(e, expected);
    const double calls = counter.calls_for_each_of(n);
    return calls < 0.99 || calls > 1.1 ? Verdict{std::to_string(calls) + " calls for each entry"} : verdict;
  }
};

TEST_CASE_METHOD(CountedRows, "Rearranging the rows of a rowwise calls it once for each entry") {
  const auto squares = sg::reshape(rows, sg::shape(n, fixed<2>, fixed<2>));
  CHECK(gives_in_one_pass(squares, all));
  CHECK(gives_in_one_pass(sg::reshape(rows, sg::shape(4 * n)) + 0, all));
  CHECK(gives_in_one_pass(sg::select<1>(rows, 2), listed(n, [&](index_t i) { return at(i, 2); })));
  CHECK(gives_in_one_pass(sg::select<1>(squares, 1), listed(2 * n, [&](index_t i) { return at(i / 2, 2 + i % 2); })));
  CHECK(gives_in_one_pass(sg::slice<1>(rows, 1, 4), listed(3 * n, [&](index_t i) { return at(i / 3, 1 + i % 3); })));
  CHECK(gives_in_one_pass(sg::slice<0>(rows, 3, n), {all.begin() + 12, all.end()}));
  CHECK(gives_in_one_pass(sg::transpose(rows), listed(4 * n, [&](index_t i) { return at(i % n, i / n); })));
  CHECK(gives_in_one_pass(sg::concat<1>(rows, rows), listed(8 * n, [&](index_t i) { return at(i / 8, i % 4); })));
}

TEST_CASE_METHOD(CountedRows, "Scattering the rows of a rowwise calls it once for each entry") {
  const auto halves = sg::reshape(rows, sg::shape(2 * n, fixed<2>));
  for (const index_t segments : {30, 300'000}) {
    CAPTURE(segments);
    auto ids = random.ids(2 * n, segments);
    const auto by_ids = sg::unsorted_segment_sum(halves, vector_of(ids), segments);
    if (!on_device) CHECK(schedule_of(by_ids) == (segments == 30 ? "tables" : "sorting"));
    const auto sums = add_rows<float>(all, ids, segments, 2);
    CHECK(gives_in_one_pass(by_ids, sums));
    CHECK(gives_in_one_pass(sg::segment_sum(halves, sg::unsorted_segments(vector_of(ids), segments)), sums));
    std::ranges::sort(ids);
    CHECK(gives_in_one_pass(sg::segment_sum(halves, sg::segments(vector_of(ids), segments)),
                            add_rows<float>(all, ids, segments, 2)));

    const auto cells = random.ids(4 * n, segments);
    CHECK(gives_in_one_pass(sg::unsorted_segment_sum(sg::reshape(rows, sg::shape(4 * n)), vector_of(cells), segments),
                            add_rows<float>(all, cells, segments)));
  }
}

TEST_CASE_METHOD(CountedRows, "Rearranged rows may be assigned to the tensor that they are made from") {
  const auto overwritten_by = [&](const auto& e) {
    support::fill(input, given);
    sg::assign(input, e);
    return input;
  };
  CHECK(gives_in_one_pass(overwritten_by(sg::reshape(sg::reshape(rows, sg::shape(4 * n)), input.shape())), all));
  CHECK(gives_in_one_pass(overwritten_by(sg::concat<0>(sg::slice<0>(rows, 1, n), sg::slice<0>(rows, 0, 1))),
                          listed(4 * n, [&](index_t i) { return at((i / 4 + 1) % n, i % 4); })));
  CHECK(gives_in_one_pass(overwritten_by(sg::concat<1>(sg::slice<1>(rows, 1, 4), sg::slice<1>(rows, 0, 1))),
                          listed(4 * n, [&](index_t i) { return at(i / 4, (i + 1) % 4); })));
}

}  // namespace
}  // namespace rowwise_calls
