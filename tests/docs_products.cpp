// The samples of products, softmax, random numbers and with_vjp in the docs, with the results that their comments give.
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <segue/matmul.hpp>
#include <vector>

#include "support/compare.hpp"

namespace docs_products_test {

namespace sg = segue;
using support::equals;
using support::is_close;

TEST_CASE("docs: matrix products") {
  auto x = sg::tensor<float>({{1, 2}, {3, 4}, {5, 6}});
  auto w = sg::tensor<float>({{1, 0}, {1, -1}});
  auto y = sg::matmul(x, w);                              // {{3, -2}, {7, -4}, {11, -6}}
  auto layer = sg::relu(y + sg::tensor<float>({-5, 3}));  // {{0, 1}, {2, 0}, {6, 0}}
  CHECK(equals(y, {3, -2, 7, -4, 11, -6}));
  CHECK(equals(layer, {0, 1, 2, 0, 6, 0}));

  auto kinds = sg::unsorted_segments(sg::tensor<int>({1, -1, 0}), 2, sg::on_bad_index::drop);
  auto weights = sg::tensor<float>({{{1, 0}, {0, 1}}, {{0, 10}, {10, 0}}});
  auto typed = sg::segment_matmul(x, kinds, weights);  // {{20, 10}, {0, 0}, {5, 6}}
  CHECK(equals(typed, {20, 10, 0, 0, 5, 6}));
}

TEST_CASE("docs: softmax along an axis") {
  auto scores = sg::tensor<float>({{0, 0}, {1000, -1000}});
  auto shares = sg::softmax<1>(scores);    // {{0.5, 0.5}, {1, 0}}
  auto logs = sg::log_softmax<1>(scores);  // {{-0.693, -0.693}, {0, -2000}}
  CHECK(equals(shares, {0.5, 0.5, 1, 0}));
  CHECK(is_close(logs, std::vector<double>{-std::log(2.0), -std::log(2.0), 0, -2000}, 1e-6));
}

TEST_CASE("docs: random numbers") {
  auto noise = sg::random_uniform<float>(sg::shape(2, 3), 42);
  auto nothing = noise - noise;                                  // all 0
  auto first_row = sg::random_uniform<float>(sg::shape(3), 42);  // the first row of noise
  CHECK(equals(nothing, {0, 0, 0, 0, 0, 0}));
  CHECK(sg::to_vector(first_row) == sg::to_vector(sg::select(noise, 0)));
}

TEST_CASE("docs: a gradient of your own") {
  auto v = sg::variable<"v">(sg::tensor<float>({0.25, 1.75}));
  auto rounded = sg::with_vjp(sg::round(v), v, [](const auto& u) { return u; });  // {0, 2}
  auto dv = sg::vjp<"v">(sg::sum(sg::square(rounded)), 1);                        // {0, 4}
  CHECK(equals(rounded, {0, 2}));
  CHECK(equals(dv, {0, 4}));
}

}  // namespace docs_products_test
