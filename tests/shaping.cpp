// Shaping and broadcasting against NumPy's rules, alone and nested, over random extents and layouts.

#include <catch2/catch_test_macros.hpp>
#include <type_traits>

#include "plain/bridge.hpp"
#include "support/errors.hpp"

namespace shaping_test {
namespace {

namespace sg = segue;
using plain::Index;
using plain::Indices;
using plain::laid_out;
using plain::matches;
using plain::random_array;
using support::equals;
using support::throws;

constexpr int rounds = plain::has_slow_teams ? 100 : 300;

/// The same count of elements in `rank` axes.
Indices regrouped(support::Random& random, const Indices& extents, Index rank) {
  Indices result(static_cast<std::size_t>(rank), 1);
  for (const Index extent : extents) result.begin()[random.below(rank)] *= extent;
  return result;
}

struct Range {
  Index begin;
  Index end;
};

Range random_range(support::Random& random, Index extent) {
  const Index begin = random.below(2) == 0 ? 0 : random.below(extent + 1);
  const Index left = extent - begin;
  return {begin, begin + plain::one_of<Index>(random, {left, std::min<Index>(left, 1), random.below(left + 1)})};
}

/// Checks `e + other`, where each side may be stretched along its extents of 1. This reads `e` at coordinates that it
/// must ignore, and lets `other` decide which axes join.
template <class E>
void check_in_broadcast(support::Random& random, const E& e, const plain::Array<float>& expected) {
  REQUIRE(plain::extents_of(e) == expected.extents);
  Indices extents = expected.extents;
  for (Index& extent : extents) {
    if (random.below(3) == 0) extent = extent == 1 ? plain::one_of<Index>(random, {0, 2, 3, 3, 19, 19}) : 1;
  }
  CAPTURE(expected.extents, extents);
  const auto other = random_array(random, extents);
  CHECK(matches(e + laid_out<E::rank>(random, other), expected + other));
}

/// Runs `check(random, a, x)` for arrays `a` of rank 3, and their tensors `x`.
template <class Check>
void for_random_arrays(const Check& check) {
  support::Random random(11);
  for (int round = 0; round < rounds; ++round) {
    const auto a = random_array(random, plain::random_extents(random, 3));
    CAPTURE(round, a.extents);
    check(random, a, laid_out<3>(random, a));
  }
}

template <int Axis>
void check_slice() {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    const Index axis = (Axis + 3) % 3;
    const Range range = random_range(random, plain::at(a.extents, axis));
    check_in_broadcast(random, sg::slice<Axis>(x, range.begin, range.end),
                       plain::slice(axis, a, range.begin, range.end));
  });
}

template <int Axis>
void check_concat() {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    const Index axis = (Axis + 3) % 3;
    const auto b =
        random_array(random, plain::spliced(a.extents, axis, 1, {plain::one_of<Index>(random, {0, 0, 1, 2, 21})}));
    const auto y = laid_out<3>(random, b);
    check_in_broadcast(random, sg::concat<Axis>(x, y), plain::concat(axis, a, b));
    check_in_broadcast(random, sg::concat<Axis>(y, x), plain::concat(axis, b, a));
  });
}

}  // namespace

TEST_CASE("run-time extents of 1 and missing axes broadcast", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    check_in_broadcast(random, x, a);
    const auto plane = random_array(random, plain::narrowed(random, {a.extents[1], a.extents[2]}));
    const auto line = random_array(random, plain::narrowed(random, {a.extents[2]}));
    CHECK(matches(laid_out<1>(random, line) + x + laid_out<2>(random, plane), line + a + plane));
  });
}

TEST_CASE("static extents of 1 broadcast, and other static extents stay in the type", "[shaping]") {
  const auto outer = sg::tensor<float>({{10}, {20}}) + sg::tensor<float>({{1, 2, 3}});
  STATIC_CHECK(std::is_same_v<decltype(outer)::shape_type, sg::Shape<2, 3>>);
  CHECK(equals(outer, {11, 12, 13, 21, 22, 23}));
  STATIC_CHECK(std::is_same_v<decltype(sg::transpose(outer))::shape_type, sg::Shape<3, 2>>);
  STATIC_CHECK(std::is_same_v<decltype(sg::expand_dims<-1>(outer))::shape_type, sg::Shape<2, 3, 1>>);
  STATIC_CHECK(std::is_same_v<decltype(sg::concat<1>(outer, outer))::shape_type, sg::Shape<2, 6>>);
  STATIC_CHECK(std::is_same_v<decltype(sg::stack<-2>(outer, outer, outer, outer))::shape_type, sg::Shape<2, 4, 3>>);
}

TEST_CASE("expand_dims adds an axis that broadcasts", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    check_in_broadcast(random, sg::expand_dims<1>(x), plain::expand_dims(1, a));
#ifdef SEGUE_TEST_FULL_MATRIX
    check_in_broadcast(random, sg::expand_dims<-1>(sg::expand_dims<3>(x)),
                       plain::expand_dims(4, plain::expand_dims(3, a)));
#endif
  });
}

