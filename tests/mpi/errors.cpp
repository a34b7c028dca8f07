// In each case the last rank alone does something wrong.

#include <catch2/generators/catch_generators.hpp>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "world.hpp"

namespace world {
namespace {

auto ones_of(index_t rows, index_t width) {
  return matrix_of(rows, width, std::vector<float>(static_cast<std::size_t>(rows * width), 1));
}

/// Two rows on each rank, and three entries that name the first.
struct Table {
  sg::mpi::Communicator comm{MPI_COMM_WORLD};
  sg::mpi::Rows rows{comm, 2};
  sg::mpi::Route<> route = sg::mpi::route(rows, vector_of(Ids{0, 0, 0}));

  /// The ranks must still be in step after an error.
  support::Verdict still_works() const {
    return equals(sg::mpi::segment_sum(ones_of(3, 1), route), {rank() == 0 ? 3 * static_cast<float>(size()) : 0, 0});
  }
};

}  // namespace

TEST_CASE_METHOD(Table, "a bad id throws on all ranks, with its rank and position") {
  const int bad = GENERATE(-1, 2 * size());
  const auto ids = vector_of(Ids{0, is_last() ? bad : 1, 0});
  CHECK(throws<sg::IndexError>([&] { sg::mpi::route(rows, ids); }, {"segue::mpi::route: " + on_last_rank(),
                                                                    "value " + std::to_string(bad) + " at position 1",
                                                                    "[0, " + std::to_string(2 * size()) + ")"}));
  index_t position = -1;
  try {
    sg::mpi::route(rows, ids);
  } catch (const sg::IndexError& error) {
    position = error.position();
  }
  CHECK(position == 1);
  CHECK(still_works());
}

TEST_CASE_METHOD(Table, "the wrong number of rows throws on all ranks") {
  CHECK(throws<sg::ShapeError>([&] { sg::mpi::gather(ones_of(is_last() ? 3 : 2, 4), route); },
                               {"segue::mpi::gather: " + on_last_rank(), "[3, 4]", "[2, 4]"}));
  CHECK(throws<sg::ShapeError>([&] { sg::mpi::segment_max(ones_of(is_last() ? 2 : 3, 4), route); },
                               {"segue::mpi::segment_max: " + on_last_rank(), "[3]", "[2, 4]"}));
  CHECK(still_works());
}

TEST_CASE_METHOD(Table, "ranks that disagree are named") {
  if (size() == 1) return;
  const std::string last = "rank " + std::to_string(size() - 1);
  const index_t width = is_last() ? 5 : 4;
  const std::string complaint = last + " has float rows of shape [5]";
  CHECK(throws<sg::ShapeError>([&] { sg::mpi::gather(ones_of(2, width), route); }, {complaint, "[4]"}));
  CHECK(throws<sg::ShapeError>([&] { sg::mpi::segment_sum(ones_of(3, width), route); }, {complaint, "[4]"}));
  CHECK(throws<sg::ShapeError>([&] { sg::mpi::bincount(comm, vector_of(Ids{}), width); },
                               {last + " has int64 values of shape [5]"}));

  const auto other_route = sg::mpi::route(rows, vector_of(Ids{1, 1, 1}));
  CHECK(throws<sg::Error>([&] { sg::mpi::gather(ones_of(2, 4), is_last() ? other_route : route); },
                          {last + " is in mpi::gather with route number 2"}));
  const sg::mpi::Rows other_rows(comm, 3);
  CHECK(throws<sg::Error>([&] { sg::mpi::route(is_last() ? other_rows : rows, vector_of(Ids{})); },
                          {last + " has Rows number 2"}));
  const auto reduce = [&] {
    return is_last() ? sg::mpi::segment_max(ones_of(3, 4), route) : sg::mpi::segment_sum(ones_of(3, 4), route);
  };
  CHECK(throws<sg::Error>(reduce, {last + " is in mpi::segment_max"}));
  CHECK(throws<sg::Error>([&] { sg::mpi::Communicator(MPI_COMM_WORLD, {.max_message_bytes = is_last() ? 7 : 8}); },
                          {last + " has max_message_bytes = 7"}));
  CHECK(throws<sg::Error>([&] { sg::mpi::Communicator(MPI_COMM_WORLD, {.round_bytes = width}); },
                          {last + " has round_bytes = 5"}));
  CHECK(still_works());
}

TEST_CASE_METHOD(Table, "a failure in one rank's local evaluation throws on all") {
  const int index = is_last() ? 7 : 0;
  const auto table = ones_of(1, 4);
  CHECK(throws<sg::IndexError>([&] { sg::mpi::segment_sum(sg::gather(table, vector_of(Ids{0, 0, index})), route); },
                               {on_last_rank(), "segue::gather", "position 2"}));
  CHECK(throws<sg::IndexError>([&] { sg::mpi::gather(sg::gather(table, vector_of(Ids{0, index})), route); },
                               {on_last_rank(), "segue::gather", "position 1"}));
  CHECK(throws<sg::IndexError>([&] { sg::mpi::bincount(comm, vector_of(Ids{index}), 3, sg::on_bad_index::error); },
                               {on_last_rank(), "value 7"}));
  CHECK(still_works());
}

TEST_CASE_METHOD(Table, "a tensor that was never assigned throws on all ranks") {
  sg::Tensor<float, sg::Shape<2>> x;
  sg::Tensor<float, sg::Shape<3>> data;
  sg::Tensor<int, sg::Shape<3>> ids;
  if (!is_last()) {
    x = decltype(x)(x.shape());
    data = decltype(data)(data.shape());
    ids = decltype(ids)(ids.shape());
  }
  CHECK(throws<sg::Error>([&] { sg::mpi::route(rows, ids); }, {on_last_rank()}));
  // The last rank serves rows on one of these routes only.
  for (const auto& either : {route, sg::mpi::route(rows, vector_of(Ids{2 * size() - 1}))}) {
    CHECK(throws<sg::Error>([&] { sg::mpi::gather(x, either); }, {on_last_rank()}));
    CHECK(throws<sg::Error>([&] { comm.together([&] { sg::mpi::gather(-x, either); }); }, {on_last_rank()}));
  }
  CHECK(throws<sg::Error>([&] { sg::mpi::segment_sum(data, route); }, {on_last_rank()}));
  CHECK(throws<sg::Error>([&] { sg::mpi::bincount(comm, ids, index_t{1}); }, {on_last_rank()}));
  CHECK(throws<sg::Error>([&] { sg::mpi::bincount(comm, vector_of(Ids(3)), data, index_t{1}); }, {on_last_rank()}));
  CHECK(still_works());
}

TEST_CASE_METHOD(Table, "bad sizes throw on all ranks") {
  CHECK(throws<sg::Error>([&] { sg::mpi::Rows(comm, is_last() ? -1 : 1); }, {on_last_rank(), "negative"}));
  CHECK(throws<sg::Error>([&] { sg::mpi::bincount(comm, vector_of(Ids{}), index_t{is_last() ? -1 : 1}); },
                          {on_last_rank(), "negative"}));
  CHECK(throws<sg::Error>([&] { sg::mpi::Communicator(MPI_COMM_WORLD, {.max_message_bytes = is_last() ? 0 : 8}); },
                          {on_last_rank(), "positive"}));
  CHECK(throws<sg::Error>([&] { sg::mpi::Communicator(MPI_COMM_WORLD, {.round_bytes = is_last() ? 0 : 8}); },
                          {on_last_rank(), "round_bytes must be positive"}));
  CHECK(throws<sg::Error>([] { sg::mpi::Rows(MPI_COMM_NULL, 1); }, {"MPI_COMM_NULL"}));
  // No machine has the memory for this route.
  const sg::mpi::Rows vast(comm, is_last() ? index_t{1} << 58U : 1);
  CHECK(throws<sg::Error>([&] { sg::mpi::route(vast, vector_of(Ids{0})); }, {on_last_rank()}));
  if (size() > 1) {
    CHECK(throws<sg::Error>([&] { sg::mpi::Rows(comm, std::numeric_limits<index_t>::max()); }, {"overflows"}));
  }
  CHECK(still_works());
}

TEST_CASE_METHOD(Table, "together spreads what one rank throws between collective calls") {
  const auto fail_before_the_sum = [&] {
    const auto fetched = sg::mpi::gather(ones_of(2, 4), route);
    if (is_last()) throw std::runtime_error("the disk is full");
    return sg::mpi::segment_sum(fetched, route);
  };
  CHECK(throws<sg::Error>([&] { comm.together(fail_before_the_sum); }, {on_last_rank(), "the disk is full"}));
  const auto fail_in_the_sum = [&] { sg::mpi::segment_sum(ones_of(is_last() ? 2 : 3, 4), route); };
  CHECK(throws<sg::ShapeError>([&] { comm.together(fail_in_the_sum); }, {on_last_rank()}));
  CHECK(comm.together([] { return 7; }) == 7);
  CHECK(still_works());
}

}  // namespace world
