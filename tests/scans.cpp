#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <segue/segue.hpp>
#include <vector>

#include "plain/order.hpp"
#include "support/errors.hpp"
#include "support/finite_differences.hpp"
#include "support/groups.hpp"
#include "support/matrix.hpp"

namespace scans_test {
namespace {

namespace sg = segue;
using namespace support;

/// Composes the maps `x -> a * x + b` on 16 bits, with `a` in the high half. It is not commutative.
struct Compose {
  KOKKOS_FUNCTION std::uint32_t identity() const { return 1U << 16U; }
  KOKKOS_FUNCTION std::uint32_t operator()(std::uint32_t first, std::uint32_t then) const {
    return (first >> 16U) * (then >> 16U) << 16U | ((then >> 16U) * (first & 0xffffU) + then) % 0x10000U;
  }
};

/// Entries, segments and width. The long ones take several tasks, and the last several strips.
const std::vector<std::array<index_t, 3>> all_sizes{{0, 3, 1},         {1, 1, 1},      {50, 9, 0},   {700, 90, 3},
                                                    {140'000, 900, 1}, {30'000, 5, 5}, {400, 4, 300}};

}  // namespace

TEMPLATE_LIST_TEST_CASE("segment_cumsum matches std::inclusive_scan", "", NumberTypes) {
  Random random(241);
  for (const auto& [entries, segments, width] : all_sizes) {
    for (const Ids kind : id_kinds) {
      CAPTURE(entries, segments, width, kind);
      const auto ids = uneven_ids(random, entries, segments, kind);
      const auto values = random.whole_numbers<TestType>(entries * width);
      const auto members = plain::members_of(ids, segments);
      const auto expected = [&, columns = width](bool exclusive) {
        return plain::scanned<TestType>(
            members, values, columns, 0, [](auto a, auto b) { return static_cast<TestType>(a + b); }, exclusive);
      };
      const auto data =
          tensor_of(values, sg::shape(entries, width), kind == Ids::shuffled ? Layout::left : Layout::right);
      const auto plan = plan_of(ids, segments);
      CHECK(equals(sg::segment_cumsum(data, plan), expected(false)));
      CHECK(equals(sg::segment_cumsum(data, plan, sg::exclusive), expected(true)));
    }
  }
}

TEST_CASE("segment_scan keeps earlier entries on the left") {
  Random random(242);
  constexpr index_t entries = 150'000;
  const auto maps = plain::generate<std::uint32_t>(
      entries, [&](index_t) { return static_cast<std::uint32_t>(random.below(index_t{1} << 32)) | 1U << 16U; });
  for (const Ids kind : id_kinds) {
    const auto ids = uneven_ids(random, entries, 40, kind);
    const auto members = plain::members_of(ids, 40);
    const auto expected = [&](bool exclusive) {
      return plain::scanned(members, maps, 1, Compose{}.identity(), Compose{}, exclusive);
    };
    CHECK(equals(sg::segment_scan(Compose{}, vector_of(maps), plan_of(ids, 40)), expected(false)));
    CHECK(equals(sg::segment_scan(Compose{}, vector_of(maps), plan_of(ids, 40), sg::exclusive), expected(true)));
  }
}

TEST_CASE("The gradient of a long scan is the scan from the other end") {
  Random random(243);
  for (const auto& [entries, segments, width] : all_sizes) {
    for (const Ids kind : id_kinds) {
      CAPTURE(entries, segments, width, kind);
      const auto ids = uneven_ids(random, entries, segments, kind);
      const auto upstream = random.whole_numbers<float>(entries * width);
      auto members = plain::members_of(ids, segments);
      for (auto& segment : members) std::ranges::reverse(segment);
      const auto expected = plain::scanned(members, upstream, width, 0.F, std::plus{}, false);
      const auto gradient = [&, count = segments](const auto& u) {
        return sg::vjp<"x">(sg::segment_cumsum(sg::variable<"x">(u), plan_of(ids, count)), u);
      };
      CHECK(equals(gradient(matrix_of(entries, width, upstream)), expected));
      if (width == 1) CHECK(equals(gradient(vector_of(upstream)), expected));
    }
  }
}

TEST_CASE("cumsum along each axis, of an expression and of bool") {
  const auto x = sg::reshape(sg::arange<int>(12), sg::shape(2, 3, 2));
  CHECK(equals(sg::cumsum<0>(x), {0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16}));
  CHECK(equals(sg::cumsum<1>(x), {0, 1, 2, 4, 6, 9, 6, 7, 14, 16, 24, 27}));
  CHECK(equals(sg::cumsum<-1>(x, sg::exclusive), {0, 0, 0, 2, 0, 4, 0, 6, 0, 8, 0, 10}));
  CHECK(equals(sg::cumsum(vector_of<int>({3, 0, 5}) > 0), {1, 1, 2}));
  CHECK(equals(sg::cumsum<1>(sg::ones<int>(sg::shape(3, 1000))),
               plain::generate<int>(3000, [](index_t i) { return static_cast<int>(i % 1000 + 1); })));
}

TEST_CASE("A running sum stays accurate, and a huge or infinite value does not reach the next segment") {
  constexpr index_t n = 1'000'000;
  CHECK(is_close(sg::select(sg::cumsum(sg::full<float>(sg::shape(n), 0.1F)), n - 1), {n * double{0.1F}}, 1e-6));
  constexpr float inf = std::numeric_limits<float>::infinity();
  CHECK(equals(sg::segment_cumsum(vector_of<float>({1e30F, 1, 2, inf, 3}), vector_of<int>({0, 1, 1, 2, 3})),
               {1e30F, 1, 3, inf, 3}));
}

TEST_CASE("A running sum rises only at a positive term, and its exclusive form is the same one entry later") {
  Random random(245);
  for (const auto& [entries, segments, width] :
       std::vector<std::array<index_t, 3>>{{600'000, 1, 1}, {600'000, 5, 1}, {100'000, 3, 5}, {3000, 2, 300}}) {
    auto terms = random.reals<double>(entries * width, 0, 1);
    for (double& term : terms) term *= static_cast<double>(random.below(2));
    for (const Ids kind : id_kinds) {
      CAPTURE(entries, segments, width, kind);
      const auto ids = uneven_ids(random, entries, segments, kind);
      const auto data = matrix_of(entries, width, terms);
      const auto sums = sg::to_vector(sg::segment_cumsum(data, plan_of(ids, segments)));
      const auto earlier = sg::to_vector(sg::segment_cumsum(data, plan_of(ids, segments), sg::exclusive));
      index_t faults = 0;
      for (const auto& members : plain::members_of(ids, segments)) {
        for (index_t column = 0; column < width; ++column) {
          double last = 0;
          for (const auto entry : members) {
            const auto at = static_cast<std::size_t>(static_cast<index_t>(entry) * width + column);
            const bool is_right = terms[at] == 0 ? sums[at] == last : std::abs(sums[at] - last - terms[at]) < 1e-9;
            faults += is_right && sums[at] >= last && earlier[at] == last ? 0 : 1;
            last = sums[at];
          }
        }
      }
      CHECK(faults == 0);
    }
  }
}

TEST_CASE("A scan checks its ids, and may overwrite its data") {
  const auto data = vector_of<float>({1, 2, 4});
  CHECK(throws<sg::IndexError>([&] { sg::assign(data, sg::segment_cumsum(data, vector_of<int>({1, 0, 1}), 2)); },
                               {"segment_cumsum"}));
  sg::assign(data, sg::segment_cumsum(data, vector_of<int>({0, 7, 0}), 2, sg::on_bad_index::drop));
  CHECK(equals(data, {1, 0, 5}));
}

TEST_CASE("First and second derivatives of scans match finite differences") {
  Random random(244);
  const auto values = random_tensor(random, sg::shape(6, 3));
  const auto x = sg::variable<"x">(values);
  const auto e = sg::square(sg::cumsum<1>(sg::segment_cumsum(x, vector_of<int>({0, 0, 0, 2, 2, 3}), 4, sg::exclusive)));
  CHECK(matches_differences(e, values));
  CHECK(matches_differences(sg::vjp<"x">(e, random_tensor(random, e.shape())), values));
}

}  // namespace scans_test
