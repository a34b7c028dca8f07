#include <tuple>

#include "compile/operands.hpp"
#include "programs/textbook_force.hpp"

namespace bench {

using Triples = segue::Tensor<double, segue::Shape<segue::dyn, 3>>;
using Number = segue::Tensor<double, segue::Shape<>>;

std::tuple<Number, Number, Number> force_loss(const Triples& x, const Indices& i, const Indices& j, double box,
                                              double cutoff2, double eps, double sigma, const Triples& target) {
  const auto loss = textbook_loss(x, i, j, box, cutoff2, eps, sigma, target);
  return sg::eval(loss, sg::vjp<"eps", "sigma">(loss, 1.0));
}

}  // namespace bench
