// The Lennard-Jones force, derived by hand, as a function of one pair.
#include "programs/fluid.hpp"

using namespace bench;

namespace {

Calls pair_force(const Problem& problem) {
  const Fluid fluid = load_fluid(problem);
  const auto plan = sg::segments(fluid.i, problem.size);
  const auto force = [p = fluid.potential](auto raw) {
    const auto d = raw - p.box * sg::round(raw / p.box);
    const auto r2 = sg::sum(d * d);
    const auto inverse_r2 = 1.0 / r2;
    const auto s2 = p.sigma * p.sigma * inverse_r2;
    const auto s6 = s2 * s2 * s2;
    return d * sg::where(r2 < p.cutoff2, 48.0 * p.eps * s6 * (s6 - 0.5) * inverse_r2, 0.0);
  };
  return {{"plan", timed([=] {
             const auto raw = sg::gather(fluid.x, fluid.i) - sg::gather(fluid.x, fluid.j);
             return sg::eval(sg::segment_sum(sg::rowwise(force, raw), plan));
           })}};
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"pair_force", &pair_force}}); }
