// train_embeddings FILE [SEED]: learns node embeddings by link prediction, with one graph layer and sparse updates.
#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <iostream>
#include <segue/segue.hpp>
#include <span>
#include <vector>

#include "graph.hpp"
#include "link_split.hpp"
#include "program.hpp"
#include "random.hpp"

namespace {

using examples::at;
using examples::Pair;
using examples::upload;
using Nodes = std::vector<sg::index_t>;

constexpr sg::index_t width = 32;
constexpr std::size_t batch_size = 512;
constexpr int epochs = 20;
constexpr float learning_rate = 0.5F;

class Model {
 public:
  Model(sg::index_t n, const std::vector<Pair>& edges, examples::Random& random)
      : table_(upload(random.values<float>(n * width, -0.15, 0.15), sg::shape(n, sg::fixed<width>))) {
    for (sg::index_t node = 0; node < n; ++node) neighbours_.push_back({node});
    for (const auto& [a, b] : edges) {
      at(neighbours_, a).push_back(b);
      at(neighbours_, b).push_back(a);
    }
  }

  /// The graph layer: a node's embedding is the mean of its own row and its neighbours'.
  auto embed(const Nodes& nodes) const {
    Nodes rows, lengths;
    for (const sg::index_t node : nodes) {
      const Nodes& around = at(neighbours_, node);
      rows.insert(rows.end(), around.begin(), around.end());
      lengths.push_back(std::ssize(around));
    }
    const auto bags = sg::segments_from_lengths(context_, upload(context_, lengths));
    return sg::sparse_segment_mean(sg::variable<"table">(table_), upload(context_, rows), bags);
  }

  /// The dot product of each pair's embeddings.
  std::vector<float> scores(const std::vector<Pair>& pairs) const {
    Nodes first, second;
    for (const auto& [a, b] : pairs) {
      first.push_back(a);
      second.push_back(b);
    }
    return sg::to_vector(sg::sum<1>(sg::eval(embed(first)) * sg::eval(embed(second))));
  }

  /// One step that ranks each edge above the pair of its first end and a random node. Returns the summed loss.
  float learn(std::span<const Pair> edges, examples::Random& random) {
    const examples::Region region("step");
    Nodes nodes;
    for (const Pair& edge : edges) nodes.push_back(edge.first);
    for (const Pair& edge : edges) nodes.push_back(edge.second);
    while (nodes.size() < 3 * edges.size()) nodes.push_back(random.below(std::ssize(neighbours_)));
    const auto layer = embed(nodes);

    const auto z = sg::variable<"z">(sg::eval(context_, layer));
    const auto part = [&, count = std::ssize(edges)](int i) { return sg::slice(z, i * count, (i + 1) * count); };
    const auto margin = sg::sum<1>(part(0) * (part(1) - part(2)));
    const auto loss = -sg::log(sg::sigmoid(margin));
    const float total = sg::item(context_, sg::sum(loss));

    // The chain rule in two parts, since the loss is dense in the layer and the layer is sparse in the table.
    const auto upstream = sg::eval(context_, sg::vjp<"z">(loss, sg::ones<float>(loss.shape())));
    const auto gradient = sg::sparse_vjp<"table">(context_, layer, upstream);
    sg::scatter_add(context_, table_, gradient.indices, -learning_rate * gradient.values);
    return total;
  }

 private:
  sg::Context<> context_;
  sg::Tensor<float, sg::Shape<sg::dyn, width>> table_;
  std::vector<Nodes> neighbours_;
};

void train_embeddings(const examples::Arguments& arguments) {
  examples::require(arguments.size() == 1 || arguments.size() == 2, "usage: train_embeddings FILE [SEED]");
  examples::Random random(arguments.size() == 2 ? examples::parse_seed(arguments[1]) : 1);
  const examples::Graph graph = examples::read_graph(arguments[0]);
  const examples::LinkSplit split = examples::split_links(graph, random);
  std::cout << graph.node_count() << " nodes, " << split.training.size() << " training edges, " << split.held_out.size()
            << " held out\n"
            << std::fixed << std::setprecision(3);

  Model model(graph.node_count(), split.training, random);
  const auto auc = [&] {
    return examples::area_under_curve(model.scores(split.held_out), model.scores(split.non_edges));
  };
  const double untrained = auc();

  std::vector<Pair> edges = split.training;
  for (const auto& [a, b] : split.training) edges.emplace_back(b, a);
  std::vector<double> losses;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    random.shuffle(edges);
    double loss = 0;
    for (std::size_t first = 0; first < edges.size(); first += batch_size) {
      loss += model.learn(std::span(edges).subspan(first, std::min(batch_size, edges.size() - first)), random);
    }
    losses.push_back(loss / static_cast<double>(edges.size()));
    std::cout << "epoch " << std::setw(2) << epoch << "  loss " << losses.back() << '\n' << std::flush;
  }
  examples::require(losses.back() < losses.front(), "training did not lower the loss");
  std::cout << "untrained AUC " << untrained << "\nheld-out AUC " << auc() << '\n';
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, train_embeddings); }
