// train_gcn [FOLDER [SEED]]: classifies papers with the graph convolutional network of Kipf and Welling (2017).
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <random>
#include <segue/matmul.hpp>

#include "citations.hpp"
#include "program.hpp"

namespace {

using examples::upload;
using Indices = sg::Tensor<std::int32_t, sg::Shape<sg::dyn>>;
using Vector = sg::Tensor<float, sg::Shape<sg::dyn>>;
using Matrix = sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>>;

constexpr sg::index_t hidden_units = 16;
constexpr float dropout_rate = 0.5F;
constexpr float weight_decay = 5e-4F;
constexpr double learning_rate = 0.01;
constexpr int epochs = 200;

/// The places of a sparse matrix's entries. The plan of its columns serves the backward pass.
struct Pattern {
  sg::Segments<> rows;
  sg::Segments<> columns;

  auto times(const auto& values, const auto& dense) const {
    return sg::segment_sum(sg::gather(dense, columns) * sg::expand_dims<1>(values), rows);
  }
};

auto dropout(const auto& e, float rate, std::uint64_t seed) {
  return sg::where(sg::random_uniform<float>(e.shape(), seed) < rate, 0, e / (1 - rate));
}

class Network {
 public:
  explicit Network(const examples::Citations& data) {
    const auto papers = std::ssize(data.labels);
    const auto edges = upload(data.edges, sg::shape(data.edges.size() / 2, 2));
    const auto words = upload(data.words, sg::shape(data.words.size() / 2, 2));
    const auto column = [](const auto& pairs, int k) { return sg::select<1>(pairs, k); };
    const auto ends = [&](int first) {
      return sg::concat(column(edges, first), column(edges, 1 - first), sg::arange<std::int32_t>(papers));
    };

    links_ = {sg::unsorted_segments(ends(0), papers), sg::unsorted_segments(ends(1), papers)};
    const auto scale = sg::rsqrt(sg::cast<float>(links_.rows.counts()));
    link_weights_ = sg::eval(sg::gather(scale, links_.rows) * sg::gather(scale, links_.columns));

    const sg::index_t vocabulary = sg::item(sg::max(column(words, 1))) + 1;
    words_ = {sg::unsorted_segments(column(words, 0), papers), sg::unsorted_segments(column(words, 1), vocabulary)};
    word_shares_ = sg::eval(1 / sg::cast<float>(sg::gather(words_.rows.counts(), words_.rows)));
  }

  sg::index_t vocabulary() const { return words_.columns.segment_count(); }

  auto logits(const auto& w1, const auto& w2, float rate, std::uint64_t seed) const {
    const auto features = words_.times(dropout(word_shares_, rate, seed), w1);
    const auto hidden = sg::relu(links_.times(link_weights_, features));
    return links_.times(link_weights_, sg::matmul(dropout(hidden, rate, seed + 1), w2));
  }

 private:
  Pattern links_;
  Pattern words_;
  Vector link_weights_;
  Vector word_shares_;
};

/// Weights that start as Glorot's, and learn by Adam.
struct Weights {
  Matrix values;
  Matrix mean;
  Matrix mean_square;

  Weights(sg::index_t in, sg::index_t out, std::uint64_t seed)
      : values(sg::eval((2 * sg::random_uniform<float>(sg::shape(in, out), seed) - 1) *
                        std::sqrt(6.0 / static_cast<double>(in + out)))),
        mean(values.shape()),
        mean_square(values.shape()) {}

  void learn(const sg::Context<>& context, const Matrix& gradient, int step) const {
    const auto new_mean = 0.9 * mean + 0.1 * gradient;
    const auto new_square = 0.999 * mean_square + 0.001 * sg::square(gradient);
    const auto spread = sg::sqrt(new_square / (1 - std::pow(0.999, step))) + 1e-8;
    const auto new_values = values - learning_rate / (1 - std::pow(0.9, step)) * new_mean / spread;
    sg::assign(context, std::tuple(mean, mean_square, values), std::tuple(new_mean, new_square, new_values));
  }
};

void train_gcn(const examples::Arguments& arguments) {
  examples::require(arguments.size() <= 2, "usage: train_gcn [FOLDER [SEED]]");
  std::mt19937_64 seeds(arguments.size() == 2 ? examples::parse_seed(arguments[1]) : 1);
  const auto data = arguments.empty() ? examples::made_up_citations() : examples::read_citations(arguments[0]);
  const Network network(data);
  const Indices labels = upload(data.labels);
  const Indices train = upload(data.train);
  const Indices validation = upload(data.validation);
  const sg::index_t classes = sg::item(sg::max(labels)) + 1;
  const sg::index_t cells = labels.size() * classes;
  const auto train_cells = sg::cast<sg::index_t>(train) * classes + sg::cast<sg::index_t>(sg::gather(labels, train));
  const auto answers = sg::unsorted_segments(train_cells, cells);

  const sg::Context context(Kokkos::DefaultExecutionSpace{}, sg::deferred);
  const Weights first(network.vocabulary(), hidden_units, seeds());
  const Weights second(hidden_units, classes, seeds());
  const auto w1 = sg::variable<"w1">(first.values);
  const auto w2 = sg::variable<"w2">(second.values);
  const auto step = [&](int epoch) {
    const examples::Region region("step");
    const auto log_chances = sg::log_softmax<1>(network.logits(w1, w2, dropout_rate, seeds()));
    const auto of_answers = sg::gather(sg::reshape(log_chances, sg::shape(cells)), answers);
    const auto loss = weight_decay / 2 * sg::sum(sg::square(w1)) - sg::mean(of_answers);
    const auto [value, by_w1, by_w2] = sg::eval(context, loss, sg::vjp<"w1", "w2">(loss, 1.0F));
    first.learn(context, by_w1, epoch);
    second.learn(context, by_w2, epoch);
    return value;
  };
  const auto accuracy = [&](const Indices& papers) {
    const auto guesses = sg::cast<std::int32_t>(sg::argmax<1>(network.logits(w1, w2, 0, 0)));
    return sg::item(context, sg::mean(sg::cast<float>(sg::gather(guesses == labels, papers))));
  };

  std::cout << std::fixed;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const auto loss = step(epoch);
    if (epoch == 1 || epoch % 20 == 0) {
      std::cout << "epoch " << std::setw(3) << epoch << "  loss " << std::setprecision(6) << sg::item(context, loss)
                << "  validation accuracy " << std::setprecision(3) << accuracy(validation) << '\n';
    }
  }
  const float score = accuracy(upload(data.test));
  examples::require(!arguments.empty() || score > 0.9F, "the network has not learnt the made-up classes");
  std::cout << "test accuracy " << score << '\n';
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, train_gcn); }
