// Atoms in a periodic cube, and the pairs of them that are close enough to interact.
#pragma once

#include <cmath>
#include <segue/segue.hpp>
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

/// Pair `k` is the atoms `i[k]` and `j[k]`. Each pair is listed once, in order of `i`.
struct AtomPairs {
  sg::Tensor<sg::index_t, sg::Shape<sg::dyn>> i, j;

  sg::index_t count() const { return i.size(); }
};

/// Pairs that serve many steps. A gather by a plan checks nothing, and its gradient sorts nothing.
struct PlannedPairs {
  sg::Segments<> i, j;

  PlannedPairs(const AtomPairs& pairs, const Atoms& atoms)
      : i(sg::segments(pairs.i, atoms.count())), j(sg::unsorted_segments(pairs.j, atoms.count())) {}
};

/// The pairs whose nearest images are closer than `reach`. It tries every pair, which suits a few thousand atoms.
inline AtomPairs pairs_by_trying_all(const Atoms& atoms, double reach) {
  const std::vector<double> coordinates = sg::to_vector(atoms.positions);
  const auto squared_distance = [&](sg::index_t a, sg::index_t b) {
    double total = 0;
    for (sg::index_t axis = 0; axis < 3; ++axis) {
      const double raw = at(coordinates, 3 * a + axis) - at(coordinates, 3 * b + axis);
      const double nearest = raw - atoms.box * std::round(raw / atoms.box);
      total += nearest * nearest;
    }
    return total;
  };
  std::vector<sg::index_t> i, j;
  for (sg::index_t a = 0; a < atoms.count(); ++a) {
    for (sg::index_t b = a + 1; b < atoms.count(); ++b) {
      if (squared_distance(a, b) < reach * reach) {
        i.push_back(a);
        j.push_back(b);
      }
    }
  }
  return {upload(i), upload(j)};
}

}  // namespace examples
