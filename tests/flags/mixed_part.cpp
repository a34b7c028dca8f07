// Compiled once for each of several processors, without optimisation, and linked into one program.

#include <segue/segue.hpp>
#include <vector>

#include "mixed_part.hpp"

namespace sg = segue;

namespace PART {

std::vector<float> results(const Values& values, const sg::Segments<Kokkos::HostSpace>& plan) {
  const auto x = sg::variable<"x">(values);
  const auto halves = sg::cast<float>(sg::cast<sg::float16>(x * 0.5F) + sg::float16(0.25));
  const auto layer = sg::segment_max(sg::floor(sg::gather(halves, plan.ids())), plan);
  const auto gradient = sg::vjp<"x">(sg::segment_mean(x * x, plan), layer);
  return sg::to_vector(sg::concat(gradient, sg::cast<float>(sg::histogram(x, 0, 8, 2))));
}

}  // namespace PART
