// A reducer that is written as docs/extending.md advises: it derives from another, and changes only `finish`.

#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>
#include <utility>

#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

namespace derived_reducer_test {
namespace {

namespace sg = segue;
using namespace support;

template <class T>
struct SumPlusCount : sg::detail::reducers::Sum<T> {
  template <class State>
  SEGUE_INLINE T finish(const State& sum, sg::index_t count) const {
    return static_cast<T>(sum) + static_cast<T>(count);
  }
};

constexpr sg::detail::Name name{"sum_plus_count", "SumPlusCount"};

}  // namespace

TEST_CASE("A reducer that changes only finish is right by sorted ids, unsorted ids and plans") {
  const SumPlusCount<float> reducer;
  Random random(231);
  for (const auto& [entries, segments] : {std::pair(4, 2), {900, 7}, {900, 2000}, {40'000, 30'000}}) {
    CAPTURE(entries, segments);
    const auto check = [&, n = segments](const auto& data, const auto& sorted, const auto& unsorted) {
      const auto& node = sg::detail::to_node(data);
      const auto expected = [&](const auto& ids) { return sg::to_vector(sg::unsorted_segment_sum(data + 1, ids, n)); };
      CHECK(equals(sg::detail::segment_node(name, reducer, node, sorted, n), expected(sorted)));
      CHECK(
          equals(sg::detail::unsorted_node(name, reducer, node, sg::detail::to_node(unsorted), n), expected(unsorted)));
      CHECK(equals(sg::detail::segment_node(name, reducer, node, sg::unsorted_segments(unsorted, n)),
                   expected(unsorted)));
    };
    const auto sorted = vector_of(random.sorted_ids(entries, segments));
    const auto unsorted = vector_of(random.ids(entries, segments));
    check(vector_of(random.whole_numbers<float>(entries)), sorted, unsorted);
    check(matrix_of(entries, 5, random.whole_numbers<float>(sg::index_t{entries} * 5)), sorted, unsorted);
  }
}

TEST_CASE("A reducer that changes only finish is right along long and short axes") {
  Random random(232);
  const auto data = tensor_of(random.whole_numbers<float>(900), sg::shape(300, sg::fixed<3>));
  const auto& node = sg::detail::to_node(data);
  CHECK(equals(sg::detail::dense_node<SumPlusCount, 0>(name, node), sg::to_vector(sg::sum<0>(data) + 300)));
  CHECK(equals(sg::detail::dense_node<SumPlusCount, 1>(name, node), sg::to_vector(sg::sum<1>(data) + 3)));
  CHECK(equals(sg::detail::dense_node<SumPlusCount, sg::detail::every_axis>(name, node),
               {sg::item(sg::sum(data)) + 900}));
}

}  // namespace derived_reducer_test