TEST_CASE("transpose reverses the axes", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    const auto b = random_array(random, plain::narrowed(random, a.extents));
    check_in_broadcast(random, sg::transpose(x + laid_out<3>(random, b)), plain::transpose(a + b));
  });
}

TEST_CASE("reshape keeps row-major order whatever the layout", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    const auto b = random_array(random, random.below(2) == 0 ? a.extents : plain::narrowed(random, a.extents));
    const Indices extents = regrouped(random, a.extents, 3);
    check_in_broadcast(random, sg::reshape(x + laid_out<3>(random, b), plain::shape_of<3>(extents)),
                       plain::reshape(a + b, extents));
  });
}

TEST_CASE("slice takes a range of any axis", "[shaping]") {
  check_slice<0>();
#ifdef SEGUE_TEST_FULL_MATRIX
  check_slice<1>();
#endif
  check_slice<-1>();
}

TEST_CASE("slice clamps, and counts negative positions from the end", "[shaping]") {
  const auto x = support::vector_of<float>({1, 2, 3, 4});
  CHECK(equals(sg::slice<0>(x, -3, -1), {2, 3}));
  CHECK(equals(sg::slice<0>(x, -9, 9), {1, 2, 3, 4}));
  CHECK(equals(sg::slice<0>(x, 3, 1), {}));
  CHECK(equals(sg::slice<0>(x, 2U, ~std::uint64_t{0}), {3, 4}));
}

TEST_CASE("concat joins along any axis", "[shaping]") {
  check_concat<0>();
#ifdef SEGUE_TEST_FULL_MATRIX
  check_concat<1>();
#endif
  check_concat<-1>();
}

TEST_CASE("stack joins along a new axis", "[shaping]") {
  support::Random random(12);
  for (int round = 0; round < rounds; ++round) {
    const Indices extents = plain::random_extents(random, 2);
    const auto a = random_array(random, extents);
    const auto b = random_array(random, extents);
    const auto x = laid_out<2>(random, a);
    const auto y = laid_out<2>(random, b);
    const auto stacked = [&](Index axis) {
      return plain::concat(axis, plain::expand_dims(axis, a), plain::expand_dims(axis, b));
    };
    check_in_broadcast(random, sg::stack<0>(x, y), stacked(0));
    check_in_broadcast(random, sg::stack<-1>(x, y, x), plain::concat(2, stacked(2), plain::expand_dims(2, a)));
  }
}

TEST_CASE("shaping nests under a reshape", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    const Range range = random_range(random, a.extents[0]);
    const auto sliced = plain::slice(0, a, range.begin, range.end);
    const auto joined = plain::concat(0, sliced, a);
    const Indices plane = regrouped(random, joined.extents, 2);
    check_in_broadcast(
        random, sg::reshape(sg::concat<0>(sg::slice<0>(x, range.begin, range.end), x), plain::shape_of<2>(plane)),
        plain::reshape(joined, plane));

    const Indices first = regrouped(random, a.extents, 2);
    const Indices second = regrouped(random, a.extents, 3);
    const auto turned = sg::transpose(sg::reshape(x, plain::shape_of<2>(first)));
    check_in_broadcast(random, sg::reshape(sg::expand_dims<0>(turned), plain::shape_of<3>(second)),
                       plain::reshape(plain::transpose(plain::reshape(a, first)), second));
  });
}

#ifdef SEGUE_TEST_FULL_MATRIX
TEST_CASE("shaping nests over a reshape and a broadcast", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    const Indices extents = regrouped(random, a.extents, 3);
    const auto b = random_array(random, plain::narrowed(random, {extents[1], extents[2]}));
    const auto inner = sg::reshape(x, plain::shape_of<3>(extents)) + laid_out<2>(random, b);
    const auto expected = plain::reshape(a, extents) + b;
    const Range rows = random_range(random, extents[0]);
    check_in_broadcast(random, sg::slice<0>(inner, rows.begin, rows.end),
                       plain::slice(0, expected, rows.begin, rows.end));
    const Range columns = random_range(random, extents[2]);
    check_in_broadcast(random, sg::transpose(sg::slice<2>(inner, columns.begin, columns.end)),
                       plain::transpose(plain::slice(2, expected, columns.begin, columns.end)));
  });
}
#endif

