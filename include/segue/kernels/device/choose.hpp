#pragma once

// A device finds a few of the largest entries by as many reductions. For anything else it sorts all entries, by key and
// then stably by segment.

#include <cstdint>
#include <segue/expr/choice.hpp>
#include <segue/functions/order.hpp>
#include <segue/kernels/device/grouped.hpp>
#include <segue/kernels/device/sort.hpp>
#include <segue/kernels/grouping_steps.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// Stores the key at each position, unsigned, as the sort takes them.
template <class E, class Word>
struct StoreKeys {
  E keys;
  Grouping grouping;
  Word* to;

  SEGUE_INLINE void operator()(index_t position) const {
    to[position] = static_cast<Word>(keys.get({grouping.entry(position)})) ^ Word { 1 } << (8 * sizeof(Word) - 1);
  }
};

/// Of two positions, the one that comes first by its key. -1 is no position.
template <class Word>
struct FirstByKey {
  const Word* keys;

  SEGUE_INLINE static index_t identity() { return -1; }
  SEGUE_INLINE index_t operator()(index_t a, index_t b) const {
    if (a < 0 || b < 0) return larger(a, b);
    return keys[a] == keys[b] ? smaller(a, b) : keys[a] < keys[b] ? a : b;
  }
};

/// Notes each segment's winner, and takes it out of the next rounds.
struct TakeWinners {
  Grouping grouping;
  const index_t* winners;
  index_t* candidates;
  index_t* column;
  index_t k;

  SEGUE_INLINE void operator()(index_t segment) const {
    const index_t winner = winners[segment];
    column[segment * k] = winner < 0 ? -1 : grouping.entry(winner);
    if (winner >= 0) candidates[winner] = -1;
  }
};

template <class Space, class Word>
void choose_by_rounds(DeviceCall<Space>& call, const char* name, const Word* keys, const Grouping& grouping, index_t k,
                      index_t* result) {
  const Index<1> size{grouping.entries};
  index_t* const candidates = call.template scratch<index_t>("order_entries", grouping.entries).data;
  index_t* const winners = call.template scratch<index_t>("order_winners", grouping.segments).data;
  for_each(call, {name, "lists the candidates"}, grouping.entries, ListEntries{{}, candidates});
  Grouping by_position = grouping;
  by_position.order = nullptr;
  for (index_t round = 0; round < k; ++round) {
    reduce_grouped(call, name, reducers::User<index_t, FirstByKey<Word>>{{}, {keys}},
                   row_major<index_t>(candidates, size), size, by_position, sink_to(call, winners));
    for_each(call, {name, "takes out the winners"}, grouping.segments,
             TakeWinners{grouping, winners, candidates, result + round, k});
  }
}

/// The segment of each position in a list. Dropped entries come after the last.
struct SegmentsOf : Evaluator<index_t, 1> {
  Grouping grouping;
  const index_t* positions;

  SEGUE_INLINE index_t get(const Index<1>& at) const {
    return grouping.segment_at(positions[at[0]], 0, grouping.segments);
  }
};

/// Writes a place of the result for `Choice::Kind::all`, and otherwise a row.
template <class Word>
struct WriteChosen {
  Grouping grouping;
  Choice choice;
  const Word* keys;
  const index_t* by_key;
  /// Null if there is one segment.
  const index_t* by_segment;
  index_t* result;

  SEGUE_INLINE index_t position_at(index_t place) const {
    return by_key[by_segment != nullptr ? by_segment[place] : place];
  }

  SEGUE_INLINE void operator()(index_t i) const {
    if (choice.kind == Choice::Kind::all) {
      result[i] = grouping.entry(position_at(i));
      return;
    }
    const Range places = grouping.positions(i);
    const Range ranks = choice.ranks(places.count, places.count > 0 && keys[position_at(places.end() - 1)] == ~Word{0});
    index_t* const row = result + choice.first_place(i, places);
    for (index_t j = 0; j < ranks.count; ++j) row[j] = grouping.entry(position_at(places.first + ranks.first + j));
    choice.pad(row, ranks.count, places.count);
  }
};

template <class Space, class E>
void choose_ranks(DeviceCall<Space>& call, const char* name, const E& keys, const Grouping& grouping,
                  const Choice& choice, index_t* result) {
  using Word = std::make_unsigned_t<value_t<E>>;
  // The two sorts pass over the entries about as often.
  constexpr index_t max_rounds = 16;
  const index_t count = grouping.entries;
  Word* const stored = call.template scratch<Word>("order_keys", count).data;
  for_each(call, {name, "fused keys"}, count, StoreKeys<E, Word>{keys, grouping, stored});
  if (choice.kind == Choice::Kind::top && choice.k <= max_rounds)
    return choose_by_rounds(call, name, stored, grouping, choice.k, result);

  const index_t* const by_key = sort_keys(call, row_major<Word, 1>(stored, {count}), count, ~Word{0}).order.data;
  const index_t* by_segment = nullptr;
  if (grouping.length != count)
    by_segment = sort_keys(call, SegmentsOf{{}, grouping, by_key}, count, static_cast<std::uint64_t>(grouping.segments))
                     .order.data;
  for_each(call, {name, "writes the chosen entries"}, choice.kind == Choice::Kind::all ? choice.k : grouping.segments,
           WriteChosen<Word>{grouping, choice, stored, by_key, by_segment, result});
}

}  // namespace segue::detail::inline SEGUE_TARGET
