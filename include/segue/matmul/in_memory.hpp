#pragma once

// Finds the evaluators that only rearrange a tensor, whose memory a library can read where it lies.

#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/sliced.hpp>
#include <segue/evaluators/strided.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class E>
inline constexpr bool is_in_memory = false;
template <class T, int Rank>
inline constexpr bool is_in_memory<Strided<T, Rank>> = true;
template <int Rank, class Inner, int... Axes>
inline constexpr bool is_in_memory<Arranged<Rank, Inner, Axes...>> = is_in_memory<Inner>;
template <int Cut, class Inner>
inline constexpr bool is_in_memory<Sliced<Cut, Inner>> = is_in_memory<Inner>;

template <class T, int Rank>
Strided<T, Rank> as_strided(const Strided<T, Rank>& tensor) {
  return tensor;
}

template <int Rank, class Inner, int... Axes>
Strided<value_t<Inner>, Rank> as_strided(const Arranged<Rank, Inner, Axes...>& outer) {
  const auto inner = as_strided(outer.inner);
  Strided<value_t<Inner>, Rank> result{{}, inner.data, {}};
  for (int axis = 0; axis < Rank; ++axis) {
    const int from = outer.inner_axis(axis);
    if (from != no_axis) result.strides[axis] = inner.strides[from];
  }
  return result;
}

template <int Cut, class Inner>
Strided<value_t<Inner>, Inner::rank> as_strided(const Sliced<Cut, Inner>& part) {
  auto result = as_strided(part.inner);
  result.data = simd::displaced(result.data, part.begin * result.strides[Cut]);
  result.strides[Cut] *= part.step;
  return result;
}

/// An evaluator of the same elements, whose type says as little as it can, so that more kernels are shared.
template <class E>
auto simplest(const E& evaluator) {
  if constexpr (is_in_memory<E>) {
    return as_strided(evaluator);
  } else {
    return evaluator;
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
