#pragma once

// The softmax along an axis, and its logarithms. Each is a maximum, a sum and element-wise work, so they fuse and are
// differentiated as those are.

#include <segue/grad/chain.hpp>
#include <segue/grad/variable.hpp>
#include <segue/ops/dense.hpp>
#include <segue/ops/math.hpp>
#include <segue/ops/operators.hpp>

#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

enum class Normalised { shares, log_of_shares, log_of_total };

template <Normalised Wanted, int Axis, class N>
auto normalised_node(Name name, const N& node) {
  using T = compute_t<element_t<N>>;
  const auto along_axis = [&](const auto& reduced) {
    if constexpr (Axis == every_axis) {
      return reduced;
    } else {
      return insert_axis<absolute_axis(Axis, N::rank)>({"expand_dims", "ExpandDims"}, reduced, fixed<1>);
    }
  };
  const auto scores = cast_unless_same<T>(node);
  // Whatever is subtracted cancels in every derivative.
  const auto peak = stop_gradient(dense_node<reducers::Peak, Axis>(name, scores));
  const auto terms = apply_node<T>({"exp", "Exp"}, fn::ExpBelowPeak{}, scores, along_axis(peak));
  const auto sum = dense_node<reducers::Sum, Axis>(name, terms);
  const auto total = apply_node<T>({"total", "Identity"}, fn::OneForZero{}, sum);

  const auto result = [&] {
    if constexpr (Wanted == Normalised::shares) {
      return terms / along_axis(total);
    } else if constexpr (Wanted == Normalised::log_of_shares) {
      // The peak goes first, or its rounding would show in every result.
      return apply_node<T>({"subtract", "Sub"}, fn::BelowPeak{}, scores, along_axis(peak)) - along_axis(log(total));
    } else {
      return peak + log(total);
    }
  }();
  return renamed(name, cast_unless_same<element_t<N>>(result));
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

#define SEGUE_NORMALISED(function, tensorflow, Wanted, default_axis)                                                 \
  template <int Axis = (default_axis), class E>                                                                      \
    requires detail::AnyOperand<E>                                                                                   \
  auto function(const E& e) {                                                                                        \
    SEGUE_UNLESS_REFUSED(E)                                                                                          \
    SEGUE_ELEMENT_RULE(#function, "e", Real, detail::element_t<E>)                                                   \
    SEGUE_RULE(#function, "Axis must be an axis of e",                                                               \
               Axis == detail::every_axis || detail::is_axis(Axis, detail::rank_of<E>))                              \
    {                                                                                                                \
      return detail::normalised_node<detail::Normalised::Wanted, Axis>({#function, tensorflow}, detail::to_node(e)); \
    }                                                                                                                \
  }

// clang-format off
SEGUE_NORMALISED(softmax,     "Softmax",    shares,        -1)
SEGUE_NORMALISED(log_softmax, "LogSoftmax", log_of_shares, -1)
SEGUE_NORMALISED(logsumexp,   "LogSumExp",  log_of_total,  detail::every_axis)
// clang-format on

#undef SEGUE_NORMALISED

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
