#pragma once

// The pairs of close points, by trying every pair and every image.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace plain {

/// With fewer dimensions, the last coordinates are 0.
using Point = std::array<double, 3>;

struct Pair {
  std::int64_t i;
  std::int64_t j;
  Point separation;
};

struct Space {
  std::vector<Point> points;
  /// None in open space.
  std::vector<Point> lattice;
  /// No pair needs more than this many of a lattice vector.
  int images = 0;
  /// Each point's molecule, or -1. None if all may pair up.
  std::vector<int> molecules;
};

inline std::vector<Point> shifts_of(const Space& space) {
  std::vector<Point> shifts{{}};
  for (const Point& vector : space.lattice) {
    std::vector<Point> more;
    for (const Point& shift : shifts) {
      for (int m = -space.images; m <= space.images; ++m)
        more.push_back({shift[0] + m * vector[0], shift[1] + m * vector[1], shift[2] + m * vector[2]});
    }
    shifts = more;
  }
  return shifts;
}

inline std::vector<Pair> close_pairs(const Space& space, double cutoff) {
  const std::vector<Point> shifts = shifts_of(space);
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < space.points.size(); ++i) {
    for (std::size_t j = 0; j < space.points.size(); ++j) {
      if (!space.molecules.empty() && (space.molecules[i] < 0 || space.molecules[i] != space.molecules[j])) continue;
      const Point& a = space.points[i];
      const Point& b = space.points[j];
      for (const Point& shift : shifts) {
        const Point d{b[0] - a[0] + shift[0], b[1] - a[1] + shift[1], b[2] - a[2] + shift[2]};
        const Point share{d[0] / cutoff, d[1] / cutoff, d[2] / cutoff};
        if (share[0] * share[0] + share[1] * share[1] + share[2] * share[2] < 1 && (i != j || shift != Point{}))
          pairs.push_back({static_cast<std::int64_t>(i), static_cast<std::int64_t>(j), d});
      }
    }
  }
  return pairs;
}

}  // namespace plain
