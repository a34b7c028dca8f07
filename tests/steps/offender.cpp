// Repeats each thing that the observer must notice, in a region of that name.

#include <Kokkos_Core.hpp>
#include <segue/core/kokkos.hpp>

struct Idle {
  KOKKOS_FUNCTION void operator()(int /*position*/) const {}
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto repeat = [](const char* region, const auto& action) {
    for (int run = 0; run < 10; ++run) {
      Kokkos::Profiling::pushRegion(region);
      action();
      Kokkos::Profiling::popRegion();
    }
  };
  const Kokkos::DefaultExecutionSpace instance;
  const Kokkos::View<int*> from("from", 1);
  const Kokkos::View<int*> to("to", 1);
  const Kokkos::View<char*> temporary("segue::pieces", 1000);
  repeat("nothing", [] {});
  repeat("allocation", [] { return Kokkos::View<int*>("temporary", 1); });
  repeat("fence", [&] { segue::detail::fence(instance); });
  repeat("launch", [&] { Kokkos::parallel_for(1, Idle{}); });
  repeat("copy", [&] { Kokkos::deep_copy(instance, to, from); });
}
