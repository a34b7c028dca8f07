#include <segue/segue.hpp>

namespace sg = segue;

extern const sg::Tensor<float, sg::Shape<sg::dyn>> x;
extern const sg::Tensor<int, sg::Shape<sg::dyn>> ids;

void use_reductions() {
#if CASE == 1  // expect: segue::segment_sum: ids must be a plan, or a tensor, an expression or a Kokkos::View
  sg::segment_sum(x, x);
#elif CASE == 2   // expect: segue::segment_sum: ids must be a plan, or a tensor
  sg::eval(sg::relu(sg::segment_sum(x * 2, x, 3) + 1));
#elif CASE == 3   // expect: segue::segment_sum: ids must have rank 1
  sg::segment_sum(x, sg::tensor<int>({{0}}));
#elif CASE == 4   // expect: segue::segment_sum: data must have rank 1 or more
  sg::segment_sum(sg::scalar(1.0F), ids);
#elif CASE == 5   // expect: segue::segment_sum: ids must have the length of the first axis of data
  sg::segment_sum(sg::tensor<float>({1, 2}), sg::tensor<int>({0, 1, 1}));
#elif CASE == 6   // expect: segue::segment_mean: data must have floating-point
  sg::segment_mean(ids, ids);
#elif CASE == 7   // expect: segue::segment_max: n must be an integer or fixed<N>, and after it may come
  sg::segment_max(x, ids, 3, sg::on_bad_index::fill(0));
#elif CASE == 8   // expect: segue::segment_sum: a plan knows its number of segments
  sg::segment_sum(x, sg::segments(ids), 3);
#elif CASE == 9   // expect: segue::sparse_segment_sum: indices must be a tensor, an expression or a Kokkos::View
  sg::sparse_segment_sum(x, x, ids);
#elif CASE == 10  // expect: segue::unsorted_segment_sum: n must follow ids
  sg::unsorted_segment_sum(x, ids);
#elif CASE == 11  // expect: segue::bincount: x must have rank 1
  sg::bincount(sg::tensor<int>({{0}}), 3);
#elif CASE == 12  // expect: segue::histogram: low and high must be C++ numbers, and bins an integer
  sg::histogram(x, 0, 1);
#elif CASE == 13  // expect: segue::sum: Axis must be an axis of e
  sg::sum<1>(x);
#elif CASE == 14  // expect: segue::norm: e must have floating-point
  sg::norm(ids);
#endif
}
