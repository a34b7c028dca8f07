// Reductions that one call takes in one pass, and tables that many threads fill together.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <segue/segue.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/errors.hpp"
#include "support/explained.hpp"
#include "support/groups.hpp"
#include "support/matrix.hpp"
#include "support/row_loops.hpp"

namespace shared_passes_test {

namespace sg = segue;
using namespace support;

TEST_CASE("Reductions of the same data by the same groups take one pass, and give the bits that each gives alone") {
  Random random(281);
  const auto check = [](const auto& data, const auto& plan) {
    const auto sum = sg::segment_sum(data, plan);
    const auto low = sg::segment_min(data, plan);
    const auto deviation = sg::segment_std(data, plan);
    const auto [sums, lows, deviations] = sg::eval(sum, low, deviation);
    // Alone, a sum of single elements may leave the plan's order for tables, so here it is given that order.
    const auto in_order = sg::eval(sg::gather(data, plan.order()));
    const auto sum_in_order = sg::segment_sum(in_order, sg::segments_from_offsets(plan.offsets()));
    CHECK(equals(sums, on_device ? sg::to_vector(sum) : sg::to_vector(sum_in_order)));
    CHECK(equals(lows, sg::to_vector(low)));
    CHECK(equals(deviations, sg::to_vector(deviation)));
    const std::string account = sg::explain(sum, low, deviation);
    if (!on_device) CHECK(occurrences(account, "several reductions in one pass") == 1);
    if (!on_device) CHECK(occurrences(account, "fused reduction") == 0);
  };
  for (const index_t entries : {0, 50, 100'000}) {
    for (const Ids kind : id_kinds) {
      CAPTURE(entries, kind);
      const auto plan = plan_of(uneven_ids(random, entries, 300, kind), 300);
      check(vector_of(random.reals<float>(entries)), plan);
      if (kind == Ids::with_dropped) check(matrix_of(entries, 3, random.reals<float>(entries * 3)), plan);
    }
  }
}

TEST_CASE("Reductions of one type share a pass only if their data, ids and sizes are the same") {
  const auto a = vector_of<float>({1, 2, 4});
  const auto b = vector_of<float>({8, 16, 32});
  const auto ids = vector_of<int>({0, 0, 1});
  const auto spread = [](const auto& high, const auto& of_high, const auto& low, const auto& of_low) {
    return sg::segment_max(high, of_high, 2) - sg::segment_min(low, of_low, 2);
  };
  CHECK(equals(spread(a, ids, a, ids), {1, 0}));
  CHECK(equals(spread(b, ids, a, ids), {15, 28}));
  CHECK(equals(spread(a, ids, a, vector_of<int>({0, 1, 1})), {1, 2}));
  CHECK(equals(std::get<1>(sg::eval(sg::segment_max(a, ids, 2), sg::segment_min(a, ids, 3))), {1, 4, 0}));
  CHECK(equals(sg::max(a) - sg::min(a), {3}));
  const auto unsorted = vector_of<int>({1, 0, 1});
  CHECK(throws<sg::IndexError>([&] { sg::eval(spread(a, unsorted, a, unsorted)); }));
}

namespace {

/// It uses its argument so often that it runs as a graph, and keeps whole numbers small and whole.
template <int Rounds = 4, class X>
auto tangled(const X& x) {
  using std::abs;
  if constexpr (Rounds == 0) {
    return x;
  } else {
    return tangled<Rounds - 1>(abs(x + x) - x - 3);
  }
}

std::vector<float> each_tangled(std::vector<float> values) {
  for (float& value : values) value = tangled(value);
  return values;
}

/// With 0 for an empty segment.
std::vector<float> maxima_of(const std::vector<float>& values, const std::vector<int>& ids, std::size_t segments) {
  std::vector<float> maxima(segments);
  std::vector<bool> is_seen(segments);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] < 0) continue;
    const auto id = static_cast<std::size_t>(ids[i]);
    maxima[id] = is_seen[id] ? std::max(maxima[id], values[i]) : values[i];
    is_seen[id] = true;
  }
  return maxima;
}

template <class... E>
bool take_one_pass(const E&... e) {
  const std::string account = sg::explain(e...);
  return occurrences(account, "several reductions in one pass") == 1 && occurrences(account, "fused reduction") == 0;
}

}  // namespace

