#pragma once

// Forward mode inside `rowwise`.

#include <segue/grad/carry.hpp>

SEGUE_BEGIN_PRECISE
namespace segue::detail::inline SEGUE_TARGET {

/// A number with its slopes along `Fixed<N>` directions. They have the two kinds of zero that upstreams have.
template <class Value, class Directions>
struct Dual : Carrier<Dual<Value, Directions>, Value, static_size<Directions>> {
  SEGUE_INLINE_COPIES(Dual);
  using Dual::Carrier::operator=;

  template <class Argument>
  SEGUE_INLINE void add(const typename Dual::Slopes& more, const Argument& /*argument*/) {
    if (this->varies) {
      this->slopes += more;
    } else {
      this->slopes = more;
    }
  }
};

template <class Value, class Directions>
struct EntryTraits<Dual<Value, Directions>> : CarrierTraits<Dual, Value, Directions> {};

}  // namespace segue::detail::inline SEGUE_TARGET
SEGUE_END_PRECISE
