#pragma once

// A reduction by ids gives something for every row. These keep a scatter from touching a row that no id has named,
// which may be another thread's.

#include <segue/algorithms/backend.hpp>
#include <segue/functions/arithmetic.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Adds sums to a tensor, by their row-major positions. An element whose sum is 0 is neither read nor written.
template <class T, int Rank>
class AddNonzero {
 public:
  AddNonzero(Target<T, Rank> target, const Index<Rank>& extents)
      : extents_(joined_extents(extents, target.join(extents))), target_(target) {}

  SEGUE_INLINE void add(index_t position, const T& sum) const {
    if (!(sum == T{})) add_to(*target_.address(unravel(position, extents_)), sum);
  }

  /// As the sink of a host's reduction.
  void operator()(index_t first, index_t count, const T* sums) const {
    Index<Rank> at = unravel(first, extents_);
    for (index_t done = 0; done < count; at[Rank - 1] = 0, next_line(at, extents_)) {
      const index_t length = smaller(count - done, extents_[Rank - 1] - at[Rank - 1]);
      add_line(target_.address(at), sums + done, length);
      done += length;
    }
  }

 private:
  SEGUE_INLINE static void add_to(T& element, const T& sum) { element = call_on_packs<T>(fn::Add{}, element, sum); }

  void add_line(T* line, const T* sums, index_t length) const {
    constexpr int lanes = simd::lanes_for<simd::lane_bytes<T>>;
    const index_t stride = target_.strides[Rank - 1];
    for (index_t first = 0; first < length; first += lanes) {
      if constexpr (lanes > 1 && !ShortReal<T>) {
        if (stride == 1 && first + lanes <= length) {
          const auto pack = simd::load<lanes>(sums + first);
          const auto is_nonzero = simd::convert<bool>(pack);
          if (!simd::any(is_nonzero)) continue;
          if (!simd::any(!is_nonzero)) {
            simd::store(line + first, call_on_packs<T>(fn::Add{}, simd::load<lanes>(line + first), pack));
            continue;
          }
        }
      }
      // A branch on each sum would be mispredicted.
      Array<T, lanes> unwanted{};
      for (index_t i = first; i < smaller(first + lanes, length); ++i) {
        T* const places[] = {line + i * stride, &unwanted[static_cast<int>(i - first)]};
        add_to(*places[sums[i] == T{} ? 1 : 0], sums[i]);
      }
    }
  }

  Index<Rank> extents_;
  Target<T, Rank> target_;
};

template <class T, int Rank>
struct AddStored {
  AddNonzero<T, Rank> out;
  const T* sums;

  SEGUE_INLINE void operator()(index_t position) const { out.add(position, sums[position]); }
};

/// `winners` has an entry for each of `count` rows, or -1. Lists the rows that have one, moves the entries to the same
/// places, and returns the length of the list.
inline index_t list_named_rows(HostCall& /*call*/, index_t count, index_t* winners, index_t* rows) {
  index_t listed = 0;
  for (index_t row = 0; row < count; ++row) {
    const index_t winner = winners[row];
    winners[listed] = winner;
    rows[listed] = row;
    listed += winner < 0 ? 0 : 1;
  }
  return listed;
}

struct NameRow {
  const index_t* winners;
  index_t* rows;

  SEGUE_INLINE void operator()(index_t row) const { rows[row] = winners[row] < 0 ? -1 : row; }
};

/// A device lists the other rows too, as -1.
template <class Space>
index_t list_named_rows(DeviceCall<Space>& call, index_t count, index_t* winners, index_t* rows) {
  for_each(call, {"named_rows", "lists the rows that get an entry"}, count, NameRow{winners, rows});
  return count;
}

}  // namespace segue::detail::inline SEGUE_TARGET
