#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/evaluators/generated.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// One of two evaluators, chosen once for a whole kernel.
template <class First, class Second>
struct Either : Evaluator<value_t<First>, First::rank, First::lane_bytes, First::weight> {
  using T = value_t<First>;
  using At = Index<First::rank>;

  First first;
  Second second;
  bool is_first;

  SEGUE_INLINE T get(const At& at) const { return is_first ? first.get(at) : second.get(at); }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<T, W, N> load(const At& at, Lanes<W, N> lanes) const {
    if (__builtin_expect(is_first, 1)) return first.template load<Axis>(at, lanes);
    return second.template load<Axis>(at, lanes);
  }

  template <int Axis, int K, int W>
  SEGUE_INLINE Columns<T, W, K> columns(const At& at, Lanes<W, 1> lanes) const {
    if (__builtin_expect(is_first, 1)) return load_columns<Axis, K>(first, at, lanes);
    return load_columns<Axis, K>(second, at, lanes);
  }

  template <int Axis, Cache Into, int W, int N>
  SEGUE_INLINE void prefetch(const At& at, Lanes<W, N> lanes) const {
    if (is_first) first.template prefetch<Axis, Into>(at, lanes);
  }

  int join(const At& extents) { return is_first ? first.join(extents) : second.join(extents); }
};

template <class First, class Second>
Either<First, Second> either(bool is_first, const First& first, const Second& second) {
  return {{}, first, second, is_first};
}

template <class First, class Second>
SEGUE_HOST_INLINE bool has_unit_steps(const Either<First, Second>& both) {
  return (is_constant<Second> || both.is_first) && has_unit_steps(both.first);
}

}  // namespace segue::detail::inline SEGUE_TARGET
