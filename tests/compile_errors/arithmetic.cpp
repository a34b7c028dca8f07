#include <segue/segue.hpp>

namespace sg = segue;

extern const sg::Tensor<float, sg::Shape<sg::dyn>> x;
extern const sg::Tensor<int, sg::Shape<sg::dyn>> ids;

void use_arithmetic() {
#if CASE == 1  // expect: segue::add: the operands must have one element type
  sg::eval(x + ids);
#elif CASE == 2   // expect: segue::multiply: a scalar takes the tensor's element type
  sg::eval(ids * 0.5);
#elif CASE == 3   // expect: segue::maximum: the static extents of the operands must broadcast together
  sg::maximum(sg::tensor<float>({1, 2}), sg::tensor<float>({1, 2, 3}));
#elif CASE == 4   // expect: segue::exp: e must have floating-point
  sg::exp(ids);
#elif CASE == 5   // expect: segue::where: condition must have bool elements
  sg::where(ids, x, x);
#elif CASE == 6   // expect: segue::reshape: shape must have as many elements as e
  sg::reshape(sg::tensor<float>({1, 2}), sg::shape(sg::fixed<3>));
#elif CASE == 7   // expect: segue::concat: the operands must have one element type
  sg::concat<0>(x, ids);
#elif CASE == 8   // expect: segue::erfc: e must have floating-point
  sg::eval(sg::gelu(sg::erfc(ids)));
#elif CASE == 9   // expect: segue::bitwise_and: the operands must have integer or bool elements
  sg::eval(x & x);
#elif CASE == 10  // expect: segue::left_shift: the operands must have integer elements
  sg::eval((ids > 0) << true);
#elif CASE == 11  // expect: segue::permute: Axes must name each axis of e once
  sg::permute<1, -1>(sg::expand_dims<0>(x));
#elif CASE == 12  // expect: segue::broadcast_to: each extent of e must be 1 or that of shape
  sg::broadcast_to(sg::tensor<float>({1, 2}), sg::shape(5, sg::fixed<3>));
#elif CASE == 13  // expect: segue::searchsorted: the operands must have one element type
  sg::searchsorted(x, ids);
#elif CASE == 14  // expect: segue::searchsorted: edges must have rank 1
  sg::searchsorted(sg::expand_dims<0>(x), x);
#endif
}
