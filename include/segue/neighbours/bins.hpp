#pragma once

// Sorts points by the bins of a grid, and lists the bins that have any. Empty ones take neither time nor memory.

#include <cmath>
#include <cstdint>
#include <limits>
#include <segue/algorithms/backend.hpp>
#include <segue/neighbours/grid.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

inline constexpr Name pairs_name = "radius_pairs";

/// A segment, and then a place on each axis.
using Bin = Index<4>;

SEGUE_INLINE bool is_before(const Bin& a, const Bin& b) {
  for (int k = 0; k < 3; ++k) {
    if (a[k] != b[k]) return a[k] < b[k];
  }
  return a[3] < b[3];
}

/// `floor(coordinate / width)`, exactly. Where numbers lie too far apart for that, it counts them instead. Either way
/// two coordinates that are less than `width` apart get the same place, or the next.
SEGUE_INLINE index_t place_on_axis(double coordinate, double width) {
  constexpr index_t most_divided = index_t{1} << 52U;
  const std::uint64_t size = magnitude_bits(coordinate);
  if (const std::uint64_t far = bits_of(width * most_divided); size >= far) {
    const index_t steps = most_divided + static_cast<index_t>(size - far);
    return coordinate < 0 ? -steps : steps;
  }
  const double rounded = simd::floor(coordinate / width);
  return static_cast<index_t>(rounded) - (std::fma(-rounded, width, coordinate) < 0 ? 1 : 0);
}

