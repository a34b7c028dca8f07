// The requirements that `vjp`, `jvp` and `sparse_vjp` share. They last until ops/end_require.hpp.

#pragma GCC system_header
#include <segue/ops/require.hpp>

#define SEGUE_REQUIRE_VARIABLES(operation, Names, E, Upstream)                                                     \
  SEGUE_REQUIRE_OPERAND(operation, "e", E)                                                                         \
  SEGUE_UNLESS_REFUSED(Upstream)                                                                                   \
  SEGUE_REQUIRE_DEPTH(operation, E, Upstream)                                                                      \
  SEGUE_REQUIRE(operation, "e must have a variable of that name", detail::has_variables<detail::node_t<E>, Names>) \
  SEGUE_REQUIRE(operation, "every use of the variable's name must have one element type, rank and static extents", \
                detail::uses_agree<detail::node_t<E>, Names>)                                                      \
  SEGUE_REQUIRE(operation, "e must have floating-point elements", detail::Real<detail::element_t<E>>)

#define SEGUE_REQUIRE_LIKE(operation, argument, X, whose, E)                                    \
  SEGUE_REQUIRE(operation, argument " must have " whose " element type",                        \
                detail::Operand<X> ? std::is_same_v<detail::element_t<X>, detail::element_t<E>> \
                                   : detail::Adoptable<X, detail::element_t<E>>)                \
  SEGUE_REQUIRE(operation, argument " must have " whose " rank and static extents",             \
                detail::may_be_same<detail::shape_t<X>, detail::shape_t<E>>())

#define SEGUE_REQUIRE_PATHS(operation, Names, E)                                                                      \
  SEGUE_REQUIRE(operation, "a user's function or reducer has no gradient, and one lies between e and the variable",   \
                !detail::on_path<detail::Named<Names>, detail::IsUsers, detail::node_t<E>>)                           \
  SEGUE_REQUIRE(operation, "complex values have no gradient, and some lie between e and the variable",                \
                !detail::on_path<detail::Named<Names>, detail::IsComplex, detail::node_t<E>>)                         \
  SEGUE_REQUIRE(operation,                                                                                            \
                "a step of iterate makes a variable of this name from its state; give that one another name",         \
                !detail::passes_renewed<detail::node_t<E>, Names>)                                                    \
  SEGUE_REQUIRE(operation, "a gradient through with_vjp cannot be differentiated again",                              \
                !detail::on_path<detail::Named<Names>, detail::CallsUsersRule, detail::node_t<E>>)                    \
  SEGUE_REQUIRE(operation, "the gradient of a product cannot be differentiated again",                                \
                !detail::on_path<detail::Named<Names>, detail::IsFirstOrderOnly<detail::Named<Names>>::template Test, \
                                 detail::node_t<E>>)

#define SEGUE_REQUIRE_GRADIENT(operation, Names, E, Upstream)   \
  SEGUE_REQUIRE_VARIABLES(operation, Names, E, Upstream)        \
  SEGUE_REQUIRE_LIKE(operation, "upstream", Upstream, "e's", E) \
  SEGUE_REQUIRE_PATHS(operation, Names, E)
