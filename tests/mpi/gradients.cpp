// Gradients that cross ranks, beside those of one process.

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

#include "world.hpp"

namespace world {
namespace {

/// Rank `r` holds the value `r + 1`, and reads that of the next rank and then its own.
struct Ring {
  using Vector = sg::Tensor<float, sg::Shape<sg::dyn>>;

  int next = (rank() + 1) % size();
  sg::mpi::Route<> route = sg::mpi::route(sg::mpi::Rows(MPI_COMM_WORLD, 1), vector_of(Ids{next, rank()}));
  float theirs = static_cast<float>(next + 1);
  float ours = static_cast<float>(rank() + 1);
  Vector table = vector_of<float>({ours});
  decltype(sg::variable<"x">(table)) x = sg::variable<"x">(table);
  Vector weights = vector_of<float>({2, 3});
  Vector upstream = vector_of<float>({1, 10});
};

struct Sum {
  static auto across(const auto& data, const auto& route) { return sg::mpi::segment_sum(data, route); }
  static auto alone(const auto& data, const auto& plan) { return sg::segment_sum(data, plan); }
};
struct Mean {
  static auto across(const auto& data, const auto& route) { return sg::mpi::segment_mean(data, route); }
  static auto alone(const auto& data, const auto& plan) { return sg::segment_mean(data, plan); }
};
struct Max {
  static auto across(const auto& data, const auto& route) {
    return sg::mpi::segment_max(data, route, sg::empty_value(1));
  }
  static auto alone(const auto& data, const auto& plan) { return sg::segment_max(data, plan, sg::empty_value(1)); }
};
struct Min {
  static auto across(const auto& data, const auto& route) {
    return sg::mpi::segment_min(data, route, sg::empty_value(1));
  }
  static auto alone(const auto& data, const auto& plan) { return sg::segment_min(data, plan, sg::empty_value(1)); }
};

/// `layer(h, w)` twice, with `scale` between.
auto two_layers(const auto& layer, const auto& x, const auto& w, const auto& scale) {
  return layer(layer(x, w) * scale, w);
}

template <class T>
std::vector<T> of_all_ranks(const std::vector<T>& own) {
  std::vector<T> all(own.size() * static_cast<std::size_t>(size()));
  const auto bytes = static_cast<int>(own.size() * sizeof(T));
  MPI_Allgather(own.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, MPI_COMM_WORLD);
  return all;
}

}  // namespace

TEMPLATE_TEST_CASE("the gradients of two layers agree with one process", "[threads]", Sum, Mean, Max, Min) {
  const auto [node_shares, edge_shares, nodes, entries, width] = GENERATE(
      table<Shares, Shares, index_t, index_t, index_t>({{Shares::even, Shares::even, 30, 200, 3},
                                                        {Shares::growing, Shares::none_on_first, 50, 90, 17},
                                                        {Shares::none_on_first, Shares::all_on_first, 20, 300, 1},
                                                        {Shares::all_on_first, Shares::growing, 9, 40, 2},
                                                        {Shares::even, Shares::even, 2, 0, 4}}));
  const Share own(nodes, node_shares);
  const Share edges(entries, edge_shares);
  support::Random random(static_cast<std::uint64_t>(entries));
  const Ids src = random.ids(entries, nodes);
  const Ids dst = random.ids(entries, nodes);
  // Small whole numbers often tie, also between ranks.
  const auto all_x = random.whole_numbers<double>(nodes * width);
  const auto all_w = random.whole_numbers<double>(entries);
  const auto scale = vector_of(random.whole_numbers<double>(width));

  const auto sources = sg::unsorted_segments(vector_of(src), nodes);
  const auto targets = sg::unsorted_segments(vector_of(dst), nodes);
  const auto plain_layer = [&](const auto& h, const auto& w) {
    return TestType::alone(sg::gather(h, sources) * sg::expand_dims<1>(w), targets);
  };
  const auto plain_loss =
      sg::sum(sg::square(two_layers(plain_layer, sg::variable<"x">(matrix_of(nodes, width, all_x)),
                                    sg::variable<"w">(vector_of(all_w)), sg::variable<"scale">(scale))));
  const auto expected = sg::eval(plain_loss, sg::vjp<"x", "w", "scale">(plain_loss, 0.5));

  const sg::mpi::Communicator comm(MPI_COMM_WORLD, {.round_bytes = 200});
  const sg::mpi::Rows rows(comm, own.count);
  const auto from = sg::mpi::route(rows, vector_of(edges.of(src)));
  const auto to = sg::mpi::route(rows, vector_of(edges.of(dst)));
  const auto layer = [&](const auto& h, const auto& w) {
    return TestType::across(sg::mpi::gather(h, from) * sg::expand_dims<1>(w), to);
  };
  const auto out =
      two_layers(layer, sg::variable<"x">(own.rows_of(all_x, width)), sg::variable<"w">(vector_of(edges.of(all_w))),
                 sg::mpi::replicated(comm, sg::variable<"scale">(scale)));
  const auto loss = sg::mpi::sum(comm, sg::sum(sg::square(out)));
  const auto gradients = [&] { return sg::eval(sg::vjp<"x", "w", "scale">(loss, 0.5)); };
  const auto [by_x, by_w, by_scale] = gradients();

  CHECK(is_close(loss, sg::to_vector(std::get<0>(expected)), 1e-12));
  CHECK(is_close(by_x, own.of(sg::to_vector(std::get<1>(expected)), width), 1e-10));
  CHECK(is_close(by_w, edges.of(sg::to_vector(std::get<2>(expected))), 1e-10));
  CHECK(is_close(by_scale, sg::to_vector(std::get<3>(expected)), 1e-10));
  CHECK(equals(std::get<0>(gradients()), sg::to_vector(by_x)));
  const auto copies = of_all_ranks(sg::to_vector(by_scale));
  CHECK(equals(by_scale, std::vector<double>(copies.begin(), copies.begin() + width)));
}

TEST_CASE("tied extremes share evenly across ranks, and a NaN wins") {
  // Rank r has r + 1 entries of 5 and one of 4 for the first row, and the last rank has a NaN for the second.
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const auto ties = static_cast<std::size_t>(rank()) + 1;
  Ids ids(ties, 0);
  ids.insert(ids.end(), {0, 1});
  std::vector<float> values(ties, 5);
  values.insert(values.end(), {4, is_last() ? nan : 9});
  const auto route = sg::mpi::route(sg::mpi::Rows(MPI_COMM_WORLD, rank() == 0 ? 2 : 0), vector_of(ids));
  const auto largest = sg::mpi::segment_max(sg::variable<"v">(vector_of(values)), route);

  std::vector<float> expected(ties, 120 / static_cast<float>(size() * (size() + 1)));
  expected.insert(expected.end(), {0, is_last() ? 60.0F : 0.0F});
  CHECK(equals(sg::vjp<"v">(largest, sg::full(largest.shape(), 60.0F)), expected));
}

TEST_CASE_METHOD(Ring, "a gathered value is of one moment") {
  const auto gathered = sg::mpi::gather(table, route);
  const auto doubled = sg::mpi::gather(2 * x, route);
  sg::assign(table, -1);
  CHECK(equals(gathered, {theirs, ours}));
  CHECK(equals(doubled, {2 * theirs, 2 * ours}));
}

TEST_CASE_METHOD(Ring, "each way of evaluating takes a gradient across ranks") {
  const auto gradient = sg::vjp<"x">(sg::mpi::gather(x, route) * weights, upstream);
  const auto out = vector_of<float>({0});
  sg::assign(out, gradient);
  sg::accumulate(out, gradient);
  CHECK(equals(out, {64}));
  CHECK(sg::item(gradient) == 32);
  const sg::Context context(Kokkos::DefaultExecutionSpace{}, sg::deferred);
  CHECK(sg::to_vector(context, gradient) == std::vector<float>{32});
  CHECK(equals(sg::mpi::gather(gradient, route), {32, 32}));
  const auto of_rows = sg::mpi::gather(sg::gather(x, vector_of(Ids{0})), route) * weights;
  CHECK(equals(sg::sparse_vjp<"x">(of_rows, upstream).values, {32}));
  CHECK(throws<sg::Error>([&] { sg::scatter_add(out, vector_of(Ids{0}), gradient); }, {"must be evaluated by eval"}));
  if (is_last()) CHECK(sg::explain(gradient).find("exchanges rows") != std::string::npos);
}

TEST_CASE_METHOD(Ring, "a gradient that crosses no ranks is not collective") {
  const auto e = sg::mpi::gather(x, route) * sg::variable<"w">(weights);
  const auto stopped = sg::mpi::gather(sg::stop_gradient(x), route) * x;
  const auto sums = sg::mpi::segment_sum(e, route);
  if (!is_last()) return;
  CHECK(equals(e, {2 * theirs, 3 * ours}));
  CHECK(equals(sg::vjp<"w">(e, upstream), {theirs, 10 * ours}));
  CHECK(equals(sg::vjp<"x">(stopped, upstream), {theirs + 10 * ours}));
  CHECK(equals(sums + 1, {5 * ours + 1}));
}

TEST_CASE_METHOD(Ring, "a reduction of a variable still serves as a tensor") {
  auto sums = sg::mpi::segment_sum(sg::mpi::gather(x, route), route);
  const sg::Tensor<float, sg::Shape<sg::dyn>> plain = sums;
  CHECK(sums.data() == plain.data());
  CHECK(sums.view().extent(0) == 1);
  CHECK(equals(sg::vjp<"x">(sums, vector_of<float>({3})), {6}));

  const auto gradient_fails = [&] {
    return throws<sg::Error>([&] { sg::eval(sg::vjp<"x">(sums, plain)); }, {"overwritten"});
  };
  sg::assign(sums, sums * 10);
  CHECK(equals(plain, {20 * ours}));
  CHECK(gradient_fails());
  sums = sg::mpi::segment_sum(sg::mpi::gather(x, route), route);
  CHECK(equals(sg::vjp<"x">(sums, vector_of<float>({3})), {6}));
  sums = sg::eval(sums + 1);
  CHECK(equals(sums + 0, {2 * ours + 1}));
  CHECK(gradient_fails());
}

TEST_CASE_METHOD(Ring, "sums over ranks, replicated values and bins have gradients") {
  const auto ranks = static_cast<float>(size());
  const float total = ranks * (ranks + 1) / 2;
  CHECK(equals(sg::mpi::sum(MPI_COMM_WORLD, vector_of<int>({1, rank() + 1})), {size(), static_cast<int>(total)}));
  CHECK(sg::item(sg::mpi::sum(MPI_COMM_WORLD, sg::full(sg::Shape<>{}, true))) == size());

  const auto check = [&](const auto& w) {
    const auto loss = sg::mpi::sum(MPI_COMM_WORLD, sg::sum(sg::mpi::gather(table, route) * w));
    CHECK(sg::item(loss) == 5 * total);
    CHECK(equals(sg::vjp<"w">(loss, 1.0F), {total, total}));
  };
  check(sg::mpi::replicated(MPI_COMM_WORLD, sg::variable<"w">(weights)));
  check(sg::variable<"w">(sg::mpi::replicated(MPI_COMM_WORLD, weights)));

  const auto bins = sg::mpi::bincount(MPI_COMM_WORLD, vector_of(Ids{1}), x, 2);
  CHECK(equals(sg::vjp<"x">(bins, upstream), {10}));
  const auto own_use = sg::sum(sg::mpi::replicated(MPI_COMM_WORLD, bins) * ours);
  CHECK(equals(sg::vjp<"x">(sg::mpi::sum(MPI_COMM_WORLD, own_use), 1.0F), {total}));
}

TEST_CASE_METHOD(Ring, "16-bit gradients cross ranks") {
  const auto half = sg::variable<"h">(sg::eval(sg::cast<sg::float16>(table)));
  const auto loss = sg::mpi::sum(MPI_COMM_WORLD, sg::sum(sg::mpi::segment_mean(sg::mpi::gather(half, route), route)));
  CHECK(equals(sg::cast<float>(sg::vjp<"h">(loss, 3)), {3}));
}

TEST_CASE_METHOD(Ring, "second derivatives cross ranks") {
  // The loss is the sum of 5 x^3 over the ranks.
  const auto rows = sg::mpi::gather(x, route);
  const auto loss = sg::mpi::sum(MPI_COMM_WORLD, sg::sum(sg::mpi::segment_sum(rows * rows * rows * weights, route)));
  const auto slope = sg::vjp<"x">(loss, 1.0F);
  CHECK(equals(slope, {15 * ours * ours}));
  CHECK(equals(sg::vjp<"x">(slope, vector_of<float>({1})), {30 * ours}));
  CHECK(equals(sg::jvp<"x">(rows, table), {theirs, ours}));
  CHECK(sg::item(sg::jvp<"x">(loss, 1 / (table * table))) == static_cast<float>(15 * size()));
}

TEST_CASE_METHOD(Ring, "an error on one rank during a gradient throws on all") {
  const auto picks = vector_of(Ids{0});
  const auto e = sg::mpi::gather(sg::exp(sg::gather(x, picks)), route);
  const auto loss = sg::mpi::sum(MPI_COMM_WORLD, sg::sum(e));
  const auto wrong_on_last = [&](const auto& right) { return is_last() ? vector_of<float>({1, 2, 3}) : right; };

  CHECK(throws<sg::ShapeError>([&] { sg::eval(sg::vjp<"x">(e, wrong_on_last(upstream))); },
                               {on_last_rank(), "upstream"}));
  CHECK(throws<sg::ShapeError>([&] { sg::assign(wrong_on_last(table), sg::vjp<"x">(loss, 1.0F)); }, {on_last_rank()}));
  // One index fails before the exchange, and the other after it.
  const auto bad_on_last = vector_of(Ids{0, is_last() ? 2 : 1});
  CHECK(
      throws<sg::IndexError>([&] { sg::eval(sg::vjp<"x">(e, sg::gather(upstream, bad_on_last))); }, {on_last_rank()}));
  if (is_last()) sg::assign(picks, 1);
  CHECK(throws<sg::IndexError>([&] { sg::eval(sg::vjp<"x">(loss, 1.0F)); }, {on_last_rank()}));
  sg::assign(picks, 0);
  CHECK(is_close(sg::vjp<"x">(loss, 1.0F), std::vector{2 * std::exp(ours)}, 1e-6));
}

}  // namespace world
