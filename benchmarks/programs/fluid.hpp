// The inputs of the force programs, as segue's tensors.
#pragma once

#include <cstdint>
#include <string>

#include "programs/potential.hpp"
#include "worker/segue_side.hpp"

namespace bench {

using Triples = sg::Tensor<double, sg::Shape<sg::dyn, 3>>;
using Atoms = sg::Tensor<std::int32_t, sg::Shape<sg::dyn>>;

inline Triples load_triples(const Problem& problem, const std::string& name) {
  return sg::eval(sg::wrap(problem.inputs.at(name).values<double>().data(), sg::shape(problem.size, sg::fixed<3>)));
}

// The list has each pair in both directions, and is sorted by `i`.
struct Fluid {
  Potential potential;
  Triples x;
  Atoms i;
  Atoms j;
};

inline Fluid load_fluid(const Problem& problem) {
  return {load_potential(problem), load_triples(problem, "x"), load<std::int32_t, 1>(problem, "i"),
          load<std::int32_t, 1>(problem, "j")};
}

}  // namespace bench
