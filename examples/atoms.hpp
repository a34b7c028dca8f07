// Atoms in a periodic cube.
#pragma once

#include <segue/neighbours.hpp>
#include <vector>

#include "program.hpp"
#include "random.hpp"

namespace examples {

/// A position, velocity or force for each atom. The 3 is static, as `rowwise` requires of a row.
using Vectors = sg::Tensor<double, sg::Shape<sg::dyn, 3>>;

inline Vectors upload_vectors(const std::vector<double>& components) {
  return upload(components, sg::shape(components.size() / 3, sg::fixed<3>));
}

struct Atoms {
  /// These may lie outside the cube, which wraps round.
  Vectors positions;
  /// The side of the cube.
  double box;

  sg::index_t count() const { return positions.extent(0); }
};

using Pairs = sg::RadiusPairs<double, 3>;

inline Pairs pairs_within(const Atoms& atoms, double reach) {
  return sg::radius_pairs(atoms.positions, reach, sg::periodic(sg::full(sg::shape(3), atoms.box)), sg::each_pair_once);
}

/// 64 atoms in a cube of side 5. Each is a little off its site, since the forces in a perfect lattice cancel.
inline Atoms make_lattice(Random& random) {
  constexpr int sites_per_side = 4;
  constexpr double spacing = 1.25;
  constexpr double jitter = 0.15;
  std::vector<double> coordinates;
  for (int x = 0; x < sites_per_side; ++x) {
    for (int y = 0; y < sites_per_side; ++y) {
      for (int z = 0; z < sites_per_side; ++z) {
        for (const int site : {x, y, z}) coordinates.push_back(site * spacing + random.between(-jitter, jitter));
      }
    }
  }
  return {upload_vectors(coordinates), sites_per_side * spacing};
}

}  // namespace examples
