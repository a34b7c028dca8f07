// pagerank FILE: prints the ten highest ranks of an edge list as `id score`.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <segue/segue.hpp>
#include <vector>

#include "graph.hpp"
#include "program.hpp"

namespace {

using examples::at;

constexpr double damping = 0.85;
constexpr double tolerance = 1e-12;
// The change shrinks by the damping at every step, so this many always reach the tolerance.
constexpr int max_steps = 200;

std::vector<double> ranks_of(const examples::Graph& graph) {
  const sg::index_t n = graph.node_count();
  const double even_share = 1.0 / static_cast<double>(n);
  const auto src = examples::upload(graph.src);
  const auto incoming = sg::unsorted_segments(examples::upload(graph.dst), n);
  const auto out_degree = sg::eval(sg::cast<double>(sg::bincount(src, n)));

  const sg::Context context;
  auto rank = sg::eval(context, sg::full(sg::shape(n), even_share));
  for (int step = 0; step < max_steps; ++step) {
    const examples::Region region("step");
    const auto followed = sg::segment_sum(sg::gather(rank / out_degree, src), incoming);
    const double stranded = sg::item(context, sg::sum(sg::where(out_degree == 0, rank, 0)));
    const auto next = sg::eval(context, damping * followed + (1 - damping + damping * stranded) * even_share);
    const double change = sg::item(context, sg::sum(sg::abs(next - rank)));
    rank = next;
    if (change < tolerance) break;
  }
  return sg::to_vector(rank);
}

/// The ranks are right if one more step, in plain loops, leaves them where they are.
void check(const examples::Graph& graph, const std::vector<double>& rank) {
  std::vector<double> out_degree(rank.size());
  for (const sg::index_t node : graph.src) ++at(out_degree, node);
  double spread = 1 - damping;
  for (sg::index_t node = 0; node < graph.node_count(); ++node) {
    if (at(out_degree, node) == 0) spread += damping * at(rank, node);
  }
  std::vector<double> next(rank.size(), spread / static_cast<double>(rank.size()));
  for (sg::index_t edge = 0; edge < graph.edge_count(); ++edge) {
    const sg::index_t from = at(graph.src, edge);
    at(next, at(graph.dst, edge)) += damping * at(rank, from) / at(out_degree, from);
  }
  examples::require(examples::are_close(rank, next, 1e-10), "the ranks are not a fixed point");
}

void pagerank(const examples::Arguments& arguments) {
  examples::require(arguments.size() == 1, "usage: pagerank FILE");
  const examples::Graph graph = examples::read_graph(arguments[0]);
  const std::vector<double> rank = ranks_of(graph);
  check(graph, rank);

  std::vector<std::size_t> order(rank.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order,
                    [&](std::size_t a, std::size_t b) { return rank[a] != rank[b] ? rank[a] > rank[b] : a < b; });
  order.resize(std::min<std::size_t>(order.size(), 10));
  std::cout << std::fixed << std::setprecision(6);
  for (const std::size_t node : order) std::cout << graph.ids[node] << ' ' << rank[node] << '\n';
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, pagerank); }
