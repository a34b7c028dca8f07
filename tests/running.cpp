#include <segue/segue.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <future>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace sg = segue;
using namespace support;

namespace {

auto sum_of_locals() {
  const auto data = vector_of<float>({1, 2, 4});
  const auto ids = vector_of<int>({0, 0, 1});
  return sg::segment_sum(data, ids, 2);
}

}  // namespace

TEST_CASE("eval, assign and accumulate take a space in three ways") {
  const auto e = sum_of_locals();
  CHECK(equals(sg::eval(e), {3, 4}));
  CHECK(equals(sg::eval<Space>(e), {3, 4}));
  CHECK(equals(sg::eval(Space{}, e), {3, 4}));

  const auto out = vector_of<float>({-1, -1});
  sg::assign(out, e);
  sg::accumulate(out, e);
  CHECK(equals(out, {6, 8}));
  sg::assign<Space>(out, e);
  CHECK(equals(out, {3, 4}));
  sg::accumulate<Space>(out, e);
  sg::accumulate(Space{}, out, e);
  CHECK(equals(out, {9, 12}));
  sg::assign(Space{}, out, e);
  CHECK(equals(out, {3, 4}));
}

TEST_CASE("eval of a tensor is a new tensor") {
  const auto x = vector_of<float>({1, 2});
  const auto copy = sg::eval(x);
  sg::assign(x, 5);
  CHECK(equals(x, {5, 5}));
  CHECK(equals(copy, {1, 2}));
}

TEST_CASE("Operands in host memory are evaluated on a host space") {
  const std::vector<float> data{1, 2, 4};
  const std::vector<int> ids{0, 0, 1};
  const auto result = sg::eval(sg::segment_sum(sg::wrap(data), sg::wrap(ids), 2));
  STATIC_CHECK(std::is_same_v<decltype(result)::memory_space, Kokkos::HostSpace>);
  CHECK(result(0) == 3);
  CHECK(result(1) == 4);
}

TEST_CASE("eval of several expressions gives a tuple of separate tensors") {
  const auto e = sum_of_locals();
  const auto results = sg::eval(e, e, vector_of<float>({7}));
  STATIC_CHECK(std::tuple_size_v<decltype(results)> == 3);
  sg::assign(std::get<0>(results), 0);
  CHECK(equals(std::get<1>(results), {3, 4}));
  CHECK(equals(std::get<2>(results), {7}));
}

TEST_CASE("An expression reads its operands each time it is evaluated") {
  const auto data = vector_of<float>({1, 2, 4});
  const auto ids = vector_of<int>({0, 0, 1});
  const auto e = sg::segment_sum(data, ids, 2);
  CHECK(equals(e, {3, 4}));
  fill(data, std::vector<float>{10, 20, 40});
  CHECK(equals(e, {30, 40}));
  fill(ids, std::vector{0, 1, 1});
  CHECK(equals(e, {10, 60}));
}

TEST_CASE("A size that was left out is read once, when the expression is built") {
  const auto ids = vector_of<int>({0, 0, 2});
  const auto e = sg::segment_sum(vector_of<float>({1, 2, 4}), ids);
  fill(ids, std::vector{0, 0, 0});
  CHECK(equals(e, {7, 0, 0}));
  fill(ids, std::vector{0, 0, 3});
  CHECK(bad_position(e) == 2);
}

