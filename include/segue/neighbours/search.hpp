#pragma once

// Goes through the candidates of each point twice: once to count its pairs, and once to list them. The points of
// neighbouring bins along the last axis lie side by side, so a candidate is tested on a pack and never stored.

#include <bit>
#include <cstdint>
#include <segue/neighbours/bins.hpp>
#include <segue/neighbours/pair_list.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// Some points of one bin, and a run of their candidates in one image.
struct Candidates {
  Range own;
  Range others;
  Triple image;
  Triple shift;
  /// Whether these are the points' own row of bins, in their own image.
  bool is_home;
};

constexpr index_t floor_div(index_t a, index_t b) { return a / b - (a % b < 0 ? 1 : 0); }

template <int W>
struct Search {
  Grid grid;
  BinnedPoints points;
  bool lists_each_once;

  /// Calls `visit` with the `Candidates` of these positions, until it gives false. A pair that is listed once belongs
  /// to the point from which the other lies forwards.
  template <class Visit>
  SEGUE_INLINE void for_each_run(const Range& positions, const Visit& visit) const {
    index_t number = points.bins_before[positions.first + 1] - 1;
    // Where each row was found for the bin before. It is then mostly a step or two further on.
    constexpr int max_hints = 9;
    Index<max_hints> hints;
    for (int row = 0; row < max_hints; ++row) hints[row] = number;
    const index_t reach[] = {grid.axes[0].reach, grid.axes[1].reach};
    for (index_t first = positions.first; first < positions.end(); first = points.starts[++number]) {
      const Bin& home = points.bins[number];
      if (home[0] < 0) continue;
      const Range own{first, smaller(points.starts[number + 1], positions.end()) - first};
      int row = 0;
      for (index_t a = lists_each_once ? 0 : -reach[0]; a <= reach[0]; ++a) {
        for (index_t b = lists_each_once && a == 0 ? 0 : -reach[1]; b <= reach[1]; ++b, row = (row + 1) % max_hints) {
          if (!visit_row(own, home, a, b, hints[row], visit)) return;
        }
      }
    }
  }

  /// Those that a point has to test.
  SEGUE_INLINE Range candidates_of(index_t position, const Candidates& run) const {
    return run.is_home && lists_each_once ? Range{position + 1, run.others.end() - position - 1} : run.others;
  }

  /// Calls `take(first, bits)` for each few candidates, where bit `k` tells whether position `first + k` is close.
  template <class Take>
  SEGUE_INLINE void test(index_t position, const Candidates& run, const Take& take) const {
    using Numbers = simd::Pack<double, W>;
    constexpr index_t word = W > 1 ? 64 : 1;
    const Array<double*, 3> coordinates = points.coordinates;
    const Triple own{coordinates[0][position], coordinates[1][position], coordinates[2][position]};
    const Triple shift = run.shift;
    const Numbers scale(grid.scale);
    const Numbers limit(grid.scaled_cutoff_squared);
    const Range others = candidates_of(position, run);
    const index_t self = run.is_home ? position : -1;
    for (index_t first = others.first; first < others.end(); first += word) {
      const index_t count = smaller(word, others.end() - first);
      std::uint64_t bits = 0;
      for (index_t lane = 0; lane < count; lane += W) {
        // In this order the reverse of a pair has the very same square.
        const auto square = [&](int k) SEGUE_INLINE_LAMBDA {
          const Numbers d =
              (simd::load<W>(coordinates[k] + first + lane) - Numbers(own[k]) + Numbers(shift[k])) * scale;
          return simd::multiply(d, d);
        };
        bits |= simd::lanes_below(Numbers(square(0) + square(1) + square(2)), limit) << lane;
      }
      if (in_range(self - first, count)) bits &= ~(std::uint64_t{1} << (self - first));
      take(first, bits & ~std::uint64_t{0} >> (64 - count));
    }
  }

