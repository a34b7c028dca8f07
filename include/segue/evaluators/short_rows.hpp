#pragma once

#include <segue/evaluators/mapped.hpp>
#include <segue/evaluators/reshaped.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Tells a kernel that a matrix has `K` columns, so that it may take a pack of whole rows at a time. It must if
/// `IsRowwise`, since one element then costs as much as its row.
template <int K, bool IsRowwise, class E>
struct ShortRows : E {
  static constexpr int length = K;
  static constexpr int lane_bytes = simd::widest(row_lane_bytes, E::lane_bytes);

  SEGUE_INLINE const E& rows() const { return *this; }

  template <int Axis, int W, int N>
  SEGUE_INLINE Tile<value_t<E>, W, N> load(const Index<2>& at, Lanes<W, N> lanes) const {
    if constexpr (IsRowwise && Axis == 1 && W == 1 && N == K) {
      return load_columns<0, K>(rows(), at, Lanes<1, 1>{});
    } else {
      return E::template load<Axis>(at, lanes);
    }
  }

  int join(const Index<2>& extents) { return IsRowwise ? 1 : E::join(extents); }
};

template <class E>
inline constexpr bool is_short_rows = false;
template <int K, bool IsRowwise, class E>
inline constexpr bool is_short_rows<ShortRows<K, IsRowwise, E>> = true;

template <int K, bool IsRowwise, class E>
const value_t<E>* contiguous_data(const ShortRows<K, IsRowwise, E>& matrix, const Index<2>& extents) {
  return contiguous_data(matrix.rows(), extents);
}

/// `mapped`, in a way that keeps short rows in a kernel's sight.
template <class T, class F, class E>
auto mapped_within(const F& function, const E& evaluator) {
  return mapped<T>(function, evaluator);
}

template <class T, class F, int K, bool IsRowwise, class E>
auto mapped_within(const F& function, const ShortRows<K, IsRowwise, E>& matrix) {
  return ShortRows<K, IsRowwise, Mapped<F, T, E>>{mapped<T>(function, matrix.rows())};
}

template <class T, class F, int Rank, int Kept, class Inner>
  requires is_short_rows<Inner>
auto mapped_within(const F& function, const Reshaped<Rank, Kept, Inner>& outer) {
  const auto inner = mapped_within<T>(function, outer.inner);
  return Reshaped<Rank, Kept, std::remove_const_t<decltype(inner)>>{
      {}, inner, outer.inner_extents, outer.strides, outer.is_one_line};
}

}  // namespace segue::detail::inline SEGUE_TARGET
