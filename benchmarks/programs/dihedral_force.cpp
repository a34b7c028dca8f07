// The force of a harmonic energy of dihedral angles, as the gradient of a function of one angle.
#include <cstdint>

#include "worker/segue_side.hpp"

using namespace bench;

namespace {

Calls dihedral_force(const Problem& problem) {
  const sg::Tensor<double, sg::Shape<sg::dyn, 3>> positions = load<double, 2>(problem, "x");
  const sg::Tensor<std::int32_t, sg::Shape<sg::dyn, 4>> atoms = load<std::int32_t, 2>(problem, "atoms");
  const auto stiffnesses = load<double, 1>(problem, "stiffness");
  const auto rest_angles = load<double, 1>(problem, "rest");
  const auto angle_energy = [](const auto& q, const auto& stiffness, const auto& rest) {
    const auto first = q[1] - q[0], axis = q[2] - q[1], last = q[3] - q[2];
    const auto m = sg::cross(first, axis), n = sg::cross(axis, last);
    const auto angle = sg::atan2(sg::norm(axis) * sg::dot(first, n), sg::dot(m, n));
    return stiffness / 2.0 * sg::square(angle - rest);
  };
  return on_ids([=] {
    const auto x = sg::variable<"x">(positions);
    const auto energy = sg::sum(sg::rowwise(angle_energy, sg::gather(x, atoms), stiffnesses, rest_angles));
    return sg::eval(sg::vjp<"x">(energy, -1.0));
  });
}

}  // namespace

int main(int argc, char** argv) { return serve_segue(argc, argv, {{"dihedral_force", &dihedral_force}}); }
