// scatter_nd, and the scatters in place.

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "plain/segments.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"

namespace scatters_test {
namespace {

namespace sg = segue;
using plain::Index;
using plain::Indices;
using plain::laid_out;
using plain::matches;
using plain::random_array;
using sg::on_bad_index::drop;
using support::bad_position;
using support::equals;
using support::matrix_of;
using support::throws;
using support::vector_of;

constexpr int rounds = plain::has_slow_teams ? 30 : 100;

TEST_CASE("scatter_add in any order sorts only if out has more rows than there are entries") {
  support::Random random(167);
  for (const Index rows : {10, 9000}) {
    const auto values = random.whole_numbers<float>(5000);
    auto ids = random.ids(5000, rows);
    const auto out = support::vector_of(std::vector<float>(static_cast<std::size_t>(rows)));
    const auto scatter = [&] {
      sg::scatter_add(out, support::vector_of(ids), support::vector_of(values), sg::any_order);
    };
    CHECK((support::record(scatter).bytes("segue::order") > 0) == (rows > 5000));
    const auto expected = support::add_rows<float>(values, ids, rows, 1);
    CHECK(equals(out, expected));
    ids.back() = -1;
    CHECK(support::throws<sg::IndexError>(scatter, {"scatter_add", "indices", "position 4999"}));
    CHECK(equals(out, expected));
  }
}

}  // namespace

TEST_CASE("scatter_add is right for indices that ascend, or that start again just once") {
  constexpr Index entries = 65'536;
  const auto values = support::Random(168).whole_numbers<float>(entries);
  // Within a block, between blocks, between tasks, at the end and never.
  for (const Index restart : {Index{100}, Index{256}, entries / 2, entries - 1, entries}) {
    CAPTURE(restart);
    const auto ids =
        plain::generate<int>(entries, [&](Index i) { return static_cast<int>((i < restart ? i : i - restart) / 2); });
    const auto out = vector_of(std::vector<float>(2 * entries));
    sg::scatter_add(out, vector_of(ids), vector_of(values));
    CHECK(equals(out, support::add_rows<float>(values, ids, 2 * entries, 1)));
  }
}

TEST_CASE("A scatter with more entries than rows leaves the rows that it does not name as they were") {
  const auto out = support::vector_of<float>({-0.F, 1});
  const auto ids = support::vector_of<Index>({1, 1, 1});
  sg::scatter_add(out, ids, support::vector_of<float>({1, 2, 4}));
  CHECK(support::equals(1 / out, {-plain::inf, 0.125}));
  sg::scatter_assign(out, ids, support::vector_of<float>({1, 2, 4}));
  CHECK(support::equals(1 / out, {-plain::inf, 0.25}));
}

TEST_CASE("scatter_nd sums slices, or keeps the last, as a plain loop does", "[scatters]") {
  support::Random random(71);
  for (int round = 0; round < rounds; ++round) {
    const Indices extents = plain::random_extents(random, 3);
    const Indices batch = plain::random_extents(random, 2);
    CAPTURE(extents, batch);
    plain::Array<Index> tuples{{batch[0], batch[1], 2}, {}};
    Indices cells;
    for (Index i = 0; i < plain::count_of(batch); ++i) {
      const Index row = random.below(extents[0] + 1);
      const Index column = random.below(extents[1] + 2) - 1;
      tuples.values.insert(tuples.values.end(), {row, column});
      cells.push_back(row < extents[0] && column >= 0 && column < extents[1] ? row * extents[1] + column : -1);
    }
    const auto updates = random_array(random, {batch[0], batch[1], extents[2]});
    const auto expected = [&](bool adds) {
      return plain::reshape(
          plain::scatter(plain::zeros<float>({extents[0] * extents[1], extents[2]}), cells, updates, adds), extents);
    };
    const auto at = laid_out<3>(random, tuples);
    const auto slices = laid_out<3>(random, updates);
    CHECK(matches(sg::scatter_nd(at, slices, plain::shape_of<3>(extents), drop), expected(true)));
    CHECK(matches(sg::scatter_nd(at, slices, plain::shape_of<3>(extents), sg::on_duplicate::last, drop),
                  expected(false)));
  }
}

TEST_CASE("scatter_nd takes its tuple length from the ranks", "[scatters]") {
  const auto values = vector_of<float>({1, 2, 4});
  const auto cells = matrix_of<Index>(3, 2, {1, 0, 0, 1, 1, 0});
  CHECK(equals(sg::scatter_nd(cells, values, sg::shape(2, 2)), {0, 2, 5, 0}));
  CHECK(equals(sg::scatter_nd(cells, values, sg::shape(2, 2), sg::on_duplicate::sum), {0, 2, 5, 0}));
  CHECK(equals(sg::scatter_nd(vector_of<Index>({1}), values, sg::shape(2, 3)), {0, 0, 0, 1, 2, 4}));
  CHECK(
      equals(sg::scatter_nd(matrix_of<Index>(2, 0, {}), matrix_of<float>(2, 2, {1, 2, 4, 8}), sg::shape(2)), {5, 10}));
  STATIC_CHECK(
      std::is_same_v<decltype(sg::scatter_nd(cells, vector_of<bool>({}), sg::shape(2, 2)))::value_type, std::int64_t>);
}

TEST_CASE("scatter_nd checks each coordinate, its shapes and, if asked, repeats", "[scatters]") {
  const auto values = vector_of<float>({1, 2});
  const auto square = sg::shape(2, 2);
  CHECK(bad_position(sg::scatter_nd(matrix_of<Index>(2, 2, {0, 0, 0, 2}), values, square)) == 1);
  CHECK(bad_position(sg::scatter_nd(matrix_of<Index>(2, 2, {1, -1, 0, 0}), values, square)) == 0);
  CHECK(throws<sg::ShapeError>([&] { return sg::scatter_nd(matrix_of<Index>(2, 1, {0, 1}), values, square); },
                               {"scatter_nd"}));
  CHECK(throws<sg::ShapeError>([&] { return sg::scatter_nd(matrix_of<Index>(1, 2, {0, 1}), values, square); },
                               {"scatter_nd"}));

  const auto without_repeats = [&](const Indices& cells) {
    return sg::to_vector(sg::scatter_nd(matrix_of(2, 2, cells), values, square, sg::on_duplicate::error, drop));
  };
  CHECK(equals(without_repeats({1, 1, 0, 1}), {0, 2, 0, 1}));
  CHECK(equals(without_repeats({5, 5, 5, 5}), {0, 0, 0, 0}));
  CHECK(throws<sg::Error>([&] { without_repeats({1, 0, 1, 0}); }, {"scatter_nd"}));
}

TEST_CASE("scatter_add and scatter_assign equal a plain loop", "[scatters]") {
  support::Random random(72);
  for (plain::Grouping& grouping : plain::groupings(random)) {
    CAPTURE(grouping);
    plain::shuffle(random, grouping.ids);
    const auto before = random_array(random, {grouping.segments, grouping.width});
    const auto updates = random_array(random, {grouping.entries(), grouping.width});
    const auto out = laid_out<2>(random, before);
    const auto rows = laid_out<2>(random, updates);
    sg::scatter_add(out, vector_of(grouping.ids), rows);
    const auto added = plain::scatter(before, grouping.ids, updates, true);
    CHECK(matches(out, added));

    for (Index& id : grouping.ids)
      id = random.below(4) == 0 ? plain::one_of<Index>(random, {-1, grouping.segments, Index{1} << 40}) : id;
    sg::scatter_assign(out, vector_of(grouping.ids), rows, drop);
    CHECK(matches(out, plain::scatter(added, grouping.ids, updates, false)));
  }
}

#ifdef SEGUE_TEST_FULL_MATRIX
TEST_CASE("scatters in place take indices and rows of any rank", "[scatters]") {
  support::Random random(73);
  for (int round = 0; round < rounds; ++round) {
    const Indices extents = plain::random_extents(random, 3);
    const Indices batch = plain::random_extents(random, 2);
    if (plain::count_of(extents) * plain::count_of(batch) > 50'000) continue;
    CAPTURE(extents, batch);
    const auto before = random_array(random, extents);
    const auto indices = plain::random_indices(random, batch, extents[0] + 1);
    const auto updates = random_array(random, plain::spliced(extents, 0, 1, batch));
    const auto out = laid_out<3>(random, before);
    sg::scatter_add(out, laid_out<2>(random, indices), laid_out<4>(random, updates), drop);
    CHECK(matches(out, plain::scatter(before, indices.values, updates, true)));
  }
}
#endif

TEST_CASE("scatters in place read their updates before they write", "[scatters]") {
  support::Random random(74);
  for (const Index rows : {Index{3}, Index{200}, plain::has_slow_teams ? Index{600} : Index{20'000}}) {
    CAPTURE(rows);
    const auto before = random_array(random, {rows, 5});
    const Indices ids = random.ids<Index>(rows, rows);
    const auto added = laid_out<2>(random, before);
    sg::scatter_add(added, vector_of(ids), added);
    CHECK(matches(added, plain::scatter(before, ids, before, true)));
    const auto assigned = laid_out<2>(random, before);
    sg::scatter_assign(assigned, vector_of(ids), assigned, drop);
    CHECK(matches(assigned, plain::scatter(before, ids, before, false)));
  }
}

TEST_CASE("a scatter in place may take its indices from out, a scalar update and an instance", "[scatters]") {
  const auto out = vector_of<Index>({2, 0, 0, 1});
  sg::scatter_add(support::Space{}, out, out, 10);
  CHECK(equals(out, {22, 10, 10, 1}));
  sg::scatter_assign(support::Space{}, out, vector_of<Index>({3, 1}), -1, sg::on_bad_index::unchecked);
  CHECK(equals(out, {22, -1, 10, -1}));
}

TEST_CASE("out is unchanged when a scatter in place throws", "[scatters]") {
  const auto out = vector_of<float>({1, 2});
  const auto bad_updates = sg::gather(vector_of<float>({5, 6}), vector_of<Index>({0, 2}));
  const auto good_updates = sg::gather(vector_of<float>({5, 6}), vector_of<Index>({0, 1}));
  CHECK(throws<sg::IndexError>([&] { sg::scatter_assign(out, vector_of<Index>({0, -1}), good_updates); },
                               {"scatter_assign", "position 1"}));
  CHECK(throws<sg::IndexError>([&] { sg::scatter_assign(out, vector_of<Index>({0, 1}), bad_updates); },
                               {"gather", "position 1"}));
  CHECK(throws<sg::IndexError>([&] { sg::scatter_add(out, vector_of<Index>({0, 1}), bad_updates); },
                               {"gather", "position 1"}));
  CHECK(throws<sg::ShapeError>([&] { sg::scatter_add(out, vector_of<Index>({0}), good_updates); },
                               {"scatter_add", "[1]", "[2]"}));
  CHECK(equals(out, {1, 2}));
}

TEST_CASE("the memory of a scatter in place does not depend on the size of out", "[scatters]") {
  const auto indices = vector_of<Index>({7, 0, 7});
  const auto bytes_for = [&](Index rows) {
    const sg::Tensor<Index, sg::Shape<sg::dyn>> out(sg::shape(rows));
    return support::record([&] {
             sg::scatter_add(out, indices, 1);
             sg::scatter_assign(out, indices, 1, sg::on_bad_index::unchecked);
           })
        .bytes("segue::");
  };
  // The counters of a radix sort grow with the digit, up to a bound.
  CHECK(bytes_for(1'000'000) < bytes_for(8) + 65'536);
}

#ifndef KOKKOS_ENABLE_CUDA
TEST_CASE("a scatter in place leaves the rows of other threads alone", "[scatters]") {
  constexpr int updates = 20'000;
  for (const int width : {1, 3}) {
    std::vector<double> memory(static_cast<std::size_t>(2 * width));
    const auto out = sg::wrap(memory.data(), sg::shape(2, width));
    const auto to_row = [](int row) { return sg::full(sg::shape(4), row); };
    std::atomic<bool> is_done = false;
    std::thread other([&] {
      for (int round = 0; !is_done; ++round) {
        sg::scatter_add<Kokkos::Serial>(out, to_row(1), 1);
        sg::scatter_assign<Kokkos::Serial>(out, to_row(1), round);
      }
    });
    for (int round = 0; round < updates; ++round) sg::scatter_add<Kokkos::Serial>(out, to_row(0), 1);
    is_done = true;
    other.join();
    CHECK(memory[0] == 4 * updates);
  }
}

TEST_CASE("a scatter in place neither reads nor writes a row that it was not given", "[scatters]") {
  // The first two rows end one page, and the last two begin another that allows no access.
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* const pages =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
  for (const int width : {1, 3, 40}) {
    for (const int entries : {2, 4, 200}) {
      const auto out = sg::wrap(reinterpret_cast<float*>(pages + page) - Index{2} * width, sg::shape(4, width));
      const auto indices = sg::arange(entries) % 2;
      sg::scatter_assign<Kokkos::DefaultHostExecutionSpace>(out, indices, 5);
      sg::scatter_add<Kokkos::DefaultHostExecutionSpace>(out, indices, 2);
      CHECK(out(1, width - 1) == static_cast<float>(5 + entries));
    }
  }
  munmap(pages, 2 * page);
}
#endif

}  // namespace scatters_test
