// Each value of `Schedule` is asserted by its name, and run.

#include <segue/segue.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "support/compare.hpp"
#include "support/explained.hpp"
#include "support/matrix.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/tensors.hpp"

namespace schedules {
namespace {

namespace sg = segue;
using namespace support;

/// A call with any number of workers, whatever Kokkos has.
class ThreadedCall final : public sg::detail::HostCall {
 public:
  using HostCall::HostCall;

  sg::detail::MemoryCache* cache() const override { return nullptr; }
  sg::detail::Backlog* backlog() const override { return nullptr; }

 private:
  sg::detail::Buffer<void> allocate(const std::string& label, index_t bytes) override {
    const auto memory = sg::detail::host_array<char>("test", label, bytes);
    // Fresh pages are zeros, which would hide a table that was not cleared.
    std::fill_n(memory.data, bytes, 'A');
    return {memory.data, memory.owner};
  }

  void launch(const std::string& /*label*/, int workers, sg::detail::FunctionRef<void(int)> worker) override {
    std::vector<std::thread> threads;
    threads.reserve(static_cast<std::size_t>(workers));
    for (int number = 0; number < workers; ++number) threads.emplace_back(worker, number);
    for (std::thread& thread : threads) thread.join();
  }
};

template <class E>
std::vector<double> run_on(int workers, const E& e, sg::detail::Trace* trace = nullptr) {
  std::vector<double> result(static_cast<std::size_t>(e.size()));
  ThreadedCall call(trace, workers);
  sg::detail::write_new<sg::detail::HostCall>(call, e, result.data(), {});
  return result;
}

template <class E>
std::string schedule_on(int workers, const E& e) {
  sg::detail::Trace trace;
  run_on(workers, e, &trace);
  REQUIRE(trace.schedules.size() == 1);
  return trace.schedules[0].substr(trace.schedules[0].find(": ") + 2);
}

auto rows_of(const std::vector<double>& values, index_t width) {
  using Rows = Kokkos::View<const double**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  const auto columns = static_cast<std::size_t>(width);
  return sg::wrap(Rows(values.data(), values.size() / columns, columns));
}

TEST_CASE("Each schedule that the sizes choose has its name, and matches a plain loop") {
  struct Case {
    const char* schedule;
    bool is_sorted;
    index_t count;
    index_t segments;
    index_t width;
  };
  Random random(93);
  for (const Case& sizes : {Case{"check only", false, 0, 0, 2}, Case{"grouped", true, 70'000, 30, 2},
                            Case{"stretches", true, 70'000, 20'000, 2}, Case{"sorting", false, 70'000, 35'000, 2},
                            Case{"tables", false, 70'000, 30, 2}, Case{"tables, with copies", false, 70'000, 30, 1},
                            Case{"partition", false, 70'000, 50'000, 1}}) {
    CAPTURE(sizes.schedule);
    const auto values = random.whole_numbers<double>(sizes.count * sizes.width);
    auto ids = random.ids(sizes.count, sizes.segments);
    const auto check = [&](const auto& sums) {
      CHECK(schedule_on(3, sums) == sizes.schedule);
      CHECK(equals(run_on(3, sums), add_rows<double>(values, ids, sizes.segments, sizes.width)));
    };
    if (sizes.is_sorted) {
      std::ranges::sort(ids);
      check(sg::segment_sum(rows_of(values, sizes.width), sg::wrap(ids), sizes.segments));
    } else {
      check(sg::unsorted_segment_sum(rows_of(values, sizes.width), sg::wrap(ids), sizes.segments));
    }
  }
}

TEST_CASE("The number of workers chooses how tables are filled, and changes no bit") {
  constexpr index_t count = 540'000;
  constexpr index_t segments = 32'000;
  constexpr index_t width = 4;
  Random random(94);
  const auto values = random.reals<double>(count * width);
  auto ids = random.ids(count, segments);
  const auto sums = sg::unsorted_segment_sum(rows_of(values, width), sg::wrap(ids), segments);

  const std::vector<double> plain = add_rows<double>(values, ids, segments, width);
  const std::vector<double> by_tables = run_on(4, sums);
  CHECK(schedule_on(4, sums) == "tables");
  CHECK(std::ranges::equal(by_tables, plain, [](double a, double b) { return a - b < 1e-13 && b - a < 1e-13; }));
  // So the order of the additions shows in these sums.
  CHECK(!equals(by_tables, plain));

  for (const int workers : {1, 2, 16, 64}) {
    CAPTURE(workers);
    CHECK(schedule_on(workers, sums) == (workers <= 2 ? "tables, folded in turn" : "tables, dealt"));
    CHECK(equals(run_on(workers, sums), by_tables));
  }

  ids.back() = -1;
  for (const int workers : {2, 4, 16}) CHECK_THROWS_AS(run_on(workers, sums), sg::IndexError);
}

TEST_CASE("A chunk that is dealt in several slices keeps its bits") {
  // Two chunks, each of more elements than eight workers deal at once.
  constexpr index_t count = 80'000;
  constexpr index_t segments = 9000;
  constexpr index_t width = 15;
  Random random(95);
  const auto values = random.reals<double>(count * width);
  const auto ids = random.ids(count, segments);
  const auto sums = sg::unsorted_segment_sum(rows_of(values, width), sg::wrap(ids), segments);
  CHECK(schedule_on(2, sums) == "tables");
  CHECK(schedule_on(8, sums) == "tables, dealt");
  CHECK(equals(run_on(8, sums), run_on(2, sums)));
}

TEST_CASE("A device counts with atomics") {
  const auto ids = Random(96).ids(5000, 30);
  const auto counts = sg::bincount(vector_of(ids), 30);
  CHECK(schedule_of(counts) == (on_device ? "atomics" : "tables"));
  CHECK(equals(counts, add_rows<index_t>(std::vector<int>(ids.size(), 1), ids, 30)));
}

}  // namespace
}  // namespace schedules
