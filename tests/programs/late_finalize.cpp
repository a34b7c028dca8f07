// Kokkos is finalised after main has returned, when a device's cache must still be there to be emptied.

#include <segue/segue.hpp>

#include <cstdlib>

int main(int argc, char** argv) {
  Kokkos::initialize(argc, argv);
  if (std::atexit([] { Kokkos::finalize(); }) != 0) return EXIT_FAILURE;
  return segue::item(segue::sum(segue::eval(segue::arange(4)))) == 6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
