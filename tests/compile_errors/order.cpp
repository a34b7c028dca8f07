#include <segue/segue.hpp>

namespace sg = segue;

void order() {
  [[maybe_unused]] const auto data = sg::ones<float>(sg::shape(3));
  [[maybe_unused]] const auto ids = sg::zeros<int>(sg::shape(3));
#if CASE == 1  // expect: segue::segment_argtopk: it takes (data, ids, n, k) or (data, plan, k)
  sg::eval(sg::segment_argtopk(data, ids, 2));
#elif CASE == 2  // expect: segue::segment_quantile: it takes (data, ids, n, q) or (data, plan, q)
  sg::eval(sg::segment_quantile(data, ids, 0.5));
#elif CASE == 3  // expect: segue::segment_argsort: data must have rank 1
  sg::eval(sg::segment_argsort(sg::expand_dims<1>(data), ids));
#elif CASE == 4  // expect: segue::segment_quantile: data must have floating-point elements
  sg::eval(sg::segment_quantile(ids, ids, 1, 0.5));
#endif
}
