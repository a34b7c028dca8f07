#include <segue/neighbours.hpp>

namespace sg = segue;

void neighbours() {
  [[maybe_unused]] const auto x = sg::zeros<float>(sg::shape(5, sg::fixed<3>));
#if CASE == 1  // expect: segue::radius_pairs: positions must have the shape [n, D] with a static D from 1 to 3
  sg::radius_pairs(sg::zeros<float>(sg::shape(5, 3)), 1);
#elif CASE == 2  // expect: segue::radius_pairs: cell must have the shape [D], of side lengths, or [D, D]
  sg::radius_pairs(x, 1, sg::periodic(sg::ones<float>(sg::shape(sg::fixed<2>))));
#elif CASE == 3  // expect: segue::within: plan must be a plan
  sg::radius_pairs(x, 1, sg::within(sg::zeros<int>(sg::shape(5))));
#elif CASE == 4  // expect: segue::separations: x must have the element type of the positions
  sg::eval(sg::RadiusPairs<double, 3>().separations(x));
#endif
}
