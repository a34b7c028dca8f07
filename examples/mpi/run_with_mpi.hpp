// Starts MPI and Kokkos for a program whose ranks have threads.
#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <iostream>

namespace examples {

/// Returns the status that `body` gives for the arguments that MPI and Kokkos left. An exception ends its rank, and
/// with it the job.
inline int run_with_mpi(int argc, char** argv, int (*body)(int, char**)) {
  int provided = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = EXIT_FAILURE;
  if (provided >= MPI_THREAD_FUNNELED) {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = body(argc, argv);
  } else {
    std::cerr << "this MPI does not provide MPI_THREAD_FUNNELED\n";
  }
  MPI_Finalize();
  return status;
}

}  // namespace examples
