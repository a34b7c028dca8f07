#include <segue/segue.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

TEST_CASE("sparse_to_dense takes indices of rank 0, 1 and 2") {
  CHECK(equals(sg::sparse_to_dense(sg::scalar(2), 5.0F, sg::shape(4)), {0, 0, 5, 0}));
  CHECK(
      equals(sg::sparse_to_dense(vector_of<int>({3, 0, 3}), vector_of<float>({1, 2, 4}), sg::shape(4)), {2, 0, 0, 5}));
  const auto e =
      sg::sparse_to_dense(sg::tensor<int>({{1, 2}, {0, 1}}), vector_of<float>({7, 8}), sg::shape(2, sg::fixed<3>));
  STATIC_CHECK(std::is_same_v<decltype(e)::shape_type, sg::Shape<sg::dyn, 3>>);
  CHECK(equals(e, {0, 8, 0, 0, 0, 7}));
}

TEST_CASE("sparse_to_dense repeats a single value, which gives the element type") {
  const auto indices = vector_of<int>({2, 0, 2});
  STATIC_CHECK(std::is_same_v<decltype(sg::sparse_to_dense(indices, 1.5, sg::shape(3)))::value_type, double>);
  CHECK(equals(sg::sparse_to_dense(indices, 3, sg::shape(3), -1), {3, -1, 6}));
  CHECK(equals(sg::sparse_to_dense(indices, sg::scalar(1.5F), sg::shape(3)), {1.5, 0, 3}));
}

TEST_CASE("sparse_to_dense gives the default only to cells that no index names") {
  CHECK(
      equals(sg::sparse_to_dense(vector_of<int>({0, 1, 1}), vector_of<float>({0, 2, -2}), sg::shape(3), 9), {0, 0, 9}));
  CHECK(equals(sg::sparse_to_dense(vector_of<int>({}), vector_of<float>({}), sg::shape(2), 9), {9, 9}));
}

TEST_CASE("sparse_to_dense ors repeats of bool") {
  const auto e = sg::sparse_to_dense(vector_of<int>({0, 0, 1, 1, 3, 3}),
                                     vector_of<bool>({true, false, false, false, true, true}), sg::shape(4), true);
  STATIC_CHECK(std::is_same_v<decltype(e)::value_type, bool>);
  CHECK(equals(e, {true, false, true, true}));
}

TEST_CASE("sparse_to_dense checks each coordinate and each length") {
  const auto values = vector_of<float>({1, 2});
  CHECK(throws<sg::IndexError>([&] { sg::eval(sg::sparse_to_dense(vector_of<int>({0, 4}), values, sg::shape(4))); },
                               {"segue::sparse_to_dense", "value 4", "position 1", "[0, 4)"}));
  CHECK(bad_position(sg::sparse_to_dense(vector_of<int>({0, 0}), values, sg::shape(0))) == 0);
  CHECK(throws<sg::IndexError>(
      [&] { sg::eval(sg::sparse_to_dense(matrix_of<int>(2, 2, {1, 1, 0, 3}), values, sg::shape(2, 3), 9)); },
      {"value 3", "position 1", "[0, 3)"}));
  CHECK(throws<sg::ShapeError>([&] { sg::sparse_to_dense(vector_of<int>({0, 1, 2}), values, sg::shape(4)); },
                               {"[3]", "[2]"}));
  CHECK(throws<sg::ShapeError>([&] { sg::sparse_to_dense(matrix_of<int>(2, 1, {0, 1}), values, sg::shape(2, 3)); },
                               {"[2, 1]", "[2, 3]"}));
}

TEMPLATE_LIST_TEST_CASE("sparse_to_dense matches plain loops", "", RealTypes) {
  Random random(71);
  const index_t columns = 7;
  // On the host: tables with copies of each cell, tables without, and the partition, each in one task and in many.
  const std::vector<std::pair<index_t, index_t>> cases{{1000, 2}, {100'000, 3}, {300, 20},       {100'000, 800},
                                                       {0, 3},    {40, 500},    {70'000, 20'000}};
  for (const auto& sizes : cases) {
    const index_t count = sizes.first;
    const index_t rows = sizes.second;
    const Layout layout = layouts.at(static_cast<std::size_t>(random.below(4)));
    CAPTURE(count, rows, layout);
    const auto values = random.whole_numbers<TestType>(count);
    const auto cells = random.skewed_ids(count, rows * columns);
    std::vector<int> pairs;
    for (const int cell : cells) pairs.insert(pairs.end(), {cell / int{columns}, cell % int{columns}});

    auto expected = add_rows<TestType>(values, cells, rows * columns);
    CHECK(equals(sg::sparse_to_dense(vector_of(cells, layout), vector_of(values, layout), sg::shape(rows * columns)),
                 expected));

    const auto repeats = add_rows<int>(std::vector<int>(cells.size(), 1), cells, rows * columns);
    for (std::size_t cell = 0; cell < expected.size(); ++cell) {
      if (repeats[cell] == 0) expected[cell] = 0.5;
    }
    CHECK(equals(sg::sparse_to_dense(tensor_of(pairs, sg::shape(count, 2), layout), vector_of(values),
                                     sg::shape(rows, columns), 0.5),
                 expected));
  }
}

TEST_CASE("sparse_to_dense keeps the last repeat or refuses it, if asked") {
  const auto indices = vector_of<int>({2, 0, 2});
  const auto values = vector_of<float>({5, 1, 7});
  CHECK(equals(sg::sparse_to_dense(indices, values, sg::shape(4), -1, sg::on_duplicate::last), {1, -1, 7, -1}));
  CHECK(equals(sg::sparse_to_dense(indices, values, sg::shape(4), sg::on_duplicate::sum), {1, 0, 12, 0}));
  const auto strict = sg::sparse_to_dense(indices, values, sg::shape(4), sg::on_duplicate::error);
  CHECK(throws<sg::Error>([&] { sg::eval(strict); }, {"sparse_to_dense", "cell 2", "2 times"}));
  support::fill(indices, std::vector<int>{2, 0, 3});
  CHECK(equals(strict, {1, 0, 5, 7}));
}

TEST_CASE("A refused repeat is named by its coordinates") {
  const auto indices = matrix_of<int>(3, 2, {1, 2, 0, 0, 1, 2});
  const auto strict =
      sg::sparse_to_dense(indices, vector_of<float>({1, 2, 3}), sg::shape(2, 3), sg::on_duplicate::error);
  CHECK(throws<sg::Error>([&] { sg::eval(strict); }, {"[1, 2]", "2 times"}));
}
