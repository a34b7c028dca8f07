// Every rank runs every case. They use CHECK and never REQUIRE, which would leave the other ranks waiting.

#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>
#include <cstdlib>
#include <iostream>
#include <segue/core/error.hpp>
#include <segue/mpi/rows.hpp>

int main(int argc, char** argv) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) {
    std::cerr << "this MPI does not provide MPI_THREAD_FUNNELED\n";
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  // It outlives MPI_Finalize, as a variable of a user's main does.
  const segue::mpi::Rows survivor(MPI_COMM_WORLD, 1);
  const int status = [&] {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    return Catch::Session().run(argc, argv);
  }();
  MPI_Finalize();

  try {
    const segue::mpi::Communicator too_late(MPI_COMM_WORLD);
  } catch (const segue::Error&) {
    return status;
  }
  return EXIT_FAILURE;
}
