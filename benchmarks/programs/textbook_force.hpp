// The Lennard-Jones force and a loss on it in plain operators, with every value used as often as the formula uses it.
#pragma once

#include <segue/segue.hpp>

namespace bench {

namespace sg = segue;

// `eps` and `sigma` are numbers or expressions of rank 0. Each pair is listed twice, so the usual factor 4 is a 2.
auto textbook_force(const auto& positions, const auto& i, const auto& j, double box, double cutoff2, const auto& eps,
                    const auto& sigma) {
  const auto x = sg::variable<"x">(positions);
  const auto raw = sg::gather(x, i) - sg::gather(x, j);
  const auto d = raw - box * sg::round(raw / box);
  const auto r2 = sg::sum<1>(d * d);
  const auto s2 = sigma * sigma / r2;
  const auto s6 = s2 * s2 * s2;
  const auto energy = sg::sum(sg::where(r2 < cutoff2, 2.0 * eps * s6 * (s6 - 1.0), 0.0));
  return sg::vjp<"x">(energy, -1.0);
}

// The force's mean squared error, with the variables "eps" and "sigma".
auto textbook_loss(const auto& positions, const auto& i, const auto& j, double box, double cutoff2, double eps,
                   double sigma, const auto& target) {
  const auto force = textbook_force(positions, i, j, box, cutoff2, sg::variable<"eps">(sg::scalar(eps)),
                                    sg::variable<"sigma">(sg::scalar(sigma)));
  return sg::mean(sg::square(force - target));
}

}  // namespace bench
