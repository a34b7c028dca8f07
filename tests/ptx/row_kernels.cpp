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
