// Preloaded into a program, this makes its MPI one that has no support for threads.

#include <mpi.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own names.
int MPI_Init_thread(int* argc, char*** argv, int /*required*/, int* provided) {
  *provided = MPI_THREAD_SINGLE;
  return PMPI_Init(argc, argv);
}
