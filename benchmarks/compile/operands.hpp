#pragma once

#include <cstdint>

#include <segue/segue.hpp>

namespace bench {

using Matrix = segue::Tensor<float, segue::Shape<segue::dyn, segue::dyn>>;
using Vector = segue::Tensor<float, segue::Shape<segue::dyn>>;
using Indices = segue::Tensor<std::int32_t, segue::Shape<segue::dyn>>;
using Plan = segue::Segments<Kokkos::DefaultExecutionSpace::memory_space>;

}  // namespace bench