TEST_CASE("assign and accumulate write only the elements of an output, in any layout") {
  Random random(11);
  for (const index_t rows : {5, 4000}) {
    const index_t width = 19;
    const auto values = random.whole_numbers<float>(3 * rows * width);
    const auto ids = random.sorted_ids(3 * rows, rows);
    const auto sums = add_rows<float>(values, ids, rows, width);
    auto twice = sums;
    for (float& value : twice) value *= 2;
    const auto e = sg::segment_sum(matrix_of(3 * rows, width, values), vector_of(ids), rows);

    for (const Layout layout : layouts) {
      CAPTURE(rows, layout);
      const auto out = tensor_of(std::vector<float>(sums.size(), 77), sg::shape(rows, width), layout);
      sg::assign(out, e);
      CHECK(equals(out, sums));
      sg::accumulate(out, e);
      CHECK(equals(out, twice));

      // The gaps began as 77 too, so only a stray write can leave another value.
      fill(out, std::vector<float>(sums.size(), 77));
      const auto span =
          static_cast<std::size_t>(rows - 1) * out.view().stride(0) + (width - 1) * out.view().stride(1) + 1;
      CHECK(equals(sg::wrap(Kokkos::View<float*>(out.data(), span)), std::vector<float>(span, 77)));
    }
  }
}

TEST_CASE("assign and accumulate need the output's shape") {
  const auto out = vector_of<float>({1, 2, 3});
  CHECK(throws<sg::ShapeError>([&] { sg::assign(out, sum_of_locals()); }, {"segue::assign", "[3]", "[2]"}));
  CHECK(throws<sg::ShapeError>([&] { sg::accumulate(out, sum_of_locals()); }, {"segue::accumulate", "[3]", "[2]"}));
  CHECK(equals(out, {1, 2, 3}));
}

