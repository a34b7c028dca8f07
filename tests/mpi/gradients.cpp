// The gradients that do not cross ranks. compile_errors/ has those that would.

#include <type_traits>
#include <utility>
#include <vector>

#include "world.hpp"

namespace world {
namespace {

/// Rank `r` holds the value `r + 1`, and reads that of the next rank and then its own.
struct Ring {
  int next = (rank() + 1) % size();
  sg::mpi::Route<> route = sg::mpi::route(sg::mpi::Rows(MPI_COMM_WORLD, 1), vector_of(Ids{next, rank()}));
  float theirs = static_cast<float>(next + 1);
  float ours = static_cast<float>(rank() + 1);
  sg::Tensor<float, sg::Shape<sg::dyn>> table = vector_of<float>({ours});
  sg::Tensor<float, sg::Shape<sg::dyn>> weights = vector_of<float>({2, 3});
  sg::Tensor<float, sg::Shape<sg::dyn>> upstream = vector_of<float>({1, 10});
};

/// `x` again, on `3^Rounds` paths.
template <int Rounds, class X>
auto on_many_paths(const X& x) {
  if constexpr (Rounds == 0) {
    return x;
  } else {
    return on_many_paths<Rounds - 1>(x + x - x);
  }
}

}  // namespace

TEST_CASE_METHOD(Ring, "a gather of one variable evaluates, and has a gradient by another") {
  const auto x = sg::variable<"x">(table);
  const auto w = sg::variable<"w">(weights);
  const auto check = [&](const auto& e) {
    CHECK(equals(e, {2 * theirs, 3 * ours}));
    CHECK(equals(sg::vjp<"w">(e, upstream), {theirs, 10 * ours}));
  };
  check(sg::mpi::gather(x, route) * w);
  check(sg::mpi::gather(sg::gather(x, sg::arange(1)), route) * w);
  const auto large = on_many_paths<4>(sg::mpi::gather(x, route) * w);
  STATIC_CHECK(decltype(large)::measure.is_tangled);
  check(large);
}

TEST_CASE_METHOD(Ring, "a gather whose gradient is stopped is a constant") {
  const auto x = sg::variable<"x">(table);
  const std::vector<float> expected{theirs + 10 * ours};
  CHECK(equals(sg::vjp<"x">(sg::stop_gradient(sg::mpi::gather(x, route)) * x, upstream), expected));
  CHECK(equals(sg::vjp<"x">(sg::mpi::gather(sg::stop_gradient(x), route) * x, upstream), expected));
}

TEST_CASE_METHOD(Ring, "a variable below a gather adds nothing to the kernel") {
  using Call = sg::detail::CallOn<Kokkos::DefaultExecutionSpace>::Backend;
  const auto plain = sg::mpi::gather(table, route);
  const auto named = sg::mpi::gather(sg::variable<"x">(table), route);
  STATIC_CHECK(std::is_same_v<decltype(sg::detail::lower(std::declval<Call&>(), plain)),
                              decltype(sg::detail::lower(std::declval<Call&>(), named))>);
}

}  // namespace world
