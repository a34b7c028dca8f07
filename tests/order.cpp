#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <segue/segue.hpp>
#include <tuple>
#include <vector>

#include "plain/order.hpp"
#include "support/errors.hpp"
#include "support/finite_differences.hpp"
#include "support/groups.hpp"
#include "support/matrix.hpp"

namespace order_test {
namespace {

namespace sg = segue;
using namespace support;

constexpr float inf = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

#ifdef SEGUE_TEST_FULL_MATRIX
using SortedTypes = std::tuple<float, double, std::int8_t, std::uint32_t, std::int64_t, std::uint64_t>;
#else
using SortedTypes = std::tuple<float, std::uint64_t>;
#endif

/// Entries and segments. In the last, one segment is long enough for all threads.
const std::vector<std::array<index_t, 2>> all_sizes{{0, 2}, {1, 1}, {40, 30}, {3000, 200}, {160'000, 700}};

/// Values of every size, with ties, and with the ends of the type's range.
template <class T>
std::vector<T> awkward_values(Random& random, index_t count) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> special{Limits::lowest(),
                               Limits::max(),
                               Limits::infinity(),
                               Limits::quiet_NaN(),
                               T{0},
                               static_cast<T>(-0.0),
                               static_cast<T>(-Limits::quiet_NaN())};
  return plain::generate<T>(count, [&](index_t) {
    const index_t kind = random.below(10);
    if (kind == 0) return plain::at(special, random.below(std::ssize(special)));
    const index_t size = index_t{1} << (kind < 4 ? 3 : 1 + random.below(60));
    const index_t whole = random.below(size) - size / 2;
    return static_cast<T>(whole);
  });
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("Sorts and top-k agree with std::stable_sort", "", SortedTypes) {
  Random random(251);
  for (const auto& [entries, segments] : all_sizes) {
    const auto values = awkward_values<TestType>(random, entries);
    const auto data = vector_of(values);
    for (const Ids kind : id_kinds) {
      // The long case is slow without an optimiser.
      if (entries > 3000 && kind == Ids::shuffled) continue;
      CAPTURE(entries, segments, kind);
      const auto ids = uneven_ids(random, entries, segments, kind);
      const auto plan = plan_of(ids, segments);
      const auto members = plain::members_of(ids, segments);
      CHECK(equals(plan.order(), plain::joined(members)));
      CHECK(equals(sg::segment_argsort(data, plan), plain::joined(plain::sorted_by_value(members, values))));
      const auto descending = plain::sorted_by_value(members, values, true);
      for (const index_t k : {0, 3, 40})
        CHECK(equals(sg::segment_argtopk(data, plan, k), plain::joined(descending, k)));
    }
    if (entries <= 3000) {
      const auto everything = plain::members_of(std::vector<int>(values.size()), 1);
      CHECK(equals(sg::argsort(data), plain::joined(plain::sorted_by_value(everything, values))));
    }
  }
}

TEMPLATE_LIST_TEST_CASE("segment_quantile interpolates between the sorted values", "", RealTypes) {
  Random random(252);
  for (const auto& [entries, segments] : all_sizes) {
    auto values = random.reals<TestType>(entries, -50, 50);
    for (TestType& value : values) value = random.below(3) == 0 ? std::round(value) : value;
    for (const Ids kind : {Ids::sorted, Ids::with_dropped}) {
      if (kind == Ids::with_dropped && entries > 0) values.back() = values.front() = nan;
      const auto ids = uneven_ids(random, entries, segments, kind);
      const auto sorted = plain::sorted_by_value(plain::members_of(ids, segments), values);
      const auto plan = plan_of(ids, segments);
      for (const double q : {0.0, 0.37, 0.5, 1.0}) {
        CAPTURE(entries, segments, kind, q);
        CHECK(is_close(sg::segment_quantile(vector_of(values), plan, q), plain::quantiles(sorted, values, q)));
      }
    }
  }
}

TEST_CASE("Few ranks are found at every length, whether the values are sorted, tied or periodic") {
  Random random(253);
  std::vector<index_t> lengths{300, 1025, 5000};
  for (index_t length = 15; length < 140; ++length) lengths.push_back(length);
  const auto ids = ids_of_lengths<int>(lengths);
  const auto members = plain::members_of(ids, std::ssize(lengths));
  const auto plan = plan_of(ids, std::ssize(lengths));
  for (int pattern = 0; pattern < 5; ++pattern) {
    CAPTURE(pattern);
    const auto values = plain::generate<float>(std::ssize(ids), [&](index_t i) {
      return plain::at(std::vector{random.below(100'000), i, -i, random.below(3), i % 16 * 1000 + i / 16}, pattern);
    });
    const auto descending = plain::sorted_by_value(members, values, true);
    for (const index_t k : {1, 6, 12, 13})
      CHECK(equals(sg::segment_argtopk(vector_of(values), plan, k), plain::joined(descending, k)));
    const auto sorted = plain::sorted_by_value(members, values);
    for (const double q : {0.02, 0.5, 1.0})
      CHECK(is_close(sg::segment_quantile(vector_of(values), plan, q), plain::quantiles(sorted, values, q)));
  }
}

TEST_CASE("Quantiles have the values that NumPy gives, and a meaning at infinities") {
  const auto data = vector_of<float>({10, 7, 4, 3, 2, 1, 1, inf, inf, -0x1p127F, 0x1p127F});
  const auto ids = vector_of<int>({0, 0, 0, 0, 0, 0, 2, 2, 2, 3, 3});
  // numpy.quantile([10, 7, 4, 3, 2, 1], [0.25, 0.5]) is [2.25, 3.5].
  CHECK(equals(sg::segment_quantile(data, ids, 4, 0.25), {2.25, 0, inf, -0x1p126F}));
  CHECK(equals(sg::segment_quantile(data, ids, 4, 0.5, sg::empty_value(nan)), {3.5, nan, inf, 0}));
  CHECK(equals(sg::segment_quantile(vector_of<float>({-inf, 1}), plan_of({0, 0}, 1), 1 - 1e-12), {-inf}));
  CHECK(equals(sg::segment_quantile(data, ids, 4, 0), {1, 0, 1, -0x1p127F}));
}

TEST_CASE("Sorts take raw ids, expressions and small types") {
  const auto data = vector_of<float>({5, 1, 7, 3, 3});
  const auto ids = vector_of<int>({0, 0, 9, 1, 1});
  CHECK(equals(sg::segment_argsort(-data, ids, 2, sg::on_bad_index::drop), {0, 1, 3, 4}));
  CHECK(equals(sg::segment_argsort(data, vector_of<int>({0, 0, 0, 2, 2})), {1, 0, 2, 3, 4}));
  const auto best = sg::segment_argtopk(data, ids, 3, sg::fixed<1>, sg::on_bad_index::drop);
  STATIC_REQUIRE(std::is_same_v<decltype(best)::shape_type, sg::Shape<sg::dyn, 1>>);
  CHECK(equals(best, {0, 3, -1}));
  CHECK(equals(sg::argsort(data > 4), {1, 3, 4, 0, 2}));
  CHECK(equals(sg::argsort(sg::cast<sg::float16>(-data)), {2, 0, 3, 4, 1}));
  CHECK(equals(sg::gather(data, sg::segments_from_lengths(vector_of<int>({2, 3})).order()), {5, 1, 7, 3, 3}));
}

TEST_CASE("A bad k, q or id, and a result that is too large, are clear errors") {
  const auto data = vector_of<float>({5, 1});
  const auto plan = plan_of({0, 1}, 2);
  CHECK(throws<sg::Error>([&] { sg::segment_argtopk(data, plan, -1); }, {"segment_argtopk", "-1"}));
  CHECK(throws<sg::Error>([&] { sg::eval(sg::segment_argtopk(data, plan, index_t{1} << 61)); }, {"segment_argtopk"}));
  for (const double q : {-0.1, 1.5, double{nan}})
    CHECK(
        throws<sg::Error>([&] { sg::segment_quantile(data, plan, q); }, {"segment_quantile", "q must be from 0 to 1"}));
  CHECK(throws<sg::IndexError>([&] { sg::eval(sg::segment_argtopk(data, vector_of<int>({1, 0}), 2, 0)); },
                               {"segment_argtopk"}));
  CHECK(throws<sg::ShapeError>([&] { sg::segment_argsort(data, plan_of({0}, 1)); }, {"segment_argsort"}));
}

TEST_CASE("The plan of a deferred call that has failed still gives valid positions") {
  sg::Context context(Space{}, sg::deferred);
  const auto plan = sg::unsorted_segments(context, vector_of<int>({1, 0, 9, 0}), 2);
  CHECK(throws<sg::IndexError>([&] { context.finish(); }));
  const auto data = vector_of<float>({1, 2, 3, 4});
  CHECK(equals(sg::segment_argsort(data, plan), {0, 1, 2, 3}));
  CHECK(equals(sg::segment_cumsum(data, plan), {0, 0, 0, 0}));
}

TEST_CASE("segment_std is the root of the variance, even where that overflows") {
  const auto ids = vector_of<int>({0, 0, 2, 2, 3, 3});
  const auto x = sg::variable<"x">(vector_of<float>({1, 5, 7, 7, -1e30F, 1e30F}));
  CHECK(equals(sg::segment_std(x, ids, 4, sg::empty_value(9)), {2, 9, 0, 1e30F}));
  CHECK(
      is_close(sg::vjp<"x">(sg::segment_std(x, ids, 4), vector_of<float>({1, 1, 1, 1})), {-0.5, 0.5, 0, 0, -0.5, 0.5}));
}

TEST_CASE("Gradients of quantiles, deviations and the top values match finite differences") {
  Random random(253);
  const auto values = random_tensor(random, sg::shape(9));
  const auto x = sg::variable<"x">(values);
  const auto plan = plan_of({2, 0, 2, 2, -1, 0, 3, 2, 0}, 4);
  CHECK(matches_differences(sg::segment_quantile(x, plan, 0.4), values));
  CHECK(matches_differences(sg::segment_std(x, plan), values));
  CHECK(matches_differences(sg::gather(x, sg::segment_argtopk(x, plan, 2), sg::on_bad_index::fill(0)), values));
}

TEST_CASE("nonzero lists the true positions") {
  Random random(254);
  for (const index_t count : {0, 1, 1025, 100'000}) {
    for (const index_t rarity : {1, 3, 5000}) {
      const auto values = random.ids(count, rarity);
      std::vector<index_t> expected;
      for (index_t i = 0; i < count; ++i) {
        if (plain::at(values, i) == 0) expected.push_back(i);
      }
      CHECK(equals(sg::nonzero(vector_of(values) == 0), expected));
    }
  }
  CHECK(equals(sg::nonzero(vector_of<float>({0, nan, -0.F, 0.5})), {1, 3}));
}

}  // namespace order_test
