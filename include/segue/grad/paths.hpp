#pragma once

// What the types say about the paths from a tree's root to a variable.

#include <bit>
#include <segue/expr/traverse.hpp>
#include <segue/functions/math.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/grad/chain.hpp>
#include <segue/ops/variable.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// The variables of a gradient. Below, `V` is any type whose `is_target<Op>` tells where a path ends.
template <Tag... Names>
struct Named {
  static constexpr int count = sizeof...(Names);
  static constexpr bool is_upstream = (is_upstream_name<Names> && ...);
  template <class Op>
  static constexpr bool is_target = OneOf<Op, op::Apply<fn::Variable<Names>>...>;
};

template <class V>
struct IsVariable {
  template <class N>
  using Test = std::bool_constant<V::template is_target<op_t<N>>>;
};

template <class V, class N>
inline constexpr bool is_variable = IsVariable<V>::template Test<N>::value;

template <class V, class N>
inline constexpr bool mentions = any_node<IsVariable<V>::template Test, N>;

template <class V>
struct Mentions {
  template <class N>
  using Test = std::bool_constant<mentions<V, N>>;
};

/// The first use of a variable that a tree mentions.
template <class V, class N>
const auto& first_use(const N& node) {
  if constexpr (is_variable<V, N>) {
    return node;
  } else {
    if (node.identity() == nullptr)
      throw_error("iterate", "with a count of 0, step must still accept k = 0 to show the shapes of its variables");
    return first_use<V>(first_operand_if<Mentions<V>::template Test>(node));
  }
}

template <class V, class N>
using first_use_t = std::remove_cvref_t<decltype(first_use<V>(std::declval<const N&>()))>;

/// Whether a gradient flows from a node down to the variable. Other branches are never compiled.
template <class V, class N>
inline constexpr bool reaches = false;
template <class V, class Op, class T, class S, class... Operands>
inline constexpr bool reaches<V, Node<Op, T, S, Operands...>> =
    Inexact<T> && Op::properties.slope != Slope::zero &&
    (V::template is_target<Op> || (reaches<V, open_t<Operands>> || ...));
template <class V, class... Variables, class T, class S>
inline constexpr bool reaches<V, Node<op::State<Variables...>, T, S>> = (V::template is_target<Variables> || ...);

/// Bit `i` tells whether a gradient flows into a node's operand `i`.
template <class V, class N>
inline constexpr unsigned reached_operands = 0;
template <class V, class Op, class T, class S, class... Operands>
inline constexpr unsigned reached_operands<V, Node<Op, T, S, Operands...>> = [] {
  unsigned bits = 0;
  unsigned i = 0;
  ((bits |= (reaches<V, open_t<Operands>> ? 1U : 0U) << i++), ...);
  return bits;
}();

/// Whether `Test<N>::value` holds for a node through which a gradient flows to the variable.
template <class V, template <class> class Test, class N>
inline constexpr bool on_path = false;
template <class V, template <class> class Test, class Op, class T, class S, class... Operands>
  requires(reaches<V, Node<Op, T, S, Operands...>> && (V::count > 1 || !V::template is_target<Op>))
inline constexpr bool on_path<V, Test, Node<Op, T, S, Operands...>> =
    Test<Node<Op, T, S, Operands...>>::value || (on_path<V, Test, open_t<Operands>> || ...);

template <class N>
using IsUsers = std::bool_constant<op_t<N>::properties.slope == Slope::unknown>;

template <class N>
using IsComplex = std::bool_constant<Complex<typename N::value_type>>;

template <class Op>
inline constexpr bool is_product = false;
template <class R, class By>
inline constexpr bool is_product<op::Reduce<R, By>> = reducers::Is<R, reducers::Product>;

/// Finds the gradient of a product that depends on `V`, whether it has been spelt out or waits in a backward pass.
template <class V>
struct IsFirstOrderOnly {
  template <class N>
  using IsProduct = std::bool_constant<is_product<op_t<N>> && reaches<V, N>>;

  template <class N>
  struct Test : std::is_same<op_t<N>, op::Apply<fn::FirstOrderOnly>> {};
  template <class Inner, class T, class S, class E, class Upstream>
  struct Test<Node<op::Backward<Inner>, T, S, E, Upstream>> : std::bool_constant<on_path<Inner, IsProduct, open_t<E>>> {
  };
};

template <class N>
struct HasUsersRule : std::false_type {};
template <class Rule, class T, class S, class... Below>
struct HasUsersRule<Node<op::WithRule<Rule>, T, S, Below...>> : std::true_type {};

/// Finds a backward pass that calls a user's rule.
template <class N>
struct CallsUsersRule : std::false_type {};
template <class Inner, class T, class S, class E, class Upstream>
struct CallsUsersRule<Node<op::Backward<Inner>, T, S, E, Upstream>>
    : std::bool_constant<on_path<Inner, HasUsersRule, open_t<E>>> {};

template <class N>
using CrossesRanks = std::bool_constant<op_t<N>::properties.crosses_ranks>;

template <class V, class N>
inline constexpr bool leads_across_ranks = [] {
  if constexpr (N::measure.is_tangled) return on_path<V, CrossesRanks, N>;
  return false;
}();

