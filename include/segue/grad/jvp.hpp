#pragma once

// A gradient is linear in its upstream, and the transpose of that map is the derivative along a tangent. So `jvp` is
// the gradient of a gradient, by its upstream, and needs no rules of its own.

#include <segue/grad/require.hpp>
#include <segue/grad/vjp.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A name that no user can write, and that no `jvp` within `Trees` has taken.
template <char Number, class... Trees>
consteval Tag<3> name_for_upstream() {
  constexpr Tag<3> name({'\0', Number, '\0'});
  if constexpr ((mentions<Named<name>, Trees> || ...)) {
    return name_for_upstream<Number + 1, Trees...>();
  } else {
    return name;
  }
}

template <Tag Name, class E, class Tangent>
auto along_tangent(const E& e, const Tangent& tangent) {
  require_one_shape<Name>("jvp", e);
  require_same_shape("jvp", "tangent must have the variable's shape", tangent.extents(),
                     first_use<Named<Name>>(e).extents());
  if constexpr (reaches<Named<Name>, E>) {
    constexpr Tag<3> unknown = name_for_upstream<1, E, Tangent>();
    const auto upstream = variable<unknown>(full<gradient_t<element_t<E>>>(e.shape(), absent()));
    const auto gradient = unrounded_gradient<Name>(e, upstream);
    const auto slope =
        unrounded_gradient<unknown>(gradient, upstream_for<Named<unknown>>("jvp", gradient, in_gradient_type(tangent)));
    return renamed("jvp", cast_unless_same<element_t<E>>(slope));
  } else {
    return zeros<element_t<E>>(e.shape());
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// The derivative of `e` along `tangent`, which has the shape and type of the variable of that name: a lazy expression
/// with `e`'s shape. It can be differentiated again, and `jvp` of a `vjp` is the Hessian times a vector.
template <detail::Tag Name, class E, class Tangent>
auto jvp(const E& e, const Tangent& tangent) {
  SEGUE_REQUIRE_VARIABLES("jvp", Name, E, Tangent)
  {
    using X = detail::first_use_t<detail::Named<Name>, detail::node_t<E>>;
    SEGUE_REQUIRE_LIKE("jvp", "tangent", Tangent, "the variable's", X)
    SEGUE_REQUIRE("jvp", "with_vjp gives only a vjp, and one lies between e and the variable",
                  !detail::on_path<detail::Named<Name>, detail::HasUsersRule, detail::node_t<E>>)
    SEGUE_REQUIRE_PATHS("jvp", Name, E)
    {
      const auto build = [&] {
        return detail::along_tangent<Name>(detail::to_node(e),
                                           detail::to_node_of<detail::element_t<X>>("jvp", tangent));
      };
      return detail::built_for_all_ranks("jvp", detail::Named<Name>{}, detail::to_node(e), build);
    }
  }
}

}  // namespace segue::inline SEGUE_TARGET
