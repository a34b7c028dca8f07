#pragma once

#include <array>
#include <segue/segue.hpp>
#include <vector>

#include "random.hpp"
#include "tensors.hpp"

namespace support {

enum class Ids { sorted, shuffled, with_dropped };

inline constexpr std::array id_kinds{Ids::sorted, Ids::shuffled, Ids::with_dropped};

/// One segment has half of the entries, and some have none.
inline std::vector<int> uneven_ids(Random& random, index_t count, index_t segments, Ids kind) {
  auto ids = kind == Ids::sorted ? random.sorted_skewed_ids(count, segments) : random.skewed_ids(count, segments);
  for (int& id : ids) id = kind == Ids::with_dropped && random.below(8) == 0 ? -1 : id;
  return ids;
}

inline auto plan_of(const std::vector<int>& ids, index_t segments) {
  return segue::unsorted_segments(vector_of(ids), segments, segue::on_bad_index::drop);
}

}  // namespace support