template <class N>
inline constexpr bool is_pass_across_ranks = false;
template <class V, class T, class S, class E, class Upstream>
inline constexpr bool is_pass_across_ranks<Node<op::Backward<V>, T, S, E, Upstream>> = leads_across_ranks<V, open_t<E>>;

/// Whether evaluating `X` runs such a pass, and so must go through `among_ranks`, of mpi/peers.hpp.
template <class X>
inline constexpr bool is_collective = false;
template <class Op, class T, class S, class First, class... Rest>
  requires(Node<Op, T, S, First, Rest...>::measure.is_tangled)
inline constexpr bool is_collective<Node<Op, T, S, First, Rest...>> =
    is_pass_across_ranks<Node<Op, T, S, First, Rest...>> || is_collective<open_t<First>> ||
    (!Op::properties.has_source && (is_collective<open_t<Rest>> || ...));

template <class V, class N>
inline constexpr bool gathers_rows_of = false;
template <class V, BadIndex Policy, class T, class S, class Table, class Indices>
inline constexpr bool gathers_rows_of<V, Node<op::Gather<0, 1, false, Policy, T>, T, S, Table, Indices>> =
    is_variable<V, Table>;

/// Whether all the paths through a node are one, which `joined_gradient` follows to the variable.
template <class V, template <class> class Ends, class N>
inline constexpr bool joins_paths = false;

/// On how many paths a gradient flows from the node `N` to a node for which `Counts` holds. Joined ones are left out.
template <class V, template <class> class Ends, template <class> class Counts, class N>
inline constexpr index_t paths_to = 0;
template <class V, template <class> class Ends, template <class> class Counts, class Op, class T, class S,
          class... Below>
  requires(reaches<V, Node<Op, T, S, Below...>> && !joins_paths<V, Ends, Node<Op, T, S, Below...>>)
inline constexpr index_t paths_to<V, Ends, Counts, Node<Op, T, S, Below...>> =
    Counts<Node<Op, T, S, Below...>>::value ? 1 : smaller((0 + ... + paths_to<V, Ends, Counts, open_t<Below>>), 1'000);

/// Finds a gather or a stage, before the paths' ends, whose type lies on several paths, so that it may be one node.
/// A user's function with several operands on such paths counts too, since one call gives all their gradients.
template <class V, template <class> class Ends, class Root>
struct MayBeShared {
  template <class N>
  struct Test {
    template <class Other>
    using IsAlike = std::is_same<Other, N>;
    static constexpr bool value = [] {
      if constexpr ((is_gather<op_t<N>> || IsStage<op_t<N>>) && !Ends<N>::value)
        return paths_to<V, Ends, IsAlike, Root> > 1;
      return op_t<N>::properties.calls_user && std::popcount(reached_operands<V, N>) > 1 && !joins_paths<V, Ends, N>;
    }();
  };
};

/// Whether a gradient can be spelt out, as one term for each path, and repeat little work by that.
template <class V, template <class> class Ends, class E, class Upstream>
consteval bool can_spell_out() {
  constexpr index_t max_paths = 8;
  // A gradient is a few times as deep as its expression.
  constexpr index_t deepest = max_depth / 5;
  if constexpr (!E::measure.is_tangled && !Upstream::measure.is_tangled && E::measure.whole.depth <= deepest &&
                Upstream::measure.whole.depth <= deepest &&
                paths_to<V, Ends, IsVariable<V>::template Test, E> <= max_paths)
    return !on_path<V, MayBeShared<V, Ends, E>::template Test, E>;
  return false;
}

/// Finds a use of the variable whose element type, rank or static extents differ from those of `Use`.
template <class V, class Use>
struct DisagreesWith {
  template <class N>
  using Test =
      std::bool_constant<is_variable<V, N> && !(std::is_same_v<typename N::value_type, typename Use::value_type> &&
                                                may_be_same<typename N::shape_type, typename Use::shape_type>())>;
};

/// Finds a loop in which a use of the variable is made of that of an earlier turn, or of the first state's.
template <class V>
struct RenewsVariable {
  template <class N>
  using IsReachedState = std::bool_constant<is_state<op_t<N>> && reaches<V, N>>;
  template <class N>
  using IsRenewed = std::bool_constant<is_variable<V, N> && any_node<IsReachedState, N>>;

  template <class N>
  struct Test : std::false_type {};
  template <class T, class S, class First, class Sample>
  struct Test<Node<op::Loop, T, S, First, Sample>> : std::bool_constant<any_node<IsRenewed, open_t<Sample>>> {};
};

template <class E, Tag... Names>
inline constexpr bool passes_renewed =
    (on_path<Named<Names...>, RenewsVariable<Named<Names>>::template Test, E> || ...);

template <class E, Tag... Names>
inline constexpr bool has_variables = (mentions<Named<Names>, E> && ...);

template <class E, Tag... Names>
inline constexpr bool uses_agree =
    !(any_node<DisagreesWith<Named<Names>, first_use_t<Named<Names>, E>>::template Test, E> || ...);

}  // namespace segue::detail::inline SEGUE_TARGET
