#pragma once

// The softmax along an axis, and its logarithms. Each is a maximum, a sum and element-wise work, so they fuse and are
// differentiated as those are.

#include <segue/ops/dense.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>
#include <segue/ops/require.hpp>
#include <segue/ops/variable.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Unlike `max`, it gives minus infinity for no entries.
template <class T>
using Peak = reducers::Extreme<T, reducers::Towards::largest>;

enum class Normalised { fractions, log_of_fractions, log_of_total };

template <Normalised Wanted, int Axis, class N>
auto normalised_node(Name name, const N& node) {
  using T = compute_t<element_t<N>>;
  const auto along_axis = [&](const auto& reduced) {
    if constexpr (Axis == every_axis) {
      return reduced;
    } else {
      return insert_axis<absolute_axis(Axis, N::rank)>("expand_dims", reduced, fixed<1>);
    }
  };
  const auto scores = cast_unless_same<T>(node);
  // Whatever is subtracted cancels in every derivative.
  const auto peak = stop_gradient(dense_node<Peak, Axis>(name, scores));
  const auto terms = apply_node<T>("exp", fn::ExpBelowPeak{}, scores, along_axis(peak));
  const auto sum = dense_node<reducers::Sum, Axis>(name, terms);
  const auto total = apply_node<T>("total", fn::OneForZero{}, sum);

  const auto result = [&] {
    if constexpr (Wanted == Normalised::fractions) {
      return terms / along_axis(total);
    } else if constexpr (Wanted == Normalised::log_of_fractions) {
      // The peak goes first, or its rounding would show in every result.
      return apply_node<T>("subtract", fn::BelowPeak{}, scores, along_axis(peak)) - along_axis(log(total));
    } else {
      return peak + log(total);
    }
  }();
  return renamed(name, cast_unless_same<element_t<N>>(result));
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

#define SEGUE_NORMALISED(operation, Wanted)                                                          \
  SEGUE_UNLESS_REFUSED(E)                                                                            \
  SEGUE_REQUIRE_ELEMENT(operation, "e", Real, detail::element_t<E>)                                  \
  SEGUE_REQUIRE(operation, "Axis must be an axis of e",                                              \
                Axis == detail::every_axis || detail::is_axis(Axis, detail::rank_of<E>))             \
  {                                                                                                  \
    return detail::normalised_node<detail::Normalised::Wanted, Axis>(operation, detail::to_node(e)); \
  }

// clang-format off
/// `exp(e)` over its sum along `Axis`, with no overflow.
template <int Axis = -1, detail::AnyOperand E>
auto softmax(const E& e) { SEGUE_NORMALISED("softmax", fractions) }
/// The logarithm of `softmax`, accurate even where that is 0.
template <int Axis = -1, detail::AnyOperand E>
auto log_softmax(const E& e) { SEGUE_NORMALISED("log_softmax", log_of_fractions) }
/// The logarithm of the sum of `exp(e)`, over all the elements or along `Axis`, with no overflow.
template <int Axis = detail::every_axis, detail::AnyOperand E>
auto logsumexp(const E& e) { SEGUE_NORMALISED("logsumexp", log_of_total) }
// clang-format on

}  // namespace segue::inline SEGUE_TARGET
