// Two graph layers for Python. An edge carries a message from its node in `src` to its node in `dst`.
#include <cstdint>
#include <segue/python.hpp>

namespace sg = segue;

using Matrix = sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>>;
using Vector = sg::Tensor<float, sg::Shape<sg::dyn>>;
using Ids = sg::Tensor<std::int64_t, sg::Shape<sg::dyn>>;

NB_MODULE(layers, m) {
  sg::python::def<Matrix, Matrix, Ids, Ids>(
      m, "gated", [](const auto& x, const auto& y, const auto& src, const auto& dst) {
        const auto message = sg::gather(x, src);
        return sg::unsorted_segment_sum(sg::sigmoid(message + sg::gather(y, dst)) * message, dst, y.extent(0));
      });

  sg::python::def<Matrix, Vector, Vector, Ids, Ids>(
      m, "attention", [](const auto& x, const auto& left, const auto& right, const auto& src, const auto& dst) {
        const sg::index_t n = right.extent(0);
        const auto score = sg::leaky_relu(sg::gather(left, src) + sg::gather(right, dst), 0.2F);
        const auto peak = sg::stop_gradient(sg::unsorted_segment_max(score, dst, n));
        const auto term = sg::exp(score - sg::gather(peak, dst));
        const auto weight = term / sg::gather(sg::unsorted_segment_sum(term, dst, n), dst);
        return sg::unsorted_segment_sum(sg::gather(x, src) * sg::expand_dims<1>(weight), dst, n);
      });
}
