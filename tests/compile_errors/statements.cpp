#include <segue/segue.hpp>

namespace sg = segue;

#if defined(SEGUE_REQUIRE) || defined(SEGUE_UNARY) || defined(SEGUE_REQUIRE_SPACE)
#error "The macros of rules must end with the headers that use them."
#endif

auto ten_layers(const auto& h) {
  const auto layer = [](const auto& x) { return x + sg::relu(sg::sum(x * 2)); };
  const auto five = [&](const auto& x) { return layer(layer(layer(layer(layer(x))))); };
  return five(five(h));
}

void use_statements([[maybe_unused]] sg::Tensor<float, sg::Shape<sg::dyn>>& x) {
  const auto fifty = [](const auto& h) { return ten_layers(ten_layers(ten_layers(ten_layers(ten_layers(h))))); };
  [[maybe_unused]] const auto deep = fifty(fifty(sg::variable<"x">(x)));
#if CASE == 1  // expect: segue::operator-=: write assign(x, x - e), or accumulate(x, e)
  x -= x * 2;
#elif CASE == 2  // expect: write assign(t, e) to fill its memory, or t = eval(e)
  x = sg::relu(x);
#elif CASE == 3  // expect: segue::operator=: each expression has a type of its own
  auto h = x * 2;
  h = sg::relu(h);
#elif CASE == 4  // expect: segue::eval: an expression may be at most 200 operations deep; eval() part of it
  sg::eval(deep);
#elif CASE == 5  // expect: segue::vjp: an expression may be at most 200 operations deep
  sg::eval(sg::vjp<"x">(deep, x));
#endif
}
