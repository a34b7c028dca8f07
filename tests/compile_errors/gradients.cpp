#include <segue/segue.hpp>

namespace sg = segue;

void differentiate() {
  const auto values = sg::ones<float>(sg::shape(3));
  [[maybe_unused]] const auto ids = sg::zeros<int>(sg::shape(3));
  [[maybe_unused]] const auto x = sg::variable<"x">(values);
#if CASE == 1  // expect: segue::vjp: e must have a variable of that name
  sg::eval(sg::vjp<"y">(x * 2, values));
#elif CASE == 2   // expect: segue::variable: x must have floating-point elements
  sg::eval(sg::vjp<"x">(sg::variable<"x">(ids) * 2, ids));
#elif CASE == 3   // expect: segue::vjp: a user's function or reducer has no gradient
  sg::eval(sg::vjp<"x">(sg::elementwise([](float value) { return value; }, x), values));
#elif CASE == 4   // expect: segue::vjp: upstream must have e's rank and static extents
  sg::eval(sg::vjp<"x">(sg::sum(x), values));
#elif CASE == 5   // expect: segue::vjp: the gradient of a product cannot be differentiated again
  sg::eval(sg::vjp<"x">(sg::vjp<"x">(sg::segment_prod(x, ids, 3), values), values));
#elif CASE == 6   // expect: segue::sparse_vjp: every use of the variable must be the table of a gather on axis 0
  sg::sparse_vjp<"x">(sg::gather(x, ids) + x, values);
#elif CASE == 7   // expect: segue::vjp: the gradient of a product cannot be differentiated again
  sg::eval(sg::vjp<"x">(std::get<0>(sg::vjp<"x", "y">(sg::segment_prod(x * sg::variable<"y">(values), ids, 3), values)),
                        values));
#elif CASE == 8   // expect: segue::vjp: with several names, a variable must not be made of another of its own name
  sg::eval(sg::vjp<"x", "y">(sg::variable<"x">(x * sg::variable<"y">(values)), values));
#elif CASE == 9   // expect: segue::vjp: a gradient through with_vjp cannot be differentiated again
  sg::eval(sg::vjp<"x">(sg::vjp<"x">(sg::with_vjp(x, x, [](const auto& u) { return u; }), values), values));
#elif CASE == 10  // expect: segue::with_vjp: the rule must return a tensor or an expression with x's element type
  sg::eval(sg::vjp<"x">(sg::with_vjp(x, x, [](const auto& u) { return sg::sum(u); }), values));
#elif CASE == 11  // expect: segue::jvp: e must have a variable of that name
  sg::eval(sg::jvp<"y">(x * 2, values));
#elif CASE == 12  // expect: segue::jvp: tangent must have the variable's element type
  sg::eval(sg::jvp<"x">(x * 2, ids));
#elif CASE == 13  // expect: segue::jvp: tangent must have the variable's rank and static extents
  sg::eval(sg::jvp<"x">(sg::sum(x), 1));
#elif CASE == 14  // expect: segue::jvp: with_vjp gives only a vjp
  sg::eval(sg::jvp<"x">(sg::with_vjp(x, x, [](const auto& u) { return u; }), values));
#endif
}
