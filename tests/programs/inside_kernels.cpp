// Makes calls on each host space, inside the kernels of each and from threads of the user's own. If one of them waits
// for the kernel that it is in, an alarm ends the program. An argument picks the cases whose names contain it.

#include <segue/segue.hpp>

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

namespace sg = segue;
using sg::index_t;
using Host = Kokkos::DefaultHostExecutionSpace;
using Action = std::function<void()>;
using Vector = sg::Tensor<index_t, sg::Shape<sg::dyn>, Kokkos::HostSpace>;

/// Enough for several tasks.
constexpr index_t many = 200'000;

struct Calls {
  std::string name;
  std::function<bool()> are_right;
};

struct Place {
  std::string name;
  std::function<void(const Action&)> run;
};

template <class On>
bool assigns(const On& on) {
  std::vector<index_t> out(many);
  sg::assign(on, sg::wrap(out), sg::arange(many));
  return out.back() == many - 1;
}

template <class On>
bool evaluates(const On& on) {
  // The largest lies in the default cache, which the second round uses again.
  constexpr index_t cached = sg::detail::min_cached_result_bytes / sizeof(index_t);
  bool is_right = true;
  for (const index_t count : {index_t{8}, many, cached, cached})
    is_right = is_right && sg::eval(on, sg::arange(count))(count - 1) == count - 1;
  return is_right && sg::unsorted_segments(on, sg::arange(many), many).counts()(many - 1) == 1;
}

bool makes_tensors() {
  const sg::Tensor<std::string, sg::Shape<sg::dyn>> words(sg::shape(3));
  words(2).assign(100, 'a');
  // The next tensor is likely to get this one's memory.
  std::fill_n(Vector(sg::shape(many)).data(), many, -1);
  const Vector zeros("zeros", sg::shape(many));
  return words(1).empty() && std::count(zeros.data(), zeros.data() + many, 0) == many &&
         zeros.view().label() == "zeros" && zeros.view().use_count() == 1 && sg::tensor<int, Host>({4, 5})(1) == 5;
}

template <class Space>
void add(const std::string& name, const Space& instance, std::vector<Calls>& calls, std::vector<Place>& places) {
  calls.push_back({"assign on " + name, [=] { return assigns(instance); }});
  calls.push_back({"eval on " + name, [=] { return evaluates(instance); }});
  calls.push_back({"a context on " + name, [=] { return evaluates(sg::Context(instance)); }});
  places.push_back({"a kernel of " + name, [=](const Action& action) {
                      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(instance, 0, 2), [&](index_t) { action(); });
                    }});
}

/// The kernel ends only after the action has.
void beside_a_kernel(const Host& instance, const Action& action) {
  std::atomic<bool> has_started = false;
  std::atomic<bool> has_ended = false;
  std::thread other([&] {
    has_started.wait(false);
    action();
    has_ended = true;
    has_ended.notify_all();
  });
  Kokkos::parallel_for(Kokkos::RangePolicy<Host>(instance, 0, 1), [&](index_t) {
    has_started = true;
    has_started.notify_all();
    has_ended.wait(false);
  });
  other.join();
}

void on_two_threads(const Action& action) {
  std::thread other(action);
  action();
  other.join();
}

bool run_cases(std::string_view wanted) {
  std::vector<Calls> calls{{"tensors", makes_tensors}};
  std::vector<Place> places{{"two threads", on_two_threads}};
  add("the default", Host{}, calls, places);
#ifdef KOKKOS_ENABLE_SERIAL
  add("Serial", Kokkos::Serial{}, calls, places);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  places.push_back({"an OpenMP region", [](const Action& action) {
#pragma omp parallel num_threads(2)
                      action();
                    }});
#if KOKKOS_VERSION >= 40000
  omp_set_max_active_levels(2);
  const auto parts = Kokkos::Experimental::partition_space(Host{}, std::vector{1, 1});
  add("a part", parts[0], calls, places);
  add("the other part", parts[1], calls, places);
#endif
#endif

  std::atomic<bool> are_all_right = true;
  const auto run = [&](const Calls& made, const Place& place, const char* note) {
    const std::string name = made.name + " in " + place.name + note;
    if (name.find(wanted) == std::string::npos) return;
    std::cout << name << '\n' << std::flush;
    alarm(60);
    place.run([&] {
      if (!made.are_right()) are_all_right = false;
    });
  };
  for (const Place& place : places)
    for (const Calls& made : calls) run(made, place, ".");

  const Place beside{"a thread beside a kernel", [](const Action& action) { beside_a_kernel(Host{}, action); }};
  run({"a small eval", [] { return sg::eval<Host>(sg::arange(8))(7) == 7; }}, beside, ".");
  run(calls.front(), beside, ".");

  // For a tool's sake Kokkos waits for every instance at each launch.
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char*, std::uint32_t, std::uint64_t*) {});
  for (const Place& place : places)
    for (const Calls& made : calls)
      if (made.name.starts_with("assign")) run(made, place, ", with a tool.");
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  return are_all_right;
}

/// Outside any kernel, a large call must still be a launch.
bool launches() {
  static int count = 0;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
      [](const char*, std::uint32_t, std::uint64_t*) { ++count; });
  const bool is_right = assigns(Host{});
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
  return is_right && count == 1;
}

}  // namespace

int main(int argc, char** argv) {
  // Kokkos::Threads starts one thread unless it is told otherwise, and each of two parts needs two.
  setenv("KOKKOS_NUM_THREADS", "4", 0);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (sg::detail::is_device<Host>) return EXIT_SUCCESS;
  return run_cases(argc > 1 ? argv[1] : "") && launches() && makes_tensors() ? EXIT_SUCCESS : EXIT_FAILURE;
}
