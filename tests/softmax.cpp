#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <tuple>

#include "plain/reducers.hpp"
#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/matrix.hpp"

namespace softmax_test {
namespace {

namespace sg = segue;
using plain::Index;
using plain::inf;
using support::equals;
using support::vector_of;

#ifdef SEGUE_TEST_FULL_MATRIX
using ScoreTypes = std::tuple<float, sg::float16>;
#else
using ScoreTypes = std::tuple<float>;
#endif

template <class T>
std::vector<double> softmax_by_loop(const plain::Grouping& grouping, const std::vector<T>& scores) {
  const auto logs = plain::reduce_segments<double>(grouping, scores, plain::LogSumExp<T>::loop);
  return plain::generate<double>(std::ssize(scores), [&](Index i) {
    const auto score = static_cast<double>(plain::at(scores, i));
    const Index cell = plain::at(grouping.ids, i / grouping.width) * grouping.width + i % grouping.width;
    return std::isinf(score) && score < 0 ? 0 : std::exp(score - plain::at(logs, cell));
  });
}

/// Shares are small in a long segment, so the error is measured against each share, down to float16's smallest step.
template <class E>
support::Verdict has_shares(const E& actual, const std::vector<double>& expected) {
  using T = typename E::value_type;
  const double floor = sizeof(T) == 2 ? 0x1p-24 : 0;
  return support::compare(sg::to_vector(actual), expected, [&](double found, double wanted) {
    return std::abs(found - wanted) <= 5 * plain::tolerance<T> * wanted + floor;
  });
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("segment_softmax equals a plain loop, by ids and by plan", "[softmax]", ScoreTypes) {
  support::Random random(41);
  for (plain::Grouping& grouping : plain::groupings(random)) {
    CAPTURE(grouping);
    const auto draw = [&] {
      plain::Array<TestType> scores{{grouping.entries(), grouping.width},
                                    plain::draw_data<plain::LogSumExp<TestType>>(random, grouping, false)};
      for (TestType& score : scores.values) score = random.below(8) == 0 ? TestType(-inf) : score;
      return scores;
    };
    const auto sorted = draw();
    CHECK(
        has_shares(sg::segment_softmax(plain::laid_out<2>(random, sorted), vector_of(grouping.ids), grouping.segments),
                   softmax_by_loop(grouping, sorted.values)));

    if constexpr (std::is_same_v<TestType, float>) {
      plain::shuffle(random, grouping.ids);
      const auto scores = draw();
      const auto expected = softmax_by_loop(grouping, scores.values);
      const auto plan = sg::unsorted_segments(vector_of(grouping.ids), grouping.segments);
      CHECK(has_shares(sg::segment_softmax(plain::laid_out<2>(random, scores), plan), expected));
      if (grouping.width == 1)
        CHECK(has_shares(sg::segment_softmax(plain::laid_out<1>(random, scores), plan), expected));
    }
  }
}

TEST_CASE("segment_softmax is right for long and huge segments, and a host plans one pass", "[softmax]") {
  support::Random random(42);
  for (const Index longest : {5000, 80'000}) {
    const plain::Grouping grouping{
        .ids = support::ids_of_lengths<Index>({3, longest, 0, 7}), .segments = 4, .width = 1};
    const auto scores = random.reals<float>(grouping.entries(), -5, 5);
    const auto shares = sg::segment_softmax(vector_of(scores), sg::segments(vector_of(grouping.ids)));
    CHECK(has_shares(shares, softmax_by_loop(grouping, scores)));
    CHECK(support::occurrences(sg::explain(shares), "segue::segment_softmax: ") == (support::on_device ? 5 : 1));
  }
}

TEST_CASE("segment_softmax keeps data's shape, and each cell of a row has a softmax of its own", "[softmax]") {
  const auto scores =
      support::tensor_of<Kokkos::LayoutLeft>(std::vector<float>{5, -inf, 1, 900, 5, 2, -inf, -900}, sg::shape(2, 2, 2));
  CHECK(plain::matches(sg::segment_softmax(scores, vector_of<Index>({1, 1})),
                       plain::Array<float>{{2, 2, 2}, {0.5, 0, 1, 1, 0.5, 1, 0, 0}}));
}

TEST_CASE("segment_softmax gives 0 for only minus infinity and for dropped entries, and NaN stays in its segment",
          "[softmax]") {
  const auto scores = vector_of<float>({-inf, -inf, plain::nan, 1, 3e38F, 7, 3e38F});
  const auto ids = vector_of<Index>({0, 0, 1, 1, 2, -1, 2});
  const std::vector<float> expected{0, 0, plain::nan, plain::nan, 0.5, 0, 0.5};
  CHECK(equals(sg::segment_softmax(scores, ids, sg::on_bad_index::drop), expected));
  CHECK(equals(sg::segment_softmax(scores, sg::segments(ids, sg::on_bad_index::drop)), expected));
  CHECK(equals(sg::segment_softmax(scores, ids, 0, sg::on_bad_index::drop), std::vector<float>(7, 0)));
}

TEST_CASE("segment_softmax checks its ids", "[softmax]") {
  const auto scores = support::matrix_of<float>(3, 1, {1, 2, 3});
  CHECK(support::bad_position(sg::segment_softmax(scores, vector_of<Index>({0, 1, 0}), 2)) == 2);
  CHECK(support::bad_position(sg::segment_softmax(scores, vector_of<Index>({0, 2, 2}), 2)) == 1);
  CHECK(support::bad_position(sg::segment_softmax(support::matrix_of<float>(1, 0, {}), vector_of<Index>({2}), 2)) == 0);
  CHECK(support::throws<sg::ShapeError>([&] { return sg::segment_softmax(scores, vector_of<Index>({0, 1}), 2); }));
}

}  // namespace softmax_test
