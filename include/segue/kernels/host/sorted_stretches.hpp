#pragma once

#include <algorithm>
#include <memory>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/host/offsets.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Takes a grouping that has only the offsets of the segments `[first, end)`.
using VisitStretch = FunctionRef<void(const Grouping& stretch, index_t first, index_t end)>;

/// A grouping that is whole, or that is found one stretch at a time while it is used.
struct LazyGrouping : Grouping {
  LazyGrouping(const Grouping& whole) : Grouping(whole) {}

  /// If there is one, it stands in for the offsets.
  FunctionRef<void(const Label&, VisitStretch)> for_each_stretch;
};

/// Sorted ids, cut into stretches whose offsets never leave the cache. A stretch has the segments that begin in it.
template <class Id>
class SortedStretches {
  static constexpr index_t max_stretch_segments = 2 * stretch_entries;

 public:
  SortedStretches(HostCall& call, const Id* ids, index_t count, index_t width, const IndexSpec& spec)
      : call_(&call), ids_(ids), count_(count), width_(width), spec_(&spec) {}

  /// Whether every stretch has no more segments than it can hold. A very long segment or gap breaks that.
  bool are_alike() const {
    if (ids_[0] < 0) return false;
    for (index_t begin = 0; begin < count_; begin += stretch_entries) {
      const index_t first = segments_before(begin);
      const index_t end = segments_before(begin + stretch_entries);
      const bool is_last = begin + stretch_entries >= count_;
      if (end < first + (is_last ? 0 : 1) || end - first > max_stretch_segments) return false;
    }
    return true;
  }

  void operator()(const Label& label, VisitStretch visit) const {
    const auto fails = [&](index_t begin, index_t end) {
      // Too large for a thread's stack.
      const auto room = std::make_unique_for_overwrite<index_t[]>(max_stretch_segments + 1);
      // A part has the stretches that begin in it.
      index_t stretch = ceil_div(begin, stretch_entries * width_) * stretch_entries;
      while (stretch * width_ < end && try_visit(stretch, room.get(), visit)) stretch += stretch_entries;
      return stretch * width_ < end;
    };
    if (any_part_fails(*call_, label, count_ * width_, fails)) refuse_source(*spec_, count_, source());
  }

 private:
  index_t segments() const { return spec_->limits[0]; }
  Source<Id> source() const { return {ids_, {}}; }

  /// How many segments begin before `position`. It is within the segments even for a bad id.
  index_t segments_before(index_t position) const {
    if (position >= count_) return segments();
    return position == 0 ? 0 : std::clamp<index_t>(ids_[position - 1], -1, segments() - 1) + 1;
  }

  bool try_visit(index_t begin, index_t* room, VisitStretch visit) const {
    const index_t end = smaller(begin + stretch_entries, count_);
    const index_t first_segment = segments_before(begin);
    const index_t end_segment = segments_before(end);
    index_t* const offsets = simd::displaced(room, -first_segment);
    if (ids_[begin] >= end_segment || !try_offsets_between(source(), begin, end, end_segment, offsets)) return false;

    if (begin == 0) std::fill_n(room, index_t{ids_[0]} + 1, 0);
    const Id last = ids_[end - 1];
    const Id* const past_last = std::find_if(ids_ + end, ids_ + count_, [last](Id id) { return id != last; });
    std::fill(room + (last - first_segment + 1), room + (end_segment - first_segment + 1), past_last - ids_);
    visit({segments(), count_, offsets}, first_segment, end_segment);
    return true;
  }

  HostCall* call_;
  const Id* ids_;
  index_t count_;
  index_t width_;
  const IndexSpec* spec_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
