#pragma once

#include <segue/grad/backward.hpp>
#include <tuple>

#include <segue/grad/rules.hpp>
#include <segue/ops/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

/// The gradient as an expression with a term for each path, which fuses as any other does.
template <class V, class E, class U>
auto spelt_out_gradient(const E& e, const U& upstream) {
  using Use = first_use_t<V, E>;
  return hana::unpack(arrivals<V, IsVariable<V>::template Test>(e, upstream), [&](const auto&... arrival) {
    if constexpr (sizeof...(arrival) == 0) {
      return zeros<typename Use::value_type>(first_use<V>(e).shape());
    } else {
      return restated<typename Use::shape_type>(cast_unless_same<typename Use::value_type>((... + arrival.upstream)));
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
  using T = element_t<first_use_t<Named<Name>, E>>;
  return cast_unless_same<T>(make_node<gradient_t<T>>({"vjp", "Gradients"}, op::Gradient<fn::Variable<Name>>{},
                                                      first_use<Named<Name>>(e).shape(), pass));
}

template <class V, class E, class U>
consteval bool can_spell_out() {
  if constexpr (has_few_paths<V, E, U>()) {
    return !on_path<V, MayBeShared<V, E>::template Test, E>;
  } else {
    return false;
  }
}

template <Tag Name>
struct IsMadeOfItself {
  template <class N>
  using Test = std::bool_constant<is_variable<Named<Name>, N> && reached_operands<Named<Name>, N> != 0>;
};

/// A sweep for several variables goes on below each, and would count one that it met again twice.
template <class E, Tag... Names>
inline constexpr bool counts_each_once =
    sizeof...(Names) == 1 || !(any_node<IsMadeOfItself<Names>::template Test, E> || ...);

template <Tag... Names, class E, class U>
auto gradients(const E& e, const U& upstream) {
  (require_one_shape<Names>("vjp", e), ...);
  if constexpr (sizeof...(Names) > 1) {
    const auto pass = backward_pass<Names...>(e, upstream);
    return std::tuple{gradient_from<Names>(e, pass)...};
  } else if constexpr (can_spell_out<Named<Names...>, E, U>()) {
    return spelt_out_gradient<Named<Names...>>(e, upstream);
  } else {
    return gradient_from<Names...>(e, backward_pass<Names...>(e, upstream));
  }
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// The gradient of `sum(e * upstream)` with respect to the variable of that name: a lazy expression with the variable's
/// shape. It shares `e`'s reductions, and can be differentiated again. Several names give a `std::tuple` of gradients,
/// which share one backward pass in an `eval` that takes them together.
template <detail::Tag... Names, class E, class Upstream>
auto vjp(const E& e, const Upstream& upstream) {
  SEGUE_RULE("vjp", "the variables must be named, as in vjp<\"x\">(e, upstream)", sizeof...(Names) > 0)
  SEGUE_GRADIENT_RULES("vjp", Names..., E, Upstream)
  SEGUE_RULE("vjp", "with several names, a variable must not be made of another of its own name",
             detail::counts_each_once<detail::node_t<E>, Names...>)
  {
    return detail::gradients<Names...>(detail::to_node(e),
                                       detail::upstream_for<detail::Named<Names...>>("vjp", e, upstream));
  }
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#include <segue/ops/end_rules.hpp>
