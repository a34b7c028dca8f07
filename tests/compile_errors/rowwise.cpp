#include <segue/segue.hpp>

namespace sg = segue;

extern const sg::Tensor<float, sg::Shape<sg::dyn, 3>> points;
extern const sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>> matrix;
extern const sg::Tensor<float, sg::Shape<sg::dyn>> x;

void use_rowwise() {
#if CASE == 1  // expect: cannot branch on it or turn it into a C++ value; use where(
  sg::eval(sg::rowwise([](auto v) { return v > 0 ? v : -v; }, x));
#elif CASE == 2  // expect: segue::rowwise: each operand must have rank 0 or 1, or the shape [n, K] with a static K
  sg::eval(sg::rowwise([](auto r) { return r[0]; }, matrix));
#elif CASE == 3  // expect: segue::rowwise: f must be generic
  sg::eval(sg::rowwise([](float v) { return v; }, x));
#elif CASE == 4  // expect: segue::rowwise: f must be generic, with one const or auto parameter for each operand
  sg::eval(sg::rowwise([](auto v) { return v; }, x, x));
#elif CASE == 5  // expect: segue::rowwise: f must return a number or a row
  sg::eval(sg::rowwise([](auto) { return 1; }, x));
#elif CASE == 6  // expect: segue::multiply: inside rowwise it takes numbers, rows and C++ scalars
  sg::eval(sg::rowwise([](auto r) { return r * x; }, points));
#elif CASE == 7  // expect: segue::add: the static extents of the operands must broadcast together
  sg::eval(sg::rowwise([](auto r) { return sg::sum(r + sg::row(r[0], r[1])); }, points));
#elif CASE == 8  // expect: segue::row: the operands must have one element type
  sg::eval(sg::rowwise([](auto r) { return sg::row(r[0], sg::cast<int>(r[1])); }, points));
#elif CASE == 9  // expect: segue::select: Axis must be an axis of e
  sg::select<2>(points, 0);
#endif
}
