// Derivatives through `iterate`.

#include <segue/matmul.hpp>

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

#include "support/errors.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"

namespace iterate_gradients_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::index_t;

TEST_CASE("Two derivatives reach the state and a stack of weights") {
  Random random(262);
  const auto weights = random_tensor(random, sg::shape(3, 9, 9), -0.5, 0.5);
  const auto features = random_tensor(random, sg::shape(6, 9));
  const auto w = sg::variable<"x">(weights);
  const auto h0 = sg::variable<"h">(features);
  const auto layer = [&](const auto& h, index_t k) { return h + sg::tanh(sg::matmul(h, sg::select<0>(w, k))); };

  std::vector<double> written_out = sg::to_vector(features);
  for (index_t count = 0; count <= 3; ++count) {
    CAPTURE(count);
    const auto h = sg::iterate(count, h0, layer);
    CHECK(is_close(h, written_out, 1e-14));
    if (count < 3) written_out = sg::to_vector(layer(matrix_of(6, 9, written_out), count));

    CHECK(matches_differences(h, weights));
    const auto upstream = random_tensor(random, h.shape());
    const auto by_features = sg::vjp<"h">(h, upstream);
    const auto direction = random_tensor(random, h.shape());
    const auto along = tensor_of(difference_along(h, features, direction), h.shape());
    CHECK(is_close(sg::sum(sg::eval(by_features) * direction), sg::to_vector(sg::sum(along * upstream)), 1e-6));
    CHECK(matches_differences(sg::vjp<"x">(h, upstream), weights));
  }

  const auto none = sg::variable<"x">(sg::Tensor<double, sg::Shape<sg::dyn, sg::dyn, sg::dyn>>(sg::shape(0, 9, 9)));
  const auto unchanged =
      sg::iterate(0, h0, [&](const auto& h, index_t k) { return sg::matmul(h, sg::select<0>(none, k)); });
  CHECK(unchanged.shape() == features.shape());
  CHECK(throws<sg::Error>([&] { sg::vjp<"x">(unchanged, features); }, {"iterate", "count of 0"}));
}

TEST_CASE("1,000 steps of velocity Verlet are differentiated by a parameter of the potential") {
  constexpr double dt = 0.01;
  constexpr int steps = 1000;
  const std::vector<double> start{0.1, 1.3, 1.9, 3.2};
  const auto first_positions = vector_of(start);
  const auto first_velocities = sg::zeros<double>(sg::shape(4));
  const auto left = vector_of<std::int32_t>({0, 1, 2});
  const auto right = vector_of<std::int32_t>({1, 2, 3});
  const auto stiffness = sg::variable<"k">(sg::scalar(1.5));

  const auto forces = [&](const auto& positions) {
    const auto x = sg::variable<"x">(positions);
    return sg::vjp<"x">(stiffness * sg::sum(sg::cos(sg::gather(x, right) - sg::gather(x, left) - 1)), 1.0);
  };
  const auto verlet = [&](const auto& positions, const auto& velocities, index_t) {
    const auto halfway = velocities + dt / 2 * forces(positions);
    const auto moved = positions + dt * halfway;
    return std::tuple(moved, halfway + dt / 2 * forces(moved));
  };
  const auto [x, v] = sg::iterate(steps, std::tuple(first_positions, first_velocities), verlet);
  const auto first_atom = sg::select<0>(x, 0);
  const auto [value, slope] = sg::eval(first_atom, sg::vjp<"k">(first_atom, 1.0));

  const auto simulate = [&](double k) {
    std::vector<double> at = start;
    std::vector<double> speed(4);
    const auto kick = [&] {
      for (std::size_t i = 0; i < 3; ++i) {
        const double pull = dt / 2 * k * std::sin(at[i + 1] - at[i] - 1);
        speed[i] += pull;
        speed[i + 1] -= pull;
      }
    };
    for (int step = 0; step < steps; ++step) {
      kick();
      for (std::size_t i = 0; i < 4; ++i) at[i] += dt * speed[i];
      kick();
    }
    return at.front();
  };
  CHECK(is_close(value, std::vector{simulate(1.5)}, 1e-10));
  CHECK(is_close(slope, std::vector{(simulate(1.5 + 1e-5) - simulate(1.5 - 1e-5)) / 2e-5}, 1e-6));
}