 private:
  /// The number of the first bin that is not before `wanted`. The time goes by the logarithm of its distance from
  /// `hint`.
  SEGUE_INLINE index_t find(const Bin& wanted, index_t hint) const {
    const index_t count = points.bins_before[points.count];
    index_t low = hint;
    index_t high = hint;
    for (index_t step = 1; high < count && is_before(points.bins[high], wanted); step *= 2) {
      low = high + 1;
      high = smaller(high + step, count);
    }
    for (index_t step = 1; low > 0 && !is_before(points.bins[low - 1], wanted); step *= 2) {
      high = low - 1;
      low = larger(low - step, 0);
    }
    while (low < high) {
      const index_t middle = low + (high - low) / 2;
      if (is_before(points.bins[middle], wanted)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  SEGUE_INLINE index_t image_of(index_t place, int axis) const {
    const index_t period = grid.axes[axis].period;
    return period == 0 || in_range(place, period) ? 0 : floor_div(place, period);
  }

  /// The row of bins along the last axis that lies `a` and `b` bins from `home` on the others.
  template <class Visit>
  SEGUE_INLINE bool visit_row(const Range& own, const Bin& home, index_t a, index_t b, index_t& hint,
                              const Visit& visit) const {
    Index<3> image{image_of(home[1] + a, 0), image_of(home[2] + b, 1)};
    Bin bin{home[0], home[1] + a - image[0] * grid.axes[0].period, home[2] + b - image[1] * grid.axes[1].period};
    const GridAxis& axis = grid.axes[2];
    const bool is_own_row = a == 0 && b == 0;
    const index_t last_image = image_of(home[3] + axis.reach, 2);
    for (image[2] = is_own_row && lists_each_once ? 0 : image_of(home[3] - axis.reach, 2); image[2] <= last_image;
         ++image[2]) {
      const index_t centre = home[3] - image[2] * axis.period;
      bin[3] = centre - axis.reach;
      hint = find(bin, hint);
      bin[3] = centre + axis.reach + 1;
      const Range others{points.starts[hint], points.starts[find(bin, hint)] - points.starts[hint]};
      if (others.count == 0) continue;
      const Triple multiples{static_cast<double>(image[0]), static_cast<double>(image[1]),
                             static_cast<double>(image[2])};
      const Triple shift = combination(multiples, grid.lattice.vectors);
      if (!visit(Candidates{own, others, multiples, shift, is_own_row && image[2] == 0})) return false;
    }
    return true;
  }
};

/// Adds each point's pairs to `counts`, by position. It gives up once all threads together have found more than
/// `limit`.
template <int W>
struct CountPairs : Search<W> {
  index_t* counts;
  index_t limit;
  Findings::Word* total;

  SEGUE_INLINE void operator()(const Range& positions) const {
    constexpr index_t tests_between_reports = index_t{1} << 16U;
    index_t tests = 0;
    index_t unreported = 0;
    this->for_each_run(positions, [&](const Candidates& run) SEGUE_INLINE_LAMBDA {
      for (index_t position = run.own.first; position < run.own.end(); ++position) {
        if (tests += run.others.count; tests > tests_between_reports) {
          const auto before = Kokkos::atomic_fetch_add(total, static_cast<Findings::Word>(unreported));
          if (static_cast<index_t>(before) > limit) return false;
          tests = unreported = 0;
        }
        index_t found = 0;
        this->test(position, run, [&](index_t /*first*/, std::uint64_t bits) SEGUE_INLINE_LAMBDA {
          if constexpr (W > 1) {
            found += std::popcount(bits);
          } else {
            found += static_cast<index_t>(bits);
          }
        });
        counts[position] += found;
        unreported += found;
      }
      return true;
    });
  }
};

/// Numbers the shifts that a grid allows, with 0 for none. That is linear in the shift, so a pair's is the sum of
/// three.
struct ShiftNumbers {
  Index<3> extents;

  explicit ShiftNumbers(const Grid& grid)
      : extents{2 * grid.axes[0].max_shift + 1, 2 * grid.axes[1].max_shift + 1, 2 * grid.axes[2].max_shift + 1} {}

  SEGUE_INLINE PointNumber number_of(const Triple& shift) const {
    const auto whole = [&](int k) SEGUE_INLINE_LAMBDA { return static_cast<index_t>(shift[k]); };
    return static_cast<PointNumber>((whole(0) * extents[1] + whole(1)) * extents[2] + whole(2));
  }

  /// The shifts in ascending order of their numbers.
  SEGUE_INLINE Triple shift_at(index_t row) const {
    const Index<3> at = unravel(row, extents);
    Triple shift;
    for (int k = 0; k < 3; ++k) {
      const index_t multiple = at[k] - extents[k] / 2;
      shift[k] = static_cast<double>(multiple);
    }
    return shift;
  }
};

/// Where the pairs go. A periodic search has one of the last two.
struct PairLists {
  PointNumber* j;
  ShiftNumber* shift_numbers;
  Triple* own_shifts;
};

template <int W>
struct ListPairs : Search<W> {
  // By position: the next entry, the point's number, and the number of the shift that has wrapped it.
  index_t* cursors;
  const PointNumber* numbers;
  const PointNumber* wraps;
  ShiftNumbers shifts;
  PairLists to;

  SEGUE_INLINE void operator()(const Range& positions) const {
    this->for_each_run(positions, [&](const Candidates& run) SEGUE_INLINE_LAMBDA {
      const PointNumber of_image = to.shift_numbers != nullptr ? shifts.number_of(run.image) : 0;
      for (index_t position = run.own.first; position < run.own.end(); ++position) {
        index_t entry = cursors[position];
        this->test(position, run, [&](index_t first, std::uint64_t bits) SEGUE_INLINE_LAMBDA {
          if (to.shift_numbers != nullptr)
            simd::store_chosen<W>(to.shift_numbers + entry, bits, wraps + first, of_image - wraps[position]);
          if (to.own_shifts != nullptr) keep_shifts(to.own_shifts + entry, bits, first, position, run.image);
          entry += simd::store_chosen<W>(to.j + entry, bits, numbers + first, 0);
        });
        cursors[position] = entry;
      }
      return true;
    });
  }

 private:
  SEGUE_INLINE void keep_shifts(Triple* shift, std::uint64_t bits, index_t other, index_t own,
                                const Triple& image) const {
    for (; bits != 0; bits >>= 1U, ++other) {
      if ((bits & 1U) == 0) continue;
      for (int k = 0; k < 3; ++k)
        (*shift)[k] = image[k] + (this->points.at(own).wraps[k] - this->points.at(other).wraps[k]);
      ++shift;
    }
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
