// A matrix product, which needs segue::matmul and so Eigen.
#include <iostream>
#include <segue/matmul.hpp>
#include <segue/segue.hpp>
#include <vector>

namespace sg = segue;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const auto a = sg::tensor<float>({{1, 2, 3}, {4, 5, 6}});
    const auto b = sg::tensor<float>({{1, 0}, {0, 1}, {2, -1}});
    if (sg::to_vector(sg::matmul(a, b)) != std::vector<float>{7, -1, 16, -1}) {
      std::cerr << "wrong product\n";
      return 1;
    }
  } catch (const sg::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
