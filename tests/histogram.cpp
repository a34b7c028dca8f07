// histogram, and bincount without a size.

#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <limits>

#include "plain/bridge.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"

namespace histogram_test {
namespace {

namespace sg = segue;
using plain::Index;
using support::equals;
using support::vector_of;

/// NumPy's `linspace(low, high, bins + 1, dtype=T)`.
template <class T>
std::vector<T> numpy_edges(double low, double high, Index bins) {
  return plain::generate<T>(bins + 1, [&](Index i) {
    // NumPy rounds the product, so it must not fuse with the sum.
    const volatile double distance = static_cast<double>(i) * ((high - low) / static_cast<double>(bins));
    return i == bins ? high : distance + low;
  });
}

template <class T>
plain::Indices bins_by_search(const std::vector<T>& samples, const std::vector<T>& edges) {
  return plain::generate<Index>(std::ssize(samples), [&](Index i) -> Index {
    const T sample = plain::at(samples, i);
    if (std::isnan(sample) || sample > edges.back()) return -1;
    return std::upper_bound(edges.begin(), edges.end() - 1, sample) - edges.begin() - 1;
  });
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("histogram puts samples on and beside each edge where NumPy does", "[histogram]",
                        support::RealTypes) {
  using T = TestType;
  support::Random random(91);
  for (int round = 0; round < (plain::has_slow_teams ? 20 : 100); ++round) {
    const double low = static_cast<double>(random.below(400) - 200) / 10;
    const double high = low + static_cast<double>(1 + random.below(300)) / 10;
    const auto bins = plain::one_of<Index>(random, {1, 2, 3, 7, 10, 49, 100, 1000});
    CAPTURE(low, high, bins);
    const auto edges = numpy_edges<T>(low, high, bins);
    auto samples = random.reals<T>(round == 0 ? 70'000 : 50, low - 1, high + 1);
    samples.insert(samples.end(), {plain::nan, plain::inf, -plain::inf});
    for (const T edge : edges)
      samples.insert(samples.end(), {std::nextafter(edge, T{-1000}), edge, std::nextafter(edge, T{1000})});

    const plain::Indices ids = bins_by_search(samples, edges);
    const plain::Array<Index> ones{{std::ssize(ids)}, plain::Indices(ids.size(), 1)};
    const auto weights = plain::random_array(random, ones.extents);
    CHECK(plain::matches(sg::histogram(vector_of(samples), low, high, bins), plain::segment_sum(ones, ids, bins)));
    CHECK(plain::matches(sg::histogram(vector_of(samples), vector_of(weights.values), low, high, bins),
                         plain::segment_sum(weights, ids, bins)));
  }
}

TEST_CASE("histogram takes integers of any rank, a static count of bins and empty input", "[histogram]") {
  const auto counts = sg::histogram(support::matrix_of<std::int32_t>(2, 3, {0, 2, 3, 5, 6, -1}), 0, 5, sg::fixed<2>);
  STATIC_CHECK(std::is_same_v<decltype(counts)::shape_type, sg::Shape<2>>);
  CHECK(equals(counts, {2, 2}));
  CHECK(equals(sg::histogram(vector_of<float>({}), 0, 1, 2), {0, 0}));
  CHECK(equals(sg::histogram(vector_of<float>({0, 1, 1}), vector_of<float>({}), 0, 1, 2), {1, 2}));
}

TEST_CASE("histogram widens an empty range by a half each way, as NumPy does", "[histogram]") {
  CHECK(equals(sg::histogram(vector_of<float>({2.5, 3, 3.5, 4}), 3, 3, 2), {1, 2}));
}

TEST_CASE("histogram refuses a bad range or count of bins, and outliers if asked", "[histogram]") {
  const auto x = vector_of<float>({0.5, 1, 1.5});
  CHECK(support::throws<sg::Error>([&] { return sg::histogram(x, 1, 0, 2); }, {"histogram"}));
  CHECK(support::throws<sg::Error>([&] { return sg::histogram(x, 0, plain::inf, 2); }, {"histogram"}));
  CHECK(support::throws<sg::Error>([&] { return sg::histogram(x, plain::nan, 1, 2); }, {"histogram"}));
  CHECK(support::throws<sg::Error>([&] { return sg::histogram(x, 0, 1, 0); }, {"histogram"}));
  CHECK(support::throws<sg::Error>([&] { return sg::histogram(x, 0, 1, -1); }, {"histogram"}));
  CHECK(
      support::throws<sg::ShapeError>([&] { return sg::histogram(x, vector_of<float>({1}), 0, 1, 2); }, {"histogram"}));
  CHECK(support::bad_position(sg::histogram(x, 0, 1, 2, sg::on_bad_index::error)) == 2);
}

TEST_CASE("An error of histogram names the sample and the range") {
  const auto message_has = [](float sample, const char* value) {
    const auto counts = sg::histogram(vector_of<float>({1, sample}), 0.1, 1, 2, sg::on_bad_index::error);
    return support::throws<sg::IndexError>([&] { sg::eval(counts); }, {"histogram", value, "position 1", "[0.1, 1]"});
  };
  CHECK(message_has(7, "value 7 "));
  CHECK(message_has(-0.7F, "value -0.7 "));
  CHECK(message_has(std::numeric_limits<float>::quiet_NaN(), "value nan "));
  CHECK(equals(sg::histogram(vector_of<float>({0.1F, 1}), 0.1, 1, 2, sg::on_bad_index::error), {1, 1}));
  CHECK(support::throws<sg::Error>([] { sg::histogram(vector_of<float>({1}), 2e-9, 1e-9, 2); }, {"2e-09 and 1e-09"}));
}

TEST_CASE("bincount without a size takes it from the largest value", "[histogram]") {
  const auto x = vector_of<Index>({3, -2, 0, 3});
  CHECK(equals(sg::bincount(x), {1, 0, 0, 2}));
  CHECK(equals(sg::bincount(x, vector_of<float>({1, 2, 4, 8})), {4, 0, 0, 9}));
  CHECK(equals(sg::bincount(vector_of<Index>({-3, -2})), {}));
  CHECK(equals(sg::bincount(vector_of<Index>({}), vector_of<float>({})), {}));
}

}  // namespace histogram_test
