#pragma once

#include <segue/grad/backward.hpp>
#include <tuple>

#include <segue/grad/rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail {

/// The gradient as an expression with a term for each path, which fuses as any other does.
template <class V, class E, class U>
auto spelt_out_gradient(const E& e, const U& upstream) {
  using Use = first_use_t<V, E>;
  return hana::unpack(arrivals<V, IsVariable<V>::template Test>(e, upstream), [&](const auto&... arrival) {
    if constexpr (sizeof...(arrival) == 0) {
      return zeros<typename Use::value_type>(first_use<V>(e).shape());
    } else {
      return restated<typename Use::shape_type>((... + arrival.upstream));
    }
  });
}

/// One sweep over the graph of `e`, which will run once it is known which of its nodes are the same.
template <Tag... Names, class E, class U>
auto backward_pass(const E& e, const U& upstream) {
  return make_node<element_t<E>>({"backward", "Gradients"}, op::Backward<Named<Names...>>{}, Shape<>{}, e, upstream);
}

template <Tag Name, class E, class Pass>
auto gradient_from(const E& e, const Pass& pass) {
  return make_node<element_t<first_use_t<Named<Name>, E>>>({"vjp", "Gradients"}, op::Gradient<fn::Variable<Name>>{},
                                                           first_use<Named<Name>>(e).shape(), pass);
}

template <class N>
auto sealed(const N& node) {
  return typename Sealed<N>::Type(node);
}

template <class V, class E, class U>
consteval bool can_spell_out() {
  if constexpr (has_few_paths<V, E, U>()) {
    return !on_path<V, MayBeShared<V, E>::template Test, E>;
  } else {
    return false;
  }
}

template <Tag... Names, class E, class U>
auto gradients(const E& e, const U& upstream) {
  (require_one_shape<Names>("vjp", e), ...);
  if constexpr (sizeof...(Names) > 1) {
    const auto pass = backward_pass<Names...>(e, upstream);
    return std::tuple{sealed(gradient_from<Names>(e, pass))...};
  } else if constexpr (can_spell_out<Named<Names...>, E, U>()) {
    return spelt_out_gradient<Named<Names...>>(e, upstream);
  } else {
    return gradient_from<Names...>(e, backward_pass<Names...>(e, upstream));
  }
}

}  // namespace detail

/// The gradient of `sum(e * upstream)` with respect to the variable of that name: a lazy expression with the variable's
/// shape. It shares `e`'s reductions, and can be differentiated again. Several names give a `std::tuple` of gradients,
/// which share one backward pass in an `eval` that takes them together.
template <detail::Tag... Names, class E, class Upstream>
auto vjp(const E& e, const Upstream& upstream) {
  SEGUE_RULE("vjp", "the variables must be named, as in vjp<\"x\">(e, upstream)", sizeof...(Names) > 0)
  SEGUE_GRADIENT_RULES("vjp", Names..., E, Upstream)
  {
    return detail::gradients<Names...>(detail::to_node(e), detail::upstream_for("vjp", e, upstream));
  }
}

}  // namespace segue

#include <segue/ops/end_rules.hpp>
