#pragma once

#include <algorithm>
#include <array>
#include <segue/functions/math.hpp>
#include <segue/kernels/host/cached_reduction.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A softmax as the ending of a pass: a block of whole segments goes through every step while it is in the cache.
template <class T, bool AreRows>
class SoftmaxEnding final : public Ending {
  using Value = compute_t<T>;

  static constexpr int lanes = simd::lanes_for<sizeof(Value)>;

 public:
  SoftmaxEnding(const Grouping& grouping, index_t width, T* result)
      : grouping_(grouping), width_(width), result_(result) {}

  /// Does nothing, and returns false, if a segment is so long that threads should share it.
  SEGUE_NOINLINE bool try_run(HostCall& call, const Label& label, const Source<Value>& scores) const {
    if (width_ > strip_columns) return false;
    if (!call.will_run(label)) return true;
    const index_t max_entries = larger(task_grain / width_, grouping_.entries / 64);
    for (index_t segment = 0; segment < grouping_.segments; ++segment) {
      if (grouping_.positions(segment).count > max_entries) return false;
    }
    const Ending* const self = this;
    const index_t bytes = width_ * index_t{sizeof(Value)};
    const std::array row_bytes{bytes, bytes, bytes};
    Pass{grouping_, width_, {&self, 1}, rows_from(scores, width_), row_bytes, Pass::never_cut}.run(call, label);
    const index_t kept = grouping_.kept();
    const auto clear = [&](index_t i) { std::fill_n(result_ + grouping_.entry(kept + i) * width_, width_, T{}); };
    for_each(call, {label.name, "zeros for dropped entries"}, grouping_.entries - kept, clear, width_);
    return true;
  }

  void take(const Block& block) const override {
    const index_t first = block.positions.first;
    if (block.positions.count == 0) return;
    auto* terms = static_cast<Value*>(block.buffers[0]);
    auto* const of_entries = static_cast<Value*>(block.buffers[1]);
    auto* const of_segments = static_cast<Value*>(block.buffers[2]);
    const auto spread = [&]<class R>(const R& reducer, const Value* values) {
      CachedReduction<R, AreRows ? Entries::rows_in_tiles : Entries::elements>(
          reducer, grouping_, width_, simd::displaced(of_segments, -block.segments.first * width_))
          .take({block.segments, block.positions, 0, simd::displaced(values, -first * width_)});
      repeat_for_entries(block.segments, of_segments, of_entries);
    };
    const auto map = [&]<class Result>(const auto& function, const Value* values, Result* to) {
      const Index<1> size{block.positions.count * width_};
      const auto work =
          mapped<Result>(function, Strided<Value, 1>{{}, values, {1}}, Strided<Value, 1>{{}, of_entries, {1}});
      map_range(assignment(work, size, Target<Result, 1>{to, {1}}), 0, size[0]);
    };

    const Value* const scores = simd::displaced(static_cast<const Value*>(block.rows), first * width_);
    spread(reducers::Max<Value>{}, scores);
    map(fn::ExpBelowPeak{}, scores, terms);
    spread(reducers::Sum<Value>{}, terms);
    if (grouping_.order == nullptr) return map(fn::FractionOfTotal{}, terms, result_ + first * width_);
    map(fn::FractionOfTotal{}, terms, terms);
    for (index_t position = first; position < block.positions.end(); ++position) {
      T* const row = result_ + grouping_.order[position] * width_;
      for (index_t k = 0; k < width_; ++k) row[k] = simd::convert<T>(*terms++);
    }
  }

 private:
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
  T* result_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