TEST_CASE("A gradient within a step takes the state as it is given") {
  const auto step = [](const auto& a, const auto& b, index_t) {
    const auto [by_a, by_b] = sg::vjp<"a", "b">(sg::variable<"a">(a) * sg::variable<"b">(b), 1.0);
    return std::tuple(a + by_a, b - by_b);
  };
  const auto start = sg::variable<"start">(sg::scalar(3.0));
  // Two steps take (a, b) to (2b, -2a).
  const auto [a, b] = sg::iterate(2, std::tuple(start, sg::scalar(5.0)), step);
  const auto [last_a, last_b, slope] = sg::eval(a, b, sg::vjp<"start">(b, 1.0));
  CHECK(equals(last_a, {10}));
  CHECK(equals(last_b, {-6}));
  CHECK(equals(slope, {-2}));
}

TEST_CASE("The gradients of many slices take the room of one stack, along any axis") {
  constexpr index_t count = 100;
  constexpr index_t width = 30;
  const auto inputs = sg::variable<"x">(sg::eval(sg::ones<double>(sg::shape(count, count, width))));
  const auto total = sg::iterate(count, sg::zeros<double>(sg::shape(count, width)), [&](const auto& sum, index_t k) {
    return sum + sg::select<0>(inputs, k) + 2 * sg::select<1>(inputs, k / 2);
  });
  std::vector<double> expected;
  expected.reserve(static_cast<std::size_t>(inputs.size()));
  for (index_t i = 0; i < inputs.size(); ++i) expected.push_back(i / width % count < count / 2 ? 5 : 1);
  const Recording recording =
      record([&] { CHECK(equals(sg::vjp<"x">(total, sg::ones<double>(total.shape())), expected)); });
  // A term for each slice that was as large as the stack would need a kernel on every thread.
  CHECK(std::ssize(recording.launches) - recording.launches_of("segue::pad") < (on_device ? 8 * count : 10));
  const sg::Context context(Space{});
  sg::eval(context, sg::vjp<"x">(total, sg::ones<double>(total.shape())));
  CHECK(context.bytes_held() < 6 * sizeof(double) * expected.size());
}

TEST_CASE("A loop passes on the rows of a sparse gradient, a user's rule, and zeros without a sign") {
  const auto table = sg::variable<"t">(matrix_of<double>(4, 2, {1, 2, 3, 4, 5, 6, 7, 8}));
  const auto words = matrix_of<std::int32_t>(3, 1, {3, 1, 3});
  const auto one_row = sg::ones<double>(sg::shape(1, 2));
  const auto read = sg::iterate(3, one_row, [&](const auto& h, index_t k) {
    return sg::with_vjp(h, h, [](const auto& u) { return 2 * u; }) + sg::gather(table, sg::select<0>(words, k));
  });
  const auto rows = sg::sparse_vjp<"t">(read, one_row);
  CHECK(equals(rows.indices, {1, 3}));
  CHECK(equals(rows.values, {2, 2, 5, 5}));

  const auto x = sg::variable<"x">(vector_of<double>({0, 4}));
  for (const index_t count : {0, 1}) {
    const auto roots = sg::iterate(count, x, [](const auto& h, index_t) { return sg::sqrt(h); });
    const std::vector<double> gradient = sg::to_vector(sg::vjp<"x">(roots, vector_of<double>({0, 1})));
    CHECK(gradient == std::vector{0.0, count == 0 ? 1 : 0.25});
    CHECK(!std::signbit(gradient.front()));
  }
}

}  // namespace
}  // namespace iterate_gradients_test
