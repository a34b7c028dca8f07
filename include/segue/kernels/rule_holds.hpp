#pragma once

#include <segue/core/index_rule.hpp>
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

/// Whether the element at a position keeps a rule, as far as it and the one before it can show.
template <class E>
class RuleHolds {
 public:
  RuleHolds(const FlatIndices<E>& indices, const IndexRule& rule)
      : indices_(indices), coordinates_(rule.coordinates), kind_(rule.kind) {
    for (int k = 0; k < max_rank; ++k) limits_[k] = rule.limits.at(static_cast<std::size_t>(k));
  }

  SEGUE_INLINE bool operator()(index_t position) const {
    using Kind = IndexRule::Kind;
    const index_t value = indices_(position);
    if (kind_ == Kind::plan_ids) return value < limits_[0];
    if (kind_ == Kind::kept) return value == limits_[0];
    if (kind_ == Kind::offsets && position == 0) return value == 0;
    if ((kind_ == Kind::ids || kind_ == Kind::offsets) && position > 0 && value < indices_(position - 1)) return false;
    if (kind_ == Kind::offsets) return true;
    return in_range(value, limits_[coordinates_ > 1 ? static_cast<int>(position % coordinates_) : 0]);
  }

 private:
  FlatIndices<E> indices_;
  Index<max_rank> limits_{};
  int coordinates_;
  IndexRule::Kind kind_;
};

inline constexpr Label check_label{"check", "one pass over an index argument"};

/// Throws, now or before the call's output is written, unless `indices` keep the rule.
template <class AnyCall, class E>
void check_rule(AnyCall& call, const E& indices, const Index<E::rank>& extents, const IndexRule& rule) {
  const FlatIndices<E> flat{indices, extents};
  require_all(call, product(extents), RuleHolds<E>(flat, rule), flat, rule);
}

}  // namespace segue::detail::inline SEGUE_TARGET
