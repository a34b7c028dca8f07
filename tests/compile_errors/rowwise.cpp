#include <segue/segue.hpp>

namespace sg = segue;

extern const sg::Tensor<float, sg::Shape<sg::dyn, 3>> points;
extern const sg::Tensor<float, sg::Shape<sg::dyn, sg::dyn>> matrix;
extern const sg::Tensor<float, sg::Shape<sg::dyn>> x;
extern const sg::Tensor<float, sg::Shape<sg::dyn, 9, 2>> tall;

void use_rowwise() {
#if CASE == 1  // expect: cannot branch on it or turn it into a C++ value; use where(
  sg::eval(sg::rowwise([](auto v) { return v > 0 ? v : -v; }, x));
#elif CASE == 2   // expect: segue::rowwise: each operand must have rank 0 or 1, or the shape [n, K] with a static K
  sg::eval(sg::rowwise([](auto r) { return r[0]; }, matrix));
#elif CASE == 3   // expect: segue::rowwise: f must be generic
  sg::eval(sg::rowwise([](float v) { return v; }, x));
#elif CASE == 4   // expect: segue::rowwise: f must be generic, with one const or auto parameter for each operand
  sg::eval(sg::rowwise([](auto v) { return v; }, x, x));
#elif CASE == 5   // expect: segue::rowwise: f must return a number or a row
  sg::eval(sg::rowwise([](auto) { return 1; }, x));
#elif CASE == 6   // expect: segue::multiply: inside rowwise it takes numbers, rows and C++ scalars
  sg::eval(sg::rowwise([](auto r) { return r * x; }, points));
#elif CASE == 7   // expect: segue::add: the static extents of the operands must broadcast together
  sg::eval(sg::rowwise([](auto r) { return sg::sum(r + sg::row(r[0], r[1])); }, points));
#elif CASE == 8   // expect: segue::row: the operands must have one element type
  sg::eval(sg::rowwise([](auto r) { return sg::row(r[0], sg::cast<int>(r[1])); }, points));
#elif CASE == 9   // expect: segue::select: Axis must be an axis of e
  sg::select<2>(points, 0);
#elif CASE == 10  // expect: segue::rowwise: each operand must have rank 0 or 1
  sg::rowwise([](auto m) { return m; }, sg::zeros<float>(sg::Shape<2, 5, 13>{}));
#elif CASE == 11  // expect: segue::matrix: it takes rows of rowwise, of one length
  sg::rowwise([](auto m) { return sg::matrix(m[0], sg::row(m[0][0])); }, tall);
#elif CASE == 12  // expect: segue::matmul: b must have a row, or a number, for each column of a
  sg::rowwise([](auto m) { return sg::trace(sg::matmul(m, m)); }, tall);
#elif CASE == 13  // expect: segue::matmul: a matrix has at most 64 numbers
  sg::rowwise([](auto m) { return sg::matmul(m, sg::transpose(m)); }, tall);
#elif CASE == 14  // expect: segue::matmul: inside rowwise it takes two matrices, or a matrix and a row
  sg::rowwise([](auto r) { return sg::matmul(r, r); }, points);
#elif CASE == 15  // expect: segue::det: it takes a square matrix of up to 3 by 3
  sg::rowwise([](auto m) { return sg::log(sg::det(m)); }, tall);
#elif CASE == 16  // expect: segue::inverse: m must have
  sg::rowwise([](auto r) { return sg::inverse(sg::cast<int>(sg::outer(r, r))); }, points);
#elif CASE == 17  // expect: segue::trace: it takes a square matrix
  sg::rowwise([](auto m) { return sg::trace(m); }, tall);
#elif CASE == 18  // expect: segue::transpose: inside rowwise it takes a matrix
  sg::rowwise([](auto r) { return sg::transpose(r); }, points);
#elif CASE == 19  // expect: segue::cross: it takes two rows of 3 numbers
  sg::rowwise([](auto m) { return sg::norm(sg::cross(m[0], m[1])); }, tall);
#elif CASE == 20  // expect: segue::dot: it takes two rows of one length
  sg::rowwise([](auto m, auto r) { return sg::dot(m[0], r); }, tall, points);
#elif CASE == 21  // expect: segue::outer: it takes two rows
  sg::rowwise([](auto m) { return sg::outer(m, m[0]); }, tall);
#elif CASE == 22  // expect: segue::norm: inside rowwise it takes a row
  sg::rowwise([](auto m) { return sg::norm(m); }, tall);
#elif CASE == 23  // expect: segue::add: the static extents of the operands must broadcast together
  sg::rowwise([](auto m, auto r) { return m + r; }, tall, points);
#endif
}
