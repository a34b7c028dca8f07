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
  /// If there are any, row `i` of the result goes to row `rows[i]`. On a device, -1 means nowhere.
  const index_t* rows = nullptr;

  SEGUE_INLINE T* address(Index<Rank> at) const {
    if constexpr (Rank > 0) {
      if (rows != nullptr) at[0] = rows[at[0]];
    }
    return simd::displaced(data, dot(at, strides));
  }

  SEGUE_INLINE bool has_place_for(const Index<Rank>& at) const { return rows == nullptr || rows[at[0]] >= 0; }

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

  void join() { extents = joined_extents(extents, fewer(source.join(extents), target.join(extents))); }
};

template <class E, int Rank>
auto assignment(const E& source, const Index<Rank>& extents, const Target<value_t<E>, Rank>& target) {
  if constexpr (Rank == 0) {
    return assignment(with_rank<1>(source), Index<1>{1}, Target<value_t<E>, 1>{target.data, {1}});
  } else {
    Assignment<E> result{source, extents, target};
    result.join();
    return result;
  }
}

/// The result of a stage. If `is_pending`, the stage has not run yet, and `point_at` will say where its result lies.
template <class T, int Rank>
struct Awaited : Strided<T, Rank> {
  bool is_pending;
};

/// The same on a device, where a pending stage hands each thread its results in registers.
template <class T, int Rank>
struct Handed : Awaited<T, Rank> {
  static constexpr int capacity = 8;
  Array<T, capacity> values{};

  SEGUE_INLINE T get(const Index<Rank>& at) const { return get(at, 0); }

  template <int Axis, int N>
  SEGUE_INLINE Array<T, N> load(const Index<Rank>& at, Lanes<1, N> lanes) const {
    static_assert(N <= capacity);
    Array<T, N> tile;
    SEGUE_UNROLL
    for (int k = 0; k < N; ++k) tile[k] = get(moved<Axis>(at, lanes.offset(k)), k);
    return tile;
  }

 private:
  SEGUE_INLINE T get(const Index<Rank>& at, int k) const {
    return this->is_pending ? values[k] : Strided<T, Rank>::get(at);
  }
};

/// Calls `visit` on each part of an element-wise tree that waits for a stage with results of type `T`.
template <class T, class E, class Visitor>
SEGUE_INLINE void for_each_pending(E& evaluator, const Visitor& visit) {
  if constexpr (OneOf<E, Awaited<T, E::rank>, Handed<T, E::rank>>) {
    if (evaluator.is_pending) visit(evaluator);
  } else if constexpr (is_mapped<E>) {
    evaluator.for_each_operand([&](auto& below) SEGUE_INLINE_LAMBDA { for_each_pending<T>(below, visit); });
  }
}

template <class T, class First, class Second, class Visitor>
SEGUE_INLINE void for_each_pending(Either<First, Second>& both, const Visitor& visit) {
  for_each_pending<T>(both.first, visit);
}

template <class T, class Scalar, class Visitor>
SEGUE_INLINE void for_each_pending(Arranged<1, Scalar>& lifted, const Visitor& visit) {
  for_each_pending<T>(lifted.inner, visit);
}

/// Tells an element-wise tree where the result of the stage that it waits for lies.
template <class E, class T>
SEGUE_INLINE void point_at(E& evaluator, const T* data) {
  for_each_pending<T>(evaluator, [&](auto& awaited) SEGUE_INLINE_LAMBDA {
    awaited.data = data;
    awaited.is_pending = false;
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
