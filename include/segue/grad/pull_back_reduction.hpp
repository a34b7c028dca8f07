#pragma once

// A reducer's rule is written on two steps that every way of grouping has: `spread` gives each entry its segment's
// value, and `reduce` goes back. So one rule serves sorted ids, unsorted ids, plans and axes.

#include <segue/grad/chain.hpp>
#include <segue/grad/product_without.hpp>
#include <segue/ops/dense.hpp>
#include <segue/ops/generators.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/variable.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// The segments of a stage that groups by ids. `S` is the shape of one value for each segment.
template <class W, class N, class By, class S>
struct StageSegments {
  using Way = W;

  const N& stage;
  By by;
  S shape;

  using T = typename N::value_type;
  static constexpr int row_rank = rank_of<decltype(operand<0>(stage))> - 1;

  /// Dropped entries get nothing.
  template <class Values>
  auto spread(const Values& values) const {
    return rows_node<By::policy>(stage.name(), "ids", merge_leading<Values::rank - row_rank>(values), operand<1>(stage),
                                 static_cast<element_t<Values>>(W::nothing()));
  }

  /// For a gradient that is not spread, and so has some other zero in its dropped entries.
  template <class Entries>
  auto without_dropped(const Entries& entries) const {
    if constexpr (W::marks && (By::policy == BadIndex::skip || By::policy == BadIndex::planned)) {
      const auto& ids = operand<1>(stage);
      const auto is_kept = rows_node<By::policy>(stage.name(), "ids", full(segue::shape(by.segments), true), ids);
      return where(arrange_node<0>("broadcast", is_kept, entries.shape()), entries, absent());
    } else {
      return entries;
    }
  }

  template <template <class> class R, class Entries>
  auto reduce(const Entries& entries) const {
    return reduce_node(stage.name(), R<element_t<Entries>>{}, by, shape, entries, operand<1>(stage));
  }

  /// For each entry, 1 over the number of entries in its segment.
  auto inverse_count() const {
    const auto& ids = operand<1>(stage);
    auto counts = reduce_node(stage.name(), reducers::Sum<index_t>{}, by, segue::shape(by.segments),
                              ones<index_t>(ids.shape()), ids);
    auto of_entry = rows_node<By::policy>(stage.name(), "ids", 1 / cast<compute_t<T>>(counts), ids);
    return arrange_node<0>("broadcast", of_entry, operand<0>(stage).shape());
  }
};

/// The same for a reduction along an axis, or over everything.
template <class W, class N, class By>
struct StageRuns {
  using Way = W;

  const N& stage;

  using T = typename N::value_type;

  template <class Values>
  auto spread(const Values& values) const {
    return spread(By{}, values);
  }

  template <template <class> class R, class Entries>
  auto reduce(const Entries& entries) const {
    if constexpr (IsStage<op_t<N>>) {
      return reduce_node(stage.name(), R<element_t<Entries>>{}, By{}, stage.shape(), entries);
    } else {
      return fold<R>(By{}, entries);
    }
  }

  auto inverse_count() const {
    const index_t count = operand<0>(stage).size() / larger(stage.size(), 1);
    return full<compute_t<T>>(Shape<>{}, 1 / static_cast<double>(larger(count, 1)));
  }

 private:
  template <template <class> class R, int Axis, class Entries>
  auto fold(op::AlongAxis<Axis> /*by*/, const Entries& entries) const {
    return dense_node<R, Axis>(stage.name(), entries);
  }

  template <class Values>
  auto spread(op::OverEverything /*by*/, const Values& values) const {
    return repeat_scalar(values, operand<0>(stage).shape());
  }

  template <int Axis, class Values>
  auto spread(op::AlongAxis<Axis> /*by*/, const Values& values) const {
    return insert_axis<Axis>("broadcast", values, extent_at<Axis>(operand<0>(stage).shape()));
  }
};

template <class W, class N, class By, class S>
auto segments_of(const N& stage, const By& by, const S& shape) {
  if constexpr (N::operand_count == 2) {
    return StageSegments<W, N, By, S>{stage, by, shape};
  } else {
    return StageRuns<W, N, By>{stage};
  }
}

