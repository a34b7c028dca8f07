// Expressions that use their values so often that they run as graphs. They are only just large enough for that, since
// sanitizers and linters spell out every path through their types.

#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <segue/segue.hpp>
#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/finite_differences.hpp"
#include "support/matrix.hpp"
#include "support/recorder.hpp"
#include "support/row_loops.hpp"

namespace sg = segue;
using namespace support;

namespace {

/// Uses its argument on `3^Rounds` paths, and keeps whole numbers small and whole.
template <int Rounds, class X>
auto folded(const X& x) {
  if constexpr (Rounds == 0) {
    return x;
  } else {
    using std::abs;
    return folded<Rounds - 1>(abs(x + x) - x - 3);
  }
}

template <int Rounds, class T>
std::vector<T> each_folded(std::vector<T> values) {
  for (T& value : values) value = folded<Rounds>(value);
  return values;
}

/// The step before is used twice, and the one before that once. The seed swaps some of them for their twins, which have
/// the same type and another value.
template <int Rounds, class A, class B>
auto seeded_formula(Random& random, const A& a, const A& twin, const B& before) {
  const auto either = [&]() -> const A& { return random.below(2) == 0 ? a : twin; };
  const auto step = [&] {
    const A& left = either();
    const A& right = either();
    return tanh(left * right + before) + 0.25 * static_cast<double>(random.below(4));
  };
  if constexpr (Rounds == 1) {
    return step();
  } else {
    const auto first = step();
    const auto second = step();
    return seeded_formula<Rounds - 1>(random, first, second, either());
  }
}

template <int Layers, class H, class W, class Indices>
auto residual(const H& h, const W& w, const Indices& src, const sg::Segments<>& plan) {
  if constexpr (Layers == 0) {
    return h;
  } else {
    return residual<Layers - 1>(h + tanh(sg::segment_sum(sg::gather(h, src) * w, plan)), w, src, plan);
  }
}

template <class X, class Indices, class Eps, class Sigma>
auto lennard_jones(const X& x, const Indices& i, const Indices& j, const Eps& eps, const Sigma& sigma) {
  const auto raw = sg::gather(x, i) - sg::gather(x, j);
  const auto d = raw - 4.0 * sg::round(raw / 4.0);
  const auto r2 = sg::sum<1>(d * d);
  const auto s2 = sigma * sigma / r2;
  const auto s6 = s2 * s2 * s2;
  return sg::sum(sg::where(r2 < 3.0, 2.0 * eps * s6 * (s6 - 1.0), 0.0));
}

int scatters_in(const std::string& explained) {
  return occurrences(explained.substr(explained.find("schedules:")), "\n  gather_grad: ");
}

}  // namespace

TEST_CASE("A value with many uses matches plain loops for any shape and layout") {
  Random random(151);
  for (const index_t rows : {0, 1, 5, 700}) {
    for (const index_t width : {0, 1, 3, 8, 37, 1100}) {
      const Layout layout = layouts.at(static_cast<std::size_t>(random.below(4)));
      CAPTURE(rows, width, layout);
      const auto values = random.whole_numbers<float>(rows * width);
      const auto expected = each_folded<4>(values);
      const auto x = tensor_of(values, sg::shape(rows, width), layout);
      const auto e = folded<4>(x);
      CHECK(equals(e, expected));

      const auto ids = random.skewed_ids(rows, 300);
      const auto sums = add_rows<float>(expected, ids, 300, width);
      CHECK(equals(sg::unsorted_segment_sum(e, vector_of(ids), 300), sums));
      CHECK(equals(sg::sum(e), {std::accumulate(sums.begin(), sums.end(), 0.F)}));
      sg::assign(x, e);
      CHECK(equals(x, expected));
    }
  }
}

TEST_CASE("A graph broadcasts, rearranges and gathers as a fused expression does") {
  Random random(152);
  const auto cube = tensor_of(random.whole_numbers<float>(300 * 2 * 5), sg::shape(300, 2, 5));
  const auto column = tensor_of(random.whole_numbers<float>(300), sg::shape(300, 1, 1));
  const auto slab = tensor_of(random.whole_numbers<float>(10), sg::shape(1, 2, 5));
  const auto picks = vector_of(random.ids(400, 300));
  const auto mixed = [&](const auto& x) {
    const auto wide = sg::concat<2>(x * column + slab, sg::slice<2>(x, 1, 3));
    return sg::sum<1>(sg::transpose(sg::gather(wide, picks)));
  };
  CHECK(equals(mixed(folded<4>(cube)), sg::to_vector(mixed(sg::eval(folded<4>(cube))))));
}

