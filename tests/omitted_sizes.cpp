// A size that was left out is read when the expression is built. The ids may change after that.

#include <catch2/catch_test_macros.hpp>
#include <segue/segue.hpp>

#include "support/errors.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

TEST_CASE("bincount refuses a value that has outgrown the size that it read") {
  const auto x = vector_of<int>({0, -1, 2});
  const auto weights = sg::variable<"w">(vector_of<float>({1, 2, 4}));
  const auto counts = sg::bincount(x);
  const auto sums = sg::bincount(x, weights);
  const auto with_size = sg::bincount(x, 3);

  sg::assign(x, vector_of<int>({1, 1, -7}));
  CHECK(equals(counts, {0, 2, 0}));
  CHECK(equals(sg::vjp<"w">(sums, vector_of<float>({5, 6, 7})), {6, 6, 0}));

  sg::assign(x, vector_of<int>({-1, 3, 0}));
  CHECK(
      throws<sg::IndexError>([&] { sg::eval(counts); }, {"bincount", "value 3", "position 1", "[0, 3)", "was built"}));
  CHECK(bad_position(sums) == 1);
  CHECK(bad_position(sg::vjp<"w">(sums, vector_of<float>({5, 6, 7}))) == 1);
  CHECK(equals(with_size, {1, 0, 0}));
}

TEST_CASE("A size of 0 goes out of date too") {
  const auto x = vector_of<int>({-1, -1});
  const auto counts = sg::bincount(x);
  CHECK(equals(counts, {}));
  sg::assign(x, 0);
  CHECK(bad_position(counts) == 0);
}

TEST_CASE("drop does not drop an id that has outgrown the size that was read") {
  const auto data = vector_of<float>({1, 2, 4});
  const auto ids = vector_of<int>({0, -1, 1});
  const auto drop = sg::on_bad_index::drop;
  const auto sums = sg::segment_sum(data, ids, drop);
  const auto bags = sg::sparse_segment_sum(data, sg::arange<int>(3), ids, drop);
  const auto shares = sg::segment_softmax(data, ids, drop);
  const auto running = sg::segment_cumsum(data, ids, drop);
  CHECK(equals(sums, {1, 4}));

  sg::assign(ids, vector_of<int>({0, -1, 2}));
  CHECK(bad_position(sums) == 2);
  CHECK(bad_position(bags) == 2);
  CHECK(bad_position(shares) == 2);
  CHECK(bad_position(running) == 2);
}

TEST_CASE("segment_argsort with drop sorts by the ids as they are when it is evaluated") {
  const auto ids = vector_of<int>({0, -1, 1});
  const auto order = sg::segment_argsort(vector_of<float>({3, 2, 1}), ids, 2, sg::on_bad_index::drop);
  CHECK(equals(order, {0, 2}));
  sg::assign(ids, vector_of<int>({1, 1, -1}));
  CHECK(equals(order, {1, 0}));
  sg::assign(ids, 0);
  CHECK(throws<sg::IndexError>([&] { sg::eval(order); }, {"segment_argsort", "keeps 3 entries", "kept 2"}));
}
