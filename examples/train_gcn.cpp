// train_gcn [FOLDER [SEED]]: classifies papers with the graph convolutional network of gcn.hpp.
#include <iostream>

#include "gcn.hpp"

namespace {

namespace gcn = examples::gcn;

struct OneProcess {
  static gcn::Pattern links(const examples::CitationShare& share) {
    return gcn::pattern_of(share.links, share.papers(), share.papers());
  }
  static auto own_papers(const auto& all) { return all; }
  static auto own_words(const auto& all) { return all; }
  static auto replicated(const auto& weights) { return weights; }
  static auto total(const auto& part) { return part; }
};

void train_gcn(const examples::Arguments& arguments) {
  const sg::Context context(Kokkos::DefaultExecutionSpace{}, sg::deferred);
  gcn::train(OneProcess{}, context, gcn::Task("train_gcn", arguments, 0, 1), std::cout);
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, train_gcn); }
