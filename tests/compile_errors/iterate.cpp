#include <segue/segue.hpp>

namespace sg = segue;

void repeat() {
  const auto x = sg::ones<float>(sg::shape(3));
#if CASE == 1  // expect: segue::iterate: count must be an integer
  sg::eval(sg::iterate(2.0, x, [](auto h, sg::index_t) { return h; }));
#elif CASE == 2  // expect: segue::iterate: the state must be a tensor, an expression or a Kokkos::View
  sg::eval(sg::iterate(2, x.size(), [](auto h, sg::index_t) { return h; }));
#elif CASE == 3  // expect: segue::iterate: step must take each part of the state as an auto parameter, and then its own
  sg::eval(sg::iterate(2, x, [](auto h) { return h; }));
#elif CASE == 4  // expect: segue::iterate: step must return a tensor or an expression for each part of the state
  sg::eval(sg::iterate(2, std::tuple(x, x), [](auto a, auto b, sg::index_t) { return a + b; }));
#elif CASE == 5  // expect: segue::iterate: step must keep the element type of the state
  sg::eval(sg::iterate(2, x, [](auto h, sg::index_t) { return sg::cast<double>(h); }));
#elif CASE == 6  // expect: segue::iterate: step must keep the rank and the static extents of the state
  sg::eval(sg::iterate(2, x, [](auto h, sg::index_t) { return sg::sum(h); }));
#elif CASE == 7  // expect: segue::iterate: the state that a step is given has no value outside the result of iterate
  sg::iterate(2, x, [](auto h, sg::index_t) { return sg::eval(h); });
#elif CASE == 8  // expect: segue::vjp: a step of iterate makes a variable of this name from its state
  const auto descend = [](auto h, sg::index_t) { return h - sg::vjp<"x">(sg::sum(sg::exp(sg::variable<"x">(h))), 1); };
  sg::eval(sg::vjp<"x">(sg::iterate(2, sg::variable<"x">(x), descend), x));
#elif CASE == 9  // expect: segue::vjp: a user's function or reducer has no gradient
  const auto step = [](auto h, sg::index_t) { return h + sg::elementwise([](float value) { return value; }, h); };
  sg::eval(sg::vjp<"x">(sg::iterate(2, sg::variable<"x">(x), step), x));
#endif
}
