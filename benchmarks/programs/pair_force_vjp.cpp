// The Lennard-Jones force as the gradient of a function of one pair.
#include "programs/fluid.hpp"

using namespace bench;

namespace {

Calls pair_force(const Problem& problem) {
  const Fluid fluid = load_fluid(problem);
  // Each pair is listed twice, so the usual factor 4 is a 2.
  const auto half_energy = [p = fluid.potential](auto raw) {
    const auto d = raw - p.box * sg::round(raw / p.box);
    const auto r2 = sg::sum(d * d);
    const auto s2 = p.sigma * p.sigma / r2;
    const auto s6 = s2 * s2 * s2;
    return sg::where(r2 < p.cutoff2, 2.0 * p.eps * s6 * (s6 - 1.0), 0.0);
  };
  return on_ids([=] {
    const auto x = sg::variable<"x">(fluid.x);
    const auto energy = sg::sum(sg::rowwise(half_energy, sg::gather(x, fluid.i) - sg::gather(x, fluid.j)));
    return sg::eval(sg::vjp<"x">(energy, -1.0));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"pair_force", &pair_force}}); }
