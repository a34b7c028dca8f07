// What a call asks of the threads that run it: exceptions, small stacks, and calls from inside parallel code.

#include <algorithm>
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <segue/segue.hpp>
#include <thread>
#include <vector>

#include "support/compare.hpp"
#include "support/explained.hpp"
#include "support/random.hpp"
#include "support/row_loops.hpp"
#include "support/small_stack.hpp"

namespace sg = segue;
using namespace support;

#ifndef SEGUE_DETAIL_DEVICE_SCHEDULES_ON_HOST

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// Not a `std::exception`.
struct Rejected {
  index_t position;
};

/// Ones, from a function that throws at `first` and at every thousandth position after it.
auto rejecting_from(index_t first, index_t count) {
  const auto reject = [first](index_t i) {
    if (i >= first && (i - first) % 1000 == 0) throw Rejected{i};
    return 1.F;
  };
  return sg::elementwise(reject, sg::arange(count));
}

template <class E>
index_t rejected_position(const E& e) {
  try {
    sg::eval<Host>(e);
  } catch (const Rejected& rejected) {
    return rejected.position;
  }
  return -1;
}

struct SumUpToTen {
  static constexpr float identity() { return 0; }
  constexpr float operator()(float a, float b) const { return a + b > 10 ? throw Rejected{0} : a + b; }
};

}  // namespace

TEST_CASE("The first exception of a user's function reaches the caller at any size") {
  for (const index_t count : {1000, 65'535, 65'536, 1'000'000}) {
    CAPTURE(count);
    const index_t first = count * 3 / 4;
    const auto values = rejecting_from(first, count);
    CHECK(rejected_position(values) == first);
    CHECK(rejected_position(sg::sum(values)) == first);
    CHECK(rejected_position(sg::gather(sg::arange(2), sg::cast<int>(values))) == first);
    for (const index_t segments : {index_t{10}, count})
      CHECK(rejected_position(sg::unsorted_segment_sum(values, sg::arange(count) % segments, segments)) == first);
    CHECK(rejected_position(
              sg::segment_reduce(SumUpToTen{}, sg::ones<float>(sg::shape(count)), sg::arange(count) / 20)) == 0);
  }
}

