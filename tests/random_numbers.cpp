#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <segue/segue.hpp>
#include <vector>

#include "plain/array.hpp"
#include "support/compare.hpp"
#include "support/matrix.hpp"
#include "support/tensors.hpp"

namespace random_numbers_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::index_t;
using Words = sg::detail::random::Words<std::uint32_t>;

Words bits_at(std::uint64_t seed, std::uint64_t counter) {
  return sg::detail::random::threefry(
      seed, Words{static_cast<std::uint32_t>(counter), static_cast<std::uint32_t>(counter >> 32U)});
}

/// Kolmogorov and Smirnov's statistic. Samples of the distribution pass 2 once in 1,500 seeds.
template <class T, class F>
double distance_from(std::vector<T> samples, const F& distribution) {
  std::ranges::sort(samples);
  const auto count = static_cast<double>(samples.size());
  double largest = 0;
  for (double below = 0; const T sample : samples)
    largest = std::max(largest, std::abs(distribution(sample) - ++below / count));
  return largest * std::sqrt(count);
}

/// Pearson's statistic for the pairs in a grid of 8 by 8. Independent samples pass 130 once in a million seeds.
double dependence_of(const std::vector<double>& uniform, const std::vector<double>& normal) {
  constexpr std::size_t side = 8;
  const auto eighth = [](double share) { return std::min(static_cast<std::size_t>(share * side), side - 1); };
  std::vector<double> counts(side * side);
  for (std::size_t i = 0; i < uniform.size(); ++i)
    ++counts[eighth(uniform[i]) * side + eighth(std::erfc(normal[i] / std::numbers::sqrt2) / 2)];
  const double expected = static_cast<double>(uniform.size()) / (side * side);
  double statistic = 0;
  for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
  return statistic;
}

}  // namespace

TEST_CASE("The generator gives the known answers that Random123 publishes for Threefry-2x32-20") {
  const auto answer = [](std::uint64_t key, std::uint64_t counter) {
    const Words bits = bits_at(key, counter);
    return std::uint64_t{bits.low} << 32U | bits.high;
  };
  CHECK(answer(0, 0) == 0x6b200159'99ba4efe);
  CHECK(answer(~0ULL, ~0ULL) == 0x1cb996fc'bb002be7);
  CHECK(answer(0x03707344'13198a2e, 0x85a308d3'243f6a88) == 0xc4923a9c'483df7a0);
}

TEST_CASE("A uniform float is the generator's first 24 bits at its position, however it is read") {
  constexpr std::uint64_t seed = 0x03707344'13198a2e;
  const auto expected = [&](index_t first, index_t step) {
    return plain::generate<float>(45, [&](index_t i) {
      return static_cast<float>(bits_at(seed, static_cast<std::uint64_t>(first + i * step)).low >> 8U) * 0x1p-24F;
    });
  };
  CHECK(equals(sg::random_uniform<float>(sg::shape(5, 9), seed), expected(0, 1)));
  CHECK(equals(sg::random_uniform<float>(sg::shape(15, sg::fixed<3>), seed), expected(0, 1)));
  CHECK(equals(sg::random_uniform<float>(sg::shape(), seed), {expected(0, 1).front()}));
  // The counter's low half overflows within a pack.
  constexpr index_t wide = (index_t{1} << 32) - 3;
  const auto huge = sg::random_uniform<float>(sg::shape(45, wide), seed);
  CHECK(equals(sg::slice(sg::select(huge, 1), 0, 45), expected(wide, 1)));
  CHECK(equals(sg::select<1>(huge, 7), expected(7, wide)));
  CHECK(equals(sg::random_uniform<float>(sg::shape(1), seed) + sg::zeros<float>(sg::shape(20)),
               std::vector(20, expected(0, 1).front())));
}

TEMPLATE_TEST_CASE("Random numbers have their distributions, and seeds give independent streams", "", float, double) {
  constexpr index_t n = 100'000;
  const auto normal = [](int seed) { return sg::random_normal<TestType>(sg::shape(n), seed); };
  const auto uniform = sg::to_vector(sg::random_uniform<TestType>(sg::shape(n), 1));
  CHECK(distance_from(uniform, [](double x) { return x; }) < 2);
  CHECK(std::ranges::all_of(uniform, [](TestType x) { return x >= 0 && x < 1; }));

  const auto first = sg::to_vector(normal(1));
  const auto second = sg::to_vector(normal(2));
  CHECK(distance_from(first, [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }) < 2);
  double variance = 0;
  double across_seeds = 0;
  double across_positions = 0;
  for (std::size_t i = 1; i < first.size(); ++i) {
    variance += first[i] * first[i] / n;
    across_seeds += first[i] * second[i] / n;
    across_positions += first[i] * first[i - 1] / n;
  }
  // Four standard deviations.
  CHECK(std::abs(variance - 1) < 4 * std::sqrt(2.0 / n));
  CHECK(std::abs(across_seeds) < 4 / std::sqrt(n));
  CHECK(std::abs(across_positions) < 4 / std::sqrt(n));
  CHECK(equals(sg::gather(normal(1), vector_of<int>({77, 5})), {first[77], first[5]}));
}

TEST_CASE("Normal numbers are independent of uniform ones, of any type, seed and position") {
  constexpr index_t n = 8000;
  const auto drawn = [](const auto& e, index_t first) {
    const auto all = sg::to_vector(e);
    return std::vector<double>(all.begin() + first, all.begin() + first + n);
  };
  const auto shape = sg::shape(n + 2);
  const std::vector normals{drawn(sg::random_normal<double>(shape, 7), 1), drawn(sg::random_normal<float>(shape, 7), 1),
                            drawn(sg::random_normal<sg::float16>(shape, 7), 1)};
  for (const std::uint64_t seed : {6ULL, 7ULL, 8ULL, ~7ULL, 7 + (1ULL << 32U), 7 + (1ULL << 63U)}) {
    for (const index_t first : {0, 1, 2}) {
      CAPTURE(seed, first);
      for (const auto& normal : normals) {
        CHECK(dependence_of(drawn(sg::random_uniform<double>(shape, seed), first), normal) < 130);
        CHECK(dependence_of(drawn(sg::random_uniform<float>(shape, seed), first), normal) < 130);
        CHECK(dependence_of(drawn(sg::random_uniform<sg::bfloat16>(shape, seed), first), normal) < 130);
      }
    }
  }
}

TEMPLATE_LIST_TEST_CASE("A 16-bit uniform number never rounds up to 1", "", HalfTypes) {
  const auto largest = static_cast<float>(sg::item(sg::max(sg::random_uniform<TestType>(sg::shape(50'000), 3))));
  CHECK(largest < 1);
  CHECK(largest > 0.99F);
}

}  // namespace random_numbers_test
