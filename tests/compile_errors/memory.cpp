#include <segue/segue.hpp>

#include <vector>

namespace sg = segue;

/// Stands for a GPU's memory: Kokkos lets no space reach one that it does not know.
struct FarSpace : Kokkos::HostSpace {
  using memory_space = FarSpace;
  using device_type = Kokkos::Device<execution_space, memory_space>;
};

extern const sg::Tensor<float, sg::Shape<sg::dyn>> x;
extern const sg::Tensor<float, sg::Shape<sg::dyn>, FarSpace> far;
extern const std::vector<float> constant;

void use_memory() {
#if CASE == 1  // expect: segue::wrap: range must not be a temporary container
  sg::wrap(std::vector<float>(3));
#elif CASE == 2   // expect: segue::expand_dims: e must be a tensor, an expression or a Kokkos::View
  sg::expand_dims<0>(constant);
#elif CASE == 3   // expect: segue::assign: out must be a tensor or a Kokkos::View whose elements are not const
  sg::assign(sg::wrap(constant), x);
#elif CASE == 4   // expect: segue::accumulate: the expression must have out's rank and static extents
  sg::accumulate(x, sg::expand_dims<0>(x));
#elif CASE == 5   // expect: segue::eval: the execution space must be able to reach the memory of every operand
  sg::eval<Kokkos::Serial>(x + far);
#elif CASE == 6   // expect: segue::assign: the execution space must be able to reach the memory of every operand
  sg::assign<Kokkos::Serial>(far, x);
#elif CASE == 7   // expect: segue::item: e must have exactly one element
  sg::item(sg::tensor<float>({1, 2}));
#elif CASE == 8   // expect: segue::assign: several outputs take a std::tuple of outputs and a std::tuple with one value
  sg::assign(std::tuple(x, x), std::tuple(x));
#elif CASE == 9   // expect: segue::accumulate: several outputs take a std::tuple of outputs
  sg::accumulate(std::tuple(x, x), x);
#elif CASE == 10  // expect: segue::assign: the value must have out's element type
  sg::assign(std::tuple(x, x), std::tuple(x, x > 0));
#endif
}
