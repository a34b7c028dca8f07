#pragma once

#include <segue/evaluators/evaluator.hpp>
#include <segue/functions/function.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// An element-wise function: how many of `count` sorted edges come before a value. NaN comes last. Every search takes
/// the same steps, so the lanes wait for their loads together.
template <class Edges>
struct EdgesBefore : OnPacks {
  static constexpr int lane_bytes = 8;
  static constexpr int weight = 8 + Edges::weight;

  Edges edges;
  index_t count;

  template <class V>
  SEGUE_INLINE auto operator()(const V& value) const {
    using T = simd::element_of<V>;
    using Counts = simd::Like<index_t, V>;
    Counts before(0);
    for (index_t candidates = count + 1; candidates > 1; candidates -= candidates / 2) {
      const Counts middle = before + Counts(candidates / 2);
      const V edge = simd::assemble<T, simd::lanes_of<V>>(
          [&](int i) SEGUE_INLINE_LAMBDA { return simd::convert<T>(edges.get({simd::lane(middle, i) - 1})); });
      before = simd::select(edge < value || (simd::is_nan(value) && !simd::is_nan(edge)), middle, before);
    }
    return before;
  }
};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
