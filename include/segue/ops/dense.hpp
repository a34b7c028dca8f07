#pragma once

// Reductions over everything, as `sum(e)`, or along one axis, as `sum<Axis>(e)`.

#include <limits>
#include <segue/ops/elementwise.hpp>

#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

inline constexpr int every_axis = std::numeric_limits<int>::min();

/// As in NumPy: the mean of nothing is NaN, and nothing has no extreme.
template <class R>
auto dense_reducer(const char* operation, const R& reducer, index_t length, Extents extents) {
  if constexpr (reducers::is_plain<R> || std::is_same_v<R, reducers::Peak<typename R::Input>>) {
    return reducer;
  } else if constexpr (std::is_same_v<typename R::Monoid, reducers::Sum<typename R::Input>>) {
    return with_empty_value(reducer, adopt<typename R::Result>(operation, not_a_number()));
  } else {
    if (length == 0) throw_shape_error(operation, "there must be an element to choose", extents);
    R result = reducer;
    if constexpr (R::is_positional) result.period = length;
    return result;
  }
}

template <template <class> class R, int Axis, class N>
auto dense_node(Name name, const N& node) {
  using Reducer = R<typename N::value_type>;
  const Reducer reducer{};
  if constexpr (Axis == every_axis) {
    return reduce_node(name, dense_reducer(name.operation, reducer, node.size(), node.extents()), op::OverEverything{},
                       Shape<>{}, node);
  } else {
    constexpr int axis = absolute_axis(Axis, N::rank);
    const auto result_shape = replace_axes<axis, 1>(node.shape(), Shape<>{});
    if constexpr (axis == N::rank - 1 && short_axis<typename N::shape_type> > 0 && !Reducer::is_positional) {
      return make_node<typename Reducer::Result>(name, op::Fold<Reducer>{reducer}, result_shape, node);
    } else {
      return reduce_node(name, dense_reducer(name.operation, reducer, node.extent(axis), node.extents()),
                         op::AlongAxis<axis>{}, result_shape, node);
    }
  }
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

#define SEGUE_DENSE_REDUCTION(function, tensorflow, Reducer, Concept)                                          \
  template <int Axis = detail::every_axis, class E>                                                            \
    requires detail::AnyOperand<E>                                                                             \
  auto function(const E& e) {                                                                                  \
    SEGUE_UNLESS_REFUSED(E)                                                                                    \
    SEGUE_ELEMENT_RULE(#function, "e", Concept, detail::element_t<E>)                                          \
    SEGUE_RULE(#function, "Axis must be an axis of e",                                                         \
               Axis == detail::every_axis || detail::is_axis(Axis, detail::rank_of<E>))                        \
    {                                                                                                          \
      return detail::dense_node<detail::reducers::Reducer, Axis>({#function, tensorflow}, detail::to_node(e)); \
    }                                                                                                          \
  }

// clang-format off
SEGUE_DENSE_REDUCTION(sum,    "Sum",    Sum,    NumberOrBoolean)
SEGUE_DENSE_REDUCTION(mean,   "Mean",   Mean,   Inexact)
SEGUE_DENSE_REDUCTION(max,    "Max",    Max,    Ordered)
SEGUE_DENSE_REDUCTION(min,    "Min",    Min,    Ordered)
SEGUE_DENSE_REDUCTION(argmax, "ArgMax", ArgMax, Ordered)
SEGUE_DENSE_REDUCTION(argmin, "ArgMin", ArgMin, Ordered)
// clang-format on

#undef SEGUE_DENSE_REDUCTION

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
