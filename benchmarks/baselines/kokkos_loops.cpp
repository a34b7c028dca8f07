// The whole programs as plain Kokkos loops, with the formulas of programs/.
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>

#include "baselines/chunks.hpp"
#include "baselines/four_body.hpp"
#include "baselines/grouping.hpp"
#include "baselines/summaries.hpp"
#include "programs/potential.hpp"
#include "worker/protocol.hpp"
#include "worker/views.hpp"

using namespace bench;

namespace {

using Triples = Kokkos::View<double* [3]>;
using Positions = Kokkos::View<double* [3], Kokkos::LayoutLeft>;
using Numbers = Kokkos::View<double*>;
using Indices = Kokkos::View<std::int32_t*>;

Indices offsets_of(const Indices& ids, std::int64_t n) {
  const Indices offsets("offsets", static_cast<std::size_t>(n + 1));
  for (std::size_t entry = 0; entry < ids.size(); ++entry) ++offsets(ids(entry) + 1);
  std::partial_sum(offsets.data(), offsets.data() + offsets.size(), offsets.data());
  return offsets;
}

Triples forces(const Triples& x, const Indices& offsets, const Indices& neighbours, const Potential& p) {
  const auto force = uninitialised<Triples>(x.extent(0));
  Kokkos::parallel_for("forces", x.extent(0), [=](std::size_t i) {
    // rint rounds as segue's round does, and is one instruction where std::round is a call.
    const auto nearest_image = [&](double raw) { return raw - p.box * std::rint(raw / p.box); };
    double fx = 0;
    double fy = 0;
    double fz = 0;
    for (std::int32_t pair = offsets(i); pair < offsets(i + 1); ++pair) {
      const std::int32_t j = neighbours(pair);
      const double dx = nearest_image(x(i, 0) - x(j, 0));
      const double dy = nearest_image(x(i, 1) - x(j, 1));
      const double dz = nearest_image(x(i, 2) - x(j, 2));
      const double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < p.cutoff2) {
        const double inverse_r2 = 1.0 / r2;
        const double s2 = p.sigma * p.sigma * inverse_r2;
        const double s6 = s2 * s2 * s2;
        const double scale = 48.0 * p.eps * s6 * (s6 - 0.5) * inverse_r2;
        fx += dx * scale;
        fy += dy * scale;
        fz += dz * scale;
      }
    }
    force(i, 0) = fx;
    force(i, 1) = fy;
    force(i, 2) = fz;
  });
  return force;
}

Calls pair_force(const Problem& problem) {
  const auto x = load_view<Triples>(problem, "x");
  const auto offsets = offsets_of(load_view<Indices>(problem, "i"), problem.size);
  const auto neighbours = load_view<Indices>(problem, "j");
  const Potential potential = load_potential(problem);
  return {{"loop", timed([=] { return forces(x, offsets, neighbours, potential); }, DescribeView{})}};
}

struct Share {
  std::int32_t cell;
  double weight;
};

std::array<Share, 2> shares_along_axis(double position, std::int32_t side) {
  const double scaled = position * side;
  const double edge = std::floor(scaled);
  const auto low = static_cast<std::int32_t>(edge);
  return {{{low, 1.0 - (scaled - edge)}, {low + 1 == side ? 0 : low + 1, scaled - edge}}};
}

template <class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_corner(const Positions& positions, std::size_t particle, std::int32_t side,
                                                 const Use& use) {
  const auto xs = shares_along_axis(positions(particle, 0), side);
  const auto ys = shares_along_axis(positions(particle, 1), side);
  const auto zs = shares_along_axis(positions(particle, 2), side);
  for (const Share& x : xs) {
    for (const Share& y : ys) {
      for (const Share& z : zs) use((x.cell * side + y.cell) * side + z.cell, x.weight * y.weight * z.weight);
    }
  }
}

Numbers deposit_serially(const Positions& positions, std::int32_t side) {
  const Numbers grid("grid", static_cast<std::size_t>(side * side * side));
  for (std::size_t particle = 0; particle < positions.extent(0); ++particle) {
    for_each_corner(positions, particle, side, [&](std::int32_t cell, double weight) { grid(cell) += weight; });
  }
  return grid;
}

using ScatterGrid = Kokkos::Experimental::ScatterView<double*>;

Numbers deposit_through(ScatterGrid copies, const Positions& positions, std::int32_t side) {
  Numbers grid("grid", static_cast<std::size_t>(side * side * side));
  copies.reset();
  Kokkos::parallel_for("deposit", positions.extent(0), [=](std::size_t particle) {
    const auto own = copies.access();
    for_each_corner(positions, particle, side, [&](std::int32_t cell, double weight) { own(cell) += weight; });
  });
  Kokkos::Experimental::contribute(grid, copies);
  return grid;
}

