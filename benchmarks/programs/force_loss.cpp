// The gradient of the force's mean squared error by epsilon and sigma, which is a second derivative of the energy.
#include "programs/fluid.hpp"
#include "programs/textbook_force.hpp"

using namespace bench;

namespace {

Calls force_loss(const Problem& problem) {
  return on_ids([fluid = load_fluid(problem), target = load_triples(problem, "target")] {
    const Potential& p = fluid.potential;
    const auto loss = textbook_loss(fluid.x, fluid.i, fluid.j, p.box, p.cutoff2, p.eps, p.sigma, target);
    return sg::eval(sg::vjp<"eps", "sigma">(loss, 1.0));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"force_loss", &force_loss}}); }
