// Linked into a program, this fails it unless the profiling regions that the environment lists, between commas, settle:
//
//   STEADY_REGIONS    allocate nothing after their first few runs
//   DEFERRED_REGIONS  neither allocate, fence nor copy after those

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>

#include "support/recorder.hpp"

namespace {

/// A step may keep its result until the next has made one, and an epoch of train_embeddings has three batches.
constexpr int warm_up_runs = 3;

class Region {
 public:
  explicit Region(bool is_deferred) : is_deferred_(is_deferred) {}

  void enter() {
    if (++runs_ > warm_up_runs) recorder_.emplace(steady_, /*starts_cold=*/false);
  }
  void leave() { recorder_.reset(); }

  bool has_settled() const {
    const bool waits = steady_.fences > 0 || steady_.copies > 0;
    return runs_ > warm_up_runs && steady_.allocations.empty() && !(is_deferred_ && waits);
  }

  friend std::ostream& operator<<(std::ostream& out, const Region& region) {
    const auto& allocations = region.steady_.allocations;
    out << region.runs_ << " runs, and after the first " << warm_up_runs << ": " << region.steady_.fences << " fences, "
        << region.steady_.copies << " copies, " << allocations.size() << " allocations";
    if (!allocations.empty()) out << ", from " << allocations.front().label << " to " << allocations.back().label;
    return out;
  }

 private:
  bool is_deferred_;
  int runs_ = 0;
  support::Recording steady_;
  std::optional<support::Recorder> recorder_;
};

class Observer {
 public:
  Observer() {
    watch("STEADY_REGIONS", /*are_deferred=*/false);
    watch("DEFERRED_REGIONS", /*are_deferred=*/true);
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
  void watch(const char* variable, bool are_deferred) {
    const char* const list = std::getenv(variable);
    std::istringstream names(list == nullptr ? "" : list);
    for (std::string name; std::getline(names, name, ',');) regions_.try_emplace(name, are_deferred);
  }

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
