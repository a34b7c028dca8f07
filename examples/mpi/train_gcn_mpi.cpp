// mpiexec -n RANKS train_gcn_mpi [FOLDER [SEED]]: trains as train_gcn does, with a block of the papers on each rank.
#include <cstdlib>
#include <iostream>
#include <ostream>
#include <segue/mpi.hpp>

#include "../gcn.hpp"
#include "run_with_mpi.hpp"

namespace {

namespace gcn = examples::gcn;

/// The links that lead to this rank's papers, from those of any rank.
struct RoutedPattern {
  const sg::Context<>* context;
  sg::Segments<> rows;
  sg::mpi::Route<> columns;

  auto at_columns(const auto& dense) const { return sg::mpi::gather(*context, dense, columns); }
};

class OneRank {
 public:
  OneRank(const sg::mpi::Communicator& world, const sg::Context<>& context, const examples::CitationShare& share)
      : context_(&context), papers_(world, share.papers()), word_positions_(examples::upload(share.word_positions)) {}

  RoutedPattern links(const examples::CitationShare& share) const {
    return {context_, sg::unsorted_segments(examples::upload(share.links.rows), share.papers()),
            sg::mpi::route(papers_, examples::upload(share.links.columns))};
  }
  // The noise for all papers or words is lazy, so only this rank's is ever computed.
  auto own_papers(const auto& all) const { return sg::slice(all, papers_.first(), papers_.first() + papers_.count()); }
  auto own_words(const auto& all) const { return sg::gather(all, word_positions_); }
  auto replicated(const auto& weights) const { return sg::mpi::replicated(papers_.communicator(), weights); }
  auto total(const auto& part) const { return sg::mpi::sum(*context_, papers_.communicator(), part); }

 private:
  const sg::Context<>* context_;
  sg::mpi::Rows papers_;
  sg::Tensor<sg::index_t, sg::Shape<sg::dyn>> word_positions_;
};

int train_gcn_mpi(int argc, char** argv) {
  const sg::mpi::Communicator world(MPI_COMM_WORLD);
  std::ostream nowhere(nullptr);
  try {
    world.together([&] {
      const gcn::Task task("train_gcn_mpi", {argv + 1, argv + argc}, world.rank(), world.size());
      const sg::Context context;
      gcn::train(OneRank(world, context, task.share), context, task, world.rank() == 0 ? std::cout : nowhere);
    });
    return EXIT_SUCCESS;
  } catch (const sg::Error& error) {
    if (world.rank() == 0) std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

}  // namespace

int main(int argc, char** argv) {
  setenv("KOKKOS_DISABLE_WARNINGS", "1", /*replace=*/0);
  return examples::run_with_mpi(argc, argv, train_gcn_mpi);
}
