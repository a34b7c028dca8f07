#pragma once

// What the types say about the paths from a tree's root to a variable.

#include <segue/expr/traverse.hpp>
#include <segue/functions/math.hpp>
#include <segue/functions/reducers.hpp>
#include <segue/grad/chain.hpp>
#include <segue/grad/variable.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// The variables of a gradient. Below, `V` is any type whose `is_target<Op>` tells where a path ends.
template <Tag... Names>
struct Named {
  static constexpr int count = sizeof...(Names);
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
    return first_use<V>(first_operand_if<Mentions<V>::template Test>(node));
  }
}

template <class V, class N>
using first_use_t = std::remove_cvref_t<decltype(first_use<V>(std::declval<const N&>()))>;

template <class Op>
inline constexpr bool has_zero_slope = false;
template <class F>
inline constexpr bool has_zero_slope<op::Apply<F>> = fn::is_flat<F> || std::is_same_v<F, fn::StopGradient>;

/// Whether a gradient flows from a node down to the variable. Other branches are never compiled.
template <class V, class N>
inline constexpr bool reaches = false;
template <class V, class Op, class T, class S, class... Operands>
inline constexpr bool reaches<V, Node<Op, T, S, Operands...>> =
    Inexact<T> && !has_zero_slope<Op> && (V::template is_target<Op> || (reaches<V, open_t<Operands>> || ...));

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

/// Whether an operation runs a user's code that has no gradient.
template <class Op>
inline constexpr bool is_users = has_users_reducer<Op> || IsCallbackStage<Op>;
template <class F>
inline constexpr bool is_users<op::Apply<fn::User<F>>> = true;

template <class N>
using IsUsers = std::bool_constant<is_users<typename N::operation_type>>;
template <class N>
using IsComplex = std::bool_constant<Complex<typename N::value_type>>;

template <class Op>
inline constexpr bool is_product = false;
template <class R, class By>
inline constexpr bool is_product<op::Reduce<R, By>> =
    std::is_same_v<typename R::Monoid, reducers::Product<typename R::Input>>;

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
using HasUsersRule = std::bool_constant<has_users_rule<op_t<N>>>;

/// Finds a backward pass that calls a user's rule.
template <class N>
struct CallsUsersRule : std::false_type {};
template <class Inner, class T, class S, class E, class Upstream>
struct CallsUsersRule<Node<op::Backward<Inner>, T, S, E, Upstream>>
    : std::bool_constant<on_path<Inner, HasUsersRule, open_t<E>>> {};

namespace fn {

/// Marks rows that other MPI ranks computed from their own `Table`, which is a sealed node. They are plain values by
/// now, so only this type still tells which variables they depend on.
template <class Table>
struct Remote : Marker {};

}  // namespace fn

template <class V, class Op>
inline constexpr bool is_remote_use = false;

/// Ends a path at rows of other ranks that depend on `V`.
template <class V>
struct RemoteUses {
  template <class Op>
  static constexpr bool is_target = is_remote_use<V, Op>;
};

template <class V, class Table>
inline constexpr bool is_remote_use<V, op::Apply<fn::Remote<Table>>> =
    reaches<V, open_t<Table>> || reaches<RemoteUses<V>, open_t<Table>>;

/// On how many paths a gradient flows from the node `N` to a node for which `Ends` holds.
template <class V, template <class> class Ends, class N>
inline constexpr index_t paths_to = 0;
template <class V, template <class> class Ends, class Op, class T, class S, class... Operands>
  requires(reaches<V, Node<Op, T, S, Operands...>>)
inline constexpr index_t paths_to<V, Ends, Node<Op, T, S, Operands...>> =
    Ends<Node<Op, T, S, Operands...>>::value ? 1 : smaller((0 + ... + paths_to<V, Ends, open_t<Operands>>), 1'000);

/// Finds a gather or a stage whose type lies on several paths from `Root`, so that it may be one node.
template <class V, class Root>
struct MayBeShared {
  template <class N>
  struct Test {
    template <class Other>
    using IsAlike = std::is_same<Other, N>;

    static constexpr bool value = [] {
      if constexpr (is_gather<op_t<N>> || IsStage<op_t<N>>) {
        return paths_to<V, IsAlike, Root> > 1;
      } else {
        return false;
      }
    }();
  };
};

/// Whether a gradient can be spelt out, as one term for each path, and repeat little work by that.
template <class V, class E, class Upstream>
consteval bool has_few_paths() {
  constexpr index_t max_paths = 8;
  // A gradient is a few times as deep as its expression.
  constexpr index_t deepest = max_depth / 5;
  return !E::measure.is_tangled && !Upstream::measure.is_tangled && E::measure.whole.depth <= deepest &&
         Upstream::measure.whole.depth <= deepest && paths_to<V, IsVariable<V>::template Test, E> <= max_paths;
}

template <class V, class N>
inline constexpr bool gathers_rows_of = false;
template <class V, BadIndex Policy, class T, class S, class Table, class Indices>
inline constexpr bool gathers_rows_of<V, Node<op::Gather<0, 1, false, Policy, T>, T, S, Table, Indices>> =
    is_variable<V, Table>;

/// Whether a gradient reaches the variable only as the table of gathers on axis 0.
template <class V, class N>
inline constexpr bool is_only_gathered = true;
template <class V, class Op, class T, class S, class... Operands>
  requires(reaches<V, Node<Op, T, S, Operands...>> && !gathers_rows_of<V, Node<Op, T, S, Operands...>>)
inline constexpr bool is_only_gathered<V, Node<Op, T, S, Operands...>> =
    !V::template is_target<Op> && (is_only_gathered<V, open_t<Operands>> && ...);

/// Finds a use of the variable whose element type, rank or static extents differ from those of `Use`.
template <class V, class Use>
struct DisagreesWith {
  template <class N>
  using Test =
      std::bool_constant<is_variable<V, N> && !(std::is_same_v<typename N::value_type, typename Use::value_type> &&
                                                may_be_same<typename N::shape_type, typename Use::shape_type>())>;
};

template <class E, Tag... Names>
inline constexpr bool has_variables = (mentions<Named<Names>, E> && ...);

template <class E, Tag... Names>
inline constexpr bool uses_agree =
    !(any_node<DisagreesWith<Named<Names>, first_use_t<Named<Names>, E>>::template Test, E> || ...);

}  // namespace segue::detail::inline SEGUE_TARGET
