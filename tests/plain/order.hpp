#pragma once

// Sorts, selections and scans by the standard library. `ids` gives each entry's segment, or -1.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "plain/array.hpp"

namespace plain {

using Members = std::vector<std::vector<Index>>;

inline Members members_of(const std::vector<int>& ids, Index segments) {
  Members members(static_cast<std::size_t>(segments));
  for (Index entry = 0; const int id : ids) {
    if (id >= 0) members[static_cast<std::size_t>(id)].push_back(entry);
    ++entry;
  }
  return members;
}

/// NaN is the largest.
template <class T>
bool comes_before(const T& a, const T& b) {
  return a == a && (b != b || a < b);
}

template <class T>
Members sorted_by_value(Members members, const std::vector<T>& values, bool descending = false) {
  for (std::vector<Index>& entries : members) {
    std::ranges::stable_sort(entries, [&](Index a, Index b) {
      return comes_before<T>(at(values, descending ? b : a), at(values, descending ? a : b));
    });
  }
  return members;
}

/// One segment after another, each cut or padded to `length` if that is given.
inline std::vector<Index> joined(Members members, Index length = -1) {
  std::vector<Index> all;
  for (std::vector<Index>& entries : members) {
    if (length >= 0) entries.resize(static_cast<std::size_t>(length), -1);
    all.insert(all.end(), entries.begin(), entries.end());
  }
  return all;
}

template <class T>
std::vector<double> quantiles(const Members& sorted, const std::vector<T>& values, double q) {
  return generate<double>(std::ssize(sorted), [&](Index segment) -> double {
    const std::vector<Index>& entries = at(sorted, segment);
    if (entries.empty()) return 0;
    const auto value = [&](double rank) {
      return static_cast<double>(at(values, at(entries, static_cast<Index>(rank))));
    };
    const auto last = static_cast<double>(entries.size() - 1);
    if (std::isnan(value(last))) return value(last);
    return std::lerp(value(std::floor(q * last)), value(std::ceil(q * last)), q * last - std::floor(q * last));
  });
}

/// Of rows of `width`.
template <class T, class Combine>
std::vector<T> scanned(const Members& members, const std::vector<T>& values, Index width, T identity, Combine combine,
                       bool exclusive) {
  std::vector<T> result(values.size());
  for (const std::vector<Index>& entries : members) {
    for (Index column = 0; column < width; ++column) {
      std::vector<T> line{identity};
      for (const Index entry : entries) line.push_back(at(values, entry * width + column));
      std::inclusive_scan(line.begin(), line.end(), line.begin(), combine);
      for (Index i = exclusive ? 0 : 1; const Index entry : entries)
        result[static_cast<std::size_t>(entry * width + column)] = at(line, i++);
    }
  }
  return result;
}

}  // namespace plain