SEGUE_INLINE double inner_product(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// The sum of the `rows`, each times its multiple.
SEGUE_INLINE Triple combination(const Triple& multiples, const Array<Triple, 3>& rows) {
  Triple sum;
  for (int k = 0; k < 3; ++k) sum[k] = inner_product(multiples, {rows[0][k], rows[1][k], rows[2][k]});
  return sum;
}

template <class F>
struct InStretches {
  F work;
  index_t count;
  index_t length;

  SEGUE_INLINE void operator()(index_t number) const {
    work(Range{number * length, smaller(length, count - number * length)});
  }
};

/// Calls `work` on parts of `[0, count)`. A device's have the given length, and a host's are worth a task.
template <class AnyCall, class F>
void for_each_stretch(AnyCall& call, const char* method, index_t count, const F& work, index_t device_length,
                      [[maybe_unused]] index_t cost) {
  if constexpr (AnyCall::on_device) {
    for_each(call, {pairs_name, method}, ceil_div(count, device_length), InStretches<F>{work, count, device_length});
  } else {
    call.run_parts({pairs_name, method}, Split::by_cost(count, cost),
                   [&](index_t begin, index_t end) { work(Range{begin, end - begin}); });
  }
}

/// Raises `found[0]` to the bits of the largest size, and `found[1]` to the count of numbers from the first that is not
/// finite.
struct SurveyNumbers {
  const double* numbers;
  index_t count;
  Findings::Word* found;

  SEGUE_INLINE void operator()(const Range& part) const {
    Findings::Word largest = 0;
    for (index_t at = part.first; at < part.end(); ++at) {
      const Findings::Word size = magnitude_bits(numbers[at]);
      if (size >= infinity_bits)
        return void(Kokkos::atomic_fetch_max(found + 1, static_cast<Findings::Word>(count - at)));
      if (size > largest) largest = size;
    }
    Kokkos::atomic_fetch_max(found, largest);
  }
};

/// The size of the largest coordinate. Throws for one that is not finite.
template <class AnyCall>
double extent_of(AnyCall& call, const double* positions, index_t count, int dimensions) {
  const Buffer<index_t> found = call.template scratch<index_t>("survey", 2);
  const index_t numbers = count * dimensions;
  for_each(call, {pairs_name, "clears its findings"}, 2, FillIndices{found.data, 0});
  for_each_stretch(call, "checks the positions", numbers,
                   SurveyNumbers{positions, numbers, reinterpret_cast<Findings::Word*>(found.data)}, 64, 1);
  if (const index_t from_bad = read_back(call, found.data + 1); from_bad > 0)
    throw_error(pairs_name,
                "the position of point " + std::to_string((numbers - from_bad) / dimensions) + " is not finite");
  return from_bits(static_cast<std::uint64_t>(read_back(call, found.data)));
}

/// A point that has been moved into the periodic cell, which lies around the origin so that small numbers stay small.
struct PlacedPoint {
  Triple position;
  /// How many of each lattice vector have been taken off.
  Triple wraps;
  Bin bin;
};

/// The bins from `lowest` to `highest`, in each of their coordinates.
struct BinBounds {
  Bin lowest;
  Bin highest;

  SEGUE_INLINE std::uint64_t offset(index_t place, int k) const {
    return static_cast<std::uint64_t>(place) - static_cast<std::uint64_t>(lowest[k]);
  }
  SEGUE_INLINE std::uint64_t count(int k) const { return offset(highest[k], k) + 1; }
};

struct PlacePoints {
  const double* positions;
  int dimensions;
  Grid grid;
  BinBounds bounds;
  bool has_segments;
  SegmentIds segments;
  PlacedPoint* to;

  SEGUE_INLINE void operator()(index_t number) const {
    PlacedPoint point{{}, {}, {has_segments ? segments.get({number}) : 0}};
    for (int k = 0; k < dimensions; ++k) point.position[3 - dimensions + k] = positions[number * dimensions + k];
    // Twice, since rounding can leave a far point outside.
    wrap(point);
    wrap(point);
    for (int k = 0; k < 3; ++k) {
      const GridAxis& axis = grid.axes[k];
      const index_t place = place_on_axis(inner_product(point.position, axis.direction) + axis.origin, axis.width);
      point.bin[k + 1] = larger(bounds.lowest[k + 1], smaller(place, bounds.highest[k + 1]));
    }
    to[number] = point;
  }

 private:
  SEGUE_INLINE void wrap(PlacedPoint& point) const {
    Triple wraps;
    for (int k = 0; k < 3; ++k) wraps[k] = simd::nearbyint(inner_product(point.position, grid.lattice.duals[k]));
    const Triple shift = combination(wraps, grid.lattice.vectors);
    for (int k = 0; k < 3; ++k) {
      point.position[k] -= shift[k];
      point.wraps[k] += wraps[k];
    }
  }
};

/// One key for the coordinates `[first, end)` of each bin, in the order that the points have so far.
struct BinKeys {
  const PlacedPoint* points;
  const index_t* order;
  BinBounds bounds;
  int first;
  int end;
  index_t* to;

  SEGUE_INLINE void operator()(index_t position) const {
    const Bin& bin = points[order != nullptr ? order[position] : position].bin;
    std::uint64_t key = 0;
    for (int k = first; k < end; ++k) key = key * bounds.count(k) + bounds.offset(bin[k], k);
    to[position] = static_cast<index_t>(key);
  }
};

struct FollowOrder {
  const index_t* earlier;
  index_t* order;

  SEGUE_INLINE void operator()(index_t position) const { order[position] = earlier[order[position]]; }
};

/// The points by bin, and then in their own order. One sort takes as many coordinates as fit a key, which is mostly
/// all.
template <class AnyCall>
Buffer<index_t> order_by_bin(AnyCall& call, const PlacedPoint* points, index_t count, const BinBounds& bounds) {
  constexpr Label label{pairs_name, "sorts the points by bin"};
  constexpr std::uint64_t max_keys = std::numeric_limits<std::uint64_t>::max();
  const Buffer<index_t> keys = call.template scratch<index_t>("bin_keys", count);
  Buffer<index_t> order;
  for (int first = 4, end = 4; end > 0; end = first) {
    std::uint64_t key_count = 1;
    while (first > 0 && bounds.count(first - 1) <= max_keys / key_count) key_count *= bounds.count(--first);
    for_each(call, label, count, BinKeys{points, order.data, bounds, first, end, keys.data});
    Buffer<index_t> next = sort_keys(call, row_major<index_t, 1>(keys.data, {count}), count, key_count - 1).order;
    if (end < 4) for_each(call, label, count, FollowOrder{order.data, next.data});
    order = std::move(next);
  }
  return order;
}

/// The points in the order of their bins. A *position* is a place in that order.
struct BinnedPoints {
  /// The coordinates can be read a whole pack at a time, since so many zeros follow those of each axis.
  static constexpr index_t padding = 16;

  index_t count;
  const PlacedPoint* placed;
  const index_t* order;
  Array<double*, 3> coordinates;
  /// How many bins begin before each position, and at the end their number.
  index_t* bins_before;
  /// The bins that have points, and the first position of each. `starts` ends with the `count`.
  Bin* bins;
  index_t* starts;

  SEGUE_INLINE const PlacedPoint& at(index_t position) const { return placed[order[position]]; }
};

struct MarkBins : BinnedPoints {
  SEGUE_INLINE void operator()(index_t position) const {
    for (int k = 0; k < 3; ++k) coordinates[k][position] = position < count ? at(position).position[k] : 0;
    if (position < count)
      bins_before[position] = position == 0 || is_before(at(position - 1).bin, at(position).bin) ? 1 : 0;
  }
};

struct ListBins : BinnedPoints {
  SEGUE_INLINE void operator()(index_t position) const {
    const index_t number = bins_before[position];
    if (position < count && bins_before[position + 1] == number) return;
    starts[number] = position;
    if (position < count) bins[number] = at(position).bin;
  }
};

inline BinBounds bounds_of_bins(const Grid& grid, const Plan* batch) {
  BinBounds bounds{{batch != nullptr ? -1 : 0}, {batch != nullptr ? batch->grouping.segments : 0}};
  for (int k = 0; k < 3; ++k) {
    const GridAxis& axis = grid.axes[k];
    bounds.lowest[k + 1] = axis.period > 0 ? 0 : place_on_axis(-axis.bound, axis.width);
    bounds.highest[k + 1] = axis.period > 0 ? axis.period - 1 : place_on_axis(axis.bound, axis.width);
  }
  return bounds;
}

/// The result's memory lasts as long as the call. Only points of one segment of a `batch` share a bin.
template <class AnyCall>
BinnedPoints bin_points(AnyCall& call, const double* positions, index_t count, int dimensions, const Grid& grid,
                        const Plan* batch) {
  constexpr Label label{pairs_name, "lists the bins that have points"};
  const auto lasting = [&]<class T>(Buffer<T> memory) { return call.remember({}, std::move(memory)).data; };
  const BinBounds bounds = bounds_of_bins(grid, batch);
  PlacedPoint* const placed = lasting(call.template scratch<PlacedPoint>("placed_points", count));
  const SegmentIds segments = batch != nullptr ? ids_of_plan(*batch, 1) : SegmentIds{};
  for_each(call, {pairs_name, "finds each point's bin"}, count,
           PlacePoints{positions, dimensions, grid, bounds, batch != nullptr, segments, placed}, 32);

  const index_t padded = count + BinnedPoints::padding;
  double* const coordinates = lasting(call.template scratch<double>("coordinates", 3, padded));
  const BinnedPoints points{count,
                            placed,
                            lasting(order_by_bin(call, placed, count, bounds)),
                            {coordinates, coordinates + padded, coordinates + 2 * padded},
                            lasting(call.template scratch<index_t>("runs", count + 1)),
                            lasting(call.template scratch<Bin>("bins", count)),
                            lasting(call.template scratch<index_t>("bin_starts", count + 1))};
  for_each(call, label, padded, MarkBins{points}, 8);
  exclusive_scan(call, points.bins_before, count);
  for_each(call, label, count + 1, ListBins{points});
  return points;
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
