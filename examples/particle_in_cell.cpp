// particle_in_cell [FILE]: deposits charge on a periodic cubic grid with cloud-in-cell weights, reads the density back
// at each particle, and saves it for NumPy. All the data stays in the application's own Views.
#include <cmath>
#include <iostream>
#include <segue/npy.hpp>
#include <segue/segue.hpp>
#include <string>
#include <vector>

#include "program.hpp"
#include "random.hpp"

namespace {

using examples::at;

constexpr sg::index_t cells_per_side = 16;
constexpr sg::index_t cells = cells_per_side * cells_per_side * cells_per_side;
constexpr sg::index_t particles = 20'000;

template <class Data>
using Field = Kokkos::View<Data, Kokkos::LayoutLeft>;

/// Positions are in cell widths, and may lie outside the grid, which wraps round. Cells are numbered with z fastest.
struct Plasma {
  Field<double* [3]> position{"position", particles};
  Field<double*> charge{"charge", particles};
  Field<double*> density_at_particle{"density_at_particle", particles};
  Field<double*> density{"density", cells};
};

/// For each of a cube's 8 corners: `low[Axis]` or `high[Axis]`, by the face of that axis on which the corner lies.
template <int Axis, class Low, class High>
KOKKOS_FUNCTION auto at_corners(const Low& low, const High& high) {
  const auto a = low[Axis];
  const auto b = high[Axis];
  if constexpr (Axis == 0) {
    return sg::row(a, a, a, a, b, b, b, b);
  } else if constexpr (Axis == 1) {
    return sg::row(a, a, b, b, a, a, b, b);
  } else {
    return sg::row(a, b, a, b, a, b, a, b);
  }
}

// Structs, since nvcc allows no generic KOKKOS_LAMBDA.
struct CornerCells {
  sg::index_t side;

  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& position) const {
    const auto low = sg::mod(sg::cast<sg::index_t>(sg::floor(position)), side);
    const auto high = sg::mod(low + 1, side);
    return (at_corners<0>(low, high) * side + at_corners<1>(low, high)) * side + at_corners<2>(low, high);
  }
};

struct CornerWeights {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& position) const {
    const auto high = position - sg::floor(position);
    const auto low = 1.0 - high;
    return at_corners<0>(low, high) * at_corners<1>(low, high) * at_corners<2>(low, high);
  }
};

void deposit_and_gather(const Plasma& plasma) {
  const auto corners = sg::rowwise(CornerCells{cells_per_side}, plasma.position);
  const auto weights = sg::rowwise(CornerWeights{}, plasma.position);
  const auto density = sg::unsorted_segment_sum(sg::expand_dims<1>(plasma.charge) * weights, corners, cells);
  const auto at_particles = sg::sum<1>(sg::gather(density, corners) * weights);
  sg::assign(std::tuple(plasma.density, plasma.density_at_particle), std::tuple(density, at_particles));
}

void check(const Plasma& plasma) {
  const auto position = sg::to_vector(plasma.position);
  const auto charge = sg::to_vector(plasma.charge);
  const auto for_each_share = [&](const auto& use) {
    for (sg::index_t particle = 0; particle < particles; ++particle) {
      for (int corner = 0; corner < 8; ++corner) {
        sg::index_t cell = 0;
        double share = 1;
        for (int axis = 0; axis < 3; ++axis) {
          const double x = at(position, 3 * particle + axis);
          const double node = std::floor(x) + ((corner >> axis) & 1);
          const sg::index_t wrapped =
              (static_cast<sg::index_t>(node) % cells_per_side + cells_per_side) % cells_per_side;
          cell = cell * cells_per_side + wrapped;
          share *= 1 - std::abs(x - node);
        }
        use(particle, cell, share);
      }
    }
  };
  std::vector<double> density(cells);
  std::vector<double> sampled(particles);
  for_each_share([&](auto particle, auto cell, double share) { at(density, cell) += share * at(charge, particle); });
  for_each_share([&](auto particle, auto cell, double share) { at(sampled, particle) += share * at(density, cell); });
  examples::require(examples::are_close(sg::to_vector(plasma.density), density, 1e-10),
                    "the deposit disagrees with plain loops");
  examples::require(examples::are_close(sg::to_vector(plasma.density_at_particle), sampled, 1e-10),
                    "the gather disagrees with plain loops");
}

void particle_in_cell(const examples::Arguments& arguments) {
  examples::require(arguments.size() <= 1, "usage: particle_in_cell [FILE]");
  const std::string path = arguments.empty() ? "density.npy" : arguments[0];
  const Plasma plasma;
  examples::Random random(1);
  const auto coordinates = random.values<double>(3 * particles, -4, cells_per_side + 4);
  sg::assign(plasma.position, examples::upload(coordinates, sg::shape(particles, sg::fixed<3>)));
  sg::assign(plasma.charge, examples::upload(random.values<double>(particles, 0.5, 1.5)));

  deposit_and_gather(plasma);
  check(plasma);
  sg::save_npy(path, sg::reshape(plasma.density, sg::shape(cells_per_side, cells_per_side, cells_per_side)));
  std::cout << "charge of " << particles << " particles: " << sg::sum(plasma.charge) << '\n'
            << "charge in " << cells << " cells: " << sg::sum(plasma.density) << '\n'
            << "saved the density as " << path << '\n';
}

}  // namespace

int main(int argc, char** argv) { return examples::run(argc, argv, particle_in_cell); }
