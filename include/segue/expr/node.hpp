#pragma once

#include <boost/hana/unpack.hpp>
#include <segue/core/owner.hpp>
#include <segue/core/shape.hpp>
#include <segue/expr/measure.hpp>
#include <segue/expr/properties.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

namespace hana = boost::hana;

/// What the user called an operation. It is run-time data, so that fronts on one primitive share their kernels.
using Name = const char*;

/// Stands for every expression deeper than `max_depth`. It has no operands, so the error that refuses it is short.
struct TooDeep {
  static constexpr Properties properties{};
};

template <int I, class T>
struct Slot {
  T operand;
};

struct Hollow {};

struct OperandsTag;

/// A Hana `Foldable`. As an aggregate it has no constructors to compile, where a gradient has hundreds of node types.
template <class Sequence, class... Nodes>
struct Operands;
template <int... I, class... Nodes>
struct Operands<std::integer_sequence<int, I...>, Nodes...> : Slot<I, Nodes>... {
  using hana_tag = OperandsTag;
};

/// A type that stands for the node `N` and hides its template arguments. Compilers walk every path through those, to
/// look up a function or to print a name, which in a deep network never ends. They do not look into a local class.
template <class N>
auto sealed() {
  struct Sealed : N {};
  return std::type_identity<Sealed>{};
}

template <class N, bool IsSealed>
struct SealedIf : std::type_identity<N> {};
template <class N>
struct SealedIf<N, true> : decltype(sealed<N>()) {};

/// How a node's type names its operand `N`. `open_t` goes back.
template <class N, bool IsSealed = N::measure.is_tangled>
using below_t = typename SealedIf<N, IsSealed>::type;
template <class Below>
using open_t = typename Below::node_type;

/// An inert operation and its operands. Every expression is a `Node`. Copies share the operands, so a copy is small and
/// cheap however deep the tree is, and the operands' address is the node's identity.
template <class Op, class T, class S, class... Below>
class Node {
  static_assert(requires { Op::properties.kind; }, "segue: an operation needs static constexpr Properties properties");
  using Held = Operands<std::make_integer_sequence<int, static_cast<int>(sizeof...(Below))>, open_t<Below>...>;

 public:
  using node_type = Node;
  using operation_type = Op;
  using value_type = T;
  using shape_type = S;
  static constexpr int rank = S::rank;
  static constexpr int operand_count = sizeof...(Below);
  static constexpr Measure measure = std::is_same_v<Op, TooDeep> ? Measure{{max_depth + 1, 0}, {}}
                                     : operand_count == 0
                                         ? Measure{}
                                         : measure_above(IsStage<Op>, Op::properties.needs_graph, Below::measure...);

  SEGUE_NOINLINE Node(Name name, const Op& op, const S& shape, const open_t<Below>&... below)
      : name_(name), op_(op), shape_(shape) {
    checked_size(name, shape.extents());
    using Box = Owner::Box<Held>;
    if constexpr (operand_count > 0) operands_ = Owner(new Box{{&Box::destroy_box}, {{below}...}});
  }

  /// A node whose operands have types but no values.
  explicit Node(Hollow /*hollow*/, Name name) : name_(name), op_{}, shape_{} {}

  /// The same operation under another name, or with other static extents.
  template <class OtherShape>
  Node(const Node<Op, T, OtherShape, Below...>& other, Name name)
      : name_(name), op_(other.op_), shape_(other.shape_), operands_(other.operands_) {}

  template <class X>
    requires(!std::is_same_v<X, Node> && requires { typename X::shape_type; })
  Node& operator=(const X& /*other*/) {
    static_assert(never<X>,
                  "segue::operator=: each expression has a type of its own, so give the new one a new name, or keep a "
                  "tensor and write h = eval(e) or assign(h, e)");
    return *this;
  }

  const S& shape() const { return shape_; }
  index_t extent(int axis) const { return shape_[axis]; }
  index_t size() const { return product(extents()); }

  const Index<rank>& extents() const { return shape_.extents(); }
  Name name() const { return name_; }
  const Op& op() const { return op_; }
  const Held& operands() const { return *static_cast<const Held*>(operands_.get()); }
  /// The same for all copies of a node, and null for a leaf or a hollow one. It is unique for as long as
  /// `identity_owner()` is kept.
  const void* identity() const { return operands_.get(); }
  const Owner& identity_owner() const { return operands_; }

 private:
  template <class, class, class, class...>
  friend class Node;

  Name name_;
  Op op_;
  S shape_;
  Owner operands_;
};

template <class... X>
inline constexpr bool any_too_deep = (any_too_deep<X> || ...);
template <class X>
inline constexpr bool any_too_deep<X> = requires { requires std::is_same_v<typename X::operation_type, TooDeep>; };

/// `Untraced<X()>::type` is `X`. nvcc remembers that a node's `float` was spelled `element_t<N>`, and walks `N` once
/// more for it, which doubles its time with each level. It walks the arguments of any alias, but not a function type.
template <class Signature>
struct Untraced;
template <class X>
struct Untraced<X()> {
  using type = X;
};

template <class T, class Op, class S, class... Below>
auto make_node(Name name, const Op& op, const S& shape, const Below&... below) {
  if constexpr (((Below::measure.whole.depth >= max_depth) || ...)) {
    return Node<TooDeep, T, S>{name, {}, shape};
  } else {
    return Node<typename Untraced<Op()>::type, typename Untraced<T()>::type, typename Untraced<S()>::type,
                typename Untraced<below_t<Below>()>::type...>{name, op, shape, below...};
  }
}

template <int I, class N>
const N& in_slot(const Slot<I, N>& slot) {
  return slot.operand;
}

template <int I, class N>
const auto& operand(const N& node) {
  return in_slot<I>(node.operands());
}

template <class N>
N renamed(Name name, const N& node) {
  return N(node, name);
}

/// The node with the static extents of `NewShape`, which its run-time extents must meet.
template <class NewShape, class Op, class T, class S, class... Below>
Node<Op, T, NewShape, Below...> restated(const Node<Op, T, S, Below...>& node) {
  return {node, node.name()};
}

template <class T>
inline constexpr bool is_node = requires { requires std::is_same_v<decltype(T::measure), const Measure>; };

/// Whether `Test<N>::value` holds for a node or any node below it.
template <template <class> class Test, class N>
inline constexpr bool any_node = false;
template <template <class> class Test, class Op, class T, class S, class... Below>
inline constexpr bool any_node<Test, Node<Op, T, S, Below...>> =
    Test<Node<Op, T, S, Below...>>::value || (any_node<Test, open_t<Below>> || ...);

/// Whether `Test` holds for a node that the kernel of `N` computes, and not some stage before it.
template <template <class> class Test, class N>
inline constexpr bool any_in_kernel = false;
template <template <class> class Test, class Op, class T, class S, class... Below>
  requires(!IsStage<Op>)
inline constexpr bool any_in_kernel<Test, Node<Op, T, S, Below...>> =
    Test<Node<Op, T, S, Below...>>::value || (any_in_kernel<Test, open_t<Below>> || ...);

}  // namespace segue::detail::inline SEGUE_TARGET

template <>
struct boost::hana::unpack_impl<segue::detail::OperandsTag> {
  template <int... I, class... Nodes, class F>
  static constexpr decltype(auto) apply(
      const segue::detail::Operands<std::integer_sequence<int, I...>, Nodes...>& operands, F&& f) {
    return f(static_cast<const segue::detail::Slot<I, Nodes>&>(operands).operand...);
  }
};