TEST_CASE("Indices may have many uses, and are still checked") {
  const auto x = vector_of<float>({10, 20, 30, 40, 50, 60, 70});
  const auto seeds = vector_of<int>({0, 1, 2, 3});
  const auto indices = folded<4>(seeds) + 3;
  std::vector<int> expected = each_folded<4>(std::vector{0, 1, 2, 3});
  for (int& index : expected) index += 3;
  CHECK(equals(sg::unique(indices).inverse, sg::to_vector(sg::unique(vector_of(expected)).inverse)));
  CHECK(equals(sg::gather(x, indices, sg::on_bad_index::fill(0)),
               sg::to_vector(sg::gather(x, vector_of(expected), sg::on_bad_index::fill(0)))));

  const auto out = vector_of<float>({1, 2, 3, 4});
  CHECK(throws<sg::IndexError>([&] { sg::assign(out, folded<4>(sg::gather(x, indices + 100))); },
                               {"gather", "position 0"}));
  CHECK(equals(out, {1, 2, 3, 4}));
}

TEST_CASE("An in-place scatter takes updates with many uses, which may read its output") {
  const auto out = vector_of<float>({4, 5, 6});
  sg::scatter_add(out, vector_of<int>({2, 2, 0}), folded<4>(out));
  const auto updates = each_folded<4>(std::vector<float>{4, 5, 6});
  CHECK(equals(out, {4 + updates[2], 5, 6 + updates[0] + updates[1]}));
}

TEST_CASE("A graph reads the old values of the tensor that it is assigned to") {
  const auto x = vector_of<float>({1, 2, 3});
  const auto reversed = sg::gather(sg::variable<"x">(x), vector_of<int>({2, 1, 0}));
  const auto zero = folded<4>(x) * 0;
  sg::assign(x, reversed + sg::gather(zero, vector_of<int>({0, 0, 0})));
  CHECK(equals(x, {3, 2, 1}));
}

