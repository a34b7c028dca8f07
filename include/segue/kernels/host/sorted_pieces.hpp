#pragma once

#include <algorithm>
#include <segue/expr/grouping.hpp>
#include <segue/kernels/host/offsets.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Takes a grouping that has only the offsets of the segments `[first, end)`.
using VisitPiece = FunctionRef<void(const Grouping& piece, index_t first, index_t end)>;

/// A grouping that is whole, or that is found one piece at a time while it is used.
struct LazyGrouping : Grouping {
  LazyGrouping(const Grouping& whole) : Grouping(whole) {}

  /// If there is one, it stands in for the offsets.
  FunctionRef<void(const Label&, VisitPiece)> for_each_piece;
};

/// Sorted ids, cut into pieces whose offsets never leave the cache. Where segments are short and rows narrow, stored
/// offsets would be as large as the data. A piece has the segments that begin in it.
template <class Id>
class SortedPieces {
  static constexpr index_t piece_entries = 4096;
  static constexpr index_t max_piece_segments = 2 * piece_entries;
  static constexpr index_t max_width = task_grain / piece_entries;

 public:
  SortedPieces(HostCall& call, const Id* ids, index_t count, index_t width, const IndexRule& rule)
      : call_(&call), ids_(ids), count_(count), width_(width), rule_(&rule) {}

  /// The pieces must be alike, so no segment may be as long as one. A bad id shows only once results have been written.
  bool suit() const {
    if (ids_ == nullptr || count_ == 0 || width_ > max_width || call_->protects_output()) return false;
    if (segments() < count_ / 64 || segments() / 2 > count_) return false;
    if (call_->is_dry_run()) return true;
    if (ids_[0] < 0) return false;
    for (index_t begin = 0; begin < count_; begin += piece_entries) {
      const index_t first = segments_before(begin);
      const index_t end = segments_before(begin + piece_entries);
      const bool is_last = begin + piece_entries >= count_;
      if (end < first + (is_last ? 0 : 1) || end - first > max_piece_segments) return false;
    }
    return true;
  }

  void operator()(const Label& label, VisitPiece visit) const {
    const auto fails = [&](index_t begin, index_t end) {
      // A share has the pieces that begin in it.
      index_t piece = ceil_div(begin, piece_entries * width_) * piece_entries;
      while (piece * width_ < end && try_visit(piece, visit)) piece += piece_entries;
      return piece * width_ < end;
    };
    if (any_part_fails(*call_, label, count_ * width_, fails)) refuse_source(*rule_, count_, source());
  }

 private:
  index_t segments() const { return rule_->limits[0]; }
  Source<Id> source() const { return {ids_, {}}; }

  /// How many segments begin before `position`. It is within the segments even for a bad id.
  index_t segments_before(index_t position) const {
    if (position >= count_) return segments();
    return position == 0 ? 0 : std::clamp<index_t>(ids_[position - 1], -1, segments() - 1) + 1;
  }

  bool try_visit(index_t begin, VisitPiece visit) const {
    const index_t end = smaller(begin + piece_entries, count_);
    const index_t first_segment = segments_before(begin);
    const index_t end_segment = segments_before(end);
    index_t room[max_piece_segments + 1];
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
  const IndexRule* rule_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
