// The kernels whose PTX check_row_kernels.py reads. It tells them apart by the functions in their names.

#include <cstdint>
#include <segue/segue.hpp>

#include "workloads/graph_layers.hpp"

namespace sg = segue;

using Rows = sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>>;
using Weights = sg::Tensor<float, sg::Shape<sg::dyn>>;
using Indices = sg::Tensor<std::int32_t, sg::Shape<sg::dyn>>;

void run_row_kernels(const Rows& x, const Rows& y, const Weights& w, const Indices& src, const sg::Segments<>& plan) {
  sg::eval(sg::sparse_segment_sum(x, src, plan));
  sg::eval(bench::graph_conv_layer(x, w, src, plan));
  sg::eval(bench::gated_layer(x, y, src, plan));
  sg::eval(sg::gather(x, src));
}

struct NeoHookean {
  double mu, lambda;

  template <class Corners, class Rest>
  KOKKOS_FUNCTION auto operator()(const Corners& q, const Rest& rest) const {
    const auto f = sg::matmul(rest, sg::matrix(q[1] - q[0], q[2] - q[0], q[3] - q[0]));
    const auto l = sg::log(sg::det(f));
    return mu / 2 * (sg::sum(f * f) - 3.0) - mu * l + lambda / 2 * l * l;
  }
};

void run_element_gradient(const NeoHookean& density, const sg::Tensor<double, sg::Shape<sg::dyn, 3>>& nodes,
                          const sg::Tensor<std::int32_t, sg::Shape<sg::dyn, 4>>& corners,
                          const sg::Tensor<double, sg::Shape<sg::dyn, 3, 3>>& rest,
                          const sg::Tensor<double, sg::Shape<sg::dyn>>& volume) {
  const auto energy = sg::sum(volume * sg::rowwise(density, sg::gather(sg::variable<"x">(nodes), corners), rest));
  sg::eval(sg::vjp<"x">(energy, 1.0));
}
