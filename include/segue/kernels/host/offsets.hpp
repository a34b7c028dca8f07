#pragma once

// Checks sorted ids, and finds where each segment begins.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <segue/kernels/host/check.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// Writes the offsets of the segments that begin in a block of sorted ids. `ids[-1]` is the id before the block.
/// Comparing a pack at a time spares a mispredicted branch for each segment.
template <class Id>
SEGUE_HOST_INLINE void write_offsets(const Id* ids, index_t first, index_t count, index_t* __restrict offsets) {
  constexpr int lanes = simd::lanes_for<sizeof(Id)>;
  index_t i = 0;
  for (; i + 64 <= count; i += 64) {
    simd::prefetch_tile<Cache::second>(simd::displaced(ids, i + 4 * source_block), Lanes<lanes, 64 / lanes>{});
    std::uint64_t changes = 0;
    SEGUE_UNROLL
    for (int k = 0; k < 64; k += lanes) {
      changes |= simd::differing_lanes(simd::load<lanes>(ids + i + k), simd::load<lanes>(ids + i + k - 1)) << k;
    }
    const index_t lowest = index_t{ids[i - 1]} + 1;
    const index_t highest = ids[i + 63];
    if (std::popcount(changes) > highest - lowest) {
      // No id was skipped, so the offsets follow one another.
      simd::store_set_bits(offsets + lowest, changes, first + i);
      continue;
    }
    // An empty segment begins where the next full one does.
    std::fill(offsets + lowest, offsets + highest, max_index);
    for (; changes != 0; changes &= changes - 1) {
      const index_t position = i + std::countr_zero(changes);
      offsets[ids[position]] = first + position;
    }
    for (index_t segment = highest, next = max_index; segment >= lowest; --segment)
      offsets[segment] = next = smaller(offsets[segment], next);
  }
  for (; i < count; ++i) {
    for (index_t segment = ids[i]; segment > ids[i - 1]; --segment) offsets[segment] = first + i;
  }
}

/// Writes the offsets of the segments that begin at the positions `[begin, end)`, but for position 0, unless it finds
/// that the ids there are not sorted or not in `[0, limit)`.
template <class Id>
SEGUE_NOINLINE bool try_offsets_between(const Source<Id>& ids, index_t begin, index_t end, index_t limit,
                                        index_t* offsets) {
  BlockReader<Id, source_block + 1> reader(ids);
  // Each block is read with the id before it, which the first id lacks.
  for (index_t first = larger(begin, 1); first < end; first += source_block) {
    const index_t length = smaller(source_block, end - first);
    const Id* const block = reader.read(first - 1, length + 1) + 1;
    if (block[-1] < 0 || block[length - 1] >= limit) return false;
    const auto falls = [](auto id, auto before) SEGUE_INLINE_LAMBDA { return id < before; };
    if (any_pair(block, block - 1, length, falls)) return false;
    write_offsets(block, first, length, offsets);
  }
  return true;
}

/// Writes `segments + 1` offsets, unless it finds that the ids are not sorted or not in `[0, segments)`.
template <class Id>
bool try_offsets(HostCall& call, const Source<Id>& ids, index_t count, index_t segments, index_t* offsets) {
  const auto id_at = [&](index_t position) -> index_t { return *BlockReader<Id, 1>(ids).read(position, 1); };
  const index_t lowest = count > 0 ? id_at(0) : segments;

  // A task writes only up to its own last id. So if those ids rise, no two tasks write one offset, whatever lies
  // between.
  const Split split = Split::by_work(count);
  index_t highest = lowest;
  for (index_t part = 0; part < split.parts(); ++part) {
    const index_t before = std::exchange(highest, id_at(split.end(part) - 1));
    if (before < 0 || highest < before || highest >= segments) return false;
  }
  const auto fails = [&](index_t begin, index_t end) {
    return !try_offsets_between(ids, begin, end, id_at(end - 1) + 1, offsets);
  };
  if (any_part_fails(call, offsets_label, count, fails)) return false;
  std::fill_n(offsets, lowest + 1, 0);
  std::fill_n(offsets + highest + 1, segments - highest, count);
  return true;
}

}  // namespace segue::detail::inline SEGUE_TARGET
