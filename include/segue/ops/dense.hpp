#pragma once

// Reductions over everything, as `sum(e)`, or along one axis, as `sum<Axis>(e)`.

#include <limits>
#include <segue/functions/special.hpp>
#include <segue/ops/elementwise.hpp>
#include <segue/ops/require.hpp>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr int every_axis = std::numeric_limits<int>::min();

/// As in NumPy: the mean and the variance of nothing are NaN, and nothing has no extreme.
template <class R>
auto dense_reducer(const char* operation, const R& reducer, index_t length, Extents extents) {
  if constexpr (!reducers::needs_count<R>) {
    return reducer;
  } else if constexpr ((reducers::keeps_sums<R> && Inexact<typename R::Result>) ||
                       reducers::Is<R, reducers::Variance>) {
    return with_empty_value(reducer, adopt<typename R::Result>(operation, not_a_number()));
  } else {
    if (length == 0) throw_shape_error(operation, "there must be an element to choose", extents);
    R result = reducer;
    if constexpr (reducers::is_positional<R>) result.period = length;
    return result;
  }
}

template <template <class> class R, int Axis, class N>
auto dense_node(Name name, const N& node) {
  using Reducer = R<typename N::value_type>;
  const Reducer reducer{};
  if constexpr (Axis == every_axis) {
    return reduce_node(name, dense_reducer(name, reducer, node.size(), node.extents()), op::OverEverything{}, Shape<>{},
                       node);
  } else {
    constexpr int axis = absolute_axis(Axis, N::rank);
    const auto result_shape = replace_axes<axis, 1>(node.shape(), Shape<>{});
    if constexpr (is_short_axis<typename N::shape_type>(axis) && !reducers::is_positional<Reducer>) {
      return make_node<typename Reducer::Result>(name, op::Fold<Reducer, axis>{reducer}, result_shape, node);
    } else {
      return reduce_node(name, dense_reducer(name, reducer, node.extent(axis), node.extents()), op::AlongAxis<axis>{},
                         result_shape, node);
    }
  }
}

/// 16-bit numbers are squared as `float`.
template <int Axis, class N>
auto norm_node(Name name, const N& node) {
  using T = compute_t<element_t<N>>;
  const auto squares = apply_node<T>("square", fn::Square{}, cast_unless_same<T>(node));
  const auto root = apply_node<T>(name, fn::NormRoot{}, dense_node<reducers::Sum, Axis>("sum", squares));
  return renamed(name, cast_unless_same<element_t<N>>(root));
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

#define SEGUE_REQUIRE_REDUCIBLE(operation, Concept)                    \
  SEGUE_UNLESS_REFUSED(E)                                              \
  SEGUE_REQUIRE_ELEMENT(operation, "e", Concept, detail::element_t<E>) \
  SEGUE_REQUIRE(operation, "Axis must be an axis of e",                \
                Axis == detail::every_axis || detail::is_axis(Axis, detail::rank_of<E>))

#define SEGUE_DENSE_REDUCTION(operation, Reducer, Concept)                                     \
  SEGUE_REQUIRE_REDUCIBLE(operation, Concept) {                                                \
    return detail::dense_node<detail::reducers::Reducer, Axis>(operation, detail::to_node(e)); \
  }

#define SEGUE_TRUTH_REDUCTION(operation, Reducer)                                                                   \
  SEGUE_REQUIRE_REDUCIBLE(operation, Ordered) {                                                                     \
    return detail::dense_node<detail::reducers::Reducer, Axis>(operation,                                           \
                                                               detail::cast_unless_same<bool>(detail::to_node(e))); \
  }

// clang-format off
/// The sum of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto sum(const E& e) { SEGUE_DENSE_REDUCTION("sum", Sum, NumberOrBoolean) }
/// The mean of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto mean(const E& e) { SEGUE_DENSE_REDUCTION("mean", Mean, Inexact) }
/// The largest of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto max(const E& e) { SEGUE_DENSE_REDUCTION("max", Max, Ordered) }
/// The smallest of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto min(const E& e) { SEGUE_DENSE_REDUCTION("min", Min, Ordered) }
/// The position of the first largest of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto argmax(const E& e) { SEGUE_DENSE_REDUCTION("argmax", ArgMax, Ordered) }
/// The position of the first smallest of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto argmin(const E& e) { SEGUE_DENSE_REDUCTION("argmin", ArgMin, Ordered) }

// NOLINTBEGIN(performance-unnecessary-value-param): see GivesWay.
/// The population variance of all the elements, or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto variance(E e, detail::GivesWay auto...) { SEGUE_DENSE_REDUCTION("variance", Variance, Real) }
/// Whether some element is not 0, of all or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto any(E e, detail::GivesWay auto...) { SEGUE_TRUTH_REDUCTION("any", Any) }
/// Whether no element is 0, of all or of those along `Axis`.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto all(E e, detail::GivesWay auto...) { SEGUE_TRUTH_REDUCTION("all", All) }
// clang-format on

/// The Euclidean length along `Axis`. Its gradient at 0 is 0.
template <int Axis = -1, detail::AnyOperand E>
auto norm(E e, detail::GivesWay auto...) {
  SEGUE_REQUIRE_REDUCIBLE("norm", Real) { return detail::norm_node<Axis>("norm", detail::to_node(e)); }
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace segue::inline SEGUE_TARGET