TEST_CASE("In a graph, reductions by the same groups take one pass, whatever their data and widths") {
  Random random(284);
  for (const index_t entries : {0, 50, 70'000}) {
    for (const Ids kind : id_kinds) {
      // With few entries for each segment, a shuffled plan has no use for tables.
      const index_t segments = entries / 4 + 60;
      const index_t width = kind == Ids::shuffled ? 9 : 3;
      CAPTURE(entries, kind);
      const auto ids = uneven_ids(random, entries, segments, kind);
      const auto plan = plan_of(ids, segments);
      const auto singles = random.whole_numbers<float>(entries);
      const auto rows = random.whole_numbers<float>(entries * width);
      const auto single = tangled(vector_of(singles));
      const auto sum = sg::segment_sum(single, plan);
      const auto high = sg::segment_max(single, plan);
      const auto sum_of_rows = sg::segment_sum(tangled(matrix_of(entries, width, rows)), plan);
      const auto [sums, highs, sums_of_rows] = sg::eval(sum, high, sum_of_rows);
      CHECK(equals(sums, add_rows<float>(each_tangled(singles), ids, segments, 1)));
      CHECK(equals(highs, maxima_of(each_tangled(singles), ids, static_cast<std::size_t>(segments))));
      CHECK(equals(sums_of_rows, add_rows<float>(each_tangled(rows), ids, segments, width)));
      if (!on_device) CHECK(take_one_pass(sum, high, sum_of_rows));
    }
  }
}

TEST_CASE("In a graph, a shuffled plan with many entries for each segment fills tables, and shares no pass") {
  Random random(287);
  const auto plan = plan_of(uneven_ids(random, 1000, 10, Ids::shuffled), 10);
  const auto x = tangled(vector_of(random.reals<float>(1000)));
  const std::string account = sg::explain(sg::segment_sum(x, plan), sg::segment_max(x, plan));
  if (!on_device) CHECK(occurrences(account, "segment_max: tables") == 1);
  CHECK(occurrences(account, "in one pass") == 0);
}

TEST_CASE(
    "In a graph, reductions by unsorted ids fill their tables together, and give the bits that each gives alone") {
  Random random(288);
  const auto are_together = [](const auto&... e) {
    return occurrences(sg::explain(e...), "several reductions into private tables") == 1;
  };
  for (const auto& [entries, width] : {std::pair<index_t, index_t>{1000, 3}, {70'001, 3}, {9000, 12}}) {
    CAPTURE(entries, width);
    const index_t segments = entries / 50;
    const auto x = tangled(tangled(matrix_of(entries, width, random.reals<float>(entries * width))));
    const auto from = vector_of(random.ids(entries, segments));
    const auto to = vector_of(random.ids(entries, segments + 2));
    const auto sum = sg::unsorted_segment_sum(x, from, segments);
    const auto mean = sg::unsorted_segment_mean(x * 0.3F, to, segments, sg::on_bad_index::drop);
    const auto [sums, means, values] = sg::eval(sum, mean, x + 1);
    CHECK(equals(sums, sg::to_vector(sum)));
    CHECK(equals(means, sg::to_vector(mean)));
    CHECK(equals(values, sg::to_vector(x + 1)));
    const auto back = sg::unsorted_segment_sum(x, to, segments + 2);
    const auto forth = sg::unsorted_segment_sum(x, from, segments + 2);
    CHECK(equals(forth - back, sg::to_vector(sg::eval(forth) - sg::eval(back))));
    CHECK(are_together(forth - back) == !on_device);
    CHECK(throws<sg::IndexError>([&] { sg::eval(sum - sg::unsorted_segment_sum(x, to, segments)); }));
    const auto other = tangled(tangled(matrix_of(entries, width, random.reals<float>(entries * width))));
    CHECK(!are_together(sum, sg::unsorted_segment_sum(other, from, segments)));
  }
}

TEST_CASE("In a graph, reductions of all elements take one pass if their data have as many rows") {
  Random random(285);
  for (const auto& [entries, width] : {std::pair<index_t, index_t>{1, 3}, {5, 0}, {5, 3}, {20'000, 3}, {70, 1500}}) {
    CAPTURE(entries, width);
    const auto singles = random.whole_numbers<float>(entries);
    const auto rows = random.whole_numbers<float>(entries * width);
    const auto high = sg::max(tangled(vector_of(singles)));
    const auto sum = sg::sum(tangled(matrix_of(entries, width, rows)));
    const auto [highest, total] = sg::eval(high, sum);
    const std::vector<float> terms = each_tangled(rows);
    CHECK(equals(highest, maxima_of(each_tangled(singles), std::vector<int>(singles.size()), 1)));
    CHECK(equals(total, {std::accumulate(terms.begin(), terms.end(), 0.F)}));
    if (!on_device) CHECK(take_one_pass(high, sum));
  }
}

TEST_CASE("A sum of negative zeros is +0, however many there are") {
  for (index_t count = 1; count <= 64; ++count) {
    CAPTURE(count);
    const auto zeros = vector_of(std::vector<float>(static_cast<std::size_t>(count), -0.F));
    CHECK(!std::signbit(sg::to_vector(sg::sum(zeros))[0]));
    CHECK(!std::signbit(sg::to_vector(sg::sum(abs(tangled(zeros)) * zeros))[0]));
  }
}

TEST_CASE("In a graph, reductions share no pass if their ids differ or one needs the other") {
  const auto x = tangled(vector_of<float>({20, 21, 24}));
  const auto ids = vector_of<int>({0, 0, 1});
  const auto sums = sg::segment_sum(x, ids, 2);
  CHECK(equals(sums - sg::segment_sum(x, ids, 2) * 2, {-17, -12}));
  if (!on_device) CHECK(take_one_pass(sums, sg::segment_sum(x, ids, 2)));
  CHECK(equals(sums - sg::segment_sum(x, vector_of<int>({0, 1, 1}), 2) * 2, {1, -30}));
  CHECK(equals(std::get<1>(sg::eval(sums, sg::segment_sum(x, ids, 3))), {17, 12, 0}));
  CHECK(equals(sg::segment_sum(x + sg::gather(sums, ids), ids, 2), {51, 24}));
  const auto unsorted = vector_of<int>({1, 0, 1});
  CHECK(
      throws<sg::IndexError>([&] { sg::eval(sg::segment_sum(x, unsorted, 2) - sg::segment_sum(x, unsorted, 2) * 2); }));
}

#if !defined(KOKKOS_ENABLE_CUDA)

namespace {

/// Stands for a machine of many threads, and notes how many each launch would keep busy.
class ManyThreads final : public sg::detail::HostCall {
 public:
  explicit ManyThreads(int threads) : HostCall(nullptr, threads) {}

  sg::detail::MemoryCache* cache() const override { return nullptr; }
  sg::detail::Backlog* backlog() const override { return nullptr; }

  std::vector<int> busy_with_entries;

 private:
  sg::detail::Buffer<void> allocate(const std::string& label, index_t bytes) override {
    return new_bytes(sg::detail::Runner<Kokkos::DefaultHostExecutionSpace>{}, label, bytes);
  }
  void launch(const std::string& label, int threads, sg::detail::FunctionRef<void(int)> worker) override {
    if (label == "segue::unsorted_segment_sum") busy_with_entries.push_back(threads);
    for (int thread = 0; thread < threads; ++thread) worker(thread);
  }
};

}  // namespace

TEST_CASE("A pass of a graph gives the same bits at any number of threads") {
  Random random(286);
  constexpr index_t entries = 100'000;
  constexpr index_t segments = 20'000;
  const auto x = tangled(vector_of(random.reals<float>(entries)));
  const auto plan = plan_of(uneven_ids(random, entries, segments, Ids::with_dropped), segments);
  const auto on = [&](int threads) {
    ManyThreads machine(threads);
    std::vector<float> results(2 * segments);
    write_all(static_cast<sg::detail::HostCall&>(machine), std::index_sequence<0, 1>{},
              sg::detail::job_for(sg::segment_sum(x, plan), results.data()),
              sg::detail::job_for(sg::segment_max(x, plan), results.data() + segments));
    return results;
  };
  const std::vector<float> expected = on(1);
  CHECK(equals(on(3), expected));
  CHECK(equals(on(64), expected));
}

TEST_CASE("A sum of floats into few tables gives work to all of 64 threads, and keeps its bits") {
  Random random(282);
  constexpr index_t entries = 600'000;
  constexpr index_t segments = 75'000;
  const auto e = sg::unsorted_segment_sum(matrix_of(entries, 7, random.reals<float>(entries * 7, -1e6, 1e6)),
                                          vector_of(random.skewed_ids(entries, segments)), segments);
  const auto on = [&](ManyThreads& machine) {
    std::vector<float> sums(segments * 7);
    store_stage(static_cast<sg::detail::HostCall&>(machine), e, sums.data());
    return sums;
  };
  ManyThreads one(1);
  ManyThreads many(64);
  ManyThreads some(8);
  const std::vector<float> expected = on(one);
  CHECK(equals(on(some), expected));
  CHECK(equals(on(many), expected));
  CHECK(many.busy_with_entries == std::vector{64, 64});
}

TEST_CASE("A sum of floats with hundreds of entries for each cell has a table for each of 64 threads") {
  Random random(283);
  constexpr index_t entries = 600'000;
  constexpr index_t segments = 1000;
  const auto values = random.whole_numbers<float>(entries * 4);
  const auto ids = random.skewed_ids(entries, segments);
  ManyThreads many(64);
  std::vector<float> sums(segments * 4);
  store_stage(static_cast<sg::detail::HostCall&>(many),
              sg::unsorted_segment_sum(matrix_of(entries, 4, values), vector_of(ids), segments), sums.data());
  CHECK(sums == add_rows<float>(values, ids, segments, 4));
  CHECK(many.busy_with_entries == std::vector{64});
}

#endif

}  // namespace shared_passes_test
