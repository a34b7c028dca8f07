// Products whose partial results leave the range of their type.

#include <algorithm>
#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <limits>
#include <segue/segue.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

TEST_CASE("Partial products may leave the range and come back") {
  std::vector<float> values(1024, 1024);
  for (std::size_t i = 1; i < values.size(); i += 2) values[i] = 1.F / 1024;
  const auto ids = vector_of(std::vector<int>(1024));
  CHECK(equals(sg::segment_prod(vector_of(values), ids, 1), {1}));
  values.assign(1024, 50);
  CHECK(equals(sg::segment_prod(vector_of(values), ids, 1), {std::numeric_limits<float>::infinity()}));
  values[700] = 0;
  CHECK(equals(sg::segment_prod(vector_of(values), ids, 1), {0}));

  using Complex = Kokkos::complex<float>;
  std::vector<Complex> turns(1024, Complex(0, 0x1p100F));
  std::fill(turns.begin() + 512, turns.end(), Complex(0x1p-100F, 0));
  CHECK(equals(sg::segment_prod(vector_of(turns), ids, 1), {Complex(1, 0)}));
}

TEMPLATE_LIST_TEST_CASE("A product of any powers of two is exact in every schedule", "", RealTypes) {
  using T = TestType;
  constexpr int reach = std::numeric_limits<T>::max_exponent - 1;
  Random random(161);
  for (const auto& [pairs, segments, width] :
       {std::array<index_t, 3>{40, 7, 1}, {40'000, 3, 1}, {35'000, 30'000, 1}, {900, 2, 3}, {300, 5, 19}}) {
    CAPTURE(pairs, segments, width);
    // The second half undoes the first, but for a factor of -2 or -1/2.
    std::vector<int> ids = random.ids(pairs, segments);
    std::vector<T> values(static_cast<std::size_t>(2 * pairs * width));
    std::vector<T> expected(static_cast<std::size_t>(segments * width), 1);
    for (index_t i = 0; i < pairs * width; ++i) {
      const auto exponent = static_cast<int>(random.below(reach));
      T& product = expected[static_cast<std::size_t>(ids[static_cast<std::size_t>(i / width)] * width + i % width)];
      const T rest = std::abs(product) < 2 ? -2 : T(-0.5);
      values[static_cast<std::size_t>(i)] = std::ldexp(T(1), exponent);
      values[static_cast<std::size_t>(i + pairs * width)] = std::ldexp(rest, -exponent);
      product *= rest;
    }
    ids.resize(2 * ids.size());
    std::copy_n(ids.begin(), pairs, ids.begin() + pairs);
    const auto data = matrix_of(2 * pairs, width, values);
    CHECK(equals(sg::unsorted_segment_prod(data, vector_of(ids), segments), expected));
    CHECK(equals(sg::segment_prod(data, sg::unsorted_segments(vector_of(ids), segments)), expected));
  }
}

TEMPLATE_LIST_TEST_CASE("A product's gradient is right where the product is out of range", "", RealTypes) {
  using T = TestType;
  const T big = std::ldexp(T(1), std::numeric_limits<T>::max_exponent - 9);
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const auto x = sg::variable<"x">(vector_of<T>({big, big, 1 / big, 1 / big, -infinity, 2, 0, big, big, 1 / big}));
  const auto products = sg::segment_prod(x, vector_of<int>({0, 0, 1, 1, 2, 2, 3, 3, 3, 3}), 4);
  CHECK(equals(products, {infinity, 0, -infinity, 0}));
  CHECK(equals(sg::vjp<"x">(products, vector_of<T>({1, 1, 1, 1})),
               {big, big, 1 / big, 1 / big, 2, -infinity, big, 0, 0, 0}));
}
