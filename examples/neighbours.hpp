// Finds the pairs of close atoms in time that grows with the atoms, and not with their square.
#pragma once

#include <algorithm>
#include <cmath>
#include <segue/segue.hpp>
#include <vector>

#include "atoms.hpp"
#include "program.hpp"

namespace examples {

/// The steps from a cell to those that touch it, itself included. With few cells a side, fewer steps reach them all.
inline auto touching_cells(sg::index_t per_side) {
  const sg::index_t width = std::min<sg::index_t>(per_side, 3);
  std::vector<sg::index_t> steps;
  for (sg::index_t i = 0; i < width * width * width; ++i)
    steps.insert(steps.end(), {i / (width * width) - 1, i / width % width - 1, i % width - 1});
  return upload(steps, sg::shape(steps.size() / 3, sg::fixed<3>));
}

/// The pairs whose nearest images are closer than `reach`. The cube is cut into cells at least that wide, so an atom
/// need only visit the cells that touch its own.
inline AtomPairs pairs_within(const Atoms& atoms, double reach) {
  // More cells than atoms would mostly be empty.
  const double finest = std::min(atoms.box / reach, std::cbrt(static_cast<double>(atoms.count())));
  const auto side = std::max<sg::index_t>(static_cast<sg::index_t>(finest), 1);
  const auto strides = sg::tensor<sg::index_t>({side * side, side, 1});
  const auto cell_at = [&](const auto& places) { return sg::sum<-1>(sg::mod(places, side) * strides); };
  const auto places = sg::eval(sg::cast<sg::index_t>(sg::mod(atoms.positions, atoms.box) / atoms.box * side));
  const auto cells = sg::unsorted_segments(sg::eval(cell_at(places)), side * side * side);

  // A visit is an atom and a cell, and its candidates are the atoms in that cell.
  const auto steps = touching_cells(side);
  const auto visited =
      sg::eval(sg::reshape(cell_at(sg::expand_dims<1>(places) + steps), sg::shape(atoms.count() * steps.extent(0))));
  const auto visits = sg::segments_from_lengths(sg::gather(cells.counts(), visited));
  const auto shift = sg::gather(cells.offsets(), visited) - sg::slice(visits.offsets(), 0, -1);
  const auto i = sg::eval(visits.ids() / steps.extent(0));
  const auto j = sg::eval(sg::gather(cells.order(), sg::arange(visits.entry_count()) + sg::gather(shift, visits)));

  const auto raw = sg::gather(atoms.positions, i) - sg::gather(atoms.positions, j);
  const auto close =
      sg::nonzero(i < j && sg::sum<1>(sg::square(raw - atoms.box * sg::round(raw / atoms.box))) < reach * reach);
  return {sg::eval(sg::gather(i, close)), sg::eval(sg::gather(j, close))};
}

}  // namespace examples