Calls cell_deposit(const Problem& problem) {
  const auto positions = load_view<Positions>(problem, "positions");
  const auto side = static_cast<std::int32_t>(problem.size);
  if (Kokkos::DefaultExecutionSpace().concurrency() == 1) {
    return {{"loop", timed([=] { return deposit_serially(positions, side); }, DescribeView{})}};
  }
  // A simulation keeps the threads' copies from step to step, so allocating them is not timed.
  const ScatterGrid copies("copies", static_cast<std::size_t>(side * side * side));
  return {{"ScatterView", timed([=] { return deposit_through(copies, positions, side); }, DescribeView{})}};
}

Numbers interpolate(const Numbers& grid, const Positions& positions, std::int32_t side) {
  const auto values = uninitialised<Numbers>(positions.extent(0));
  Kokkos::parallel_for("interpolate", positions.extent(0), [=](std::size_t particle) {
    double sum = 0;
    for_each_corner(positions, particle, side, [&](std::int32_t cell, double weight) { sum += grid(cell) * weight; });
    values(particle) = sum;
  });
  return values;
}

Calls cell_gather(const Problem& problem) {
  const auto positions = load_view<Positions>(problem, "positions");
  const auto grid = load_view<Numbers>(problem, "grid");
  const auto side = static_cast<std::int32_t>(problem.size);
  return {{"loop", timed([=] { return interpolate(grid, positions, side); }, DescribeView{})}};
}

using Floats = Kokkos::View<float*>;

template <class Summary>
auto summarise_in_tables(const Floats& data, const Indices& ids, std::size_t groups) {
  const Kokkos::View<Summary**> tables("tables", chunk_count(), groups);
  for_each_chunk(data.size(), [=](std::size_t chunk, std::size_t begin, std::size_t end) {
    for (std::size_t entry = begin; entry < end; ++entry) {
      tables(chunk, ids(entry)).add(data(entry), static_cast<std::int32_t>(entry));
    }
  });
  auto results = Summary::allocate(groups);
  Kokkos::parallel_for("merge", groups, [=](std::size_t group) {
    for (std::size_t chunk = 1; chunk < tables.extent(0); ++chunk) tables(0, group).merge(tables(chunk, group));
    tables(0, group).store(results, group);
  });
  return results;
}

template <class Summary>
auto summarise_by_group(const Floats& data, const Indices& offsets, const Indices& order) {
  auto results = Summary::allocate(offsets.size() - 1);
  Kokkos::parallel_for("summarise", offsets.size() - 1, [=](std::size_t group) {
    Summary summary;
    for (std::int32_t place = offsets(group); place < offsets(group + 1); ++place) {
      summary.add(data(order(place)), order(place));
    }
    summary.store(results, group);
  });
  return results;
}

template <class Summary>
Calls summarise(const Problem& problem) {
  const auto data = load_view<Floats>(problem, "data");
  const auto ids = load_view<Indices>(problem, "ids");
  const auto groups = static_cast<std::size_t>(problem.size);
  // segue has its plan, so one of the loops has the same lists.
  const auto offsets = offsets_of(ids, problem.size);
  const auto order = uninitialised<Indices>(ids.size());
  counting_sort(ids, groups,
                [=](std::size_t entry, std::int32_t place) { order(place) = static_cast<std::int32_t>(entry); });
  return {{"tables", timed([=] { return summarise_in_tables<Summary>(data, ids, groups); }, DescribeView{})},
          {"by_group", timed([=] { return summarise_by_group<Summary>(data, offsets, order); }, DescribeView{})}};
}

Triples sorted_by_cell(const Triples& positions, const Indices& cells, std::size_t cell_count) {
  const auto sorted = uninitialised<Triples>(positions.extent(0));
  counting_sort(cells, cell_count, [=](std::size_t particle, std::int32_t place) {
    for (int axis = 0; axis < 3; ++axis) sorted(place, axis) = positions(particle, axis);
  });
  return sorted;
}

Calls sort_by_cell(const Problem& problem) {
  const auto positions = load_view<Triples>(problem, "positions");
  const auto cells = load_view<Indices>(problem, "cells");
  const auto cell_count = static_cast<std::size_t>(problem.size);
  return {{"counting_sort", timed([=] { return sorted_by_cell(positions, cells, cell_count); }, DescribeView{})}};
}

Calls number_keys(const Problem& problem) {
  const auto keys = load_view<Keys>(problem, "keys");
  return {{"unordered_map", timed([=] { return unique_by_hashing(keys); }, DescribeView{})}};
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return serve(std::string("plain loops on Kokkos ") + Kokkos::DefaultExecutionSpace::name(),
               {{"pair_force", &pair_force},
                {"element_gradient", &four_body::element_gradient},
                {"element_hessian", &four_body::element_hessian},
                {"dihedral_force", &four_body::dihedral_force},
                {"cell_deposit", &cell_deposit},
                {"cell_gather", &cell_gather},
                {"top_10", &summarise<TopTen>},
                {"five_aggregates", &summarise<FiveAggregates>},
                {"sort_by_cell", &sort_by_cell},
                {"unique", &number_keys}});
}
