// Every kind of call throws, and names the cause, before Kokkos::initialize and after Kokkos::finalize.

#include <segue/segue.hpp>

#include <cstdlib>
#include <iostream>
#include <string_view>

namespace {

template <class Action>
bool names_the_cause(const Action& action) {
  try {
    action();
  } catch (const segue::Error& error) {
    return std::string_view(error.what()).find("Kokkos is not initialized") != std::string_view::npos;
  }
  return false;
}

bool all_calls_throw() {
  namespace sg = segue;
  const auto ids = sg::arange<int>(3);
  return names_the_cause([] { sg::tensor<float>({1, 2}); }) &&
         names_the_cause([] { sg::Tensor<float, sg::Shape<sg::dyn>>(sg::shape(2)).size(); }) &&
         names_the_cause([&] { sg::eval(ids); }) && names_the_cause([&] { sg::to_vector(ids); }) &&
         names_the_cause([&] { std::cout << ids; }) && names_the_cause([&] { sg::segment_sum(ids, ids); }) &&
         names_the_cause([&] { sg::segments(ids, 3); });
}

}  // namespace

int main(int argc, char** argv) {
  const bool throws_before = all_calls_throw();
  Kokkos::initialize(argc, argv);
  Kokkos::finalize();
  return throws_before && all_calls_throw() ? EXIT_SUCCESS : EXIT_FAILURE;
}
