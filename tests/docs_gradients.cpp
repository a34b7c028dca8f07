// The samples of docs/gradients.md, with the results that their comments give.
#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>

#include "support/compare.hpp"

namespace sg = segue;
using support::equals;

TEST_CASE("docs: gradients") {
  auto x = sg::tensor<float>({1, 2, 4});
  auto w = sg::tensor<float>({10, 20, 30});
  auto src = sg::tensor<int>({2, 0, 2});
  auto dst = sg::tensor<int>({0, 0, 1});
  auto e = sg::segment_sum(sg::gather(sg::variable<"x">(x), src) * sg::variable<"w">(w), dst, 2);

  auto upstream = sg::tensor<float>({1, 2});
  auto dx = sg::vjp<"x">(e, upstream);  // {20, 0, 70}
  auto dw = sg::vjp<"w">(e, upstream);  // {4, 1, 8}
  CHECK(equals(dx, {20, 0, 70}));
  CHECK(equals(dw, {4, 1, 8}));

  auto [value, by_x, by_w] = sg::eval(e, sg::vjp<"x", "w">(e, upstream));
  CHECK(equals(value, {60, 120}));
  CHECK(equals(by_x, {20, 0, 70}));
  CHECK(equals(by_w, {4, 1, 8}));

  auto touched = sg::sparse_vjp<"x">(e, upstream);  // indices {0, 2}, values {20, 70}
  CHECK(equals(touched.indices, {0, 2}));
  CHECK(equals(touched.values, {20, 70}));
}
