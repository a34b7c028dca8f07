#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <limits>
#include <segue/segue.hpp>
#include <string>
#include <vector>

#include "support/compare.hpp"
#include "support/errors.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"
#include "support/tensors.hpp"

namespace sg = segue;

using support::equals;
using support::matrix_of;
using support::vector_of;

TEST_CASE("The product's gradient does not divide by 0") {
  const auto x = sg::variable<"x">(vector_of<float>({0, 3, 5, 0, 0, 7}));
  const auto e = sg::segment_prod(x, vector_of<int>({0, 0, 0, 1, 1, 1}));
  CHECK(equals(sg::vjp<"x">(e, vector_of<float>({2, 1})), {30, 0, 0, 0, 0, 0}));

  const auto extreme = sg::variable<"x">(vector_of<float>({1e-30F, 1e-30F, 1e30F, 1e30F}));
  const auto out_of_range = sg::segment_prod(extreme, vector_of<int>({0, 0, 1, 1}));
  CHECK(equals(sg::vjp<"x">(out_of_range, vector_of<float>({1, 1})), {1e-30F, 1e-30F, 1e30F, 1e30F}));
}

TEST_CASE("Tied winners share the gradient evenly") {
  const auto x = sg::variable<"x">(vector_of<float>({4, 1, 4}));
  CHECK(equals(sg::vjp<"x">(sg::segment_max(x, vector_of<int>({0, 0, 0})), vector_of<float>({6})), {3, 0, 3}));
  CHECK(equals(sg::vjp<"x">(sg::maximum(x, 1), vector_of<float>({6, 6, 6})), {6, 3, 6}));
  if constexpr (support::full_matrix) {
    // More ties than a float16 can count.
    const auto equal = sg::variable<"x">(sg::ones<sg::float16>(sg::shape(131'072)));
    CHECK(sg::to_vector(sg::vjp<"x">(sg::max(equal), 1024)).back() == 0x1p-7F);
  }
}

TEST_CASE("A recomputed entry still equals its segment's maximum") {
  support::Random random(2);
  const auto x = matrix_of(300, 19, random.reals<float>(300 * 19));
  const auto w = matrix_of(300, 19, random.reals<float>(300 * 19));
  const auto e =
      sg::segment_max(sg::exp(x * w - 0.3F) * w + sg::variable<"x">(x), vector_of(random.sorted_ids(300, 10)), 10);
  CHECK(sg::item(sg::sum(sg::eval(sg::vjp<"x">(e, sg::ones<float>(e.shape()))))) == 10 * 19);
}

TEST_CASE("What takes no part contributes exactly 0") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const auto x = sg::variable<"x">(vector_of<float>({4, -1, 0, nan}));
  const auto ones = vector_of<float>({1, 1, 1, 1});
  CHECK(equals(sg::vjp<"x">(sg::where(x > 0, sg::sqrt(x), 0), ones), {0.25F, 0, 0, 0}));
  CHECK(equals(sg::vjp<"x">(sg::stop_gradient(x * x), ones), {0, 0, 0, 0}));
  const auto kept = sg::segment_sum(sg::sqrt(x), vector_of<int>({0, -1, 9, -1}), 4, sg::on_bad_index::drop);
  CHECK(equals(sg::vjp<"x">(kept, ones), {0.25F, 0, 0, 0}));

  const auto ids = vector_of<int>({0, 0, 0, 0});
  const auto unwanted = vector_of<float>({0, 0, 0, 0});
  CHECK(equals(sg::vjp<"x">(sg::segment_softmax(x, ids, 4), unwanted), {0, 0, 0, 0}));
  CHECK(equals(sg::vjp<"x">(sg::segment_logsumexp(x, ids, 4), unwanted), {0, 0, 0, 0}));
}

TEST_CASE("Uses of one name add up, and other names and branches vanish") {
  const auto values = vector_of<float>({1, 2});
  const auto x = sg::variable<"x">(values);
  const auto unrelated = sg::elementwise(KOKKOS_LAMBDA(float value) { return value; }, sg::variable<"y">(values));
  const auto gradient =
      sg::vjp<"x">(x * 3 + sg::variable<"x">(values) + sg::tanh(unrelated), vector_of<float>({1, 10}));
  CHECK(equals(gradient, {4, 40}));
  CHECK(sg::explain(gradient).find("tanh") == std::string::npos);
}

TEST_CASE("A gradient is lazy, and keeps the variable's element type through casts") {
  const auto values = vector_of<float>({1, 2});
  const auto gradient = sg::vjp<"x">(sg::sum(sg::square(sg::cast<double>(sg::variable<"x">(values)))), 1);
  sg::assign(values, vector_of<float>({5, 7}));
  CHECK(equals(gradient, {10.F, 14.F}));
}

TEST_CASE("vjp refuses shapes that it cannot differentiate") {
  const auto x = sg::variable<"x">(vector_of<float>({1}));
  const auto three = vector_of<float>({1, 2, 3});
  CHECK(support::throws<sg::ShapeError>([&] { sg::vjp<"x">(x * 2, three); }, {"vjp", "upstream", "[3]", "[1]"}));
  CHECK(support::throws<sg::ShapeError>([&] { sg::vjp<"x">(sg::sum(x) + sg::sum(sg::variable<"x">(three)), 1); },
                                        {"one shape"}));
}

TEST_CASE("The gradient of a gather checks its indices, and through a plan sorts and checks nothing") {
  constexpr int entries = 70'000;
  support::Random random(3);
  const auto x = sg::variable<"x">(matrix_of(50, 16, random.reals<float>(50 * 16)));
  const auto upstream = matrix_of(entries, 16, random.whole_numbers<float>(entries * 16));
  std::vector<int> ids = random.ids(entries, 50);
  const auto by_plan = sg::vjp<"x">(sg::gather(x, sg::unsorted_segments(vector_of(ids), 50)), upstream);

  for (const std::string& label : support::record([&] { sg::eval(by_plan); }).launches) {
    CHECK((label == "segue::gather_grad" || label == "segue::fold"));
  }
  CHECK(equals(by_plan, sg::to_vector(sg::vjp<"x">(sg::gather(x, vector_of(ids)), upstream))));
  ids[123] = 50;
  CHECK(support::bad_position(sg::vjp<"x">(sg::gather(x, vector_of(ids)), upstream)) == 123);
}

TEST_CASE("A gradient's sums are accurate at any length") {
  constexpr int entries = 20'000'000;
  const auto x = sg::variable<"x">(vector_of<float>({0}));
  const auto e = sg::gather(x, sg::segments_from_lengths(vector_of<int>({entries})));
  CHECK(equals(sg::vjp<"x">(e, sg::ones<float>(e.shape())), {2e7F}));
}

TEST_CASE("The backward passes of graph layers store nothing of the size of edges times width") {
  constexpr int nodes = 100;
  constexpr int edges = 8'000;
  constexpr int width = 128;
  support::Random random(4);
  const auto x = sg::variable<"x">(matrix_of(nodes, width, random.reals<float>(nodes * width)));
  const auto y = matrix_of(nodes, width, random.reals<float>(nodes * width));
  const auto w = sg::variable<"w">(vector_of(random.reals<float>(edges)));
  const auto src = vector_of(random.ids(edges, nodes));
  const auto dst = vector_of(random.sorted_ids(edges, nodes));
  const auto convolved = sg::relu(sg::segment_sum(sg::gather(x, src) * sg::expand_dims<1>(w), dst, nodes));
  const auto gated =
      sg::segment_sum(sg::sigmoid(sg::gather(x, src) + sg::gather(y, dst)) * sg::gather(x, src), dst, nodes);

  constexpr std::int64_t messages = std::int64_t{edges} * width * sizeof(float);
  const auto recording = support::record([&] { sg::eval(sg::vjp<"x">(convolved, y), sg::vjp<"w">(convolved, y)); });
  CHECK(recording.bytes() < messages / 4);
  CHECK(recording.launches_of("segue::segment_sum") == 1);
  CHECK(support::record([&] { sg::eval(sg::vjp<"x">(gated, y)); }).bytes() < messages / 4);
}

TEST_CASE("A sparse gradient is not as large as the table") {
  const auto table = sg::variable<"x">(sg::zeros<float>(sg::shape(1'000'000'000, 2)));
  const auto e = sg::sparse_segment_sum(table, vector_of<int>({7, 2, 7}), vector_of<int>({0, 0, 1}));
  const auto upstream = matrix_of<float>(2, 2, {1, 2, 10, 20});
  const auto gradient = sg::sparse_vjp<"x">(e, upstream);
  CHECK(equals(gradient.indices, {2, 7}));
  CHECK(equals(gradient.values, {1, 2, 11, 22}));
  CHECK(support::record([&] { sg::sparse_vjp<"x">(e, upstream); }).bytes() < 100'000);
}

TEST_CASE("A sparse gradient joins every gather of the table, and leaves out padding") {
  const auto table = sg::variable<"x">(vector_of<float>({1, 2, 3, 4, 5}));
  const auto first = vector_of<int>({4, 0, 4});
  const auto e =
      sg::gather(table, first) * sg::gather(table, vector_of<std::int64_t>({2, -1, 0}), sg::on_bad_index::fill(10));
  const auto upstream = vector_of<float>({1, 2, 3});
  const auto gradient = sg::sparse_vjp<"x">(support::Space{}, e, upstream);
  CHECK(equals(gradient.indices, {0, 2, 4}));
  CHECK(equals(gradient.values, {35, 5, 6}));

  CHECK(sg::sparse_vjp<"x">(sg::stop_gradient(e), upstream).indices.size() == 0);
  sg::assign(first, vector_of<int>({4, 5, 4}));
  CHECK(support::throws<sg::IndexError>([&] { sg::sparse_vjp<"x">(e, upstream); }, {"value 5", "position 1"}));
}
