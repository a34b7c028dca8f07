#pragma once

// Softmax is two reductions and two gathers. The scores are evaluated once, into the memory of the result, and every
// later step works there. So those steps are compiled once for an element type, not once for an expression.

#include <segue/algorithms/backend.hpp>
#include <segue/functions/math.hpp>
#include <segue/functions/reducers.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// `extents` is `[entries]` or `[entries, width]`.
template <class AnyCall, class T, int Rank, class Ids>
SEGUE_NOINLINE void normalise_scores(AnyCall& call, const char* name, compute_t<T>* scores, const Index<Rank>& extents,
                                     const Grouping& grouping, const Ids& ids, T* result) {
  using Value = compute_t<T>;
  Index<Rank> per_segment = extents;
  per_segment[0] = grouping.segments;
  const Buffer<Value> statistic =
      call.template scratch<Value>("softmax_statistics", grouping.segments, product(extents, 1));
  const Strided<Value, Rank> values = row_major<Value>(scores, extents);
  const Gathered<0, 1, false, true, Strided<Value, Rank>, Ids> of_segment{
      {}, row_major<Value>(statistic.data, per_segment), ids, {grouping.segments}, 0, grouping.order == nullptr};

  if (grouping.segments > 0) {
    reduce_grouped(call, name, reducers::Max<Value>{}, values, extents, grouping, sink_to(call, statistic.data));
    run_map(
        call, {name, "exponentials below each segment's peak"},
        assignment(mapped<Value>(fn::ExpBelowPeak{}, values, of_segment), extents, row_major_target(scores, extents)));
    reduce_grouped(call, name, reducers::Sum<Value>{}, values, extents, grouping, sink_to(call, statistic.data));
  }
  run_map(call, {name, "fractions of each segment's total"},
          assignment(mapped<T>(fn::FractionOfTotal{}, values, of_segment), extents, row_major_target(result, extents)));
}

}  // namespace segue::detail::inline SEGUE_TARGET
