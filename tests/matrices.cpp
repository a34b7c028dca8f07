// Matrices as operands and results of `rowwise`, against plain loops. Whole numbers keep most results exact.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <segue/segue.hpp>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace matrices_test {
namespace {

namespace sg = segue;
using namespace support;
using sg::fixed;

/// `(transpose(m) + r) * scale`, where the last row then loses the first, and the first number is 7.
struct Turned {
  template <class Matrix, class Row, class Number>
  KOKKOS_FUNCTION auto operator()(const Matrix& m, const Row& r, const Number& scale) const {
    auto t = (sg::transpose(m) + r) * scale;
    t[t.size() - 1] = t[t.size() - 1] - t[0];
    t[0][0] = 7;
    return t;
  }
};

std::vector<float> turned(const std::vector<float>& m, const std::vector<float>& r, std::size_t rows,
                          std::size_t columns, float scale) {
  std::vector<float> result(m.size());
  for (std::size_t entry = 0; entry < r.size() / rows; ++entry) {
    const std::size_t first = entry * rows * columns;
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j)
        result[first + j * rows + i] = (m[first + i * columns + j] + r[entry * rows + i]) * scale;
      result[first + (columns - 1) * rows + i] -= result[first + i];
    }
    result[first] = 7;
  }
  return result;
}

template <index_t A, index_t B>
void check_turned(Random& random) {
  for (const index_t n : {0, 1, 7, 8, 17, 5001}) {
    for (const Layout layout : layouts) {
      CAPTURE(A, B, n, layout);
      const auto m = random.whole_numbers<float>(n * A * B);
      const auto r = random.whole_numbers<float>(n * A);
      const auto given = tensor_of(m, sg::shape(n, fixed<A>, fixed<B>), layout);
      const auto e = sg::rowwise(Turned{}, given, tensor_of(r, sg::shape(n, fixed<A>)), 3.F);
      static_assert(std::is_same_v<typename decltype(e)::shape_type, sg::Shape<sg::dyn, B, A>>);
      CHECK(equals(e, turned(m, r, A, B, 3)));

      auto out = tensor_of(m, e.shape(), layout);
      if constexpr (A == B) out = given;
      sg::assign(out, e);
      CHECK(equals(out, turned(m, r, A, B, 3)));
    }
  }
}

/// Each product of the table, of a 2 by 3 matrix and a 3 by 2 one.
struct Products {
  template <class A, class B>
  KOKKOS_FUNCTION auto operator()(const A& a, const B& b) const {
    const auto ab = sg::matmul(a, b);
    const auto both = sg::outer(b[0], a[1]);
    return sg::matrix(sg::row(ab[0][1], ab[1][0], sg::trace(ab)), sg::matmul(b[1], a), sg::matmul(b, b[2]), both[0],
                      both[1], sg::cross(a[0], a[1]), sg::row(sg::dot(a[0], a[1]), sg::sum(b), sg::det(ab)));
  }
};

void append_products(std::vector<int>& result, const int* a, const int* b) {
  int ab[2][2]{};
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) {
      for (int k = 0; k < 3; ++k) ab[i][j] += a[3 * i + k] * b[2 * k + j];
    }
  }
  result.insert(result.end(), {ab[0][1], ab[1][0], ab[0][0] + ab[1][1]});
  for (int k = 0; k < 3; ++k) result.push_back(b[2] * a[k] + b[3] * a[3 + k]);
  for (index_t k = 0; k < 3; ++k) result.push_back(b[2 * k] * b[4] + b[2 * k + 1] * b[5]);
  for (int k = 0; k < 6; ++k) result.push_back(b[k / 3] * a[3 + k % 3]);
  result.insert(result.end(), {a[1] * a[5] - a[2] * a[4], a[2] * a[3] - a[0] * a[5], a[0] * a[4] - a[1] * a[3],
                               a[0] * a[3] + a[1] * a[4] + a[2] * a[5], b[0] + b[1] + b[2] + b[3] + b[4] + b[5],
                               ab[0][0] * ab[1][1] - ab[0][1] * ab[1][0]});
}

struct Inverse {
  template <class Matrix>
  KOKKOS_FUNCTION auto operator()(const Matrix& m) const {
    return sg::inverse(m);
  }
};

struct Sizes {
  template <class Matrix>
  KOKKOS_FUNCTION auto operator()(const Matrix& m) const {
    return sg::row(sg::det(m), sg::det(sg::matrix(sg::row(m[2][1]))), sg::norm(m[0]), sg::max(m), sg::mean(m),
                   sg::sum(sg::where(m > m[0], sg::square(m), m[0][0])));
  }
};

