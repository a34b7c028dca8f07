#pragma once

// Every public function builds its result from these operations. They hold data and do nothing.

#include <cstdint>
#include <memory>
#include <segue/core/array.hpp>
#include <segue/core/options.hpp>
#include <segue/core/owner.hpp>
#include <segue/expr/choice.hpp>
#include <segue/expr/grouping.hpp>
#include <segue/expr/node.hpp>
#include <segue/expr/shared_value.hpp>
#include <segue/functions/reducers.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr int no_axis = -1;

/// A static last axis up to this length is part of one entry: it lives in registers, with lanes across the entries.
inline constexpr int max_short_axis = 32;

/// The most numbers that `rowwise` takes as one matrix.
inline constexpr int max_matrix_numbers = 64;

/// The length of a shape's last axis if it is short and not the only one, and otherwise 0.
template <class S>
inline constexpr int short_axis = [] {
  const index_t length = S::rank >= 2 ? S::static_extent(S::rank - 1) : 0;
  return length > 0 && length <= max_short_axis ? static_cast<int>(length) : 0;
}();

/// Whether an axis is short and part of one entry. The last axis must be narrow for any other to be, since a wider
/// one fills the lanes itself.
template <class S>
constexpr bool is_short_axis(int axis) {
  if (axis == 0 || short_axis<S> == 0) return false;
  const index_t length = S::static_extent(axis);
  return length > 0 && length <= max_short_axis && (axis == S::rank - 1 || short_axis<S> <= max_narrow_axis);
}

namespace op {

template <class T, int Rank, class MemorySpace>
struct Stored {
  static constexpr Properties properties{.kind = OpKind::tensor};
  using memory_space = MemorySpace;
  const T* data;
  Index<Rank> strides;
  Owner owner;
};

template <class T>
struct Fill {
  static constexpr Properties properties{.kind = OpKind::constant};
  T value;
};

struct Arange {
  static constexpr Properties properties{};
};

template <class Distribution>
struct Random {
  static constexpr Properties properties{};
  std::uint64_t seed;
};

template <class MemorySpace>
struct PlanIds {
  static constexpr Properties properties{.kind = OpKind::plan};
  using memory_space = MemorySpace;
  Owner owner;