TEST_CASE("explain and the work grow with the distinct nodes") {
  const auto x = vector_of(std::vector<float>(100'000, 1));
  const std::string text = sg::explain(sg::sum(folded<4>(x)));
  CHECK(occurrences(text, "abs float") == 4);
  // A device has a kernel for each operation that is too large to fuse, and for the small trees below. It lists them
  // too.
  CHECK(occurrences(text, "fused map") == (on_device ? 8 : 0));
  CHECK((on_device ? text.find("kernels:") : text.size()) < 2000);
  if constexpr (!on_device) CHECK(record([&] { sg::eval(sg::sum(folded<4>(x))); }).bytes() < 10'000);
}

TEST_CASE("What reaches a gather is added up, and scattered once") {
  const auto x = sg::variable<"x">(vector_of<float>({1, 2, 3}));
  const auto i = vector_of<int>({2, 0, 2});
  const auto g = sg::gather(x, i);
  const auto shared = sg::vjp<"x">(sg::sum(g * g + sg::gather(x, i)), 1);
  CHECK(equals(shared, {3, 0, 14}));
  CHECK(scatters_in(sg::explain(shared)) == 1);

  // The same type, with other indices and another length.
  const auto h = sg::gather(x, vector_of<int>({1}));
  const auto apart = sg::vjp<"x">(sg::sum(g * g + h), 1);
  CHECK(equals(apart, {2, 3, 12}));
  CHECK(scatters_in(sg::explain(apart)) == 2);
}

TEST_CASE("The gradient of a layer that gathers both ends of each edge is still fused") {
  Random random(155);
  const auto values = random_tensor(random, sg::shape(6, 16));
  const auto x = sg::variable<"x">(values);
  const auto src = vector_of(random.ids(2000, 6));
  const auto dst = vector_of(random.sorted_ids(2000, 6));
  const auto gradient = sg::vjp<"x">(sg::segment_max(abs(sg::gather(x, src) - sg::gather(x, dst)), dst, 6), values);
  CHECK(scatters_in(sg::explain(gradient)) == 2);
  for (const Allocation& allocation : record([&] { sg::eval(gradient); }).allocations)
    CHECK(allocation.bytes < 2000 * 16 * 8 / 2);
}

TEST_CASE("Gradients of seeded formulas with shared values match finite differences") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto values = random_tensor(random, sg::shape(5, 2));
    const auto x = sg::variable<"x">(values);
    const auto a = sg::gather(x, vector_of(random.ids(7, 5)));
    const auto twin = sg::gather(x, vector_of(random.ids(7, 5)));
    CHECK(matches_differences(seeded_formula<2>(random, a, twin, 0.5), values));
    const auto deep = seeded_formula<4>(random, a, twin, 0.5);
    CHECK(matches_differences(deep, values));
    if constexpr (full_matrix) CHECK(matches_differences(sg::vjp<"x">(sg::sum(deep), 1), values));
  }
}

TEST_CASE("Residual layers are differentiated with one scatter each, and nothing stored for an edge") {
  Random random(153);
  const auto features = random_tensor(random, sg::shape(6, 16));
  const auto weights = random_tensor(random, sg::shape(2000, sg::fixed<1>), -0.01, 0.01);
  const auto src = vector_of(random.ids(2000, 6));
  const auto plan = sg::segments(vector_of(random.sorted_ids(2000, 6)), 6);
  const auto out = residual<6>(sg::variable<"x">(features), weights, src, plan);
  const auto halfway = sg::eval(residual<3>(features, weights, src, plan));
  CHECK(equals(out, sg::to_vector(residual<3>(halfway, weights, src, plan))));
  CHECK(matches_differences(sg::sum<1>(out), features));

  const auto gradient = sg::vjp<"x">(out, features);
  CHECK(scatters_in(sg::explain(gradient)) == 6);
  for (const Allocation& allocation : record([&] { sg::eval(gradient); }).allocations)
    CHECK(allocation.bytes < 2000 * 16 * 8 / 2);
}

TEST_CASE("The Lennard-Jones force and the gradients of its error match finite differences") {
  Random random(154);
  const auto positions = sg::eval(sg::tensor<double>({{0, 0, 0}, {1.1, 0, 0}, {0, 1.2, 0}, {3, 0.2, 0.4}}));
  const auto i = vector_of<int>({0, 0, 0, 1, 1, 2});
  const auto j = vector_of<int>({1, 2, 3, 2, 3, 3});
  const auto eps = sg::scalar(0.8);
  const auto sigma = sg::scalar(0.9);
  const auto target = random_tensor(random, positions.shape());
  const auto energy =
      lennard_jones(sg::variable<"x">(positions), i, j, sg::variable<"eps">(eps), sg::variable<"sigma">(sigma));
  CHECK(matches_differences(energy, positions));
  const auto force = sg::vjp<"x">(energy, -1.0);
  CHECK(scatters_in(sg::explain(force)) == 2);

  const auto loss = sg::mean(sg::square(force - target));
  const auto difference = [&](const auto& parameter) {
    const double value = sg::item(parameter);
    sg::assign(parameter, value + 1e-6);
    const double above = sg::item(loss);
    sg::assign(parameter, value - 1e-6);
    const double below = sg::item(loss);
    sg::assign(parameter, value);
    return (above - below) / 2e-6;
  };
  const auto [value, by_eps, by_sigma] = sg::eval(loss, sg::vjp<"eps", "sigma">(loss, 1.0));
  CHECK(equals(value, sg::to_vector(loss)));
  CHECK(is_close(by_eps, std::vector{difference(eps)}, 1e-6));
  CHECK(is_close(by_sigma, std::vector{difference(sigma)}, 1e-6));
}

TEST_CASE("Several gradients share one backward pass") {
  const auto values = vector_of<float>({1, 2, 4});
  const auto a = sg::variable<"a">(values);
  const auto b = sg::variable<"b">(values);
  const auto inner = sg::variable<"inner">(a * b);
  const auto unused = sg::stop_gradient(sg::variable<"unused">(vector_of<float>({1})));
  const auto gradients = sg::vjp<"a", "b", "inner", "unused">(sg::gather(inner + a, vector_of<int>({2, 0, 2})) + unused,
                                                              vector_of<float>({1, 2, 3}));
  CHECK(scatters_in(sg::explain(gradients)) == 1);
  const auto [by_a, by_b, by_inner, by_unused] = sg::eval(gradients);
  CHECK(equals(by_a, {4, 0, 20}));
  CHECK(equals(by_b, {2, 0, 16}));
  CHECK(equals(by_inner, {2, 0, 4}));
  CHECK(equals(by_unused, {0}));
  CHECK(equals(std::get<1>(gradients), {2, 0, 16}));
}

TEST_CASE("A sparse gradient goes through shared values, and still costs by the entries") {
  const auto table = sg::variable<"x">(sg::ones<float>(sg::shape(1'000'000'000, 2)));
  const auto indices = vector_of<int>({7, 2, 7});
  const auto first = sg::gather(table, indices);
  const auto e =
      folded<4>(first) * 0 + first * 2 + sg::gather(table, vector_of<int>({-1, 5, 2}), sg::on_bad_index::fill(0));
  const auto upstream = matrix_of<float>(3, 2, {1, 2, 10, 20, 100, 200});
  const auto gradient = sg::sparse_vjp<"x">(e, upstream);
  CHECK(equals(gradient.indices, {2, 5, 7}));
  CHECK(equals(gradient.values, {120, 240, 10, 20, 202, 404}));
  sg::assign(indices, -indices);
  CHECK(throws<sg::IndexError>([&] { sg::sparse_vjp<"x">(e, upstream); }, {"value -7", "position 0"}));
}