TEST_CASE("A bad id at the very end leaves the output as it was") {
  Random random(12);
  for (const index_t count : {10, 200'000}) {
    CAPTURE(count);
    const index_t segments = count / 2;
    auto ids = random.sorted_ids(count, segments);
    ids.back() = static_cast<int>(segments);
    const auto e = sg::segment_sum(vector_of(random.reals<float>(count)), vector_of(ids), segments);
    const auto before = random.reals<float>(segments);
    const auto out = vector_of(before);
    CHECK_THROWS_AS(sg::assign(out, e), sg::IndexError);
    CHECK_THROWS_AS(sg::accumulate(out, e), sg::IndexError);
    CHECK(equals(out, before));
  }
}

TEST_CASE("Host threads evaluate different expressions at once") {
  const auto run = [](std::uint64_t seed) {
    Random random(seed);
    const auto values = random.whole_numbers<float>(100'000);
    const auto ids = random.sorted_skewed_ids(100'000, 500);
    const auto expected = add_rows<float>(values, ids, 500);
    int right = 0;
    for (int turn = 0; turn < 20; ++turn) {
      const auto sums = sg::eval<Kokkos::Serial>(sg::segment_sum(sg::wrap(values), sg::wrap(ids), 500));
      if (std::equal(sums.data(), sums.data() + sums.size(), expected.begin(), expected.end())) ++right;
    }
    return right;
  };
  std::vector<std::future<int>> threads;
  threads.reserve(4);
  for (std::uint64_t seed = 0; seed < 4; ++seed) threads.push_back(std::async(std::launch::async, run, seed));
  for (auto& thread : threads) CHECK(thread.get() == 20);
}

TEST_CASE("op_name and tensorflow_name name the root operation") {
  const auto x = vector_of<float>({1, 2});
  const auto ids = vector_of<int>({0, 1});
  const auto names = [](const auto& e) { return sg::op_name(e) + " " + sg::tensorflow_name(e); };
  CHECK(names(sg::segment_sum(x, ids, 2)) == "segment_sum SegmentSum");
  CHECK(names(sg::segment_sum_grad(x, ids)) == "segment_sum_grad SegmentSumGrad");
  CHECK(names(sg::sparse_segment_sum(x, ids, ids, 2)) == "sparse_segment_sum SparseSegmentSum");
  CHECK(names(sg::sparse_to_dense(ids, x, sg::shape(2))) == "sparse_to_dense SparseToDense");
  CHECK(names(sg::bincount(ids, 2)) == "bincount Bincount");
  CHECK(names(sg::gather_nd(x, sg::tensor<int>({{0}}))) == "gather_nd GatherNd");
  CHECK(names(sg::relu(sg::segment_sum(x, ids, 2))) == "relu Relu");
  CHECK(names(sg::segment_argmax(x, ids, 2)) == "segment_argmax SegmentArgMax");
  CHECK(names(x * x) == "multiply Mul");
}

TEST_CASE("assign and accumulate may gather from their output") {
  Random random(21);
  for (const index_t count : {7, 150'000}) {
    CAPTURE(count);
    const auto values = random.whole_numbers<float>(count);
    auto indices = random.ids(count, count);
    auto expected = take_rows(values, indices);
    const auto x = vector_of(values);
    sg::assign(x, sg::gather(x, vector_of(indices)));
    CHECK(equals(x, expected));

    fill(x, values);
    sg::accumulate(x, sg::gather(x, vector_of(indices)));
    for (std::size_t i = 0; i < values.size(); ++i) expected[i] += values[i];
    CHECK(equals(x, expected));

    indices.back() = -1;
    CHECK_THROWS_AS(sg::assign(x, sg::gather(x, vector_of(indices))), sg::IndexError);
    CHECK_THROWS_AS(sg::assign(x, sg::gather(vector_of(values), vector_of(indices))), sg::IndexError);
    CHECK(equals(x, expected));
  }
}

TEST_CASE("assign may overwrite its own indices") {
  const auto indices = vector_of<int>({2, 0, 3, 1});
  sg::assign(indices, sg::gather(indices, indices));
  CHECK(equals(indices, {3, 2, 1, 0}));
}

TEST_CASE("assign may read a View that overlaps its output") {
  const index_t count = 100'000;
  const auto values = Random(22).reals<float>(count);
  for (const index_t shift : {1, 17, 49'999}) {
    CAPTURE(shift);
    const auto x = vector_of(values);
    const auto head = Kokkos::subview(x.view(), std::pair<index_t, index_t>(0, count - shift));
    const auto tail = Kokkos::subview(x.view(), std::pair(shift, count));
    auto expected = values;
    sg::assign(tail, head);
    std::copy_backward(expected.begin(), expected.end() - shift, expected.end());
    CHECK(equals(x, expected));
    sg::assign(head, tail);
    std::copy(expected.begin() + shift, expected.end(), expected.begin());
    CHECK(equals(x, expected));
  }
}

TEST_CASE("assign may read its output's memory in another layout, or a broadcast row of it") {
  const auto x = matrix_of<float>(2, 2, {1, 2, 3, 4});
  sg::assign(x, Kokkos::View<float**, Kokkos::LayoutLeft>(x.data(), 2, 2));
  CHECK(equals(x, {1, 3, 2, 4}));
  sg::assign(x, x - sg::wrap(Kokkos::subview(x.view(), std::pair(0, 1), Kokkos::ALL)));
  CHECK(equals(x, {0, 0, 1, 1}));
}

TEST_CASE("assign may reduce rows of its output") {
  Random random(23);
  for (const index_t nodes : {6, 5000}) {
    CAPTURE(nodes);
    const index_t width = 9;
    const auto values = random.whole_numbers<float>(nodes * width);
    const auto from = random.ids(4 * nodes, nodes);
    const auto to = random.sorted_skewed_ids(4 * nodes, nodes);
    const auto x = matrix_of(nodes, width, values);
    sg::assign(x, sg::sparse_segment_sum(x, vector_of(from), vector_of(to), nodes));
    CHECK(equals(x, add_rows<float>(take_rows(values, from, width), to, nodes, width)));
  }
}

TEST_CASE("An element-wise update in place makes no copy") {
  const auto x = matrix_of<float>(2, 2, {1, 2, 3, 4});
  const auto y = matrix_of<float>(2, 2, {1, 1, 1, 1});
  CHECK(record([&] { sg::assign(x, x - y); }).bytes("segue::") == 0);
  CHECK(equals(x, {0, 1, 2, 3}));
}
