// The Lennard-Jones potential's constants. They are run-time values, so that neither side can fold them away.
#pragma once

#include "worker/protocol.hpp"

namespace bench {

struct Potential {
  double box;
  double cutoff2;
  double eps;
  double sigma;
};

inline Potential load_potential(const Problem& problem) {
  const auto values = problem.inputs.at("potential").values<double>();
  return {values[0], values[1], values[2], values[3]};
}

}  // namespace bench
