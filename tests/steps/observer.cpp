// Linked into a program, this fails it unless the profiling regions that the environment lists, between commas, settle:
//
//   STEADY_REGIONS    allocate nothing after their first few runs
//   DEFERRED_REGIONS  neither allocate, fence nor copy after those
//
// BUDGETS lists REGION=LAUNCHES/FENCES/BYTES: the most that one of those later runs may launch and fence, and the most
// bytes of temporaries that the program may hold when the first of them begins.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/recorder.hpp"

namespace {

/// A step may keep its result until the next has made one, and an epoch of train_embeddings has three batches.
constexpr int warm_up_runs = 3;

/// Of temporaries, in use or idle.
std::atomic<std::int64_t> bytes_held = 0;

struct Costs {
  std::int64_t launches = 0;
  std::int64_t fences = 0;
  std::int64_t bytes = 0;

  bool are_within(const Costs& budget) const {
    return launches <= budget.launches && fences <= budget.fences && bytes <= budget.bytes;
  }
};

class Region {
 public:
  bool is_steady = false;
  bool is_deferred = false;
  std::optional<Costs> budget;

  void enter() {
    // What is left from setting up is no part of the step.
    if (++runs_ == 1) segue::release_cached_memory();
    if (runs_ == warm_up_runs + 1) most_.bytes = bytes_held;
    if (runs_ > warm_up_runs) recorder_.emplace(steady_, /*starts_cold=*/false);
  }

  void leave() {
    recorder_.reset();
    most_.launches = std::max<std::int64_t>(most_.launches, std::ssize(std::exchange(steady_.launches, {})));
    most_.fences = std::max<std::int64_t>(most_.fences, std::exchange(steady_.fences, 0));
  }

  bool has_settled() const {
    const bool waits = most_.fences > 0 || steady_.copies > 0;
    return runs_ > warm_up_runs && (steady_.allocations.empty() || !(is_steady || is_deferred)) &&
           !(is_deferred && waits) && (!budget || most_.are_within(*budget));
  }

  friend std::ostream& operator<<(std::ostream& out, const Region& region) {
    const auto& allocations = region.steady_.allocations;
    const Costs& most = region.most_;
    out << region.runs_ << " runs, and after the first " << warm_up_runs << ": up to " << most.launches
        << " launches and " << most.fences << " fences in one, " << most.bytes << " bytes of temporaries, "
        << region.steady_.copies << " copies, " << allocations.size() << " allocations";
    if (!allocations.empty()) out << ", from " << allocations.front().label << " to " << allocations.back().label;
    return out;
  }

 private:
  int runs_ = 0;
  Costs most_;
  support::Recording steady_;
  std::optional<support::Recorder> recorder_;
};

std::vector<std::string> list_in(const char* variable) {
  const char* const text = std::getenv(variable);
  std::istringstream list(text == nullptr ? "" : text);
  std::vector<std::string> items;
  for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  return items;
}

template <int Sign>
void count_bytes(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* /*data*/, std::uint64_t bytes) {
  const std::string_view name = label;
  const auto names_it = [&](std::string_view kept) { return name.starts_with(kept); };
  constexpr std::array kept{"segue::result", "segue::plan_", "segue::tensor", "segue::to_space"};
  if (names_it("segue::") && std::ranges::none_of(kept, names_it))
    bytes_held += Sign * static_cast<std::int64_t>(bytes);
}

class Observer {
 public:
  Observer() {
    for (const std::string& name : list_in("STEADY_REGIONS")) regions_[name].is_steady = true;
    for (const std::string& name : list_in("DEFERRED_REGIONS")) regions_[name].is_deferred = true;
    for (const std::string& item : list_in("BUDGETS")) {
      const std::size_t equals = item.find('=');
      Costs& budget = regions_[item.substr(0, equals)].budget.emplace();
      char slash = 0;
      std::istringstream(item.substr(equals + 1)) >> budget.launches >> slash >> budget.fences >> slash >> budget.bytes;
    }
    Kokkos::Tools::Experimental::set_allocate_data_callback(count_bytes<1>);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(count_bytes<-1>);
    Kokkos::Tools::Experimental::set_push_region_callback([](const char* name) { instance.push(name); });
    Kokkos::Tools::Experimental::set_pop_region_callback([] { instance.pop(); });
  }
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  /// This runs even if Kokkos has never called back.
  ~Observer() {
    bool has_passed = !regions_.empty();
    if (regions_.empty()) std::cerr << "no region is listed\n";
    for (const auto& [name, region] : regions_) {
      std::cerr << '"' << name << (region.has_settled() ? "\" settles: " : "\" does not settle: ") << region << '\n';
      has_passed = has_passed && region.has_settled();
    }
    if (!has_passed) std::_Exit(EXIT_FAILURE);
  }

 private:
  /// A region within another counts towards the outer one.
  void push(const char* name) {
    if (depth_++ > 0) return;
    const auto found = regions_.find(name);
    outermost_ = found == regions_.end() ? nullptr : &found->second;
    if (outermost_ != nullptr) outermost_->enter();
  }

  void pop() {
    if (--depth_ == 0 && outermost_ != nullptr) outermost_->leave();
  }

  static Observer instance;

  std::map<std::string, Region> regions_;
  Region* outermost_ = nullptr;
  int depth_ = 0;
};

Observer Observer::instance;

}  // namespace
