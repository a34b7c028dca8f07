// The neo-Hookean energy of a mesh of tetrahedra, in two spellings.
#pragma once

#include "programs/solid.hpp"

namespace bench {

inline constexpr auto energy_by_rowwise = [](const Solid& solid, const auto& x) {
  const auto density = [m = solid.material](auto q, auto rest) {
    const auto f = sg::matmul(rest, sg::matrix(q[1] - q[0], q[2] - q[0], q[3] - q[0]));
    const auto l = sg::log(sg::det(f));
    return m.mu / 2 * (sg::sum(f * f) - 3.0) - m.mu * l + m.lambda / 2 * l * l;
  };
  return sg::sum(solid.volume * sg::rowwise(density, sg::gather(x, solid.corners), solid.rest));
};

inline constexpr auto energy_by_operators = [](const Solid& solid, const auto& x) {
  const auto q = sg::gather(x, solid.corners);
  const auto edge = [&](int corner) { return sg::select<1>(q, corner) - sg::select<1>(q, 0); };
  const auto edges = sg::stack<1>(edge(1), edge(2), edge(3));
  const auto f = sg::sum<2>(sg::expand_dims<3>(solid.rest) * sg::expand_dims<1>(edges));

  const auto at = [&](int i, int j) { return sg::select<1>(sg::select<1>(f, i), j); };
  const auto l = sg::log(at(0, 0) * (at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1)) +
                         at(0, 1) * (at(1, 2) * at(2, 0) - at(1, 0) * at(2, 2)) +
                         at(0, 2) * (at(1, 0) * at(2, 1) - at(1, 1) * at(2, 0)));
  const Material& m = solid.material;
  const auto density = m.mu / 2 * (sg::sum<1>(sg::sum<2>(f * f)) - 3.0) - m.mu * l + m.lambda / 2 * l * l;
  return sg::sum(solid.volume * density);
};

}  // namespace bench
