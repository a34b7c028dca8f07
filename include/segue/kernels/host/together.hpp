#pragma once

// Several reductions of the same rows in one pass. A task reads or computes its rows once, and each reducer then takes
// them from the cache.

#include <cstddef>
#include <memory>
#include <segue/kernels/host/course_reader.hpp>
#include <segue/kernels/host/grouped.hpp>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// Calls `use` with a reduction of rows in memory. `by_position` is where the row of position 0 would lie.
template <bool AreRows, class R>
SEGUE_NOINLINE void with_reduction(const R& reducer, Grouping grouping, index_t width,
                                   const typename R::Input* by_position, typename R::Result* result,
                                   FunctionRef<void(const GroupedReduction<R>&)> use) {
  using Monoid = typename R::Monoid;
  grouping.order = nullptr;
  if constexpr (AreRows) {
    const RowRuns<Monoid, Strided<typename R::Input, 2>> runs{
        reducer, {{}, by_position, {width, 1}}, {grouping.entries, width}, grouping};
    use({reducer, grouping, width, runs, {result, {}}});
  } else {
    const ElementRuns<Monoid> runs{reducer, {by_position, {}}, nullptr};
    use({reducer, grouping, 1, runs, {result, {}}});
  }
}

/// One of the reductions, whatever its reducer is.
template <class T>
class Companion {
 public:
  virtual ~Companion() = default;

  virtual void reduce(const T* by_position, const Cut& from, const Cut& to) const = 0;
  virtual void fold(const std::vector<Cut>& cuts) const = 0;
};

template <bool AreRows, class R>
class CompanionOf final : public Companion<typename R::Input> {
 public:
  CompanionOf(HostCall& call, const R& reducer, const Grouping& grouping, index_t width, const std::vector<Cut>& cuts,
              typename R::Result* result)
      : reducer_(reducer),
        grouping_(grouping),
        width_(width),
        result_(result),
        slots_(call.scratch<typename R::Total>("pieces", 2 * count_inside(cuts), width)) {}

  void reduce(const typename R::Input* by_position, const Cut& from, const Cut& to) const override {
    with_reduction<AreRows, R>(reducer_, grouping_, width_, by_position, result_,
                               [&](const auto& all) { all.reduce_share(from, to, slots_.data); });
  }
  void fold(const std::vector<Cut>& cuts) const override {
    GroupedReduction<R>(reducer_, grouping_, width_, {}, {result_, {}}).fold(cuts, slots_.data);
  }

 private:
  R reducer_;
  Grouping grouping_;
  index_t width_;
  typename R::Result* result_;
  Buffer<typename R::Total> slots_;
};

template <class T>
using Companions = std::vector<std::unique_ptr<const Companion<T>>>;

template <class T>
SEGUE_NOINLINE void reduce_together(HostCall& call, const Label& label, ReadPositions<T> read, index_t width,
                                    const std::vector<Cut>& cuts, const Companions<T>& companions) {
  const index_t tasks = std::ssize(cuts) - 1;
  index_t longest = 0;
  for (std::size_t i = 1; i < cuts.size(); ++i) longest = larger(longest, cuts[i].position - cuts[i - 1].position);
  const Buffer<T> rows = call.scratch<T>("shared_rows", smaller(call.workers(), tasks) * longest, width);
  call.run_tasks(label, tasks, [&](index_t task, int worker) {
    const Cut* const cut = cuts.data() + task;
    const Range positions{cut[0].position, cut[1].position - cut[0].position};
    T* const buffer = rows.data + worker * longest * width;
    const T* const values = positions.count > 0 ? read(positions, {0, width}, buffer) : buffer;
    for (const auto& companion : companions)
      companion->reduce(simd::displaced(values, -positions.first * width), cut[0], cut[1]);
  });
  call.run_tasks({"fold", "pieces of long segments"}, count_inside(cuts) > 0 ? 1 : 0, [&](index_t, int) {
    for (const auto& companion : companions) companion->fold(cuts);
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
