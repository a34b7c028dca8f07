#pragma once

#include <algorithm>
#include <segue/kernels/host/together.hpp>
#include <segue/kernels/softmax.hpp>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// A softmax in one pass: a batch of whole segments goes through every step while it is in the cache.
template <class T, bool AreRows>
class BatchedSoftmax {
  using Value = compute_t<T>;

  static constexpr index_t batch_elements = 2048;
  static constexpr int lanes = simd::lanes_for<sizeof(Value)>;

 public:
  BatchedSoftmax(const Grouping& grouping, index_t width, ReadPositions<Value> read, T* result)
      : grouping_(grouping), width_(width), read_(read), result_(result) {}

  /// Does nothing, and returns false, if a segment is so long that threads should share it.
  SEGUE_NOINLINE bool try_run(HostCall& call, const Label& label) const {
    if (width_ > strip_columns) return false;
    if (!call.will_run(label)) return true;
    index_t longest = 0;
    for (index_t segment = 0; segment < grouping_.segments; ++segment)
      longest = larger(longest, grouping_.positions(segment).count);
    if (longest > larger(task_grain / width_, grouping_.entries / 64)) return false;

    const std::vector<Cut> cuts = cut_for_tasks(grouping_, width_);
    const index_t tasks = std::ssize(cuts) - 1;
    const index_t rows = larger(longest, smaller(batch_elements / width_, grouping_.entries + grouping_.segments));
    // A pack may be stored past the end of each buffer.
    const index_t room = rows * width_ + lanes;
    const Buffer<Value> buffers = call.scratch<Value>("softmax_batches", smaller(call.workers(), tasks), 3 * room);
    call.run_tasks(label, tasks, [&](index_t task, int worker) {
      const Cut* const cut = cuts.data() + task;
      Value* const own = buffers.data + worker * 3 * room;
      for (index_t first = cut[0].segment, end = first; first < cut[1].segment; first = end) {
        while (end < cut[1].segment && end - first < rows && grouping_.begin(end + 1) - grouping_.begin(first) <= rows)
          ++end;
        normalise({first, end - first}, own, own + room, own + 2 * room);
      }
    });
    const index_t kept = grouping_.kept();
    const auto clear = [&](index_t i) { std::fill_n(result_ + grouping_.entry(kept + i) * width_, width_, T{}); };
    for_each(call, {label.name, "zeros for dropped entries"}, grouping_.entries - kept, clear, width_);
    return true;
  }

 private:
  void normalise(const Range& segments, Value* terms, Value* of_entries, Value* of_segments) const {
    const index_t first = grouping_.begin(segments.first);
    const Range positions{first, grouping_.begin(segments.end()) - first};
    if (positions.count == 0) return;
    const auto spread = [&]<class R>(const R& reducer, const Value* values) {
      with_reduction<AreRows, R>(reducer, grouping_, width_, simd::displaced(values, -first * width_),
                                 simd::displaced(of_segments, -segments.first * width_), [&](const auto& all) {
                                   all.reduce_share({segments.first, first}, {segments.end(), positions.end()},
                                                    nullptr);
                                 });
      repeat_for_entries(segments, of_segments, of_entries);
    };
    const auto map = [&]<class Result>(const auto& function, const Value* values, Result* to) {
      const Index<1> size{positions.count * width_};
      const auto work =
          mapped<Result>(function, Strided<Value, 1>{{}, values, {1}}, Strided<Value, 1>{{}, of_entries, {1}});
      map_range(assignment(work, size, Target<Result, 1>{to, {1}}), 0, size[0]);
    };

    const Value* const scores = read_(positions, {0, width_}, terms);
    spread(reducers::Max<Value>{}, scores);
    map(fn::ExpBelowPeak{}, scores, terms);
    spread(reducers::Sum<Value>{}, terms);
    if (grouping_.order == nullptr) return map(ShareOfTotal{}, terms, result_ + first * width_);
    map(ShareOfTotal{}, terms, terms);
    for (index_t position = first; position < positions.end(); ++position) {
      T* const row = result_ + grouping_.order[position] * width_;
      for (index_t k = 0; k < width_; ++k) row[k] = simd::convert<T>(*terms++);
    }
  }

  /// It stores whole packs, and the next row overwrites what was too much.
  void repeat_for_entries(const Range& segments, const Value* of_segments, Value* to) const {
    for (index_t segment = segments.first; segment < segments.end(); ++segment, of_segments += width_) {
      const index_t count = grouping_.positions(segment).count;
      if constexpr (AreRows) {
        for (index_t i = 0; i < count; ++i, to += width_) {
          for (index_t k = 0; k < width_; k += lanes) simd::store(to + k, simd::load<lanes>(of_segments + k));
        }
      } else {
        const auto pack = simd::splat<lanes>(*of_segments);
        for (index_t i = 0; i < count; i += lanes) simd::store(to + i, pack);
        to += count;
      }
    }
  }

  Grouping grouping_;
  index_t width_;
  ReadPositions<Value> read_;
  T* result_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
