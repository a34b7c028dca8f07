#pragma once

#include <segue/core/find_fault.hpp>
#include <segue/evaluators/evaluator.hpp>
#include <segue/kernels/call.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// An index argument by row-major position, as `index_t`.
template <class E>
struct FlatIndices {
  E indices;
  Index<E::rank> extents;

  SEGUE_INLINE index_t operator()(index_t position) const {
    return simd::convert<index_t>(indices.get(unravel(position, extents)));
  }
};

template <class E>
struct CopyIndices {
  FlatIndices<E> indices;
  index_t first;
  index_t* to;

  SEGUE_INLINE void operator()(index_t i) const { to[i] = indices(first + i); }
};

/// Whether the element at a position meets a spec, as far as it and the one before it can show.
template <class E>
struct MeetsSpec {
  FlatIndices<E> indices;
  IndexSpec spec;

  SEGUE_INLINE bool operator()(index_t position) const {
    const index_t value = indices(position);
    return is_valid(spec, position, value) && !(must_rise(spec) && position > 0 && value < indices(position - 1));
  }
};

inline constexpr Label check_label{"check", "one pass over an index argument"};
inline constexpr Label offsets_label{"offsets", "checks the ids and finds where each segment begins"};

/// Throws, now or before the call's output is written, unless `indices` meet the spec.
template <class AnyCall, class E>
void check_spec(AnyCall& call, const E& indices, const Index<E::rank>& extents, const IndexSpec& spec) {
  const FlatIndices<E> flat{indices, extents};
  require_all(call, product(extents), MeetsSpec<E>{flat, spec}, flat, spec);
}

}  // namespace segue::detail::inline SEGUE_TARGET
