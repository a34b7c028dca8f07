#pragma once

#include <cstddef>
#include <segue/core/bits.hpp>
#include <segue/core/index_rule.hpp>

namespace segue::detail::inline SEGUE_TARGET {

SEGUE_INLINE bool lies_between(double sample, double low, double high) {
  return is_finite(sample) && low <= sample && sample <= high;
}

/// Whether one element is right by itself.
SEGUE_INLINE bool is_valid(const IndexRule& rule, index_t position, index_t value) {
  using Kind = IndexRule::Kind;
  const index_t limit = rule.limits[static_cast<std::size_t>(position % rule.coordinates)];
  switch (rule.kind) {
    case Kind::plan_ids: return value < limit;
    case Kind::kept: return value == limit;
    case Kind::offsets: return position > 0 || value == 0;
    case Kind::lengths: return value >= 0;
    case Kind::samples:
      return lies_between(bits_as<double>(value), bits_as<double>(limit), bits_as<double>(rule.limits[1]));
    default: return in_range(value, limit);
  }
}

/// Reads `element(i)` in order, on the host or in one thread of a device. Those before `first` must keep the rule.
template <class Element>
SEGUE_FUNCTION Fault find_fault(const IndexRule& rule, index_t first, index_t count, const Element& element) {
  using Kind = IndexRule::Kind;
  const bool must_rise = rule.kind == Kind::ids || rule.kind == Kind::kept_ids || rule.kind == Kind::offsets;
  // These depend on more than the element before.
  if (rule.kind == Kind::kept_ids || rule.kind == Kind::lengths) first = 0;
  index_t previous = must_rise && first > 0 ? element(first - 1) : 0;
  Fault beyond_inferred_limit;
  for (index_t position = first; position < count; ++position) {
    const index_t value = element(position);
    if (!is_valid(rule, position, value)) {
      if (rule.kind == Kind::kept_ids) continue;
      if (!rule.limit_is_inferred || value < 0) return {Fault::Cause::value, position, value};
      if (beyond_inferred_limit.cause == Fault::Cause::none)
        beyond_inferred_limit = {Fault::Cause::value, position, value};
    }
    if (must_rise ? value < previous : rule.kind == Kind::lengths && value > max_index - previous)
      return {Fault::Cause::sequence, position, value, previous};
    previous = rule.kind == Kind::lengths ? previous + value : value;
  }
  return beyond_inferred_limit;
}

}  // namespace segue::detail::inline SEGUE_TARGET
