// A neo-Hookean material's Lamé constants. They are run-time values, so that neither side can fold them away.
#pragma once

#include "worker/protocol.hpp"

namespace bench {

struct Material {
  double mu;
  double lambda;
};

inline Material load_material(const Problem& problem) {
  const auto values = problem.inputs.at("material").values<double>();
  return {values[0], values[1]};
}

}  // namespace bench
