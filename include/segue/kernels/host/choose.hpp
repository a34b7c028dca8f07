#pragma once

#include <cstddef>
#include <segue/expr/choice.hpp>
#include <segue/functions/order.hpp>
#include <segue/kernels/host/cuts.hpp>
#include <segue/kernels/host/evaluator_source.hpp>
#include <segue/kernels/host/ranking.hpp>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// Splits the segments of a `Choice`. A task takes whole segments, but all threads work on a huge one together. The
/// result is unique, so this may depend on their number.
template <class Key>
class HostChoice {
  static constexpr index_t batch_keys = 1024;

 public:
  HostChoice(const Grouping& grouping, const Choice& choice, const Source<Key>& keys, index_t* result)
      : grouping_(grouping), choice_(choice), keys_(keys), result_(result) {}

  SEGUE_NOINLINE void run(HostCall& call, const Label& label) const {
    if (!call.will_run(label)) return;
    const index_t kept = grouping_.kept();
    const index_t max_ordinary = call.workers() > 1 ? larger(2 * task_grain, kept / call.workers()) : kept;
    std::vector<index_t> huge;
    index_t longest_ordinary = smaller(batch_keys, kept);
    index_t longest = 0;
    for (index_t segment = 0; segment < grouping_.segments; ++segment) {
      const index_t count = grouping_.positions(segment).count;
      if (count <= longest_ordinary) continue;
      if (count > max_ordinary) huge.push_back(segment);
      index_t& record = count > max_ordinary ? longest : longest_ordinary;
      record = larger(record, count);
    }
    const std::vector<Cut> cuts =
        cut_evenly(grouping_, tasks_for(kept + grouping_.segments * larger(choice_.row_length(), 1), 4));
    const index_t tasks = std::ssize(cuts) - 1;
    const index_t room = larger(longest, smaller(call.workers(), tasks) * longest_ordinary);
    const Buffer<Key> keys = call.scratch<Key>("order_keys", 2, room);
    const Buffer<index_t> entries = call.scratch<index_t>("order_entries", 2, room);
    const KeyRoom<Key> own{keys.data, entries.data};

    call.run_tasks(label, tasks, [&](index_t task, int worker) {
      const Cut* const cut = cuts.data() + task;
      const KeyRoom<Key> mine = own.from(worker * longest_ordinary);
      choose_ordinary(cut[0].segment, cut[1].segment, max_ordinary, mine, mine.from(room));
    });
    // The plan of a deferred call that has failed keeps fewer entries than it promised.
    for (index_t i = kept; choice_.kind == Choice::Kind::all && i < choice_.k; ++i) result_[i] = grouping_.entry(i);
    for (const index_t segment : huge) choose_huge(call, label, segment, own, own.from(room));
  }

 private:
  KeyRun<Key> run_at(const Range& positions, const Key* keys) const {
    return {keys, grouping_.order != nullptr ? grouping_.order + positions.first : nullptr, positions.first,
            positions.count};
  }

  /// Calls `find(wanted)` unless nothing is wanted.
  template <class Bounds, class Find>
  void choose(index_t segment, const Range& positions, const Bounds& bounds, const Find& find) const {
    const bool has_nan =
        choice_.kind == Choice::Kind::quantile && positions.count > 0 && bounds().high == key_of_nan<Key>;
    const WantedRanks wanted{choice_.ranks(positions.count, has_nan),
                             result_ + choice_.first_place(segment, positions)};
    if (wanted.ranks.count > 0) find(wanted);
    choice_.pad(wanted.to, wanted.ranks.count, positions.count);
  }

  void choose_ordinary(index_t segment, index_t end, index_t max_count, const KeyRoom<Key>& own,
                       const KeyRoom<Key>& spare) const {
    for (Range batch{grouping_.begin(segment), 0}; segment < end; ++segment) {
      const Range positions = grouping_.positions(segment);
      if (positions.count > max_count) continue;
      if (positions.end() > batch.end()) {
        batch = {positions.first, larger(positions.count, smaller(batch_keys, grouping_.begin(end) - positions.first))};
        if (batch.count > 0) keys_.evaluate(batch.first, batch.count, own.keys);
      }
      const KeyRoom<Key> room = own.from(positions.first - batch.first);
      const KeyRun<Key> run = run_at(positions, room.keys);
      choose(
          segment, positions, [&] { return bounds_of(run); },
          [&](const WantedRanks& wanted) { find_ranks(run, wanted, room, spare); });
    }
  }

  void choose_huge(HostCall& call, const Label& label, index_t segment, const KeyRoom<Key>& own,
                   const KeyRoom<Key>& spare) const {
    const Range positions = grouping_.positions(segment);
    const KeyRun<Key> run = run_at(positions, own.keys);
    const Split split = Split::by_work(run.count, call.workers());
    const auto each_part = [&](const auto& f) {
      call.run_tasks(label, split.parts(),
                     [&](index_t number, int) { f(number, run.part(split.begin(number), split.end(number))); });
    };
    std::vector<KeyBounds<Key>> of_parts(static_cast<std::size_t>(split.parts()));
    each_part([&](index_t number, const KeyRun<Key>& part) {
      keys_.evaluate(part.first_entry, part.count, own.keys + split.begin(number));
      of_parts[static_cast<std::size_t>(number)] = bounds_of(part);
    });
    KeyBounds<Key> bounds = of_parts.front();
    for (const KeyBounds<Key>& other : of_parts) bounds = bounds.with(other);

    choose(
        segment, positions, [&] { return bounds; },
        [&](const WantedRanks& wanted) {
          const Deal<Key> deal(run.count, bounds, wanted.ranks, spare, split.parts(), each_part);
          call.run_tasks(label, deal.buckets(), [&](index_t bucket, int) {
            const index_t begin = deal.begin(bucket);
            find_ranks(deal.run(bucket), wanted.after(begin), spare.from(begin), own.from(begin));
          });
        });
  }

  Grouping grouping_;
  Choice choice_;
  Source<Key> keys_;
  index_t* result_;
};

template <class E>
void choose_ranks(HostCall& call, const char* name, const E& keys, const Grouping& grouping, const Choice& choice,
                  index_t* result) {
  const OrderedSource ordered(keys, Index<1>{grouping.entries}, grouping);
  HostChoice<value_t<E>>(grouping, choice, ordered.source(), result)
      .run(call, {name, "fused keys, ranked within each segment"});
}

}  // namespace segue::detail::inline SEGUE_TARGET
