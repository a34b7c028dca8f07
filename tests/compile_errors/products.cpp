#include <segue/matmul.hpp>

namespace sg = segue;

void multiply() {
  [[maybe_unused]] const auto a = sg::ones<float>(sg::shape(2, sg::fixed<3>));
  [[maybe_unused]] const auto ids = sg::zeros<int>(sg::shape(2));
#if CASE == 1  // expect: segue::matmul: b must have a row for each column of a
  sg::eval(sg::relu(sg::matmul(a, sg::ones<float>(sg::shape(sg::fixed<4>, 2)))));
#elif CASE == 2  // expect: segue::matmul: a and b must have one element type
  sg::eval(sg::matmul(a, sg::ones<double>(sg::shape(3, 2))));
#elif CASE == 3  // expect: segue::matmul: b must have rank 2
  sg::eval(sg::matmul(a, sg::ones<float>(sg::shape(3))));
#elif CASE == 4  // expect: segue::segment_matmul: plan must be a plan
  sg::eval(sg::segment_matmul(a, ids, sg::ones<float>(sg::shape(1, 3, 2))));
#endif
}
