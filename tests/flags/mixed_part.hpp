#pragma once

#include <segue/core/tensor.hpp>
#include <segue/ops/plan.hpp>
#include <vector>

using Values = segue::Tensor<float, segue::Shape<segue::dyn>, Kokkos::HostSpace>;

// Tensors and plans pass between files that were compiled for different processors.
namespace for_avx2 {
std::vector<float> results(const Values& values, const segue::Segments<Kokkos::HostSpace>& plan);
}
namespace for_avx {
std::vector<float> results(const Values& values, const segue::Segments<Kokkos::HostSpace>& plan);
}
namespace for_any {
std::vector<float> results(const Values& values, const segue::Segments<Kokkos::HostSpace>& plan);
}
