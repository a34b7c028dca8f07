// The 8 cells that each particle touches, and its share in each. The periodic unit cube has `side` cells an edge.
#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>
#include <segue/segue.hpp>

namespace bench {

namespace sg = segue;

using Positions = Kokkos::View<double* [3], Kokkos::LayoutLeft>;

inline auto corner_cells(const Positions& positions, std::int32_t side) {
  const auto cells = [side](auto position) {
    const auto low = sg::cast<std::int32_t>(sg::floor(position * static_cast<double>(side)));
    const auto high = sg::where(low + 1 == side, 0, low + 1);
    const auto cell = [side](auto x, auto y, auto z) { return (x[0] * side + y[1]) * side + z[2]; };
    return sg::row(cell(low, low, low), cell(low, low, high), cell(low, high, low), cell(low, high, high),
                   cell(high, low, low), cell(high, low, high), cell(high, high, low), cell(high, high, high));
  };
  return sg::rowwise(cells, sg::wrap(positions));
}

inline auto corner_weights(const Positions& positions, std::int32_t side) {
  const auto weights = [side](auto position) {
    const auto scaled = position * static_cast<double>(side);
    const auto high = scaled - sg::floor(scaled);
    const auto low = 1.0 - high;
    const auto weight = [](auto x, auto y, auto z) { return x[0] * y[1] * z[2]; };
    return sg::row(weight(low, low, low), weight(low, low, high), weight(low, high, low), weight(low, high, high),
                   weight(high, low, low), weight(high, low, high), weight(high, high, low), weight(high, high, high));
  };
  return sg::rowwise(weights, sg::wrap(positions));
}

}  // namespace bench
