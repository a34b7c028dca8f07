// mpiexec -n RANKS pagerank_mpi FILE: prints what pagerank does, with each rank holding only its share of the graph.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <optional>
#include <segue/mpi.hpp>
#include <vector>

#include "../program.hpp"
#include "edge_share.hpp"
#include "graph_share.hpp"
#include "run_with_mpi.hpp"

namespace {

constexpr double damping = 0.85;
constexpr double tolerance = 1e-12;
// The change shrinks by the damping at every step, so this many always reach the tolerance.
constexpr int max_steps = 200;
constexpr std::size_t shown = 10;

double sum_over_ranks(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

/// The scores of this rank's nodes.
std::vector<double> scores_of(const examples::GraphShare& graph) {
  const double even_share = 1.0 / static_cast<double>(graph.nodes.global_count());
  const auto from = sg::mpi::route(graph.nodes, examples::upload(graph.src));
  const auto to = sg::mpi::route(graph.nodes, examples::upload(graph.dst));
  const auto out_degree = sg::mpi::segment_sum(sg::ones<double>(sg::shape(from.entry_count())), from);

  const sg::Context context;
  auto score = sg::eval(context, sg::full(sg::shape(graph.nodes.count()), even_share));
  for (int step = 0; step < max_steps; ++step) {
    const examples::Region region("step");
    const auto followed = sg::mpi::segment_sum(context, sg::mpi::gather(context, score / out_degree, from), to);
    const double stranded = sum_over_ranks(sg::item(context, sg::sum(sg::where(out_degree == 0, score, 0))));
    const auto next = sg::eval(context, damping * followed + (1 - damping + damping * stranded) * even_share);
    const double change = sum_over_ranks(sg::item(context, sg::sum(sg::abs(next - score))));
    score = next;
    if (change < tolerance) break;
  }
  return sg::to_vector(score);
}

struct Scored {
  std::int64_t id = 0;
  /// Negative for a place that no node fills.
  double score = -1;
};

void keep_best(std::vector<Scored>& nodes) {
  std::ranges::sort(nodes, [](Scored a, Scored b) { return a.score != b.score ? a.score > b.score : a.id < b.id; });
  nodes.resize(shown);
}

void print_best(const sg::mpi::Communicator& world, const std::vector<std::int64_t>& ids,
                const std::vector<double>& scores) {
  std::vector<Scored> own(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) own[i] = {ids[i], scores[i]};
  keep_best(own);
  std::vector<Scored> best(world.rank() == 0 ? shown * static_cast<std::size_t>(world.size()) : 0);
  constexpr int bytes = shown * sizeof(Scored);
  MPI_Gather(own.data(), bytes, MPI_BYTE, best.data(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  keep_best(best);
  std::cout << std::fixed << std::setprecision(6);
  for (const Scored& node : best) {
    if (node.score >= 0) std::cout << node.id << ' ' << node.score << '\n';
  }
}

/// Bad input stops all ranks, and one of them says why.
std::optional<examples::EdgeList> read_input(const sg::mpi::Communicator& world, const examples::Arguments& arguments) {
  try {
    auto edges = world.together([&] {
      examples::require(arguments.size() == 1, "usage: pagerank_mpi FILE");
      return examples::read_edge_share(arguments[0], world.rank(), world.size());
    });
    if (sum_over_ranks(static_cast<double>(edges.from.size())) > 0) return edges;
    if (world.rank() == 0) std::cerr << arguments[0] << ": it has no edges\n";
  } catch (const sg::Error& error) {
    if (world.rank() == 0) std::cerr << error.what() << '\n';
  }
  return std::nullopt;
}

int pagerank_mpi(int argc, char** argv) {
  const sg::mpi::Communicator world(MPI_COMM_WORLD);
  const auto edges = read_input(world, {argv + 1, argv + argc});
  if (!edges) return EXIT_FAILURE;
  const examples::GraphShare graph = examples::number_nodes(world, *edges);
  print_best(world, graph.ids, scores_of(graph));
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  setenv("KOKKOS_DISABLE_WARNINGS", "1", /*replace=*/0);
  return examples::run_with_mpi(argc, argv, pagerank_mpi);
}
