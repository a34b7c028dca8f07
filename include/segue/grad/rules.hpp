// The rules that `vjp` and `sparse_vjp` share. They last until ops/end_rules.hpp.

#pragma GCC system_header

#define SEGUE_GRADIENT_RULES(operation, Names, E, Upstream)                                                            \
  SEGUE_OPERAND_RULE(operation, "e", E)                                                                                \
  SEGUE_UNLESS_REFUSED(Upstream)                                                                                       \
  SEGUE_DEPTH_RULE(operation, E, Upstream)                                                                             \
  SEGUE_RULE(operation,                                                                                                \
             "a gradient does not cross ranks: make the result of mpi::gather the variable, and pass its gradient to " \
             "mpi::segment_sum with the same route",                                                                   \
             !detail::reaches<detail::RemoteUses<detail::Named<Names>>, detail::node_t<E>>)                            \
  SEGUE_RULE(operation, "e must have a variable of that name", detail::has_variables<detail::node_t<E>, Names>)        \
  SEGUE_RULE(operation, "every use of the variable's name must have one element type, rank and static extents",        \
             detail::uses_agree<detail::node_t<E>, Names>)                                                             \
  SEGUE_RULE(operation, "e must have floating-point elements", detail::Real<detail::element_t<E>>)                     \
  SEGUE_RULE(operation, "upstream must have e's element type",                                                         \
             detail::Operand<Upstream> ? std::is_same_v<detail::element_t<Upstream>, detail::element_t<E>>             \
                                       : detail::Adoptable<Upstream, detail::element_t<E>>)                            \
  SEGUE_RULE(operation, "upstream must have e's rank and static extents",                                              \
             detail::may_be_same<detail::shape_t<Upstream>, detail::shape_t<E>>())                                     \
  SEGUE_RULE(operation, "a user's function or reducer has no gradient, and one lies between e and the variable",       \
             !detail::on_path<detail::Named<Names>, detail::IsUsers, detail::node_t<E>>)                               \
  SEGUE_RULE(operation, "complex values have no gradient, and some lie between e and the variable",                    \
             !detail::on_path<detail::Named<Names>, detail::IsComplex, detail::node_t<E>>)                             \
  SEGUE_RULE(operation, "a gradient through with_vjp cannot be differentiated again",                                  \
             !detail::on_path<detail::Named<Names>, detail::CallsUsersRule, detail::node_t<E>>)                        \
  SEGUE_RULE(operation, "the gradient of a product cannot be differentiated again",                                    \
             !detail::on_path<detail::Named<Names>, detail::IsFirstOrderOnly<detail::Named<Names>>::template Test,     \
                              detail::node_t<E>>)
