// A box that is cut into tetrahedra.
#pragma once

#include <algorithm>
#include <array>
#include <segue/segue.hpp>
#include <vector>

#include "program.hpp"

namespace examples {

using Point = std::array<double, 3>;
/// Three numbers for each node.
using Field = sg::Tensor<double, sg::Shape<sg::dyn, 3>>;
/// The four nodes of each tetrahedron.
using Corners = sg::Tensor<int, sg::Shape<sg::dyn, 4>>;

/// It reaches from the origin to `(length, 1, 1)`, in cubic cells. Nodes are numbered with z fastest.
class Box {
 public:
  Box(int length, int cells_across) : along_(length * cells_across), across_(cells_across) {}

  /// `value(point)` at each node.
  Field field(const auto& value) const {
    std::vector<double> values;
    for (int node = 0; node < nodes(); ++node) {
      const auto [i, j, k] = place(node);
      const Point triple = value(Point{1.0 * i / across_, 1.0 * j / across_, 1.0 * k / across_});
      values.insert(values.end(), triple.begin(), triple.end());
    }
    return upload(values, sg::shape(nodes(), sg::fixed<3>));
  }

  /// A cell has six tetrahedra: one for each path along its edges from the lowest corner to the highest.
  Corners corners() const {
    std::vector<int> corners;
    for (int node = 0; node < nodes(); ++node) {
      const auto [i, j, k] = place(node);
      if (i == along_ || j == across_ || k == across_) continue;
      std::array path{1, side(), side() * side()};
      do {
        const auto [a, b, c] = path;
        corners.insert(corners.end(), {node, node + a, node + a + b, node + a + b + c});
      } while (std::ranges::next_permutation(path).found);
    }
    return upload(corners, sg::shape(corners.size() / 4, sg::fixed<4>));
  }

 private:
  int side() const { return across_ + 1; }
  int nodes() const { return (along_ + 1) * side() * side(); }
  std::array<int, 3> place(int node) const { return {node / side() / side(), node / side() % side(), node % side()}; }

  int along_;
  int across_;
};

}  // namespace examples
