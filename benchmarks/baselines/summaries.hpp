// What a plain loop keeps for each group while it reads the entries, and how that becomes the results.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#include <Kokkos_Core.hpp>

#include "worker/views.hpp"

namespace bench {

class TopTen {
  static constexpr std::size_t k = 10;

 public:
  using Results = Kokkos::View<std::int64_t* [k]>;

  static Results allocate(std::size_t groups) { return uninitialised<Results>(groups); }

  TopTen() {
    values_.fill(-std::numeric_limits<float>::infinity());
    entries_.fill(-1);
  }

  void add(float value, std::int32_t entry) {
    if (value <= values_.back()) return;
    std::size_t place = k - 1;
    for (; place > 0 && values_[place - 1] < value; --place) {
      values_[place] = values_[place - 1];
      entries_[place] = entries_[place - 1];
    }
    values_[place] = value;
    entries_[place] = entry;
  }

  void merge(const TopTen& later) {
    for (std::size_t place = 0; place < k; ++place) add(later.values_[place], later.entries_[place]);
  }

  void store(const Results& results, std::size_t group) const {
    for (std::size_t place = 0; place < k; ++place) results(group, place) = entries_[place];
  }

 private:
  std::array<float, k> values_;
  std::array<std::int32_t, k> entries_;
};

class FiveAggregates {
  using Column = Kokkos::View<float*>;

 public:
  using Results = std::tuple<Column, Column, Column, Column, Column>;

  static Results allocate(std::size_t groups) {
    const auto column = [=] { return uninitialised<Column>(groups); };
    return {column(), column(), column(), column(), column()};
  }

  void add(float value, std::int32_t /*entry*/) {
    const double wide = value;
    sum_ += wide;
    squares_ += wide * wide;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
    ++count_;
  }

  void merge(const FiveAggregates& later) {
    sum_ += later.sum_;
    squares_ += later.squares_;
    min_ = std::min(min_, later.min_);
    max_ = std::max(max_, later.max_);
    count_ += later.count_;
  }

  // No group of the benchmark is empty.
  void store(const Results& results, std::size_t group) const {
    const auto& [sums, means, minima, maxima, deviations] = results;
    const double mean = sum_ / count_;
    sums(group) = static_cast<float>(sum_);
    means(group) = static_cast<float>(mean);
    minima(group) = min_;
    maxima(group) = max_;
    deviations(group) = static_cast<float>(std::sqrt(squares_ / count_ - mean * mean));
  }

 private:
  // A variance from one pass is a difference of large sums, so they are in double precision.
  double sum_ = 0;
  double squares_ = 0;
  float min_ = std::numeric_limits<float>::infinity();
  float max_ = -std::numeric_limits<float>::infinity();
  std::int32_t count_ = 0;
};

}  // namespace bench