// For `y = reduce(a)` with the upstream `u`, `pull_back(reducer, segments, u, y, a)` is the gradient of `a`.

template <class R, class G, class U, class Y, class A>
  requires reducers::Is<R, reducers::Sum> || reducers::Is<R, reducers::SumOfUpstreams>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& /*y*/, const A& /*a*/) {
  return segments.spread(u);
}

template <reducers::Is<reducers::Mean> R, class G, class U, class Y, class A>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& /*y*/, const A& /*a*/) {
  return segments.spread(u) * segments.inverse_count();
}

template <reducers::Is<reducers::SumOverRoot> R, class G, class U, class Y, class A>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& /*y*/, const A& /*a*/) {
  return segments.spread(u) * sqrt(segments.inverse_count());
}

/// Tied winners split it evenly, and a NaN is a winner.
template <class R, class G, class U, class Y, class A>
  requires reducers::picks_extreme<R>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& y, const A& a) {
  const auto wins = apply_node<bool>("wins", fn::EqualOrNan{}, a, segments.spread(y));
  const auto ties = segments.template reduce<reducers::Sum>(cast<compute_t<element_t<A>>>(wins));
  return where(wins, segments.spread(u / ties), G::Way::nothing());
}

/// The product of the other entries, as the whole product over the entry.
template <reducers::Is<reducers::Product> R, class G, class U, class Y, class A>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& /*y*/, const A& a) {
  constexpr Name name = "product_of_others";
  const auto factors = cast_unless_same<double>(a);
  const auto others =
      apply_node<element_t<U>>(name, fn::ProductWithout{}, factors,
                               segments.spread(segments.template reduce<reducers::FractionOfProduct>(factors)),
                               segments.spread(segments.template reduce<reducers::ExponentOfProduct>(factors)));
  return chain(segments.spread(u), apply_node<element_t<U>>(name, fn::FirstOrderOnly{}, others));
}

/// A 16-bit `y` has been rounded, so it is computed again.
template <template <class> class R, class G, class Y, class A>
auto unrounded([[maybe_unused]] const G& segments, [[maybe_unused]] const Y& y, [[maybe_unused]] const A& a) {
  if constexpr (ShortReal<element_t<Y>>) {
    return segments.template reduce<R>(in_gradient_type(a));
  } else {
    return y;
  }
}

/// The softmax. It is normalised again, since the rounding of a large `y` would show in every term.
template <reducers::Is<reducers::LogSumExp> R, class G, class U, class Y, class A>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& y, const A& a) {
  const auto peak = unrounded<reducers::LogSumExp>(segments, y, a);
  const auto term =
      apply_node<element_t<U>>("exp", fn::ExpBelowPeak{}, in_gradient_type(a), segments.spread(stop_gradient(peak)));
  const auto total = apply_node<element_t<U>>("total", fn::OneForZero{}, segments.template reduce<reducers::Sum>(term));
  return chain(segments.spread(chain(u, 1 / total)), term);
}

template <reducers::Is<reducers::Variance> R, class G, class U, class Y, class A>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& /*y*/, const A& a) {
  const auto values = in_gradient_type(a);
  const auto centred = values - segments.spread(segments.template reduce<reducers::Mean>(values));
  return chain(segments.spread(u), centred * (2 * segments.inverse_count()));
}

template <reducers::Is<reducers::Deviation> R, class G, class U, class Y, class A>
auto pull_back(const R& /*reducer*/, const G& segments, const U& u, const Y& y, const A& a) {
  const auto root = unrounded<reducers::Deviation>(segments, y, a);
  return pull_back(reducers::Variance<element_t<A>>{}, segments, chain(u, where(root == 0, 0, 0.5 / root)), y, a);
}

template <class G, class U, class Y>
auto pull_back_softmax(const G& segments, const U& u, const Y& y) {
  const auto mean = segments.spread(segments.template reduce<reducers::SumOfUpstreams>(chain(u, y)));
  return chain(segments.without_dropped(u + G::Way::opposite(mean)), y);
}

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
