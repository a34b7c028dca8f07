// `iterate`: its values, its errors, and what many steps cost.

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <optional>
#include <segue/segue.hpp>
#include <tuple>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"
#include "support/small_stack.hpp"

namespace iterate_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::index_t;

TEST_CASE("iterate agrees with a plain loop, for a state of several types") {
  Random random(260);
  constexpr index_t size = 5;
  const auto start = random.reals<double>(size);
  const auto pushes = random.reals<double>(3 * size);
  const auto table = matrix_of(3, size, pushes);
  const auto first_places = vector_of<std::int32_t>({4, 0, 0, 2, 1});
  for (index_t count = 0; count <= 3; ++count) {
    CAPTURE(count);
    std::vector<index_t> numbers;
    const auto step = [&](const auto& x, const auto& places, const auto& total, index_t k) {
      numbers.push_back(k);
      return std::tuple(sg::gather(x, places) + sg::select<0>(table, k), (places + 3) % size, total + sg::sum(x));
    };
    const auto [x, places, total] =
        sg::iterate(count, std::tuple(vector_of(start), first_places, sg::scalar(0.5)), step);

    std::vector<double> expected = start;
    std::vector<std::int32_t> expected_places = sg::to_vector(first_places);
    double expected_total = 0.5;
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      CHECK(numbers[k] == static_cast<index_t>(k));
      const std::vector<double> before = expected;
      for (std::size_t i = 0; i < size; ++i) {
        expected[i] = before[static_cast<std::size_t>(expected_places[i])] + pushes[k * size + i];
        expected_places[i] = (expected_places[i] + 3) % std::int32_t{size};
        expected_total += before[i];
      }
    }
    const auto [found, found_places, found_total] = sg::eval(x, places, total);
    CHECK(std::ssize(numbers) == count);
    CHECK(equals(found, expected));
    CHECK(equals(found_places, expected_places));
    CHECK(is_close(found_total, std::vector{expected_total}, 1e-14));
  }
}

TEST_CASE("iterate is lazy, nests, and may be assigned to its own state") {
  const auto x = vector_of<double>({1, 2, 3});
  const auto nested = sg::iterate(3, x, [](const auto& outer, index_t k) {
    return sg::iterate(k, outer, [&](const auto& inner, index_t) { return inner + outer; });
  });
  support::fill(x, std::vector<double>{1, 10, 100});
  sg::assign(x, nested);
  CHECK(equals(x, {6, 60, 600}));
  CHECK(occurrences(sg::explain(nested), "iterate") > 0);
}

TEST_CASE("iterate refuses a negative count, another shape, a bad index and a state that has escaped") {
  const auto x = vector_of<double>({1, 2, 3});
  const auto shorten = [](const auto& h, index_t k) { return sg::slice(h, 0, 3 - k); };
  CHECK(throws<sg::Error>([&] { sg::iterate(-1, x, shorten); }, {"iterate", "-1"}));
  CHECK(throws<sg::ShapeError>([&] { sg::iterate(2, x, shorten); }, {"iterate", "keep the shape", "[3]", "[2]"}));

  // Far enough in that the call has let go of its earlier checks.
  const auto walked =
      sg::iterate(500, std::tuple(x, vector_of<std::int32_t>({2, 0, 1})), [](const auto& h, const auto& at, index_t k) {
        return std::tuple(sg::gather(h, at, sg::on_bad_index::error), at + (k == 400 ? 1 : 0));
      });
  CHECK(throws<sg::IndexError>([&] { sg::assign(x, std::get<0>(walked)); }, {"gather", "position 0"}));
  CHECK(equals(x, {1, 2, 3}));

  const auto add_one = [](const auto& h, index_t) { return h + 1; };
  const auto leak = [&](const auto& h, index_t) {
    sg::eval(sg::iterate(1, h, add_one));
    return h;
  };
  CHECK(throws<sg::Error>([&] { sg::iterate(1, x, leak); }, {"iterate", "no value"}));
}

TEST_CASE("100,000 steps and their gradient need little stack") {
  // A device's runtime may compile its kernels on the calling thread.
  if (on_device) return;
  constexpr index_t count = 100'000;
  const auto rate = sg::variable<"rate">(sg::scalar(0.5));
  std::optional<double> value;
  std::optional<double> slope;
  on_stack_of_128_kb([&] {
    const auto total = sg::iterate(count, sg::scalar(0.0), [&](const auto& so_far, index_t) { return so_far + rate; });
    const auto [last, gradient] = sg::eval(total, sg::vjp<"rate">(total, 1.0));
    value = sg::item(last);
    slope = sg::item(gradient);
  });
  CHECK(value == 0.5 * static_cast<double>(count));
  CHECK(slope == static_cast<double>(count));
}

TEST_CASE("Without a gradient, more steps take no more memory for tensors") {
  constexpr index_t size = 20'000;
  Random random(261);
  const auto first =
      std::tuple(random_tensor(random, sg::shape(size)), sg::arange(size), sg::zeros<double>(sg::shape(size)));
  // The ids change, the last part lags behind the others, and the sum is a stage.
  const auto step = [&](const auto& x, const auto& ids, const auto& total, index_t) {
    return std::tuple(sg::unsorted_segment_sum(x, ids, size), (ids * 7 + 1) % size, total + x);
  };
  const auto most_held = [&](index_t count) {
    const sg::Context context(Space{});
    sg::eval(context, sg::iterate(count, first, step));
    return context.bytes_held();
  };
  CHECK(most_held(60) <= most_held(12));
}

}  // namespace
}  // namespace iterate_test