TEST_CASE("An exception of a user's function leaves out as it was") {
  for (const index_t count : {1000, 300'000}) {
    CAPTURE(count);
    std::vector<float> memory(static_cast<std::size_t>(count), 7);
    const auto out = sg::wrap(memory);
    const auto stays = [&](const auto& e) {
      CHECK_THROWS(sg::accumulate<Host>(out, e));
      return std::ranges::count(memory, 7) == count;
    };
    const auto values = rejecting_from(count - 1, count);
    const auto positions = sg::arange(count);
    CHECK(stays(values));
    CHECK(stays(sg::segment_sum(values, positions, count) + 1));
    CHECK(stays(sg::segment_reduce(SumUpToTen{}, sg::cast<float>(positions == count - 1) * 11 + 1,
                                   sg::minimum(positions, count - 2), count)));

    const auto misfit =
        sg::cast<float>(sg::rowwise([](auto v) { return v + 300; }, sg::zeros<std::uint8_t>(sg::shape(1))));
    CHECK(stays(sg::concat(sg::ones<float>(sg::shape(count - 1)), misfit)));
    CHECK(stays(sg::segment_sum(misfit, sg::full(sg::shape(1), count - 1), count) + 1));
  }
}

TEST_CASE("An exception strands no task that waits its turn to fold a table") {
  constexpr index_t count = 10'200'000;
  constexpr index_t segments = 140'000;
  const auto ids = sg::arange(count) % segments;
  for (const index_t first : {index_t{0}, count / 8 - 1, count - 1}) {
    const auto sums = sg::unsorted_segment_sum(rejecting_from(first, count), ids, segments);
    const bool are_few = sg::detail::concurrency(Host{}) <= 2;
    CHECK(occurrences(sg::explain<Host>(sums), are_few ? ": tables, folded in turn\n" : ": tables") == 1);
    CHECK(rejected_position(sums) == first);
  }
}

TEST_CASE("Tasks write no offsets for ids that fall from one task to the next") {
  std::vector<int> ids(65'536);
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<int>(i % 20'000);
  const std::vector<index_t> untouched(20'001, -1);
  std::vector<index_t> offsets = untouched;
  const sg::detail::Runner<Host> runner{};
  sg::detail::HostCallOn<Host> call(runner);
  CHECK(!sg::detail::try_offsets(call, sg::detail::Source<int>{ids.data(), {}}, 65'536, 20'000, offsets.data()));
  CHECK(offsets == untouched);
  CHECK(equals(sg::slice(sg::unsorted_segments<Host>(sg::wrap(ids), 20'000).counts(), 5535, 5537), {4, 3}));
}

TEST_CASE("The largest buffers of every schedule fit a stack of 128 kB") {
  using Complex = Kokkos::complex<double>;
  Random random(165);
  constexpr index_t count = 60'000;
  for (const index_t segments : {3, 20'000}) {
    const auto sorted = random.sorted_ids(count, segments);
    const auto unsorted = random.ids(count, segments);
    const auto ids = sg::wrap(sorted);
    const auto reals = sg::cast<double>(sg::arange(count) % 7);
    const auto complexes = sg::cast<Complex>(reals);
    const auto results = [&] {
      const auto on_host = [](const auto& e) { return sg::item(Host{}, sg::sum(sg::abs(e))); };
      return std::vector{
          on_host(sg::eval<Host>(sg::segment_sum(reals, ids, segments))),
          on_host(sg::eval<Host>(sg::segment_variance(reals, ids, segments) + 1)),
          on_host(sg::eval<Host>(sg::segment_prod(complexes * 0 + 1, ids, segments) + 1)),
          on_host(sg::eval<Host>(sg::unsorted_segment_mean(complexes, sg::wrap(unsorted), segments) + 1))};
    };
    std::vector<double> found;
    on_stack_of_128_kb([&] { found = results(); });
    CHECK(found == results());
  }
}

TEST_CASE("Calls work inside a host kernel") {
  for (const index_t count : {8, 200'000}) {
    const std::vector<float> values(static_cast<std::size_t>(count), 1);
    const auto sums = sg::unsorted_segment_sum(sg::wrap(values), sg::arange(count) % 2, 2);
    const float half = static_cast<float>(count) / 2;
    std::atomic<int> right = 0;
    const auto call = [&](int) {
      std::vector<float> out(2);
      sg::assign<Host>(sg::wrap(out), sums);
      sg::accumulate<Host>(sg::wrap(out), sg::gather(sg::wrap(out), 1 - sg::arange(2)));
      if (out == std::vector{2 * half, 2 * half} && sg::item(Host{}, sg::max(sums)) == half) ++right;
    };
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, 4), call);
    CHECK(right == 4);

#ifdef KOKKOS_ENABLE_OPENMP
    const auto evaluate = [&](int) {
      if (sg::eval<Host>(sums)(0) == half) ++right;
    };
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, 4), evaluate);
    CHECK(right == 8);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 4; ++i) right += sg::eval<Host>(sums)(1) == half ? 1 : 0;
    CHECK(right == 12);
#endif
  }
}

#if KOKKOS_VERSION >= 40400
TEST_CASE("A call on one instance does not wait for a kernel on another") {
  if (Host{}.concurrency() < 2) SKIP("Two instances need two threads.");
  const auto parts = Kokkos::Experimental::partition_space(Host{}, std::vector{1, 1});
  Random random(166);
  const auto values = random.whole_numbers<float>(5000);
  const auto ids = random.ids(5000, 3000);
  std::vector<float> out(3000);

  // The kernel runs until the call has returned, and gives up only if that never happens.
  std::atomic<bool> has_started = false;
  std::atomic<bool> has_returned = false;
  bool gave_up = false;
  std::thread other([&] {
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(parts[0], 0, 1), [&](int) {
      has_started = true;
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
      while (!has_returned && !gave_up) gave_up = std::chrono::steady_clock::now() > deadline;
    });
  });
  while (!has_started) std::this_thread::yield();
  sg::assign(parts[1], sg::wrap(out), sg::unsorted_segment_sum(sg::wrap(values), sg::wrap(ids), 3000));
  has_returned = true;
  other.join();
  CHECK(!gave_up);
  CHECK(out == add_rows<float>(values, ids, 3000, 1));
}
#endif

#endif
