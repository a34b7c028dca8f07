#pragma once

#include <cstdint>
#include <limits>
#include <segue/functions/logic.hpp>
#include <segue/kernels/host/evaluator_source.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Indices as a source of `Id`. An unsigned one that does not fit `index_t` reads as negative.
template <class Id, class E>
auto index_source(const E& indices, const Index<E::rank>& extents) {
  if constexpr (std::is_same_v<value_t<E>, Id>) {
    return EvaluatorSource(indices, extents);
  } else {
    return EvaluatorSource(mapped_within<Id>(fn::Cast{}, indices), extents);
  }
}

/// The kernels that look at every index a pack at a time take two types, so that 32-bit ones fill twice the lanes.
template <class E>
using packed_id_t = std::conditional_t<(std::numeric_limits<value_t<E>>::digits < 32), std::int32_t, index_t>;

}  // namespace segue::detail::inline SEGUE_TARGET
