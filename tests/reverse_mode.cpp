// Gradients of `rowwise`, which one call of its function gives for all operands.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <segue/segue.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/counted.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"
#include "support/small_stack.hpp"

namespace reverse_mode {
namespace {

namespace sg = segue;
using namespace support;
using sg::fixed;

struct Tetrahedron {
  template <class Corner, class Number>
  KOKKOS_FUNCTION auto operator()(const Corner& a, const Corner& b, const Corner& c, const Corner& d,
                                  const Number& stiffness) const {
    return stiffness * sg::square(sg::det(sg::matrix(b - a, c - a, d - a)));
  }
};

struct Scaled {
  template <class Row, class Number>
  KOKKOS_FUNCTION auto operator()(const Row& r, const Number& scale) const {
    return sg::cast<double>(r[0] * r[1]) * sg::cast<double>(scale);
  }
};

/// In `float`, the square would overflow and so would its slopes.
struct Widened {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& r) const {
    return sg::cast<float>(sg::log(sg::square(sg::cast<double>(r[0]) * sg::cast<double>(r[1]))));
  }
};

/// Turns a point about the origin, and two of its numbers meet twice in each step.
struct Orbit {
  int steps;

  template <class Row>
  KOKKOS_FUNCTION auto operator()(Row r) const {
    for (int step = 0; step < steps; ++step) r = sg::row(0.6 * r[0] - 0.8 * r[1], 0.8 * r[0] + 0.6 * r[1]);
    return r[0] * r[1];
  }

  /// The gradient of each pair of numbers.
  template <class T>
  std::vector<double> gradient(const std::vector<T>& points) const {
    const double angle = 2 * steps * std::atan2(0.8, 0.6);
    std::vector<double> result;
    for (std::size_t i = 0; i < points.size(); i += 2) {
      const double x = points[i], y = points[i + 1];
      result.insert(result.end(),
                    {x * std::sin(angle) + y * std::cos(angle), x * std::cos(angle) - y * std::sin(angle)});
    }
    return result;
  }
};

struct Masked {
  template <class Row>
  KOKKOS_FUNCTION auto operator()(const Row& r) const {
    const auto length = sg::sqrt(r[0] * r[0] + r[1] * r[1]);
    return sg::where(r[2] > 0, sg::sqrt(r[2] * r[0]), 0) + sg::exp(-length * length);
  }
};

struct Squares {
  template <class X>
  KOKKOS_FUNCTION auto operator()(const X& x) const {
    return sg::square(sg::sum(x * x));
  }
};

struct Quotient {
  template <class Number>
  KOKKOS_FUNCTION auto operator()(const Number& a, const Number& b) const {
    return a / b + sg::pow(b, a);
  }
};

template <class T>
bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](T x, T y) { return x == y && std::signbit(x) == std::signbit(y); });
}

TEST_CASE("One call gives the gradients of four gathers and a parameter") {
  Random random(260);
  constexpr index_t n = 320;
  const auto nodes = random_tensor(random, sg::shape(6, fixed<3>));
  const auto stiffness = random_tensor(random, sg::shape());
  const auto corner = [&, x = sg::variable<"x">(nodes)] { return sg::gather(x, vector_of(random.ids(n, 6))); };
  const auto a = corner(), b = corner(), c = corner(), d = corner();
  const CallCounter counter;
  const auto e = sg::rowwise(counter.counted<Tetrahedron>(), a, b, c, d, sg::variable<"k">(stiffness));
  const auto upstream = random_tensor(random, sg::shape(n));
  const auto [by_nodes, by_stiffness] = sg::eval(sg::vjp<"x", "k">(e, upstream));
  CHECK(counter.calls_for_each_of(n) < 1.1);

  const auto weights = sg::to_vector(upstream);
  const auto differences = [&](const auto& x) {
    std::vector<double> result;
    for (std::size_t i = 0; std::cmp_less(i, x.size()); ++i) {
      std::vector<double> unit(static_cast<std::size_t>(x.size()));
      unit[i] = 1;
      const auto change = difference_along(e, x, tensor_of(unit, x.shape()));
      result.push_back(std::inner_product(change.begin(), change.end(), weights.begin(), 0.0));
    }
    return result;
  };
  CHECK(is_close(by_nodes, differences(nodes), 1e-6));
  CHECK(is_close(by_stiffness, differences(stiffness), 1e-6));
}

TEST_CASE("Operands of different types get gradients of their own types") {
  const auto rows = sg::variable<"r">(tensor_of<Kokkos::LayoutRight, float>({1, 2, 3, 4}, sg::shape(2, fixed<2>)));
  const auto scales = sg::variable<"s">(vector_of<double>({0.5, 1e-40}));
  const auto [by_rows, by_scales] =
      sg::eval(sg::vjp<"r", "s">(sg::rowwise(Scaled{}, rows, scales), vector_of<double>({0.1, 1e40})));
  CHECK(equals(by_rows, {0.1F, 0.05F, 4, 3}));
  CHECK(equals(by_scales, {0.2, 1e40 * 12}));
}

