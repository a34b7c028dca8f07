// Reducers and a stage that are written as docs/extending.md says.

#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

namespace segue::detail::inline SEGUE_TARGET {
namespace reducers {

template <class T>
struct SumPlusCount : Sum<T> {
  template <class State>
  SEGUE_INLINE T finish(const State& sum, index_t count) const {
    return static_cast<T>(sum) + static_cast<T>(count);
  }
};

template <class T>
struct SumOfSuccessors : Sum<T> {
  template <class V>
  SEGUE_INLINE V lift(const V& value) const {
    return value + simd::constant<V>(1);
  }
};

}  // namespace reducers

/// Moves each element of a vector `by` places on, round the end.
struct Roll {
  static constexpr Properties properties{.kind = OpKind::stage, .slope = Slope::bounded};
  index_t by;
};

template <class E>
struct CopyRolled {
  E from;
  index_t by;
  index_t size;
  value_t<E>* to;
  SEGUE_INLINE void operator()(index_t i) const { to[(i + by) % size] = from.get({i}); }
};

template <class AnyCall, class N>
void run_stage(AnyCall& call, Roll roll, const N& node, element_t<N>* result) {
  auto from = lower(call, operand<0>(node));
  for_each(call, {"roll", "copies each element"}, node.size(),
           CopyRolled<decltype(from)>{from, roll.by, node.size(), result});
}

template <class N>
auto roll_node(const N& node, index_t by) {
  return make_node<element_t<N>>("roll", Roll{by}, node.shape(), node);
}

template <int I, class W, class U, class Y>
auto pull_back(Roll roll, const W& /*way*/, const U& u, const Y& y) {
  return roll_node(u, y.size() - roll.by);
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace extending_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::detail::reducers::SumOfSuccessors;
using sg::detail::reducers::SumPlusCount;

constexpr sg::detail::Name name = "sum_plus_count";

// Both reducers give the sum of `data + 1`.
template <template <class> class Reducer>
void check_by_ids() {
  const Reducer<float> reducer;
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

template <template <class> class Reducer>
void check_along_axes() {
  Random random(232);
  const auto data = tensor_of(random.whole_numbers<float>(900), sg::shape(300, sg::fixed<3>));
  const auto& node = sg::detail::to_node(data);
  CHECK(equals(sg::detail::dense_node<Reducer, 0>(name, node), sg::to_vector(sg::sum<0>(data) + 300)));
  CHECK(equals(sg::detail::dense_node<Reducer, 1>(name, node), sg::to_vector(sg::sum<1>(data) + 3)));
  CHECK(equals(sg::detail::dense_node<Reducer, sg::detail::every_axis>(name, node), {sg::item(sg::sum(data)) + 900}));
}

}  // namespace

TEST_CASE("A reducer that changes only finish is right by sorted ids, unsorted ids, plans and axes") {
  check_by_ids<SumPlusCount>();
  check_along_axes<SumPlusCount>();
}

TEST_CASE("A reducer that changes only lift does not get the loops of its base") {
  namespace reducers = sg::detail::reducers;
  STATIC_CHECK(reducers::keeps_sums<reducers::WithEmptyValue<SumPlusCount<float>>>);
  STATIC_CHECK(std::is_same_v<reducers::monoid_t<reducers::Deviation<float>>, reducers::Variance<float>>);
  check_by_ids<SumOfSuccessors>();
  check_along_axes<SumOfSuccessors>();
}

TEST_CASE("A new stage fuses with its operand, and has two derivatives, in trees and in graphs") {
  const auto x = sg::variable<"x">(vector_of<double>({1, 2, 3, 4}));
  const auto weights = vector_of<double>({1, 10, 100, 1000});
  const auto rolled = sg::detail::roll_node(x * x, 1);
  CHECK(equals(rolled + 1, {17, 2, 5, 10}));

  const auto gradient = sg::vjp<"x">(rolled, weights);
  CHECK(equals(gradient, {20, 400, 6000, 8}));
  CHECK(equals(sg::vjp<"x">(sg::sum(gradient), 1.0), {20, 200, 2000, 2}));
  // A stage with two uses makes the gradient a graph.
  CHECK(equals(sg::vjp<"x">(rolled * rolled, weights), {40, 3200, 108'000, 256}));
}

}  // namespace extending_test
