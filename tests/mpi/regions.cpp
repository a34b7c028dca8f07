#include <string>
#include <vector>

#include "support/recorder.hpp"
#include "world.hpp"

namespace world {

TEST_CASE("each collective call is one profiling region") {
  const sg::mpi::Communicator comm(MPI_COMM_WORLD);
  const sg::mpi::Rows rows(comm, 2);
  const auto ids = vector_of(Ids{1, 0});
  const auto x = matrix_of(2, 1, std::vector<float>{1, 2});
  const support::Recording recording = support::record([&] {
    const auto route = sg::mpi::route(rows, ids);
    sg::mpi::segment_sum(sg::mpi::gather(x, route), route);
    sg::mpi::bincount(comm, ids, index_t{2});
  });
  CHECK(recording.regions == std::vector<std::string>{"segue::mpi::route", "segue::mpi::gather",
                                                      "segue::mpi::segment_sum", "segue::mpi::bincount"});
  CHECK(recording.open_regions == 0);
}

}  // namespace world