TEST_CASE("An operand that is used twice gets both gradients, also from sparse_vjp") {
  const auto table = tensor_of<Kokkos::LayoutRight, double>({1, 2, 3, 4, 5, 6}, sg::shape(3, fixed<2>));
  const auto rows = sg::gather(sg::variable<"x">(table), vector_of<int>({2, 0, 2}));
  const auto gradient =
      sg::sparse_vjp<"x">(sg::rowwise(Scaled{}, rows, sg::select<1>(rows, 0)), vector_of<double>({1, 2, 3}));
  CHECK(equals(gradient.indices, {0, 2}));
  CHECK(equals(gradient.values, {8, 2, 240, 100}));
}

TEST_CASE("A function of floats that works in double has slopes in double") {
  const auto x = tensor_of<Kokkos::LayoutRight, float>({0x1p100F, 0x1p90F, 2, 4}, sg::shape(2, fixed<2>));
  CHECK(equals(sg::vjp<"x">(sg::rowwise(Widened{}, sg::variable<"x">(x)), vector_of<float>({1, 1})),
               {0x1p-99F, 0x1p-89F, 1, 0.5}));
}

TEST_CASE("A function of any length has the right gradient, on a stack of 128 kB too") {
  Random random(261);
  constexpr index_t n = 37;
  const auto points = random.reals<float>(2 * n);
  const auto x = sg::variable<"x">(tensor_of(points, sg::shape(n, fixed<2>)));
  const auto ones = vector_of(std::vector<float>(n, 1));
  const auto positions = sg::eval(sg::arange(n));
  // These lie on both sides of each capacity that a tape has.
  for (const int steps : {0, 1, 126, 127, 200, 254, 255, 3000}) {
    CAPTURE(steps);
    const auto gradient = sg::vjp<"x">(sg::rowwise(Orbit{steps}, x), ones);
    const auto found = sg::to_vector(gradient);
    CHECK(is_close(found, Orbit{steps}.gradient(points), 1e-3));
    // A gather reads one entry at a time.
    CHECK(have_same_bits(sg::to_vector(sg::gather(gradient, positions)), found));
    if constexpr (full_matrix) {
      const auto product = sg::vjp<"x">(gradient, tensor_of(points, x.shape()));
      CHECK(is_close(product, found, 1e-3));
      CHECK(have_same_bits(sg::to_vector(sg::gather(product, positions)), sg::to_vector(product)));
    }

    if (on_device) continue;
    std::vector<float> on_small_stack;
    on_stack_of_128_kb([&] { on_small_stack = sg::to_vector(gradient); });
    CHECK(have_same_bits(on_small_stack, found));
  }
}

TEST_CASE("A masked NaN leaves no trace, and changes no bit of its neighbours") {
  Random random(262);
  constexpr index_t n = 40'001;
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  auto values = random.reals<double>(3 * n, 0.1, 1);
  auto weights = random.reals<double>(n);
  const auto gradient = [&] {
    const auto x = sg::variable<"x">(tensor_of(values, sg::shape(n, fixed<3>)));
    return sg::vjp<"x">(sg::rowwise(Masked{}, x), vector_of(weights));
  };
  auto expected = sg::to_vector(gradient());

  const auto put = [&](std::size_t entry, std::vector<double> row, double weight, std::vector<double> slopes) {
    std::ranges::copy(row, &values[3 * entry]);
    std::ranges::copy(slopes, &expected[3 * entry]);
    weights[entry] = weight;
  };
  for (std::size_t entry = 1; entry + 5 < weights.size(); entry += 997) {
    put(entry, {nan, nan, nan}, 0, {0, 0, 0});
    put(entry + 2, {0, 0, nan}, 1, {0, 0, 0});
    put(entry + 5, {100, 100, -1}, 1, {0, 0, 0});
  }
  CHECK(have_same_bits(sg::to_vector(gradient()), expected));
  using OneThread = std::conditional_t<on_device, Space, Kokkos::Serial>;
  CHECK(have_same_bits(sg::to_vector(sg::eval<OneThread>(gradient())), expected));
}

template <class Shape>
void check_calls(const Shape& shape) {
  CAPTURE(shape);
  Random random(263);
  const CallCounter counter;
  const auto values = random_tensor(random, shape);
  const auto direction = random_tensor(random, shape);
  const auto gradient = sg::vjp<"x">(sg::rowwise(counter.counted<Squares>(), sg::variable<"x">(values)),
                                     random_tensor(random, sg::shape(shape[0])));
  sg::to_vector(gradient);
  CHECK(counter.calls_for_each_of(shape[0]) == 1);
  const auto product = sg::to_vector(sg::vjp<"x">(gradient, direction));
  CHECK(counter.calls_for_each_of(shape[0]) == 1);
  CHECK(is_close(product, difference_along(gradient, values, direction), 1e-6));
}

TEST_CASE("A gradient and a Hessian product call the function once, however many inputs it has") {
  check_calls(sg::shape(64, fixed<9>));
  if constexpr (full_matrix) check_calls(sg::shape(64, fixed<5>, fixed<7>));
}

TEST_CASE("The gradient by one operand can be differentiated by another") {
  Random random(264);
  const auto a = random_tensor(random, sg::shape(9), 1, 2);
  const auto b = random_tensor(random, sg::shape(9), 1, 2);
  const auto e = sg::rowwise(Quotient{}, sg::variable<"x">(a), sg::variable<"y">(b));
  const auto gradient = sg::vjp<"y">(e, b);
  CHECK(matches_differences(gradient, a));
  CHECK(jvp_matches_difference(gradient, a));
}

}  // namespace
}  // namespace reverse_mode
