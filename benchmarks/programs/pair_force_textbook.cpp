// The Lennard-Jones force as the gradient of the energy in plain operators.
#include "programs/fluid.hpp"
#include "programs/textbook_force.hpp"

using namespace bench;

namespace {

Calls pair_force(const Problem& problem) {
  return on_ids([fluid = load_fluid(problem)] {
    const Potential& p = fluid.potential;
    return sg::eval(textbook_force(fluid.x, fluid.i, fluid.j, p.box, p.cutoff2, p.eps, p.sigma));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"pair_force", &pair_force}}); }
