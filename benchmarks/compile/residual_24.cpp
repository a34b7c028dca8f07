#include "compile/operands.hpp"
#include "workloads/residual_layers.hpp"

namespace bench {

Matrix residual_24(const Matrix& x, const Vector& w, const Indices& src, const Plan& plan, const Matrix& upstream) {
  return residual_gradient<24>(x, w, src, plan, upstream);
}

}  // namespace bench
