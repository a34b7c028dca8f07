// Derivatives of the energy of four points, derived by hand, and the loops that add them up at the points.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>

#include "programs/material.hpp"
#include "worker/protocol.hpp"
#include "worker/views.hpp"

namespace bench::four_body {

using Triples = Kokkos::View<double* [3]>;
using Quadruples = Kokkos::View<std::int32_t* [4]>;
using Numbers = Kokkos::View<double*>;

struct Vector {
  double x, y, z;

  Vector operator+(const Vector& b) const { return {x + b.x, y + b.y, z + b.z}; }
  Vector operator-(const Vector& b) const { return {x - b.x, y - b.y, z - b.z}; }
  Vector operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
};

using Matrix = std::array<Vector, 3>;
using AtPoints = std::array<Vector, 4>;

inline double dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

inline Vector cross(const Vector& a, const Vector& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline AtPoints read(const Triples& values, const Quadruples& points, std::size_t entry) {
  const auto at = [&](int k) {
    const std::int32_t point = points(entry, k);
    return Vector{values(point, 0), values(point, 1), values(point, 2)};
  };
  return {at(0), at(1), at(2), at(3)};
}

/// `sums` is a View or a ScatterView's access. Left to itself, g++ keeps calls in the formulas, which doubles the time.
template <class Sums, class Terms>
[[gnu::flatten]] void add(const Sums& sums, const Quadruples& points, std::size_t entry, const Terms& terms_of) {
  const AtPoints terms = terms_of(entry);
  for (std::size_t k = 0; k < 4; ++k) {
    const std::int32_t point = points(entry, k);
    sums(point, 0) += terms[k].x;
    sums(point, 1) += terms[k].y;
    sums(point, 2) += terms[k].z;
  }
}

/// The calls that add `terms(entry)` to the entry's four points, of `count` in all.
template <class Terms>
Calls sum_at_points(const Quadruples& points, std::size_t count, const Terms& terms) {
  if (Kokkos::DefaultExecutionSpace().concurrency() == 1) {
    const auto serially = [=] {
      Triples sums("sums", count);
      for (std::size_t entry = 0; entry < points.extent(0); ++entry) add(sums, points, entry, terms);
      return sums;
    };
    return {{"loop", timed(serially, DescribeView{})}};
  }
  // A simulation keeps the threads' copies from step to step, so allocating them is not timed.
  const auto through_copies = [=, kept = Kokkos::Experimental::ScatterView<double* [3]>("copies", count)] {
    Triples sums("sums", count);
    auto copies = kept;
    copies.reset();
    Kokkos::parallel_for("add", points.extent(0),
                         [=](std::size_t entry) { add(copies.access(), points, entry, terms); });
    Kokkos::Experimental::contribute(sums, copies);
    return sums;
  };
  return {{"ScatterView", timed(through_copies, DescribeView{})}};
}

struct Elements {
  Quadruples corners;
  Kokkos::View<double* [3][3]> rest;
  Numbers volume;

  explicit Elements(const Problem& problem)
      : corners(load_view<Quadruples>(problem, "corners")),
        rest(load_view<decltype(rest)>(problem, "rest")),
        volume(load_view<Numbers>(problem, "volume")) {}

  /// The derivative in space of a field that has these values at the nodes.
  Matrix slope(const Triples& field, std::size_t e) const {
    const AtPoints q = read(field, corners, e);
    const Vector a = q[1] - q[0], b = q[2] - q[0], c = q[3] - q[0];
    const auto row = [&](int i) { return a * rest(e, i, 0) + b * rest(e, i, 1) + c * rest(e, i, 2); };
    return {row(0), row(1), row(2)};
  }

  /// The transpose of `slope`, times the volume.
  AtPoints spread(const Matrix& stress, std::size_t e) const {
    const auto at = [&](int j) {
      return (stress[0] * rest(e, 0, j) + stress[1] * rest(e, 1, j) + stress[2] * rest(e, 2, j)) * volume(e);
    };
    const Vector a = at(0), b = at(1), c = at(2);
    return {(a + b + c) * -1, a, b, c};
  }
};

inline Matrix cofactors(const Matrix& f) { return {cross(f[1], f[2]), cross(f[2], f[0]), cross(f[0], f[1])}; }

/// The stress is `mu F + s C`, where `C` holds the cofactors of `F`, and `s = (lambda log J - mu) / J`.
inline Calls element_gradient(const Problem& problem) {
  const Elements elements(problem);
  const auto x = load_view<Triples>(problem, "x");
  return sum_at_points(elements.corners, x.extent(0), [=, m = load_material(problem)](std::size_t e) {
    const Matrix f = elements.slope(x, e);
    const Matrix c = cofactors(f);
    const double j = dot(f[0], c[0]);
    const double s = (m.lambda * std::log(j) - m.mu) / j;
    const auto stress = [&](std::size_t i) { return f[i] * m.mu + c[i] * s; };
    return elements.spread({stress(0), stress(1), stress(2)}, e);
  });
}

/// Along `dF`, that stress changes by `mu dF + s dC + ds C`.
inline Calls element_hessian(const Problem& problem) {
  const Elements elements(problem);
  const auto x = load_view<Triples>(problem, "x");
  const auto direction = load_view<Triples>(problem, "direction");
  return sum_at_points(elements.corners, x.extent(0), [=, m = load_material(problem)](std::size_t e) {
    const Matrix f = elements.slope(x, e), df = elements.slope(direction, e);
    const Matrix c = cofactors(f);
    const double j = dot(f[0], c[0]), inverse_j = 1 / j;
    const double s = (m.lambda * std::log(j) - m.mu) * inverse_j;
    const double dj = dot(df[0], c[0]) + dot(df[1], c[1]) + dot(df[2], c[2]);
    const double ds = (m.lambda * inverse_j - s) * inverse_j * dj;
    const auto change = [&](std::size_t i, std::size_t next, std::size_t last) {
      return df[i] * m.mu + (cross(df[next], f[last]) + cross(f[next], df[last])) * s + c[i] * ds;
    };
    return elements.spread({change(0, 1, 2), change(1, 2, 0), change(2, 0, 1)}, e);
  });
}

/// The outer atoms are pushed along their planes' normals, and the inner ones balance that force and its torque.
inline Calls dihedral_force(const Problem& problem) {
  const auto x = load_view<Triples>(problem, "x");
  const auto atoms = load_view<Quadruples>(problem, "atoms");
  const auto stiffness = load_view<Numbers>(problem, "stiffness");
  const auto rest = load_view<Numbers>(problem, "rest");
  return sum_at_points(atoms, x.extent(0), [=](std::size_t entry) {
    const AtPoints q = read(x, atoms, entry);
    const Vector first = q[1] - q[0], axis = q[2] - q[1], last = q[3] - q[2];
    const Vector m = cross(first, axis), n = cross(axis, last);
    const double length2 = dot(axis, axis), length = std::sqrt(length2);
    const double torque = stiffness(entry) * (std::atan2(length * dot(first, n), dot(m, n)) - rest(entry));
    const Vector on_first = m * (torque * length / dot(m, m)), on_last = n * (-torque * length / dot(n, n));
    const Vector balance = (on_last * dot(last, axis) - on_first * dot(first, axis)) * (1 / length2);
    return AtPoints{on_first, balance - on_first, (balance + on_last) * -1, on_last};
  });
}

}  // namespace bench::four_body
