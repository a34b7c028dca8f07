// Reductions that one call takes in one pass, and tables that many threads fill together.

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <segue/segue.hpp>
#include <string>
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
    CHECK(equals(sums, sg::to_vector(sum)));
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
