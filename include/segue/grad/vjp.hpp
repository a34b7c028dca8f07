#pragma once

#include <segue/grad/backward.hpp>

#include <segue/grad/rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail {

template <class V, class E, class U>
auto gradient(const E& e, const U& upstream) {
  const auto& use = first_use<V>(e);
  using Use = std::remove_cvref_t<decltype(use)>;
  return hana::unpack(arrivals<V, IsVariable<V>::template Test>(e, upstream), [&](const auto&... arrival) {
    (require_one_variable("vjp", use, *arrival.node), ...);
    if constexpr (sizeof...(arrival) == 0) {
      return zeros<typename Use::value_type>(use.shape());
    } else {
      return restated<typename Use::shape_type>((... + arrival.upstream));
    }
  });
}

}  // namespace detail

/// The gradient of `sum(e * upstream)` with respect to the variable `Name`: a lazy, fused expression with the
/// variable's shape, derived at compile time. It shares `e`'s reductions, and can be differentiated again.
template <detail::Tag Name, class E, class Upstream>
auto vjp(const E& e, const Upstream& upstream) {
  using V = detail::fn::Variable<Name>;
  SEGUE_GRADIENT_RULES("vjp", V, E, Upstream)
  {
    return detail::gradient<V>(e, detail::upstream_for("vjp", e, upstream));
  }
}

}  // namespace segue

#include <segue/ops/end_rules.hpp>
