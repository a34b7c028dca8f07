#pragma once

#include <segue/core/range.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail {

/// Which entries of each segment are wanted, by their ranks in its stable order, and where their numbers go.
struct Choice {
  enum class Kind {
    /// All of them, one segment after another, `k` in all.
    all,
    /// A row of `k` for each segment, in descending order, padded with -1.
    top,
    /// A row for each segment: the entries on either side of the quantile `q`, or -1, and then the number of entries.
    quantile,
  };

  Kind kind = Kind::all;
  index_t k = 0;
  double q = 0;

  SEGUE_INLINE index_t row_length() const { return kind == Kind::quantile ? 3 : kind == Kind::top ? k : 0; }
  SEGUE_INLINE index_t first_place(index_t segment, const Range& positions) const {
    return kind == Kind::all ? positions.first : segment * row_length();
  }

  /// NaN has the last rank, and spoils every quantile.
  SEGUE_INLINE Range ranks(index_t count, bool has_nan) const {
    if (kind != Kind::quantile || count == 0) return {0, kind == Kind::top ? smaller(k, count) : count};
    const double rank = (has_nan ? 1 : q) * static_cast<double>(count - 1);
    const auto below = static_cast<index_t>(rank);
    return {below, static_cast<double>(below) < rank ? 2 : 1};
  }

  /// Completes a row that begins with the `chosen` of a segment's `count` entries.
  SEGUE_INLINE void pad(index_t* row, index_t chosen, index_t count) const {
    for (index_t i = chosen; i < row_length(); ++i) row[i] = kind == Kind::quantile && chosen > 0 ? row[0] : -1;
    if (kind == Kind::quantile) row[2] = count;
  }
};

}  // namespace segue::detail
SEGUE_END_PRECISE
