#include <segue/mpi.hpp>

namespace sg = segue;

/// Uses its argument on `3^Rounds` paths. An error spells out each, so there are only just enough for a graph.
template <int Rounds, class X>
auto tangled(const X& x) {
  if constexpr (Rounds == 0) {
    return x;
  } else {
    return tangled<Rounds - 1>(x * x + x);
  }
}

void differentiate([[maybe_unused]] const sg::mpi::Route<>& route) {
  const auto values = sg::ones<float>(sg::shape(3));
  [[maybe_unused]] const auto ids = sg::zeros<int>(sg::shape(3));
  [[maybe_unused]] const auto x = sg::variable<"x">(values);
  [[maybe_unused]] const auto w = sg::variable<"w">(values);
  const auto large = tangled<2>(sg::mpi::gather(x, route) * w);
  const auto large_table = tangled<3>(x);
  static_assert(decltype(large)::measure.is_tangled && decltype(large_table)::measure.is_tangled);
  // clang-format off
#if CASE == 1  // expect: segue::vjp: a gradient does not cross ranks: make the result of mpi::gather the variable, and pass its gradient to mpi::segment_sum
  sg::eval(sg::vjp<"x">(sg::mpi::gather(x, route), values));
#elif CASE == 2  // expect: segue::vjp: a gradient does not cross ranks
  sg::sparse_vjp<"x">(sg::mpi::gather(x, route), values);
#elif CASE == 3  // expect: segue::vjp: a gradient does not cross ranks
  sg::eval(sg::vjp<"w", "x">(sg::mpi::gather(2 * x, route) * w, values));
#elif CASE == 4  // expect: segue::vjp: a gradient does not cross ranks
  sg::eval(sg::vjp<"x">(large, values));
#elif CASE == 5  // expect: segue::vjp: a gradient does not cross ranks
  // The gather stores this table, so the result has no operand that holds the variable.
  sg::eval(sg::vjp<"x">(sg::mpi::gather(sg::segment_sum(x, ids, 3), route) + x, values));
#elif CASE == 6  // expect: segue::vjp: a gradient does not cross ranks
  sg::eval(sg::vjp<"x">(sg::mpi::gather(sg::segment_sum(sg::mpi::gather(large_table, route), ids, 3), route), values));
#elif CASE == 7  // expect: segue::vjp: a gradient does not cross ranks
  sg::eval(sg::vjp<"x">(sg::vjp<"w">(sg::mpi::gather(x, route) * w, values), values));
#elif CASE == 8  // expect: segue::vjp: a gradient does not cross ranks
  sg::eval(sg::vjp<"x">(sg::vjp<"w">(large, values), values));
#endif
  // clang-format on
}