template <index_t K>
void check_inverse(Random& random) {
  constexpr index_t n = 19;
  constexpr auto size = static_cast<std::size_t>(K);
  auto m = random.reals<double>(n * K * K);
  std::vector<double> identities(m.size());
  for (std::size_t i = 0; i < m.size(); i += size) {
    m[i + i / size % size] += 4;
    identities[i + i / size % size] = 1;
  }
  const auto inverses = sg::to_vector(sg::rowwise(Inverse{}, tensor_of(m, sg::shape(n, fixed<K>, fixed<K>))));
  std::vector<double> products(m.size());
  for (std::size_t i = 0; i < m.size(); ++i) {
    const std::size_t column = i % size;
    for (std::size_t k = 0; k < size; ++k)
      products[i] += m[i - column + k] * inverses[i - i % (size * size) + k * size + column];
  }
  CHECK(is_close(products, identities, 1e-14));
}

TEST_CASE("rowwise takes and gives matrices in any layout, and may overwrite them") {
  Random random(240);
  check_turned<2, 2>(random);
  check_turned<4, 3>(random);
  if constexpr (full_matrix) {
    check_turned<1, 1>(random);
    check_turned<8, 8>(random);
    check_turned<1, 40>(random);
  }
}

TEST_CASE("A matrix may be gathered, reshaped or made by another rowwise") {
  Random random(241);
  constexpr index_t n = 21;
  const auto table = random.whole_numbers<float>(30);
  const auto picks = random.ids(2 * n, 10);
  const auto r = random.whole_numbers<float>(3 * n);
  const auto nodes = tensor_of(table, sg::shape(10, fixed<3>));
  const auto shape = sg::shape(n, fixed<2>, fixed<3>);
  const std::vector<float> first(r.begin(), r.begin() + 2 * n);
  const auto shift = tensor_of(first, sg::shape(n, fixed<2>));
  const auto expected = turned(take_rows(table, picks, 3), first, 2, 3, 2);

  const auto once = sg::rowwise(Turned{}, sg::gather(nodes, tensor_of(picks, sg::shape(n, fixed<2>))), shift, 2.F);
  CHECK(equals(sg::rowwise(Turned{}, once, tensor_of(r, sg::shape(n, fixed<3>)), 1.F), turned(expected, r, 3, 2, 1)));
  CHECK(
      equals(sg::rowwise(Turned{}, sg::reshape(sg::gather(nodes + 0, vector_of(picks)), shape), shift, 2.F), expected));
  CHECK(throws<sg::ShapeError>([&] { sg::rowwise(Turned{}, once, nodes, 1.F); }, {"rowwise", "[21, 3, 2]", "[10, 3]"}));
}

using ProductTypes = std::conditional_t<full_matrix, std::tuple<int, std::int16_t, double>, std::tuple<int>>;

TEMPLATE_LIST_TEST_CASE("The products of rows and matrices match plain loops", "", ProductTypes) {
  Random random(242);
  constexpr index_t n = 19;
  const auto a = random.whole_numbers<int>(6 * n);
  const auto b = random.whole_numbers<int>(6 * n);
  std::vector<int> expected;
  for (std::size_t i = 0; i < a.size(); i += 6) append_products(expected, &a[i], &b[i]);
  const auto e = sg::rowwise(Products{}, sg::cast<TestType>(tensor_of(a, sg::shape(n, fixed<2>, fixed<3>))),
                             sg::cast<TestType>(tensor_of(b, sg::shape(n, fixed<3>, fixed<2>))));
  static_assert(std::is_same_v<typename decltype(e)::value_type, TestType>);
  CHECK(is_close(e, expected, 0));
}

TEST_CASE("A matrix times its inverse is the identity") {
  Random random(243);
  check_inverse<1>(random);
  check_inverse<2>(random);
  check_inverse<3>(random);
  const auto singular = tensor_of<Kokkos::LayoutRight, double>({1, 2, 2, 4}, sg::shape(1, fixed<2>, fixed<2>));
  for (const double value : sg::to_vector(sg::rowwise(Inverse{}, singular))) CHECK(std::isinf(value));
}

TEMPLATE_LIST_TEST_CASE("A static number of matrices of 16-bit floats keeps its shape and type", "", HalfTypes) {
  const auto m = sg::cast<TestType>(sg::tensor<float>({{{2, 3, 6}, {1, 0, 4}, {-1, 5, -2}}}));
  const auto sizes = sg::rowwise(Sizes{}, m);
  static_assert(std::is_same_v<typename decltype(sizes)::shape_type, sg::Shape<1, 6>>);
  static_assert(std::is_same_v<typename decltype(sizes)::value_type, TestType>);
  CHECK(is_close(sizes, {-16, 5, 7, 6, 2, 41}, 0));

  // The products in these pass the largest `float16`, and the results do not.
  const auto large = sg::cast<TestType>(sg::tensor<float>({{{512, 512, 0}, {512, 516, 0}, {0, 0, 0.5}}}));
  CHECK(is_close(sg::rowwise(Inverse{}, large), {0.251953125, -0.25, 0, -0.25, 0.25, 0, 0, 0, 2}, 0));
  CHECK(widened(sg::to_vector(sg::rowwise(Sizes{}, large))[0]) == 1024);
}

}  // namespace
}  // namespace matrices_test
