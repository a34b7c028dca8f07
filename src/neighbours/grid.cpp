#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <segue/core/error.hpp>
#include <segue/core/index_pointer.hpp>
#include <segue/neighbours/grid.hpp>
#include <string>

namespace segue::detail {
namespace {

/// Its range holds the product of any three `double`s.
using Wide = long double;
using WideTriple = Array<Wide, 3>;
using WideBasis = Array<WideTriple, 3>;

template <class A, class B>
Wide inner(const Array<A, 3>& a, const Array<B, 3>& b) {
  return Wide{a[0]} * b[0] + Wide{a[1]} * b[1] + Wide{a[2]} * b[2];
}

Wide length_of(const auto& a) { return std::sqrt(inner(a, a)); }
double sum_of_sizes(const Triple& a) { return std::abs(a[0]) + std::abs(a[1]) + std::abs(a[2]); }

WideTriple crossed(const WideTriple& a, const WideTriple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Wide volume_of(const WideBasis& basis) { return inner(basis[0], crossed(basis[1], basis[2])); }

/// Adds multiples of the other vectors to one, if that shortens it. A small gain does not count, which bounds the steps
/// and leaves the usual cells as they are.
bool shorten(WideBasis& basis, WideBasis& in_given, int own) {
  const int a = (own + 1) % 3;
  const int b = (own + 2) % 3;
  const auto nearest = [&](int other) {
    return -std::round(inner(basis[own], basis[other]) / inner(basis[other], basis[other]));
  };
  const auto combined = [&](const WideBasis& rows, Wide of_a, Wide of_b) {
    WideTriple sum;
    for (int k = 0; k < 3; ++k) sum[k] = rows[own][k] + of_a * rows[a][k] + of_b * rows[b][k];
    return sum;
  };
  const Wide steps[][2] = {{nearest(a), 0}, {0, nearest(b)}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  for (const auto& [of_a, of_b] : steps) {
    const WideTriple shorter = combined(basis, of_a, of_b);
    if (length_of(shorter) < 0.99L * length_of(basis[own])) {
      basis[own] = shorter;
      in_given[own] = combined(in_given, of_a, of_b);
      return true;
    }
  }
  return false;
}

WideBasis given_basis(const char* operation, std::span<const double> cell, int dimensions, bool has_rows) {
  WideBasis basis{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  const int flat = 3 - dimensions;
  for (int at = 0; const double number : cell) {
    if (!std::isfinite(number)) throw_error(operation, "cell must be finite, but has " + to_text(number));
    if (!has_rows && number < 0) throw_error(operation, "cell has a negative side, " + to_text(number));
    basis[flat + (has_rows ? at / dimensions : at)][flat + at % dimensions] = number;
    ++at;
  }
  return basis;
}

}  // namespace

Lattice reduced_lattice(const char* operation, std::span<const double> cell, int dimensions, bool has_rows,
                        double epsilon) {
  WideBasis basis = given_basis(operation, cell, dimensions, has_rows);
  if (std::abs(volume_of(basis)) <= 4 * epsilon * length_of(basis[0]) * length_of(basis[1]) * length_of(basis[2]))
    throw_error(operation, "cell has no volume");
  WideBasis in_given{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  while (shorten(basis, in_given, 0) || shorten(basis, in_given, 1) || shorten(basis, in_given, 2)) {
  }
  Lattice lattice;
  for (int axis = 3 - dimensions; axis < 3; ++axis) {
    const WideTriple normal = crossed(basis[(axis + 1) % 3], basis[(axis + 2) % 3]);
    for (int k = 0; k < 3; ++k) {
      lattice.vectors[axis][k] = static_cast<double>(basis[axis][k]);
      lattice.duals[axis][k] = static_cast<double>(normal[k] / volume_of(basis));
      lattice.in_given[axis][k] = static_cast<double>(in_given[axis][k]);
    }
    if (!std::isfinite(sum_of_sizes(lattice.duals[axis]))) throw_error(operation, "cell has no volume");
  }
  return lattice;
}

double fewest_images(const Lattice& lattice, double cutoff) {
  Wide in_box = 1;
  Wide diagonal = 0;
  WideBasis basis{};
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::copy(lattice.vectors[axis].items, basis[axis].items);
    const Wide length = length_of(basis[axis]);
    if (length > 0) in_box *= 2 * std::floor(cutoff / (3.001L * length)) + 1;
    diagonal += length;
  }
  // A smaller ball is covered by the cells of the images within the cutoff. That bound is the closer for a large one.
  const Wide radius = std::max<Wide>(cutoff - diagonal, 0);
  const Wide volume = std::abs(volume_of(basis));
  const Wide in_ball = volume > 0 ? 4 * std::numbers::pi_v<Wide> / 3 * radius * radius * radius / volume : 0;
  return static_cast<double>(std::min<Wide>(std::max(in_box, in_ball) - 1, std::numeric_limits<float>::max()));
}

double Grid::shift_count() const {
  double count = 1;
  for (const GridAxis& axis : axes.items) count *= 2 * static_cast<double>(axis.max_shift) + 1;
  return count;
}

index_t Grid::cost() const {
  double bins = 1;
  for (const GridAxis& axis : axes.items) bins *= 2 * static_cast<double>(axis.reach) + 1;
  return static_cast<index_t>(std::min(16 * bins, 1e9));
}

Grid grid_for(const char* operation, const Lattice& lattice, int dimensions, double cutoff, double extent) {
  constexpr double max_cells_away = 1e15;
  Grid grid{lattice, {}, std::ldexp(1.0, -std::clamp(std::ilogb(cutoff), -1000, 1000)), 0};
  grid.scaled_cutoff_squared = (cutoff * grid.scale) * (cutoff * grid.scale);

  // A coordinate across a lattice's planes is rounded. Bins this wide keep that from parting two neighbours.
  double diagonal = 0;
  for (const Triple& vector : lattice.vectors.items) diagonal += sum_of_sizes(vector);
  const double least_width = std::max(cutoff, 0x1p-40 * std::min(extent, diagonal)) * (1 + 0x1p-8);

  for (int number = 3 - dimensions; number < 3; ++number) {
    GridAxis& axis = grid.axes[number];
    axis.reach = 1;
    if (diagonal == 0) {
      axis.direction[number] = 1;
      axis.width = cutoff;
      axis.bound = extent;
      continue;
    }
    const Triple& dual = lattice.duals[number];
    const auto height = static_cast<double>(1 / length_of(dual));
    for (int k = 0; k < 3; ++k) axis.direction[k] = dual[k] * height;
    const double cells_away = extent * sum_of_sizes(dual);
    if (cells_away > max_cells_away)
      throw_error(operation, "a position of size " + to_text(extent) + " is over 10^15 cells from the origin");
    const double bins = std::floor(height / least_width);
    if (bins > 0x1p43) {
      // The points lie so near the origin that none can reach the border.
      axis.width = least_width;
      axis.bound = 2 * extent;
      continue;
    }
    axis.period = static_cast<index_t>(std::max(bins, 1.0));
    axis.width = height / static_cast<double>(axis.period);
    axis.origin = height / 2;
    if (bins < 1) axis.reach = static_cast<index_t>(std::min(std::ceil(least_width / height), 0x1p52));
    axis.max_shift = 2 * static_cast<index_t>(cells_away * (1 + 1e-9) + 0.501) + ceil_div(axis.reach, axis.period);
  }
  return grid;
}

index_t max_pairs(bool is_on_host) {
  // The list, and a little room to use it.
  constexpr index_t pair_bytes = 16;
  constexpr index_t countable = std::numeric_limits<IndexPointer::Narrow>::max();
  return is_on_host ? smaller(countable, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / pair_bytes) : countable;
}

}  // namespace segue::detail