  const Plan& plan() const { return *static_cast<const Plan*>(owner.get()); }
};

/// The entry at each position of a plan.
template <class MemorySpace>
struct PlanOrder {
  static constexpr Properties properties{};
  PlanIds<MemorySpace> ids;
  using memory_space = MemorySpace;
};

/// An element-wise function of operands that broadcast together.
template <class F>
struct Apply {
  static constexpr Properties properties{
      .kind = OpKind::elementwise, .slope = F::slope_kind, .keeps_rows = true, .reads_operands_whole = true};
  F function;
};

/// A function of one entry. Operand `i` reaches it as a row of `Lengths[i]` numbers, or as one number if that is 0.
template <class F, int... Lengths>
struct Rowwise {
  static constexpr Properties properties{.keeps_rows = true, .works_on_rows = true, .calls_user = true};
  F function;
};

/// Reduces a short axis, in place.
template <class Reducer, int Axis>
struct Fold {
  static constexpr Properties properties{.slope = reducers::slope_of<Reducer>,
                                         .keeps_rows = true,
                                         .works_on_rows = true,
                                         .only_adds = reducers::only_adds<Reducer>};
  Reducer reducer;
};

/// Sums the operand along the axes on which the result has extent 1 and it has not. Mostly there are none.
struct Unbroadcast {
  static constexpr Properties properties{.slope = Slope::bounded};
  /// The zero that each sum starts from.
  double start;
};

/// The operand, which is an upstream, if `is_on`. Otherwise it is absent.
struct Switch {
  static constexpr Properties properties{.slope = Slope::bounded};
  bool is_on;
};

/// A value of a graph. `Tapes` has two bits for each
/// gradient that is being taken: whether the value depends on its variables, and whether a slope lies between them.
/// `vertex` names the value for those gradients.
template <Read How, unsigned Tapes>
struct Shared {
  static constexpr Properties properties{.kind = OpKind::graph_value};
  SharedValue* value;
  VertexId vertex;
};

/// The first operand, whose upstream a user's rule turns into the gradient of the second. In a graph it has one vertex,
/// so the rule is called once.
template <class Rule>
struct WithRule {
  static constexpr Properties properties{.needs_graph = true, .has_source = true};
  std::shared_ptr<const Rule> rule;
};

/// The operand, which is computed once however many uses it has.
struct Once {
  static constexpr Properties properties{.slope = Slope::bounded, .needs_graph = true};
};

/// The operand, which the turn of a loop with this number hands on. It is stored before any later turn runs.
struct Carry {
  static constexpr Properties properties{.needs_graph = true};
  index_t turn;
};

/// One backward pass to the variables `V`. The operands are the expression and its upstream.
template <class V>
struct Backward {
  static constexpr Properties properties{.needs_graph = true};
  using variables = V;
};

/// The gradient for one variable, of those that its operand, a backward pass, gives.
template <class Variable>
struct Gradient {
  static constexpr Properties properties{.kind = OpKind::gradient, .needs_graph = true};
  using variable_type = Variable;
};

/// The operand's axis `a` becomes the result's axis `Axes[a]`, or has extent 1 and goes if that is `no_axis`. Along
/// the result's other axes the operand repeats.
template <int... Axes>
struct Arrange {
  static constexpr Properties properties{.slope = Slope::bounded,
                                         .keeps_rows = Array<int, sizeof...(Axes) + 1>{Axes..., no_axis}[0] == 0,
                                         .only_moves = true,
                                         .reads_operands_whole = true};
};

/// Regroups all axes but the last `Kept`, in row-major order.
template <int Kept>
struct Reshape {
  static constexpr Properties properties{.slope = Slope::bounded, .only_moves = true, .reads_operands_whole = true};
};

template <int Axis>
struct Slice {
  static constexpr Properties properties{.slope = Slope::bounded, .keeps_rows = (Axis > 0), .only_moves = true};
  index_t begin;
};

template <int Axis>
struct Concat {
  static constexpr Properties properties{.slope = Slope::bounded, .keeps_rows = (Axis > 0)};
};

/// Read by index. The operands are the table and the indices, which pick along `Count` axes from `Axis` on. With
/// `AreTuples` the last axis of the indices holds the coordinates.
template <int Axis, int Count, bool AreTuples, BadIndex Policy, class T>
struct Gather {
  static constexpr Properties properties{.kind = OpKind::gather, .slope = Slope::bounded, .index_operand = 1};
  static constexpr BadIndex policy = Policy;
  const char* argument;
  T fill;
};

/// The row-major cell that each tuple of coordinates names, or -1 if one of them is outside its own axis.
template <int Count, BadIndex Policy>
struct Flatten {
  static constexpr Properties properties{.index_operand = 0};
  Index<Count> limits;
};

/// The operand, which has rank 1 and is checked to lie in `[low, high]`.
struct Bounded {
  static constexpr Properties properties{.index_operand = 0};
  double low;
  double high;
};

/// The operand: ids of which bad ones are dropped, and from which the size `limit` was read. They are checked to be
/// still below it, since a larger one would be dropped only because that size is out of date.
struct BelowOmittedSize {
  static constexpr Properties properties{};
  index_t limit;
  const char* argument;
};

/// How many elements of the first operand, which has rank 1 and is checked to be sorted, come before each of the
/// second.
struct Search {
  static constexpr Properties properties{.slope = Slope::zero, .index_operand = 0};
};

// The ways to group entries. The first three take the ids as a second operand.

template <BadIndex Policy>
struct BySortedIds {
  static constexpr BadIndex policy = Policy;
  index_t segments;
  bool is_inferred;
  bool has_unsorted_form = false;
};

template <BadIndex Policy, bool RefusesRepeats = false>
struct ByUnsortedIds {
  static constexpr BadIndex policy = Policy;
  index_t segments;
  const char* argument;
};

struct ByPlan {
  static constexpr BadIndex policy = BadIndex::planned;
  index_t segments;
};

template <int Axis>
struct AlongAxis {};

struct OverEverything {};

template <class Reducer>
consteval Properties reducing(OpKind kind) {
  static_assert(reducers::is_complete<Reducer>());
  using Plain = typename reducers::Options<Reducer>::Without;
  return {
      .kind = kind, .slope = reducers::slope_of<Plain>, .index_operand = 1, .only_adds = reducers::only_adds<Plain>};
}

/// Reduce by index. The result holds one row for each segment, in row-major order under whatever shape its node has.
template <class Reducer, class By>
struct Reduce {
  static constexpr Properties properties = reducing<Reducer>(OpKind::fusable_stage);
  Reducer reducer;
  By by;
};

template <class By>
struct Softmax {
  static constexpr Properties properties{.kind = OpKind::stage, .index_operand = 1};
  By by;
};

/// Combines each entry with those before it in its segment, or with those after it.
template <class Reducer, class By>
struct Scan {
  static constexpr Properties properties = reducing<Reducer>(OpKind::stage);
  Reducer reducer;
  By by;
  bool is_exclusive;
  bool is_reversed = false;
};

/// The numbers of the entries that have certain ranks in their segments.
template <class By>
struct Choose {
  static constexpr Properties properties{.kind = OpKind::stage, .index_operand = 1};
  By by;
  Choice choice;
};

}  // namespace op

template <class Op>
inline constexpr bool is_read_in_blocks = false;
template <unsigned Tapes>
inline constexpr bool is_read_in_blocks<op::Shared<Read::in_blocks, Tapes>> = true;

template <class Op>
inline constexpr bool is_backward = false;
template <class V>
inline constexpr bool is_backward<op::Backward<V>> = true;

/// Whether an operation has the value of its first operand.
template <class Op>
inline constexpr bool is_marker = OneOf<Op, op::Once, op::Carry> || Op::properties.has_source;
template <class F>
inline constexpr bool is_marker<op::Apply<F>> = std::is_base_of_v<fn::Marker, F>;

template <class N>
using op_t = typename N::operation_type;

template <class Op, int Rank>
inline constexpr bool is_inner_fold = false;
template <class R, int Axis, int Rank>
inline constexpr bool is_inner_fold<op::Fold<R, Axis>, Rank> = Axis < Rank;

template <class N>
using CallsUser = std::bool_constant<op_t<N>::properties.calls_user>;

template <class N>
inline constexpr bool is_fill = has_kind<op_t<N>, OpKind::constant>;

}  // namespace segue::detail::inline SEGUE_TARGET
