#pragma once

#include <segue/grad/backward.hpp>
#include <segue/grad/require.hpp>
#include <tuple>

namespace segue::detail::inline SEGUE_TARGET {

/// The gradient as an expression with a term for each path, which fuses as any other does.
template <class V, class E, class U>
auto spelt_out_gradient(const E& e, const U& upstream) {
  using Use = first_use_t<V, E>;
  return hana::unpack(arrivals<V, IsVariable<V>::template Test>(e, upstream), [&](const auto&... arrival) {
    if constexpr (sizeof...(arrival) == 0) {
      return zeros<gradient_t<element_t<Use>>>(first_use<V>(e).shape());
    } else {
      return restated<typename Use::shape_type>((... + arrival.upstream));
    }
  });
}

/// One sweep over the graph of `e`, which will run once it is known which of its nodes are the same.
template <Tag... Names, class E, class U>
auto backward_pass(const E& e, const U& upstream) {
  return make_node<element_t<E>>("backward", op::Backward<Named<Names...>>{}, Shape<>{}, e, upstream);
}

template <Tag Name, class E, class Pass>
auto gradient_from(const E& e, const Pass& pass) {
  using T = element_t<first_use_t<Named<Name>, E>>;
  return make_node<gradient_t<T>>("vjp", op::Gradient<fn::Variable<Name>>{}, first_use<Named<Name>>(e).shape(), pass);
}

/// The gradient for one variable, as `float` if that has 16 bits.
template <Tag Name, class E, class U>
auto unrounded_gradient(const E& e, const U& upstream) {
  if constexpr (can_spell_out<Named<Name>, IsVariable<Named<Name>>::template Test, E, U>()) {
    return spelt_out_gradient<Named<Name>>(e, upstream);
  } else {
    return gradient_from<Name>(e, backward_pass<Name>(e, upstream));
  }
}

template <Tag Name>
struct IsMadeOfItself {
  template <class N>
  struct Test : std::false_type {};
  template <class T, class S, class Value>
  struct Test<Node<op::Apply<fn::Variable<Name>>, T, S, Value>>
      : std::bool_constant<reaches<Named<Name>, open_t<Value>> && mentions<Named<Name>, open_t<Value>>> {};
};

/// A sweep for several variables goes on below each, and would count one that it met again twice.
template <class E, Tag... Names>
inline constexpr bool counts_each_once =
    sizeof...(Names) == 1 || !(any_node<IsMadeOfItself<Names>::template Test, E> || ...);

template <Tag... Names, class E, class Upstream>
auto gradients(const E& e, const Upstream& given) {
  const auto upstream = upstream_for<Named<Names...>>("vjp", e, given);
  (require_one_shape<Names>("vjp", e), ...);
  if constexpr (sizeof...(Names) > 1) {
    const auto pass = backward_pass<Names...>(e, upstream);
    return std::tuple{cast_unless_same<element_t<first_use_t<Named<Names>, E>>>(gradient_from<Names>(e, pass))...};
  } else {
    return cast_unless_same<element_t<first_use_t<Named<Names...>, E>>>(unrounded_gradient<Names...>(e, upstream));
  }
}

/// Returns `build()`. If that throws for a gradient that crosses ranks, those that go on to evaluate theirs hear of it.
template <class V, class E, class Build>
auto built_for_all_ranks([[maybe_unused]] const char* operation, [[maybe_unused]] V names, [[maybe_unused]] const E& e,
                         const Build& build) {
  if constexpr (leads_across_ranks<V, E>) {
    return channel_towards(names, e).prepared(operation, build);
  } else {
    return build();
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// The gradient of `sum(e * upstream)` with respect to the variable of that name: a lazy expression with the variable's
/// shape. It shares `e`'s reductions, and can be differentiated again. Several names give a `std::tuple` of gradients,
/// which share one backward pass in an `eval` that takes them together.
template <detail::Tag... Names, class E, class Upstream>
auto vjp(const E& e, const Upstream& upstream) {
  SEGUE_REQUIRE("vjp", "the variables must be named, as in vjp<\"x\">(e, upstream)", sizeof...(Names) > 0)
  SEGUE_REQUIRE_GRADIENT("vjp", Names..., E, Upstream)
  SEGUE_REQUIRE("vjp", "with several names, a variable must not be made of another of its own name",
                detail::counts_each_once<detail::node_t<E>, Names...>)
  {
    return detail::built_for_all_ranks("vjp", detail::Named<Names...>{}, detail::to_node(e),
                                       [&] { return detail::gradients<Names...>(detail::to_node(e), upstream); });
  }
}

}  // namespace segue::inline SEGUE_TARGET