TEST_CASE("shaping nests under and over gathers", "[shaping]") {
  for_random_arrays([](support::Random& random, const auto& a, const auto& x) {
    if (plain::count_of(a.extents) == 0) return;
    const Indices extents = regrouped(random, a.extents, 3);
    const auto b = random_array(random, plain::narrowed(random, extents));
    const auto rows = plain::random_indices(random, plain::random_extents(random, 1), extents[0]);
    check_in_broadcast(
        random,
        sg::gather(sg::reshape(x, plain::shape_of<3>(extents)) + laid_out<3>(random, b), laid_out<1>(random, rows)),
        plain::gather(0, plain::reshape(a, extents) + b, rows));

    const auto picks = plain::random_indices(random, plain::random_extents(random, 2), a.extents[1]);
    const auto picked = plain::gather(1, a, plain::transpose(picks));
    const Indices plane = regrouped(random, picked.extents, 2);
    check_in_broadcast(
        random, sg::reshape(sg::gather<1>(x, sg::transpose(laid_out<2>(random, picks))), plain::shape_of<2>(plane)),
        plain::reshape(picked, plane));
  });
}

TEST_CASE("rows of a concatenation are summed, whether or not its parts have the same strides", "[shaping]") {
  support::Random random(13);
  for (int round = 0; round < rounds; ++round) {
    const auto width = plain::one_of<Index>(random, {1, 3, 16, 70});
    const auto a = random_array(random, {1 + random.below(4), width});
    const auto b = random_array(random, {random.below(4), width});
    // Enough entries for the loop that prefetches.
    const Index entries = random.below(150);
    const auto rows = plain::random_indices(random, {entries}, a.extents[0] + b.extents[0]);
    const auto shifts = random_array(random, {entries});
    const auto ids = random.sorted_skewed_ids<Index>(entries, 5);
    CAPTURE(round, a.extents, b.extents);
    const auto table = sg::concat<0>(laid_out<2>(random, a), laid_out<2>(random, b));
    const auto data = sg::gather(table, laid_out<1>(random, rows)) + sg::expand_dims<1>(laid_out<1>(random, shifts));
    const auto expected = plain::gather(0, plain::concat(0, a, b), rows) + plain::expand_dims(1, shifts);
    CHECK(matches(sg::segment_sum(data, support::vector_of(ids), 5), plain::segment_sum(expected, ids, 5)));
  }
}

TEST_CASE("generators and a plan's ids broadcast and reshape", "[shaping]") {
  support::Random random(13);
  for (int round = 0; round < rounds; ++round) {
    const Indices extents = plain::random_extents(random, 2);
    const Index count = plain::count_of(extents);
    const plain::Array<float> counting{{count}, plain::generate<float>(count, [](Index i) { return i; })};
    check_in_broadcast(random, sg::reshape(sg::arange<float>(count), plain::shape_of<2>(extents)),
                       plain::reshape(counting, extents));

    const Indices lengths{0, random.below(2), extents[1]};
    const plain::Array<float> ids{{lengths[1] + lengths[2]}, support::ids_of_lengths<float>(lengths)};
    const auto plan = sg::segments_from_lengths(support::vector_of(lengths));
    check_in_broadcast(
        random, sg::cast<float>(plan.ids()) + sg::arange<float>(plan.entry_count()),
        ids + plain::Array<float>{ids.extents, plain::generate<float>(ids.extents[0], [](Index i) { return i; })});
  }
}

TEST_CASE("extents that do not fit together throw, with both shapes", "[shaping]") {
  const auto a = support::matrix_of<float>(2, 3, {1, 2, 3, 4, 5, 6});
  const auto b = support::matrix_of<float>(3, 2, {1, 2, 3, 4, 5, 6});
  CHECK(throws<sg::ShapeError>([&] { return a + b; }, {"[2, 3]", "[3, 2]"}));
  CHECK(throws<sg::ShapeError>([&] { return sg::concat<0>(a, b); }, {"concat", "[2, 3]", "[3, 2]"}));
  CHECK(throws<sg::ShapeError>([&] { return sg::stack<0>(a, b); }, {"stack", "[2, 3]", "[3, 2]"}));
  CHECK(throws<sg::ShapeError>([&] { return sg::reshape(a, sg::shape(5)); }, {"reshape", "[2, 3]", "[5]"}));
  CHECK(throws<sg::ShapeError>([&] { return a + support::matrix_of<float>(0, 3, {}); }, {"[2, 3]", "[0, 3]"}));
}

}  // namespace shaping_test

TEST_CASE("prefetching for part of a gather reads no index past the last", "[shaping]") {
  // Only a table too large for the cache is prefetched. A stray index would show under a sanitizer, or be followed.
  const auto table = segue::eval(segue::arange<float>(3 << 20));
  const auto picked =
      segue::gather(table, segue::gather(support::vector_of<int>({7, 8, 9}), support::vector_of<int>({0, 1, 2})));
  CHECK(support::equals(segue::slice(picked, 2, 3) + segue::zeros<float>(segue::shape(40)), std::vector<float>(40, 9)));
  CHECK(support::equals(segue::concat(picked, segue::ones<float>(segue::shape(5))), {7, 8, 9, 1, 1, 1, 1, 1}));
}
