// A user's function throws on the last rank alone. A GPU has no exceptions.

#include <catch2/generators/catch_generators.hpp>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "world.hpp"

#ifndef KOKKOS_ENABLE_CUDA
namespace world {
namespace {

struct Foreign {};

struct OwnShapeError : sg::ShapeError {
  using ShapeError::ShapeError;
};

enum class Thrown { standard, foreign, derived };

/// Passes its argument on, unless that is negative.
struct Picky {
  Thrown thrown;

  template <class T>
  T operator()(T value) const {
    if (value >= 0) return value;
    if (thrown == Thrown::standard) throw std::domain_error("it is negative");
    if (thrown == Thrown::derived) throw OwnShapeError("it is negative");
    throw Foreign{};
  }
};

/// Each rank has `count` rows, and as many entries, which name the rows of the next rank.
struct Trap {
  Trap(index_t count, index_t bad_position, Thrown thrown)
      : rows(comm, count),
        route(sg::mpi::route(rows, sg::arange(count) + rows.first((rank() + 1) % size()))),
        picky{thrown} {
    Ids values(static_cast<std::size_t>(count));
    if (is_last()) values[static_cast<std::size_t>(bad_position)] = -1;
    zeros_but_one = vector_of(values);
  }

  auto ids() const { return sg::elementwise(picky, zeros_but_one); }
  auto data() const { return sg::cast<float>(ids()); }

  template <class Action>
  support::Verdict springs(const Action& action) const {
    if (picky.thrown == Thrown::foreign && is_last()) {
      try {
        action();
      } catch (const Foreign&) {
        return {};
      }
      return {"nothing was thrown"};
    }
    if (picky.thrown == Thrown::foreign) return throws<sg::Error>(action, {on_last_rank(), "not a std::exception"});
    if (!is_last()) return throws<sg::Error>(action, {on_last_rank(), "it is negative"});
    return picky.thrown == Thrown::standard ? throws<std::domain_error>(action) : throws<OwnShapeError>(action);
  }

  support::Verdict is_in_step() const {
    return equals(sg::mpi::bincount(comm, vector_of(Ids{0}), index_t{1}), {size()});
  }

  /// A gather of the large size takes several rounds.
  sg::mpi::Communicator comm{MPI_COMM_WORLD, {.round_bytes = 50'000}};
  sg::mpi::Rows rows;
  sg::mpi::Route<> route;
  Picky picky;
  sg::Tensor<std::int32_t, sg::Shape<sg::dyn>> zeros_but_one;
};

}  // namespace

TEST_CASE("a user's exception reaches its own rank, and an Error the others", "[threads]") {
  const auto [count, bad_position] = GENERATE(table<index_t, index_t>({{3, 1}, {150'000, 0}, {150'000, 149'999}}));
  const Trap trap(count, bad_position, GENERATE(Thrown::standard, Thrown::foreign, Thrown::derived));
  CHECK(trap.springs([&] { sg::mpi::route(trap.rows, trap.ids()); }));
  CHECK(trap.springs([&] { sg::mpi::gather(trap.data(), trap.route); }));
  CHECK(trap.springs([&] { sg::mpi::segment_sum(trap.data(), trap.route); }));
  CHECK(trap.springs([&] { sg::mpi::segment_mean(trap.data(), trap.route); }));
  CHECK(trap.springs([&] { sg::mpi::segment_max(trap.data(), trap.route); }));
  CHECK(trap.springs([&] { sg::mpi::segment_min(trap.data(), trap.route); }));
  CHECK(trap.springs([&] { sg::mpi::bincount(trap.comm, trap.ids(), index_t{2}); }));
  CHECK(trap.springs([&] { sg::mpi::bincount(trap.comm, trap.zeros_but_one, trap.data(), index_t{2}); }));
  CHECK(trap.is_in_step());
}

TEST_CASE("a gather meets the exception of a row that no other rank reads") {
  const Trap trap(3, 1, Thrown::standard);
  const auto own_rows = sg::mpi::route(trap.rows, sg::arange(3) + trap.rows.first());
  CHECK(trap.springs([&] { sg::eval(sg::mpi::gather(trap.data(), own_rows)); }));
  CHECK(trap.is_in_step());
}

TEST_CASE("segue's own errors name their rank beside a user's function too") {
  const Trap trap(3, 1, Thrown::standard);
  const auto short_on_last = sg::elementwise(trap.picky, vector_of(Ids(is_last() ? 2 : 3)));
  CHECK(throws<sg::ShapeError>([&] { sg::mpi::gather(short_on_last, trap.route); }, {on_last_rank()}));
}

TEST_CASE("a user's exception passes through together") {
  const Trap trap(3, 1, GENERATE(Thrown::standard, Thrown::foreign));
  const auto sum = [&] { sg::mpi::segment_sum(trap.data(), trap.route); };
  CHECK(trap.springs([&] { trap.comm.together(sum); }));
  CHECK(trap.springs([&] { trap.comm.together([&] { trap.comm.together(sum); }); }));
  CHECK(trap.is_in_step());
}

TEST_CASE("together leaves no rank waiting when only some catch a failure") {
  const Trap trap(3, 1, Thrown::standard);
  const auto sum = [&] { sg::mpi::segment_sum(trap.data(), trap.route); };
  const auto catch_own = [&] {
    try {
      sum();
    } catch (const std::domain_error&) {
      return true;
    }
    return false;
  };
  if (size() == 1) {
    CHECK(trap.comm.together(catch_own));
  } else {
    CHECK(throws<sg::Error>([&] { trap.comm.together(catch_own); }, {on_last_rank(), "it is negative"}));
  }

  int failed_calls = 0;
  const auto go_on_without_the_last = [&] {
    if (is_last()) throw std::runtime_error("the disk is full");
    for (int call = 0; call < 2; ++call) failed_calls += static_cast<bool>(throws<sg::Error>(sum, {"disk"})) ? 1 : 0;
  };
  CHECK(throws<sg::Error>([&] { trap.comm.together(go_on_without_the_last); }, {on_last_rank(), "the disk is full"}));
  CHECK(failed_calls == (is_last() ? 0 : 2));
  CHECK(trap.is_in_step());
}

}  // namespace world
#endif
