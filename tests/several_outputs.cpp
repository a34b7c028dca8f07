#include <catch2/catch_test_macros.hpp>
#include <cstddef>
#include <cstdint>
#include <segue/segue.hpp>
#include <set>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/tensors.hpp"

namespace several_outputs_test {
namespace {

namespace sg = segue;
using namespace support;

/// A matrix of `T` somewhere in a buffer, and the bytes of each of its elements.
template <class T>
struct Placed {
  sg::Tensor<T, sg::Shape<sg::dyn, sg::dyn>, Kokkos::HostSpace, Kokkos::LayoutStride> tensor;
  std::multiset<std::size_t> bytes;

  Placed(Random& random, void* buffer) {
    const auto below = [&](int limit) { return static_cast<std::size_t>(random.ids(1, limit)[0]); };
    const std::size_t first = below(12);
    const Kokkos::LayoutStride layout{1 + below(4), 1 + below(9), 1 + below(4), 1 + below(9)};
    tensor =
        sg::wrap(Kokkos::View<T**, Kokkos::LayoutStride, Kokkos::HostSpace>(static_cast<T*>(buffer) + first, layout));
    for (std::size_t i = 0; i < layout.dimension[0]; ++i) {
      for (std::size_t j = 0; j < layout.dimension[1]; ++j) {
        for (std::size_t k = 0; k < sizeof(T); ++k)
          bytes.insert((first + i * layout.stride[0] + j * layout.stride[1]) * sizeof(T) + k);
      }
    }
  }
};

}  // namespace

TEST_CASE("Several outputs are all computed from the old contents") {
  auto a = sg::tensor<double>({2});
  auto b = sg::tensor<double>({3});
  auto loss = sg::sum(sg::variable<"a">(a) * sg::variable<"b">(b));
  sg::accumulate(std::tuple(a, b), sg::vjp<"a", "b">(loss, -0.5));  // a is {0.5}, and b is {2}
  CHECK(equals(a, {0.5}));
  CHECK(equals(b, {2}));

  sg::assign(std::tie(a, b), std::tie(b, a));
  CHECK(equals(a, {2}));
  CHECK(equals(b, {0.5}));

  sg::assign<Kokkos::DefaultExecutionSpace>(std::tuple(a), std::tuple(a * 3));
  CHECK(equals(a, {6}));
}

TEST_CASE("Several outputs may differ in type, rank, size and layout") {
  Random random(22);
  const sg::Context context;
  for (const Layout layout : layouts) {
    for (const int rows : {0, 1, 5, 20'001}) {
      const std::vector<float> before = random.whole_numbers<float>(rows * 7);
      const auto wide = tensor_of(before, sg::shape(rows, 7), layout);
      const auto counts = vector_of(std::vector<int>(static_cast<std::size_t>(rows), 5), layout);
      const auto total = sg::scalar(1.0F);
      const std::vector<float> sums = sg::to_vector(sg::sum<1>(wide) + 5);
      const float all = sg::item(sg::sum(wide)) + 1;

      sg::accumulate(context, std::tuple(wide, counts.view(), total),
                     std::tuple(2, sg::cast<int>(sg::sum<1>(wide)), sg::sum(wide)));
      CHECK(equals(wide - 2, before));
      CHECK(equals(sg::cast<float>(counts), sums));
      CHECK(sg::item(total) == all);
    }
  }
}

TEST_CASE("Several outputs share their reductions") {
  const auto data = sg::ones<float>(sg::shape(200'000, 4));
  const auto sums = sg::segment_sum(data, sg::segments_from_lengths(sg::full(sg::shape(2'000), 100)));
  const auto twice = sg::eval(sums);
  const auto thrice = sg::eval(sums);
  const auto recording = record([&] { sg::assign(std::tuple(twice, thrice), std::tuple(sums * 2, sums * 3)); });
  CHECK(recording.launches_of("segue::segment_sum") == 1);
  CHECK(sg::item(sg::min(thrice - twice)) == 100);
}

TEST_CASE("If the call throws, none of several outputs has changed") {
  const auto a = vector_of<float>({1, 2});
  const auto b = vector_of<float>({3, 4});
  const auto values = std::tuple(b, sg::gather(a, vector_of<int>({0, 2})));
  CHECK(throws<sg::IndexError>([&] { sg::assign(std::tuple(a, b), values); }, {"position 1"}));
  CHECK(
      throws<sg::ShapeError>([&] { sg::assign(std::tuple(a, b), std::tuple(b, sg::slice(a, 0, 1))); }, {"[2]", "[1]"}));

  const sg::Context queue(Kokkos::DefaultExecutionSpace{}, sg::deferred);
  sg::accumulate(queue, std::tuple(a, b), values);
  CHECK(throws<sg::IndexError>([&] { queue.finish(); }));
  CHECK(equals(a, {1, 2}));
  CHECK(equals(b, {3, 4}));
}

#ifndef KOKKOS_ENABLE_CUDA
TEST_CASE("An exception from a user's function changes none of several outputs") {
  std::vector<int> numbers{1, 2};
  std::vector<std::string> words{"one", "two"};
  const auto outputs = std::tuple(sg::wrap(words), sg::wrap(numbers));
  const auto swapped = sg::gather(sg::wrap(words), 2 - sg::wrap(numbers));
  const auto failing = [](int number) { return number < 2 ? 7 : throw std::runtime_error("too large"); };
  CHECK(throws<std::runtime_error>(
      [&] { sg::assign<Kokkos::Serial>(outputs, std::tuple(swapped, sg::elementwise(failing, sg::wrap(numbers)))); }));
  CHECK(numbers == std::vector{1, 2});
  CHECK(words == std::vector<std::string>{"one", "two"});

  sg::assign<Kokkos::Serial>(outputs, std::tuple(swapped, 0));
  CHECK(numbers == std::vector{0, 0});
  CHECK(words == std::vector<std::string>{"two", "one"});
}
#endif

TEST_CASE("Outputs are refused exactly if two of their elements share a byte") {
  Random random(23);
  std::vector<std::int32_t> buffer(100);
  int refusals = 0;
  constexpr int trials = 3'000;
  for (int trial = 0; trial < trials; ++trial) {
    const Placed<std::int32_t> wide(random, buffer.data());
    Placed<std::int16_t> narrow(random, buffer.data());
    narrow.bytes.insert(wide.bytes.begin(), wide.bytes.end());
    const bool overlaps = std::set(narrow.bytes.begin(), narrow.bytes.end()).size() < narrow.bytes.size();
    const auto write = [&] {
      sg::assign<Kokkos::DefaultHostExecutionSpace>(std::tuple(wide.tensor, narrow.tensor), std::tuple(1, 2));
    };
    CAPTURE(trial);
    REQUIRE(static_cast<bool>(throws<sg::ShapeError>(write, {"assign", "overlap"})) == overlaps);
    refusals += overlaps ? 1 : 0;
  }
  CHECK(refusals > trials / 4);
  CHECK(refusals < trials * 3 / 4);
}

TEST_CASE("The columns of one matrix are outputs that do not overlap") {
  const auto state = matrix_of<float>(2, 2, {1, 2, 3, 4});
  const auto left = sg::wrap(Kokkos::subview(state.view(), Kokkos::ALL, 0));
  const auto right = sg::wrap(Kokkos::subview(state.view(), Kokkos::ALL, 1));
  sg::assign(std::tuple(left, right), std::tuple(right, left));
  CHECK(equals(state, {2, 1, 4, 3}));
  CHECK(throws<sg::ShapeError>([&] { sg::assign(std::tuple(left, right, state), std::tuple(0, 0, 0)); },
                               {"outputs 0 and 2 overlap"}));
}

}  // namespace several_outputs_test
