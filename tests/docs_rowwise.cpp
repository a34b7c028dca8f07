// The sample of docs/reference/rowwise.md.
#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>

#include "support/compare.hpp"

namespace sg = segue;

// nvcc takes no generic lambda in a kernel.
#ifndef KOKKOS_ENABLE_CUDA
TEST_CASE("docs: rowwise") {
  const double box = 10;
  const auto positions = sg::tensor<double>({{0, 0, 0.5}, {0, 0, 9.5}});
  const auto i = sg::tensor<int>({0});
  const auto j = sg::tensor<int>({1});
  auto pair_energy = [=](auto r) {  // r is one row of 3 numbers
    auto d = r - box * sg::round(r / box);
    auto r2 = sg::sum(d * d);  // one number
    auto s6 = 1.0 / (r2 * r2 * r2);
    return sg::where(r2 < 6.25, 4.0 * s6 * (s6 - 1.0), 0.0);
  };
  auto x = sg::variable<"x">(positions);  // [atoms, 3], with a static 3
  auto energy = sg::sum(sg::rowwise(pair_energy, sg::gather(x, i) - sg::gather(x, j)));
  auto forces = sg::vjp<"x">(energy, -1.0);
  CHECK(support::equals(energy, {0}));
  CHECK(support::equals(forces, {0, 0, 24, 0, 0, -24}));
}
#endif
