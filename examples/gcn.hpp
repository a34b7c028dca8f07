// The graph convolutional network of Kipf and Welling (2017), and its training. A `Place` says where the other papers
// are: train_gcn.cpp has them all, and mpi/train_gcn_mpi.cpp asks other ranks.
#pragma once

#include <cmath>
#include <cstdint>
#include <iomanip>
#include <ostream>
#include <random>
#include <segue/matmul.hpp>
#include <string>
#include <utility>

#include "citation_share.hpp"
#include "program.hpp"

namespace examples::gcn {

using Indices = sg::Tensor<std::int32_t, sg::Shape<sg::dyn>>;
using Vector = sg::Tensor<float, sg::Shape<sg::dyn>>;
using Matrix = sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>>;

inline constexpr sg::index_t hidden_units = 16;
inline constexpr float dropout_rate = 0.5F;
inline constexpr float weight_decay = 5e-4F;
inline constexpr double learning_rate = 0.01;
inline constexpr int epochs = 200;

/// The places of a sparse matrix's entries. The plan of its columns serves the backward pass.
struct Pattern {
  sg::Segments<> rows;
  sg::Segments<> columns;

  auto at_columns(const auto& dense) const { return sg::gather(dense, columns); }
};

auto times(const auto& pattern, const auto& values, const auto& dense) {
  return sg::segment_sum(pattern.at_columns(dense) * sg::expand_dims<1>(values), pattern.rows);
}

inline Pattern pattern_of(const Entries& entries, sg::index_t rows, sg::index_t columns) {
  return {sg::unsorted_segments(upload(entries.rows), rows), sg::unsorted_segments(upload(entries.columns), columns)};
}

auto dropout(const auto& e, const auto& noise, float rate) { return sg::where(noise < rate, 0, e / (1 - rate)); }

template <class Place>
class Network {
 public:
  Network(const Place& place, const CitationShare& share)
      : place_(&place),
        links_(place.links(share)),
        words_(pattern_of(share.words, share.papers(), share.vocabulary)),
        word_shares_(sg::eval(1 / sg::cast<float>(sg::gather(words_.rows.counts(), words_.rows)))),
        all_words_(share.all_words),
        all_papers_(share.all_papers) {
    const auto scale = sg::rsqrt(sg::cast<float>(links_.rows.counts()));
    link_weights_ = sg::eval(sg::gather(scale, links_.rows) * links_.at_columns(scale));
  }

  auto logits(const auto& w1, const auto& w2, float rate, std::uint64_t seed) const {
    const auto word_noise = place_->own_words(sg::random_uniform<float>(sg::shape(all_words_), seed));
    const auto paper_noise =
        place_->own_papers(sg::random_uniform<float>(sg::shape(all_papers_, hidden_units), seed + 1));
    const auto features = times(words_, dropout(word_shares_, word_noise, rate), w1);
    const auto hidden = sg::relu(times(links_, link_weights_, features));
    return times(links_, link_weights_, sg::matmul(dropout(hidden, paper_noise, rate), w2));
  }

 private:
  const Place* place_;
  decltype(std::declval<Place>().links(std::declval<CitationShare>())) links_;
  Pattern words_;
  Vector link_weights_;
  Vector word_shares_;
  sg::index_t all_words_;
  sg::index_t all_papers_;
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

/// What the command line `[FOLDER [SEED]]` asks for, for one of some processes.
struct Task {
  Task(const std::string& program, const Arguments& arguments, int part, int parts)
      : seed(seed_in(program, arguments)),
        is_made_up(arguments.empty()),
        share(is_made_up ? made_up_citations() : read_citations(arguments[0]), part, parts) {}

  std::uint64_t seed;
  bool is_made_up;
  CitationShare share;

 private:
  static std::uint64_t seed_in(const std::string& program, const Arguments& arguments) {
    require(arguments.size() <= 2, "usage: " + program + " [FOLDER [SEED]]");
    return arguments.size() == 2 ? parse_seed(arguments[1]) : 1;
  }
};

template <class Place>
void train(const Place& place, const sg::Context<>& context, const Task& task, std::ostream& log) {
  const CitationShare& share = task.share;
  std::mt19937_64 seeds(task.seed);
  const Network network(place, share);
  const Indices labels = upload(share.labels);
  const Indices known = upload(share.train.papers);
  const sg::index_t cells = share.papers() * share.classes;
  const auto known_cells =
      sg::cast<sg::index_t>(known) * share.classes + sg::cast<sg::index_t>(sg::gather(labels, known));
  const auto answers = sg::unsorted_segments(known_cells, cells);

  const Weights first(share.vocabulary, hidden_units, seeds());
  const Weights second(hidden_units, share.classes, seeds());
  const auto w1 = sg::variable<"w1">(first.values);
  const auto w2 = sg::variable<"w2">(second.values);
  const auto step = [&](int epoch) {
    const Region region("step");
    const auto logits = network.logits(place.replicated(w1), place.replicated(w2), dropout_rate, seeds());
    const auto of_answers = sg::gather(sg::reshape(sg::log_softmax<1>(logits), sg::shape(cells)), answers);
    const auto loss = weight_decay / 2 * sg::sum(sg::square(w1)) - place.total(sg::sum(of_answers)) / share.train.total;
    const auto [value, by_w1, by_w2] = sg::eval(context, loss, sg::vjp<"w1", "w2">(loss, 1.0F));
    first.learn(context, by_w1, epoch);
    second.learn(context, by_w2, epoch);
    return value;
  };
  const auto accuracy = [&](const Split& split) {
    const auto guesses = sg::cast<std::int32_t>(sg::argmax<1>(network.logits(first.values, second.values, 0, 0)));
    const auto hits = sg::sum(sg::cast<double>(sg::gather(guesses == labels, upload(split.papers))));
    return sg::item(context, place.total(hits) / split.total);
  };

  log << std::fixed;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const auto loss = step(epoch);
    if (epoch == 1 || epoch % 20 == 0) {
      log << "epoch " << std::setw(3) << epoch << "  loss " << std::setprecision(6) << sg::item(context, loss)
          << "  validation accuracy " << std::setprecision(3) << accuracy(share.validation) << '\n';
    }
  }
  const double score = accuracy(share.test);
  require(!task.is_made_up || score > 0.9, "the network has not learnt the made-up classes");
  log << "test accuracy " << score << '\n';
}

}  // namespace examples::gcn
