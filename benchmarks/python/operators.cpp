// The graph layers as Python functions, for peers/segue_operators.py.
#include <cstdint>
#include <segue/python.hpp>

#include "../workloads/graph_layers.hpp"

NB_MODULE(benchmark_operators, m) {
  namespace sg = segue;
  using Matrix = sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>>;
  using Vector = sg::Tensor<float, sg::Shape<sg::dyn>>;
  using Ids = sg::Tensor<std::int64_t, sg::Shape<sg::dyn>>;
  using sg::python::def;

  def<Matrix, Ids, Ids, sg::index_t>(m, "edge_max", [](const auto&... all) { return bench::edge_max_layer(all...); });
  def<Matrix, Matrix, Ids, Ids, sg::index_t>(m, "gated", [](const auto&... all) { return bench::gated_layer(all...); });
  def<Matrix, Vector, Vector, Ids, Ids, sg::index_t>(m, "attention",
                                                     [](const auto&... all) { return bench::attention_layer(all...); });
  m.def("release_cached_memory", &sg::release_cached_memory);
}
