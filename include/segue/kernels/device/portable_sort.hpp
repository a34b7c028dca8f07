#pragma once

#include <bit>
#include <cstdint>
#include <segue/kernels/device/call.hpp>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

/// One pass of a stable radix sort. A team takes a tile of keys, and each of its threads a run of the tile. Scanning
/// the threads' counts, digit by digit, ranks every key with no atomics and no assumption about warps.
template <class Team>
struct RadixPass {
  static constexpr unsigned digit_bits = 4;
  static constexpr int digits = 1 << digit_bits;
  static constexpr index_t tile_keys = 2048;
  static constexpr int counters = digits * max_team_size + 1;

  const index_t* keys;
  const index_t* order;
  /// Null while the pass only counts.
  index_t* keys_to;
  index_t* order_to;
  /// For each digit and tile: how many keys there are, and then where they go.
  index_t* places;
  index_t count;
  unsigned shift;

  SEGUE_INLINE void operator()(const Team& team) const {
    int* const ranks = team_scratch<int>(team, counters);
    const int size = team.team_size();
    const int thread = team.team_rank();
    const index_t tiles = ceil_div(count, tile_keys);
    for (index_t tile = team.league_rank(); tile < tiles; tile += team.league_size()) {
      const index_t begin = tile * tile_keys + thread * (tile_keys / size);
      const index_t end = smaller(begin + tile_keys / size, count);
      for (int d = 0; d < digits; ++d) ranks[d * size + thread] = 0;
      for (index_t i = begin; i < end; ++i) ++ranks[digit(i) * size + thread];
      team.team_barrier();
      scan(team, ranks, digits * size);
      team.team_barrier();
      if (keys_to == nullptr) {
        for (int d = thread; d < digits; d += size) places[d * tiles + tile] = ranks[(d + 1) * size] - ranks[d * size];
      } else {
        int placed[digits] = {};
        for (index_t i = begin; i < end; ++i) {
          const int d = digit(i);
          const index_t place = places[d * tiles + tile] + (ranks[d * size + thread] - ranks[d * size]) + placed[d]++;
          keys_to[place] = keys[i];
          order_to[place] = order[i];
        }
      }
      team.team_barrier();
    }
  }

 private:
  SEGUE_INLINE int digit(index_t i) const {
    return static_cast<int>((static_cast<std::uint64_t>(keys[i]) >> shift) % digits);
  }

  SEGUE_INLINE static void scan(const Team& team, int* values, int length) {
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, length + 1), [&](int i, int& sum, bool is_final) {
      const int value = i < length ? values[i] : 0;
      if (is_final) values[i] = sum;
      sum += value;
    });
  }
};

template <class Space>
SortedKeys sort_stored_keys(DeviceCall<Space>& call, SortedKeys sorted, index_t count, std::uint64_t limit) {
  using Pass = RadixPass<typename DeviceCall<Space>::Team>;
  constexpr std::size_t scratch_bytes = Pass::counters * sizeof(int);
  const index_t tiles = ceil_div(count, Pass::tile_keys);
  SortedKeys spare = SortedKeys::room(call, count);
  index_t* const places = call.template scratch<index_t>("bucket_starts", Pass::digits * tiles + 1).data;
  for (unsigned shift = 0; shift < static_cast<unsigned>(std::bit_width(limit)); shift += Pass::digit_bits) {
    Pass pass{sorted.keys.data, sorted.order.data, nullptr, nullptr, places, count, shift};
    const int team_size = call.team_size(pass, scratch_bytes);
    call.run_teams({"count", "one digit of the ids"}, tiles, team_size, scratch_bytes, pass);
    exclusive_scan(call, places, Pass::digits * tiles);
    pass.keys_to = spare.keys.data;
    pass.order_to = spare.order.data;
    call.run_teams({"sort", "one stable pass over the ids"}, tiles, team_size, scratch_bytes, pass);
    std::swap(sorted, spare);
  }
  return sorted;
}

}  // namespace segue::detail::inline SEGUE_TARGET
