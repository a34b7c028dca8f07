#pragma once

// The geometry of a search for neighbours. Space always has three axes: with fewer dimensions the first ones are flat.

#include <segue/core/array.hpp>
#include <span>

namespace segue::detail {

using Triple = Array<double, 3>;

/// The lattice of a periodic cell, in a basis of short and nearly orthogonal vectors. So a skewed cell costs no more
/// than a cube. Open space has only zeros.
struct Lattice {
  Array<Triple, 3> vectors{};
  /// A point's product with `duals[k]` is its multiple of `vectors[k]`.
  Array<Triple, 3> duals{};
  /// Each of the `vectors` as multiples of the user's.
  Array<Triple, 3> in_given{};
};

/// `cell` has a side for each dimension, or a row. It has no volume if rounding by `epsilon` could explain all of that.
Lattice reduced_lattice(const char* operation, std::span<const double> cell, int dimensions, bool has_rows,
                        double epsilon);

/// No point has fewer images of itself within the cutoff.
double fewest_images(const Lattice& lattice, double cutoff);

/// How one axis is cut into bins.
struct GridAxis {
  /// A point's coordinate is its product with this, plus the `origin`.
  Triple direction{};
  double origin = 0;
  double width = 1;
  /// Without a period, no coordinate is larger.
  double bound = 0;
  /// A point's neighbours are at most this many bins away.
  index_t reach = 0;
  /// The bins of one period, which are numbered from 0. It is 0 if no pair can cross the border.
  index_t period = 0;
  /// No pair's shift has more of this axis's lattice vector.
  index_t max_shift = 0;
};

struct Grid {
  Lattice lattice;
  Array<GridAxis, 3> axes;
  /// A power of two that brings the cutoff near 1, so that squares neither overflow nor vanish.
  double scale = 1;
  double scaled_cutoff_squared = 1;

  /// How many different shifts there can be.
  double shift_count() const;
  /// About the work for one point, in element operations.
  index_t cost() const;
};

/// No coordinate of a point is larger than `extent`.
Grid grid_for(const char* operation, const Lattice& lattice, int dimensions, double cutoff, double extent);

/// The most pairs that a result can hold.
index_t max_pairs(bool is_on_host);

}  // namespace segue::detail
