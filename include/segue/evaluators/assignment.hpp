#pragma once

#include <segue/evaluators/arranged.hpp>
#include <segue/evaluators/either.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/evaluators/strided.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Where a map kernel writes.
template <class T, int Rank>
struct Target {
  T* data;
  Index<Rank> strides;
  /// If there are any, row `i` of the result goes to row `rows[i]`.
  const index_t* rows = nullptr;

  SEGUE_INLINE T* address(Index<Rank> at) const {
    if constexpr (Rank > 0) {
      if (rows != nullptr) at[0] = rows[at[0]];
    }
    return simd::displaced(data, dot(at, strides));
  }

  template <int W, int N>
  SEGUE_INLINE void store(const Index<Rank>& at, const Tile<T, W, N>& tile, Lanes<W, N> lanes) const {
    if (__builtin_expect(strides[Rank - 1] == 1 && (Rank > 1 || rows == nullptr), 1)) {
      simd::store_tile(address(at), tile, lanes);
    } else {
      const auto values = simd::spill(tile, lanes);
      for (int i = 0; i < lanes.count(); ++i) {
        simd::keep_loop(i);
        *address(moved<Rank - 1>(at, i)) = values[i];
      }
    }
  }

  int join(const Index<Rank>& extents) {
    return fewer(join_strides(strides, extents), rows != nullptr && Rank > 1 ? Rank - 1 : Rank);
  }
};

template <class T, int Rank>
Target<T, Rank> row_major_target(T* data, const Index<Rank>& extents) {
  return {data, row_major_strides(extents)};
}

/// `target = source` at every coordinate of `extents`, with as many trailing axes joined as both allow.
template <class E>
struct Assignment {
  E source;
  Index<E::rank> extents;
  Target<value_t<E>, E::rank> target;
};

template <class E, int Rank>
auto assignment(const E& source, const Index<Rank>& extents, const Target<value_t<E>, Rank>& target) {
  if constexpr (Rank == 0) {
    return assignment(with_rank<1>(source), Index<1>{1}, Target<value_t<E>, 1>{target.data, {1}});
  } else {
    Assignment<E> result{source, extents, target};
    result.extents = joined_extents(extents, fewer(result.source.join(extents), result.target.join(extents)));
    return result;
  }
}

/// The result of a stage. If `is_pending`, the stage has not run yet, and `point_at` will say where its result lies.
template <class T, int Rank>
struct Awaited : Strided<T, Rank> {
  bool is_pending;
};

/// Tells an element-wise tree where the result of the stage that it waits for lies.
template <class E, class T>
SEGUE_INLINE void point_at(E& evaluator, const T* data) {
  if constexpr (std::is_same_v<E, Awaited<T, E::rank>>) {
    if (evaluator.is_pending) evaluator.data = data;
  } else if constexpr (is_mapped<E>) {
    evaluator.for_each_operand([&](auto& below) SEGUE_INLINE_LAMBDA { point_at(below, data); });
  }
}

template <class First, class Second, class T>
SEGUE_INLINE void point_at(Either<First, Second>& both, const T* data) {
  point_at(both.first, data);
}

template <class Scalar, class T>
SEGUE_INLINE void point_at(Arranged<1, Scalar>& lifted, const T* data) {
  point_at(lifted.inner, data);
}

}  // namespace segue::detail::inline SEGUE_TARGET
