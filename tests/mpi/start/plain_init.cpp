// Starts MPI with no thread level, which segue must accept. The last rank then starts Kokkos too late.

#include <cstdlib>
#include <iostream>
#include <optional>
#include <segue/mpi.hpp>
#include <string>

namespace sg = segue;

namespace {

template <class Action>
bool blames_kokkos_on(int rank, const Action& action) {
  try {
    action();
  } catch (const sg::Error& error) {
    const std::string message = error.what();
    std::cout << message << '\n';
    return message.find("on rank " + std::to_string(rank)) != std::string::npos &&
           message.find("Kokkos::initialize") != std::string::npos;
  }
  return false;
}

bool recovers_from_a_late_start(int argc, char** argv) {
  const sg::mpi::Communicator comm(MPI_COMM_WORLD);
  const sg::mpi::Rows rows(comm, 1);
  const int last = comm.size() - 1;
  const auto ids = sg::arange(1);
  const auto count = [&] { return sg::mpi::bincount(comm, ids, sg::index_t{1}); };

  std::optional<Kokkos::ScopeGuard> kokkos;
  if (comm.rank() != last) kokkos.emplace(argc, argv);
  const bool route_fails = blames_kokkos_on(last, [&] { sg::mpi::route(rows, ids); });
  const bool count_fails = blames_kokkos_on(last, count);
  if (comm.rank() == last) kokkos.emplace(argc, argv);
  return sg::to_vector(count()).front() == comm.size() && route_fails && count_fails;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const bool has_passed = recovers_from_a_late_start(argc, argv);
  MPI_Finalize();
  return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
