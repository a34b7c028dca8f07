#pragma once

#include <cstddef>
#include <segue/core/bits.hpp>
#include <segue/core/index_spec.hpp>

namespace segue::detail::inline SEGUE_TARGET {

SEGUE_INLINE bool lies_between(double sample, double low, double high) {
  return is_finite(sample) && low <= sample && sample <= high;
}

/// Whether one element is right by itself.
SEGUE_INLINE bool is_valid(const IndexSpec& spec, index_t position, index_t value) {
  using Kind = IndexSpec::Kind;
  const index_t limit = spec.limits[spec.coordinates > 1 ? static_cast<std::size_t>(position % spec.coordinates) : 0];
  switch (spec.kind) {
    case Kind::plan_ids: return value < limit;
    case Kind::kept: return value == limit;
    case Kind::offsets: return position > 0 || value == 0;
    case Kind::lengths: return value >= 0;
    case Kind::keys: return true;
    case Kind::samples:
      return lies_between(bits_as<double>(value), bits_as<double>(limit), bits_as<double>(spec.limits[1]));
    default: return in_range(value, limit);
  }
}

SEGUE_INLINE bool must_rise(const IndexSpec& spec) {
  using Kind = IndexSpec::Kind;
  return spec.kind == Kind::ids || spec.kind == Kind::kept_ids || spec.kind == Kind::offsets || spec.kind == Kind::keys;
}

/// Whether the first fault may depend on more than a bad element and the one before it.
constexpr bool looks_far(const IndexSpec& spec) {
  return spec.kind == IndexSpec::Kind::kept_ids || spec.kind == IndexSpec::Kind::lengths || spec.limit_is_inferred;
}

/// What some consecutive elements show.
struct Reading {
  /// The last value that must not be fallen below, or the sum of the lengths.
  index_t reached;
  /// The first such value, or that sum.
  index_t opening = max_index;
  Fault fault{};
  /// It is reported only if there is no other.
  Fault beyond_inferred_limit{};

  SEGUE_INLINE static Reading of_nothing(const IndexSpec& spec) { return {must_rise(spec) ? -max_index - 1 : 0}; }

  SEGUE_INLINE bool is_broken_by(const IndexSpec& spec, index_t value) const {
    return must_rise(spec) ? value < reached : spec.kind == IndexSpec::Kind::lengths && value > max_index - reached;
  }

  SEGUE_INLINE void advance(const IndexSpec& spec, index_t value) {
    const bool adds = spec.kind == IndexSpec::Kind::lengths;
    reached = adds ? reached + value : larger(reached, value);
    opening = adds ? reached : smaller(opening, value);
  }

  /// Goes on through `element(i)` up to the first fault, on the host or in one thread of a device.
  template <class Element>
  SEGUE_FUNCTION void read(const IndexSpec& spec, index_t first, index_t end, const Element& element) {
    for (index_t position = first; position < end && fault.cause == Fault::Cause::none; ++position) {
      const index_t value = element(position);
      if (!is_valid(spec, position, value)) {
        if (spec.kind == IndexSpec::Kind::kept_ids) continue;
        Fault& noted = spec.limit_is_inferred && value >= 0 ? beyond_inferred_limit : fault;
        if (noted.cause == Fault::Cause::none) noted = {Fault::Cause::value, position, value};
        if (&noted == &fault) return;
      }
      if (is_broken_by(spec, value)) {
        fault = {Fault::Cause::sequence, position, value, reached};
      } else {
        advance(spec, value);
      }
    }
  }

  /// Goes on past elements that were read apart, unless they hold the first fault.
  SEGUE_INLINE bool skips(const IndexSpec& spec, const Reading& next) {
    if (next.fault.cause != Fault::Cause::none || is_broken_by(spec, next.opening)) return false;
    advance(spec, next.reached);
    if (beyond_inferred_limit.cause == Fault::Cause::none) beyond_inferred_limit = next.beyond_inferred_limit;
    return true;
  }

  SEGUE_INLINE Fault first_fault() const { return fault.cause != Fault::Cause::none ? fault : beyond_inferred_limit; }
};

}  // namespace segue::detail::inline SEGUE_TARGET
