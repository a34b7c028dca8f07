#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <segue/segue.hpp>
#include <stdexcept>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"

namespace with_vjp_test {
namespace {

namespace sg = segue;
using namespace support;

struct Cube {
  KOKKOS_FUNCTION double operator()(double x) const { return x * x * x; }
};

}  // namespace

TEST_CASE("with_vjp gives a user's function a gradient, inside a larger expression") {
  Random random(221);
  const auto values = random_tensor(random, sg::shape(6, 2));
  const auto x = sg::variable<"x">(values);
  const auto inner = sg::sin(x);
  const auto cubes =
      sg::with_vjp(sg::elementwise(Cube{}, inner), inner, [=](const auto& u) { return u * 3 * inner * inner; });
  CHECK(matches_differences(cubes * cubes + x, values));
}

TEST_CASE("The rule is called once for each evaluation, with all of the upstream as a tensor") {
  const auto values = vector_of<float>({1, 2, 3});
  const auto x = sg::variable<"x">(values);
  int calls = 0;
  sg::Tensor<double, sg::Shape<sg::dyn>> kept;
  // y has another type and shape, and its own slope must not count.
  const auto y = sg::with_vjp(sg::cast<double>(sg::slice(x, 0, 2)), x, [&](const auto& upstream) {
    ++calls;
    kept = upstream;
    return sg::eval(sg::cast<float>(sg::concat(upstream, sg::expand_dims<0>(sg::sum(upstream)))));
  });
  CHECK(equals(y, {1, 2}));

  const auto gradient = sg::vjp<"x">(sg::sum(y * y), 1.0);
  CHECK(occurrences(sg::explain(gradient), "calls the rule") == 1);
  CHECK(calls == 0);
  CHECK(equals(gradient, {2, 4, 6}));
  CHECK(calls == 1);

  const auto first = kept;
  sg::assign(values, 5);
  CHECK(equals(gradient, {10, 10, 20}));
  CHECK(equals(first, {2, 4}));
}

TEST_CASE("A rule's wrong shape or exception reaches the caller, and out stays as it was") {
  const auto out = vector_of<float>({1, 2, 3});
  const auto x = sg::variable<"x">(out);
  bool fails = false;
  const auto y = sg::with_vjp(x, x, [&](const auto& upstream) {
    if (fails) throw std::runtime_error("from the rule");
    return sg::slice(upstream, 0, 2);
  });
  const auto step = [&] { sg::assign(out, sg::vjp<"x">(y, out)); };
  CHECK(throws<sg::ShapeError>(step, {"with_vjp", "[2]", "[3]"}));
  fails = true;
  CHECK(throws<std::runtime_error>(step, {"from the rule"}));
  CHECK(equals(out, {1, 2, 3}));
}

TEST_CASE("In a deferred context, a failed check before or inside a rule leaves out as it was") {
  sg::Context context(Kokkos::DefaultExecutionSpace{}, sg::deferred);
  const auto out = vector_of<float>({1, 2});
  const auto good = vector_of<int>({1, 0});
  const auto bad = vector_of<int>({1, 2});
  const auto x = sg::variable<"x">(out);
  int calls = 0;
  const auto y = sg::with_vjp(x, x, [&](const auto& upstream) {
    ++calls;
    return sg::eval(context, sg::gather(upstream, bad));
  });
  for (const auto& indices : {bad, good}) {
    CHECK(calls == 0);
    sg::assign(context, out, sg::vjp<"x">(y, sg::gather(out, indices)));
    CHECK(throws<sg::IndexError>([&] { context.finish(); }));
    CHECK(equals(out, {1, 2}));
  }
}

TEST_CASE("A rule's result is not taken from memory that the gradient has since overwritten") {
  const auto values = vector_of<double>({1, 2, 3});
  const auto sums = sg::cumsum(values);
  const auto inner = sg::with_vjp(values, sg::variable<"x">(values), [=](const auto& u) { return u * sums; });
  // NOLINTNEXTLINE(performance-no-automatic-move): a capture cannot be moved.
  const auto outer = sg::with_vjp(values, inner * 100, [=](const auto& /*u*/) { return sums; });
  CHECK(equals(sg::vjp<"x">(sg::sum(outer), 1), {100, 900, 3600}));
}

TEST_CASE("A rule's result is not taken from an earlier call of it") {
  const auto values = vector_of<double>({1, 2, 3});
  const auto buffer = vector_of<double>({0, 0, 0});
  const auto back = sg::cumsum(buffer);
  const auto rule = [=](const auto& u) {
    sg::assign(buffer, u);
    return back;  // NOLINT(performance-no-automatic-move): a capture cannot be moved.
  };
  const auto x = sg::variable<"x">(values);
  const auto e = sg::with_vjp(values, x, rule) * 2 + sg::with_vjp(values, x, rule) * 10;
  CHECK(equals(sg::vjp<"x">(sg::sum(e), 1), {12, 24, 36}));
}

TEST_CASE("Ids that a rule has changed are checked and grouped again") {
  const auto values = vector_of<double>({1, 2, 3});
  const auto ids = vector_of<int>({0, 0, 0});
  const auto filling = [=](int id) {
    return [=](const auto& u) {
      sg::assign(ids, id);
      return sg::segment_cumsum(sg::gather(u, ids), ids, 3);
    };
  };
  const auto gradient = [&](int first, int second) {
    const auto inner = sg::with_vjp(values, sg::variable<"x">(values), filling(second));
    return sg::vjp<"x">(sg::with_vjp(values, inner + 1, filling(first)), values);
  };
  CHECK(equals(gradient(1, 1), {4, 8, 12}));
  CHECK(equals(gradient(1, 2), {6, 12, 18}));
  CHECK(bad_position(gradient(1, 2'000'000'000)) == 0);
}

TEST_CASE("A rule cannot change an index between its check and its use") {
  const auto values = vector_of<double>({1, 2, 3});
  const auto indices = vector_of<int>({0, 1, 2});
  const auto spoiling = sg::with_vjp(values, sg::variable<"x">(values), [=](const auto& u) {
    sg::assign(indices, 2'000'000'000);
    return u;
  });
  const auto picked = sg::gather(values, indices);
  CHECK(bad_position(picked + sg::vjp<"x">(spoiling, values)) == 0);
  sg::assign(indices, 0);
  CHECK(bad_position(picked + sg::vjp<"x">(spoiling, picked)) == 0);
}

TEST_CASE("sparse_vjp goes through with_vjp") {
  const auto rows = sg::gather(sg::variable<"x">(vector_of<float>({1, 2, 3})), vector_of<int>({2, 0, 2}));
  const auto rounded = sg::with_vjp(sg::round(rows), rows, [](const auto& upstream) { return upstream; });
  const auto touched = sg::sparse_vjp<"x">(rounded, vector_of<float>({1, 10, 100}));
  CHECK(equals(touched.indices, {0, 2}));
  CHECK(equals(touched.values, {10, 101}));
}

}  // namespace with_vjp_test
