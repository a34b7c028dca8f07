#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdint>
#include <limits>
#include <vector>

#include "world.hpp"

namespace world {

TEST_CASE("Rows gives each rank a block, in rank order") {
  const Share share(50, GENERATE(Shares::growing, Shares::none_on_first, Shares::all_on_first));
  const sg::mpi::Rows rows(MPI_COMM_WORLD, share.count);
  CHECK(rows.first() == share.first);
  CHECK(rows.count() == share.count);
  CHECK(rows.global_count() == 50);
  for (index_t id = 0; id < 50; ++id)
    CHECK((rows.owner(id) == rank()) == (share.first <= id && id < share.first + share.count));
  CHECK(throws<sg::IndexError>([&] { rows.owner(50); }, {"50", "[0, 50)"}));
}

TEST_CASE("gathers and reductions agree with one process") {
  const index_t n = 61;
  const auto [entries, width] = GENERATE(table<index_t, index_t>({{0, 3}, {9, 1}, {700, 19}, {40, 0}}));
  const Share own(n, GENERATE(Shares::growing, Shares::none_on_first, Shares::all_on_first));
  const Share edges(entries, GENERATE(Shares::growing, Shares::none_on_first, Shares::all_on_first));
  const bool is_sorted = GENERATE(false, true);
  support::Random random(1);
  const Ids ids = is_sorted ? random.sorted_ids(entries, n) : random.skewed_ids(entries, n);
  const auto x = random.reals<float>(n * width);
  auto data = random.whole_numbers<float>(entries * width);
  if (data.size() > 100) data[100] = std::numeric_limits<float>::quiet_NaN();

  const sg::mpi::Rows rows(MPI_COMM_WORLD, own.count);
  const auto route = sg::mpi::route(rows, vector_of(edges.of(ids)));
  CHECK(equals(sg::mpi::gather(own.rows_of(x, width), route), rows_at(x, width, edges.of(ids))));

  const auto mine = edges.rows_of(data, width);
  const auto all = matrix_of(entries, width, data);
  const auto plan = sg::unsorted_segments(vector_of(ids), n);
  const auto own_part = [&, w = width](const auto& whole) { return own.of(sg::to_vector(whole), w); };
  CHECK(sg::mpi::segment_sum(mine, route).shape() == sg::shape(own.count, width));
  CHECK(equals(sg::mpi::segment_sum(mine, route), own_part(sg::segment_sum(all, plan))));
  CHECK(is_close(sg::mpi::segment_mean(mine, route), own_part(sg::segment_mean(all, plan)), 1e-7));
  CHECK(equals(sg::mpi::segment_max(mine, route), own_part(sg::segment_max(all, plan))));
  CHECK(equals(sg::mpi::segment_min(mine, route), own_part(sg::segment_min(all, plan))));
}

TEST_CASE("a gather in many rounds gives the rows of a gather in one") {
  const index_t n = 61;
  const index_t width = GENERATE(1, 19);
  const Share own(n, GENERATE(Shares::growing, Shares::none_on_first));
  const Share edges(200, GENERATE(Shares::growing, Shares::all_on_first));
  // Less than a row, and three rows.
  const index_t round_bytes = GENERATE_COPY(index_t{1}, 13 * width);
  const int message_bytes = GENERATE(7, 1 << 20);
  support::Random random(6);
  const Ids ids = edges.of(random.ids(200, n));
  const auto x = random.reals<float>(n * width);

  const sg::mpi::Communicator comm(MPI_COMM_WORLD, {.max_message_bytes = message_bytes, .round_bytes = round_bytes});
  const auto route = sg::mpi::route(sg::mpi::Rows(comm, own.count), vector_of(ids));
  const auto mine = own.rows_of(x, width);
  CHECK(equals(sg::mpi::gather(mine, route), rows_at(x, width, ids)));
  CHECK(equals(sg::mpi::gather(-(-mine), route), rows_at(x, width, ids)));
  CHECK(equals(sg::mpi::gather(sg::gather(mine, sg::arange(own.count)), route), rows_at(x, width, ids)));
}

TEMPLATE_TEST_CASE("long messages arrive whole, wherever their rows meet the cache lines", "", std::int8_t, float) {
  // Many rows to a line, rows across lines, and rows longer than a block. The last two fill several tasks.
  const auto [n, width] = GENERATE(table<index_t, index_t>({{20'000, 1}, {4'000, 67}, {60, 5'003}}));
  const Share own(n, Shares::growing);
  const sg::mpi::Communicator comm(MPI_COMM_WORLD, {.round_bytes = GENERATE(5'000, 1 << 20)});
  support::Random random(7);
  const Ids ids = Share(2 * n, Shares::even).of(random.ids(2 * n, n));
  const auto x = random.whole_numbers<TestType>(n * width);

  const auto route = sg::mpi::route(sg::mpi::Rows(comm, own.count), vector_of(ids));
  CHECK(equals(sg::mpi::gather(own.rows_of(x, width), route), rows_at(x, width, ids)));
}

TEST_CASE("an owner without entries takes no part in its row") {
  const sg::mpi::Rows rows(MPI_COMM_WORLD, rank() == 0 ? 2 : 0);
  const auto route = sg::mpi::route(rows, vector_of(is_last() ? Ids{1, 1} : Ids{}));
  const auto data = matrix_of(route.entry_count(), 1, is_last() ? std::vector<float>{-5, -3} : std::vector<float>{});
  const Share own(2, Shares::all_on_first);
  CHECK(equals(sg::mpi::segment_max(data, route), own.of<float>({0, -3})));
  CHECK(equals(sg::mpi::segment_max(data, route, sg::empty_value(9)), own.of<float>({9, -3})));
  CHECK(equals(sg::mpi::segment_mean(data, route, sg::empty_value(9)), own.of<float>({9, -4})));
}

TEST_CASE("partial sums meet in rank order, whoever owns the row") {
  const std::vector<float> terms{0x1p60F, 1, -0x1p60F, 2};
  float expected = 0;
  for (int r = 0; r < size(); ++r) expected += terms[static_cast<std::size_t>(r) % 4];
  const float term = terms[static_cast<std::size_t>(rank()) % 4];

  const sg::mpi::Rows rows(MPI_COMM_WORLD, 1);
  Ids everyone;
  for (int r = 0; r < size(); ++r) everyone.push_back(r);
  const std::vector<float> mine(everyone.size(), term);
  CHECK(
      equals(sg::mpi::segment_sum(matrix_of(size(), 1, mine), sg::mpi::route(rows, vector_of(everyone))), {expected}));
  CHECK(equals(sg::mpi::bincount(MPI_COMM_WORLD, vector_of(everyone), vector_of(mine), size()),
               std::vector<float>(everyone.size(), expected)));
}

TEST_CASE("the bits repeat, on one route and on a new one") {
  support::Random random(static_cast<std::uint64_t>(rank()));
  const sg::mpi::Rows rows(MPI_COMM_WORLD, 5 + rank());
  const auto ids = vector_of(random.ids(20'000, rows.global_count()));
  const auto data = matrix_of(20'000, 5, random.reals<float>(100'000));
  const auto route = sg::mpi::route(rows, ids);
  const auto first = sg::to_vector(sg::mpi::segment_sum(data, route));
  CHECK(equals(sg::mpi::segment_sum(data, route), first));
  CHECK(equals(sg::mpi::segment_sum(data, sg::mpi::route(rows, ids)), first));
}

TEST_CASE("a table of lazy rows, or with a reduction in it, is gathered") {
  const sg::mpi::Rows rows(MPI_COMM_WORLD, 2);
  const int last = 2 * size() - 1;
  const auto route = sg::mpi::route(rows, vector_of(Ids{last, 0, last}));
  const auto ids = sg::arange(2) + rows.first();
  CHECK(equals(sg::mpi::gather(ids, route), {last, 0, last}));
  CHECK(equals(sg::mpi::gather(sg::bincount(vector_of(Ids(3, 1)), 2), route), {3, 0, 3}));
}

TEST_CASE("ids past 2^32 keep their value") {
  const index_t huge = index_t{1} << 40U;
  const sg::mpi::Rows rows(MPI_COMM_WORLD, huge);
  const index_t last = rows.global_count() - 1;
  const auto numbering = sg::detail::number_rows(rows, {0, last});
  CHECK(rows.first() == huge * rank());
  CHECK(rows.owner(last) == size() - 1);
  CHECK(std::ranges::count(numbering.remote, last) == (is_last() ? 0 : 1));
  CHECK(numbering.slots[1] == huge + (rank() > 0 ? 1 : 0) - (is_last() ? 1 : 0));
}

TEST_CASE("16-bit partial sums travel as float, and static extents are kept") {
  const sg::mpi::Rows rows(MPI_COMM_WORLD, 1);
  const auto route = sg::mpi::route(rows, vector_of(Ids{0, 0}));
  const auto data = sg::full<sg::float16>(sg::shape(2, sg::fixed<2>, 1), 60'000);
  const auto mean = sg::mpi::segment_mean(data, route);
  STATIC_CHECK(std::is_same_v<decltype(mean), const sg::Tensor<sg::float16, sg::Shape<sg::dyn, 2, sg::dyn>>>);
  CHECK(is_close(mean, std::vector<double>(2, rank() == 0 ? 60'000 : 0), 0));
}

TEST_CASE("bools sum to int64") {
  const sg::mpi::Rows rows(MPI_COMM_WORLD, 1);
  const auto route = sg::mpi::route(rows, vector_of(Ids{0, 0, 0}));
  const auto sums = sg::mpi::segment_sum(vector_of<bool>({true, false, true}), route);
  STATIC_CHECK(std::is_same_v<decltype(sums)::value_type, std::int64_t>);
  CHECK(equals(sums, {rank() == 0 ? 2 * size() : 0}));
}

TEST_CASE("bincount gives every rank the result of one process") {
  const index_t bins = GENERATE(0, 1, 2, 37);
  const Share share(500, GENERATE(Shares::growing, Shares::none_on_first));
  const sg::mpi::Communicator comm(MPI_COMM_WORLD, {.max_message_bytes = GENERATE(13, 1 << 20)});
  support::Random random(2);
  const Ids x = random.ids(500, 45);
  const auto weights = random.whole_numbers<float>(500);
  CHECK(equals(sg::mpi::bincount(comm, vector_of(share.of(x)), bins), sg::to_vector(sg::bincount(vector_of(x), bins))));
  CHECK(equals(sg::mpi::bincount(comm, vector_of(share.of(x)), vector_of(share.of(weights)), bins),
               sg::to_vector(sg::bincount(vector_of(x), vector_of(weights), bins))));
}

TEST_CASE("a route works on part of the world, after its communicator is freed") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, rank(), &half);
  const auto route = sg::mpi::route(sg::mpi::Rows(half, 1), vector_of(Ids{0}));
  MPI_Comm_free(&half);
  const auto x = matrix_of<float>(1, 1, {static_cast<float>(rank())});
  CHECK(equals(sg::mpi::gather(x, route), {static_cast<float>(rank() % 2)}));
}

TEST_CASE("rows staged through the host arrive as the others do") {
  using Space = Kokkos::DefaultExecutionSpace;
  const sg::mpi::Communicator comm(MPI_COMM_WORLD);
  // Each rank sends the first of each pair of rows and receives the second, so the ranges have gaps.
  sg::detail::Pattern pattern{{}, {}, 1, 2 * size()};
  std::vector<float> sent;
  std::vector<float> expected;
  for (int r = 0; r < size(); ++r) {
    pattern.sent.push_back({2 * r, 1});
    pattern.received.push_back({2 * r + 1, 1});
    sent.insert(sent.end(), {static_cast<float>(10 * rank() + r), -1});
    expected.insert(expected.end(), {-2, static_cast<float>(10 * r + rank())});
  }
  const auto from = vector_of(sent);
  const auto to = vector_of(std::vector<float>(expected.size(), -2));
  const auto runner = sg::detail::runner_of(Space{});
  sg::detail::Transfer<sg::detail::Runner<Space>>(runner, from, to, true).run(runner, comm.channel(), pattern);
  CHECK(equals(to, expected));
}

}  // namespace world
