// Plain loops that bring equal keys together: a counting sort, and a hash table that numbers them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <Kokkos_Core.hpp>

#include "baselines/chunks.hpp"
#include "worker/views.hpp"

namespace bench {

// Calls move(entry, place) with each entry's place in the stable order by id.
template <class Move>
void counting_sort(const Kokkos::View<std::int32_t*>& ids, std::size_t n, const Move& move) {
  const std::size_t chunks = chunk_count();
  const Kokkos::View<std::int32_t**> next("next", chunks, n);
  for_each_chunk(ids.size(), [=](std::size_t chunk, std::size_t begin, std::size_t end) {
    for (std::size_t entry = begin; entry < end; ++entry) ++next(chunk, ids(entry));
  });
  Kokkos::parallel_scan("starts", n, [=](std::size_t id, std::int32_t& start, bool is_final) {
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
      const std::int32_t count = next(chunk, id);
      if (is_final) next(chunk, id) = start;
      start += count;
    }
  });
  for_each_chunk(ids.size(), [=](std::size_t chunk, std::size_t begin, std::size_t end) {
    for (std::size_t entry = begin; entry < end; ++entry) move(entry, next(chunk, ids(entry))++);
  });
}

using Keys = Kokkos::View<std::int64_t*>;

// The distinct keys, ascending, and each key's position among them.
inline std::tuple<Keys, Keys> unique_by_hashing(const Keys& keys) {
  // Numbering the keys as they appear, and renumbering them later, hashes each key only once.
  const auto inverse = uninitialised<Keys>(keys.size());
  std::vector<std::vector<std::int64_t>> seen(chunk_count());
  for_each_chunk(keys.size(), [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    std::unordered_map<std::int64_t, std::int64_t> numbers;
    for (std::size_t entry = begin; entry < end; ++entry) {
      const auto [found, is_new] = numbers.try_emplace(keys(entry), std::ssize(numbers));
      if (is_new) seen[chunk].push_back(keys(entry));
      inverse(entry) = found->second;
    }
  });

  std::vector<std::int64_t> sorted;
  for (const auto& part : seen) sorted.insert(sorted.end(), part.begin(), part.end());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const auto values = uninitialised<Keys>(sorted.size());
  std::ranges::copy(sorted, values.data());

  for_each_chunk(keys.size(), [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    std::vector<std::int64_t> ranks;
    ranks.reserve(seen[chunk].size());
    for (const std::int64_t key : seen[chunk]) ranks.push_back(std::ranges::lower_bound(sorted, key) - sorted.begin());
    for (std::size_t entry = begin; entry < end; ++entry)
      inverse(entry) = ranks[static_cast<std::size_t>(inverse(entry))];
  });
  return {values, inverse};
}

}  // namespace bench
