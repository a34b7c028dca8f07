// Every call takes a context.

#include <catch2/generators/catch_generators.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/matrix.hpp"
#include "support/recorder.hpp"
#include "world.hpp"

namespace world {
namespace {

/// This rank's share of a graph with a row for each node and a weight for each edge.
struct SharedGraph {
  static constexpr index_t node_count = 90, edge_count = 300, width = 5;

  /// Passes rows along the edges, and counts the edges.
  template <class On>
  auto step(const On& on, const sg::mpi::Route<>& route) const {
    return std::pair(sg::mpi::segment_sum(on, sg::mpi::gather(on, x, route), route),
                     sg::mpi::bincount(on, comm, ids, node_count));
  }

  template <class On>
  std::vector<std::vector<float>> results_of_every_call(const On& on) const {
    const auto route = sg::mpi::route(on, rows, ids);
    const auto fetched = sg::mpi::gather(on, x, route);
    const auto [sums, counts] = step(on, route);
    return {sg::to_vector(fetched),
            sg::to_vector(sums),
            sg::to_vector(sg::cast<float>(counts)),
            sg::to_vector(sg::mpi::segment_mean(on, weights, route)),
            sg::to_vector(sg::mpi::segment_max(on, weights, route)),
            sg::to_vector(sg::mpi::segment_min(on, weights, route)),
            sg::to_vector(sg::mpi::bincount(on, comm, ids, weights, node_count))};
  }

  support::Random random{5};
  Share nodes{node_count, Shares::growing};
  Share edges{edge_count, Shares::even};
  sg::mpi::Communicator comm{MPI_COMM_WORLD};
  sg::mpi::Rows rows{comm, nodes.count};
  sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>> x = nodes.rows_of(random.reals<float>(node_count * width), width);
  sg::Tensor<float, sg::Shape<sg::dyn>> weights = vector_of(edges.of(random.reals<float>(edge_count)));
  sg::Tensor<std::int32_t, sg::Shape<sg::dyn>> ids = vector_of(edges.of(random.ids(edge_count, node_count)));
};

auto make_context(bool is_deferred) {
  return is_deferred ? sg::Context(support::Space{}, sg::deferred) : sg::Context(support::Space{});
}

}  // namespace

TEST_CASE_METHOD(SharedGraph, "a context changes no result, with new memory or with used") {
  const auto context = make_context(GENERATE(false, true));
  const auto expected = results_of_every_call(support::Space{});
  CHECK(results_of_every_call(context) == expected);
  CHECK(results_of_every_call(context) == expected);
}

TEST_CASE_METHOD(SharedGraph, "a steady step on a context allocates nothing") {
  const auto context = make_context(GENERATE(false, true));
  const auto route = sg::mpi::route(rows, ids);
  const auto allocations_of_a_step = [&] { return support::record([&] { step(context, route); }).allocations.size(); };
  CHECK(allocations_of_a_step() > 0);
  CHECK(allocations_of_a_step() == 0);
  CHECK(allocations_of_a_step() == 0);
}

TEST_CASE_METHOD(SharedGraph, "an error that one rank has deferred throws on all in their next call") {
  const auto context = make_context(true);
  const auto route = sg::mpi::route(rows, ids);
  const auto hears_of_it = [&](const auto& call) {
    sg::eval(context, sg::gather(weights, vector_of(Ids{0, is_last() ? -7 : 0})));
    return throws<sg::IndexError>(call, {on_last_rank(), "gather", "value -7 at position 1"});
  };
  CHECK(hears_of_it([&] { sg::mpi::route(context, rows, ids); }));
  CHECK(hears_of_it([&] { sg::mpi::gather(context, x, route); }));
  CHECK(hears_of_it([&] { sg::mpi::segment_max(context, weights, route); }));
  CHECK(hears_of_it([&] { sg::mpi::bincount(context, comm, ids, node_count); }));
  CHECK(hears_of_it([&] { sg::mpi::bincount(context, comm, ids, weights, node_count); }));
  CHECK(results_of_every_call(context) == results_of_every_call(support::Space{}));
}

TEST_CASE_METHOD(SharedGraph, "a call does not defer an error of its own") {
  const auto context = make_context(true);
  const auto bad = vector_of(Ids{0, is_last() ? -7 : 0});
  CHECK(throws<sg::IndexError>([&] { sg::mpi::route(context, rows, bad); }, {on_last_rank(), "value -7"}));
  CHECK(throws<sg::IndexError>([&] { sg::mpi::bincount(context, comm, bad, node_count, sg::on_bad_index::error); },
                               {on_last_rank(), "value -7"}));
  CHECK_NOTHROW(context.finish());
}

}  // namespace world
