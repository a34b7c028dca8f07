#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>
#include <segue/segue.hpp>
#include <vector>

#include "plain/array.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"

namespace softmax_along_axis_test {

namespace sg = segue;
using namespace support;

TEST_CASE("softmax, log_softmax and logsumexp match plain loops along either axis, far from 0 too") {
  Random random(231);
  for (int turn = 0; turn < 12; ++turn) {
    const index_t rows = 1 + random.below(40);
    const index_t columns = 1 + random.below(turn % 3 == 0 ? 700 : 12);
    const double centre = turn % 2 == 0 ? 0 : 30'000;
    const auto values = random.reals<float>(rows * columns, centre - 9, centre + 9);
    const auto totals = plain::generate<double>(rows, [&](index_t row) {
      double sum = 0;
      for (index_t k = 0; k < columns; ++k) sum += std::exp(plain::at(values, row * columns + k) - centre);
      return centre + std::log(sum);
    });
    const auto logs = plain::generate<double>(
        rows * columns, [&](index_t i) { return plain::at(values, i) - plain::at(totals, i / columns); });
    const auto shares =
        plain::generate<double>(rows * columns, [&](index_t i) { return std::exp(plain::at(logs, i)); });

    CAPTURE(rows, columns, centre);
    const auto x = tensor_of(values, sg::shape(rows, columns), layouts.at(static_cast<std::size_t>(turn % 4)));
    CHECK(is_close(sg::logsumexp<1>(x), totals, 2e-6));
    CHECK(is_close(sg::log_softmax<1>(x), logs, 2e-6));
    CHECK(is_close(sg::softmax<1>(x), shares, 2e-6));
    CHECK(is_close(sg::transpose(sg::softmax<0>(sg::transpose(x))), shares, 2e-6));
  }
}

TEST_CASE("The softmax of infinities, of NaN and of nothing") {
  constexpr float inf = std::numeric_limits<float>::infinity();
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const auto x = matrix_of<float>(4, 2, {-inf, 3, inf, 3, -inf, -inf, nan, 3});
  CHECK(equals(sg::softmax<1>(x), {0, 1, 1, 0, 0, 0, nan, nan}));
  CHECK(equals(sg::log_softmax<1>(x), {-inf, 0, 0, -inf, -inf, -inf, nan, nan}));
  CHECK(equals(sg::logsumexp<1>(x), {3, inf, -inf, nan}));
  CHECK(equals(sg::logsumexp<1>(matrix_of<float>(2, 0, {})), {-inf, -inf}));
  CHECK(equals(sg::softmax<1>(matrix_of<float>(2, 0, {})), {}));

  const auto masked = sg::variable<"x">(matrix_of<float>(2, 3, {-inf, 1, 1, -inf, -inf, -inf}));
  CHECK(equals(sg::vjp<"x">(sg::logsumexp<1>(masked), vector_of<float>({1, 1})), {0, 0.5, 0.5, 0, 0, 0}));
}

TEST_CASE("The softmax of a short static axis stores nothing") {
  const auto x = tensor_of(std::vector<float>{0, 0, 5, 5}, sg::shape(2, sg::fixed<2>));
  CHECK(equals(sg::softmax(x), {0.5, 0.5, 0.5, 0.5}));
  CHECK(stores_nothing(sg::softmax(x)));
  CHECK(sg::op_name(sg::softmax(x)) == "softmax");
}

TEMPLATE_LIST_TEST_CASE("A 16-bit logsumexp adds up in float", "", HalfTypes) {
  CHECK(is_close(sg::logsumexp(sg::zeros<TestType>(sg::shape(100'000))), {std::log(100'000.0)}, 1e-2));
}

TEST_CASE("First and second derivatives of the softmax match finite differences") {
  Random random(232);
  const auto values = random_tensor(random, sg::shape(3, 4));
  const auto x = sg::variable<"x">(values);
  CHECK(matches_differences(sg::softmax<0>(x), values));
  CHECK(matches_differences(sg::log_softmax<1>(x), values));
  CHECK(matches_differences(sg::vjp<"x">(sg::logsumexp<1>(x), random_tensor(random, sg::shape(3))), values));
}

}  // namespace softmax_along_axis_test
