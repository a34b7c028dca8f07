#pragma once

#include <cstddef>
#include <exception>
#include <segue/expr/loop.hpp>
#include <segue/ops/require.hpp>
#include <segue/ops/variable.hpp>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

inline constexpr Name iterate_name = "iterate";

// A state's type lists the variables that it depends on, so that gradients see through it as through any other node.

/// The `op::State` that has the variables of all of these, each once.
template <class... States>
struct Merged : std::type_identity<op::State<>> {};
template <class... Known>
struct Merged<op::State<Known...>> : std::type_identity<op::State<Known...>> {};
template <class... Known, class... Rest>
struct Merged<op::State<Known...>, op::State<>, Rest...> : Merged<op::State<Known...>, Rest...> {};
template <class... Known, class First, class... Others, class... Rest>
struct Merged<op::State<Known...>, op::State<First, Others...>, Rest...>
    : Merged<std::conditional_t<OneOf<First, Known...>, op::State<Known...>, op::State<Known..., First>>,
             op::State<Others...>, Rest...> {};

template <class Op>
struct OwnVariables : std::conditional<is_state<Op>, Op, op::State<>> {};
template <Tag Name>
  requires(!is_upstream_name<Name>)
struct OwnVariables<op::Apply<fn::Variable<Name>>> : std::type_identity<op::State<op::Apply<fn::Variable<Name>>>> {};

/// Those to which a gradient flows from a node.
template <class N>
struct VariablesOf : Merged<> {};
template <class Op, Inexact T, class S, class... Below>
  requires(Op::properties.slope != Slope::zero)
struct VariablesOf<Node<Op, T, S, Below...>>
    : Merged<typename OwnVariables<Op>::type, typename VariablesOf<open_t<Below>>::type...> {};

/// A state with the type and shape of `Like`, and the variables of all these nodes.
template <class Like, class... Others>
using StateLike = Node<typename Merged<typename VariablesOf<Like>::type, typename VariablesOf<Others>::type...>::type,
                       typename Like::value_type, typename Like::shape_type>;

template <class X>
struct PartsOf : std::type_identity<std::tuple<X>> {};
template <class... X>
struct PartsOf<std::tuple<X...>> : std::type_identity<std::tuple<X...>> {};

/// What `Step` gives for these `States`, as a tuple.
template <class Step, class... States>
using next_t = typename PartsOf<std::remove_cvref_t<std::invoke_result_t<Step&, States..., index_t>>>::type;

template <class Next, class... States>
inline constexpr bool has_operand_for_each = false;
template <Operand... Next, class... States>
inline constexpr bool has_operand_for_each<std::tuple<Next...>, States...> = sizeof...(Next) == sizeof...(States);

/// The states with every variable that some number of steps can give them. Each round adds those of one more step.
template <class Step, class States, class Next = void>
struct Settled : std::type_identity<States> {};
template <class Step, class... States>
struct Settled<Step, std::tuple<States...>> : Settled<Step, std::tuple<States...>, next_t<Step, States...>> {};
template <class Step, class... States, class... Next>
  requires(has_operand_for_each<std::tuple<Next...>, States...> &&
           !(std::is_same_v<States, StateLike<States, node_t<Next>>> && ...))
struct Settled<Step, std::tuple<States...>, std::tuple<Next...>>
    : Settled<Step, std::tuple<StateLike<States, node_t<Next>>...>> {};

template <class... Carried>
auto turn_node(const op::Turn<sizeof...(Carried)>& turn, const Carried&... parts) {
  return make_node<double>(iterate_name, turn, Shape<>{}, parts...);
}

/// Calls `step` once, on states that are like the parts of `first`.
template <class... States, class Step, class First, int... I>
auto take_turn(Step& step, index_t k, const First& first, std::integer_sequence<int, I...> /*parts*/) {
  const op::Turn<sizeof...(I)> turn{{Owner::of(I)...}};
  const next_t<Step, States...> next{
      step(States{iterate_name, {std::get<I>(turn.given)}, operand<I>(first).shape()}..., index_t{k})};
  (require_same_shape(iterate_name, "step must keep the shape of the state", operand<I>(first).extents(),
                      to_node(std::get<I>(next)).extents()),
   ...);
  return turn_node(turn, carried(k, to_node(std::get<I>(next)))...);
}

template <class... States, class Step, class... Parts, int... I>
auto loop_outcomes(index_t count, Step& step, const std::tuple<Parts...>& state,
                   std::integer_sequence<int, I...> parts) {
  const auto first = turn_node({}, carried(-1, to_node(std::get<I>(state)))...);
  using Turn = decltype(take_turn<States...>(step, 0, first, parts));
  std::vector<Turn> turns;
  turns.reserve(static_cast<std::size_t>(count));
  for (index_t k = 0; k < count; ++k) turns.push_back(take_turn<States...>(step, k, first, parts));

  const Turn sample = [&] {
    if (count > 0) return turns.front();
    // Only a step knows the shapes that the gradients of its variables have.
    if constexpr (!(std::is_same_v<States, StateLike<node_t<Parts>>> && ...)) {
      try {
        return take_turn<States...>(step, 0, first, parts);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no step was asked for, so none may fail.
      }
    }
    return Turn(Hollow{}, iterate_name);
  }();
  const auto loop = make_node<double>(iterate_name, op::Loop{Owner::of(std::move(turns))}, Shape<>{}, first, sample);
  return std::tuple{
      make_node<typename States::value_type>(iterate_name, op::Outcome<I>{}, operand<I>(first).shape(), loop)...};
}

/// `iterate` puts this many nodes above each step.
inline constexpr index_t depth_of_loop = 4;

template <class Step, class... Parts, class... States, class... Next>
auto checked_loop([[maybe_unused]] index_t count, [[maybe_unused]] Step& step,
                  [[maybe_unused]] const std::tuple<Parts...>& state,
                  std::type_identity<std::tuple<States...>> /*given*/,
                  std::type_identity<std::tuple<Next...>> /*next*/) {
  SEGUE_UNLESS_REFUSED(Next...)
  SEGUE_REQUIRE("iterate", "step must return a tensor or an expression for each part of the state",
                has_operand_for_each<std::tuple<Next...>, States...>)
  SEGUE_REQUIRE("iterate", "step must keep the element type of the state; use cast<T>()",
                (std::is_same_v<element_t<Next>, element_t<States>> && ...))
  SEGUE_REQUIRE("iterate", "step must keep the rank and the static extents of the state",
                (may_be_same<shape_t<Next>, shape_t<States>>() && ...))
  SEGUE_REQUIRE(
      "iterate", "the state and one step may each be at most 196 operations deep",
      ((larger(node_t<Parts>::measure.whole.depth, node_t<Next>::measure.whole.depth) + depth_of_loop <= max_depth) &&
       ...))
  {
    return loop_outcomes<States...>(count, step, state, std::make_integer_sequence<int, int{sizeof...(Parts)}>{});
  }
}

template <class Step, class... States>
auto next_of(std::type_identity<std::tuple<States...>> /*given*/) {
  return std::type_identity<next_t<Step, States...>>{};
}

template <class Count, class Step, class... Parts>
auto iterate_parts([[maybe_unused]] Count count, [[maybe_unused]] Step& step,
                   [[maybe_unused]] const std::tuple<Parts...>& state) {
  SEGUE_UNLESS_REFUSED(Parts...)
  SEGUE_REQUIRE("iterate", "count must be an integer", Size<Count>)
  SEGUE_REQUIRE("iterate", "the state must be a tensor, an expression or a Kokkos::View, or a std::tuple of them",
                sizeof...(Parts) > 0 && (Operand<Parts> && ...))
  SEGUE_REQUIRE("iterate", "step must take each part of the state as an auto parameter, and then its own number",
                std::is_invocable_v<Step&, StateLike<node_t<Parts>>..., index_t>)
  {
    const std::type_identity<typename Settled<Step, std::tuple<StateLike<node_t<Parts>>...>>::type> given;
    return checked_loop(to_extent(iterate_name, +count), step, state, given, next_of<Step>(given));
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// The lazy result of `state = step(state, k)` for each `k` from 0 to `count - 1`. The step is compiled once, and is
/// called before this returns. Gradients reach the state and every variable that it uses.
template <class Count, class State, class Step>
auto iterate(Count count, const State& state, Step step) {
  const auto outcomes = detail::iterate_parts(count, step, std::tuple<State>(state));
  if constexpr (detail::any_refused<std::remove_const_t<decltype(outcomes)>>) {
    return outcomes;
  } else {
    return std::get<0>(outcomes);
  }
}

/// The same for a state of several parts. `step` takes each as a parameter, and returns a `std::tuple` of them.
template <class Count, class... Parts, class Step>
auto iterate(Count count, const std::tuple<Parts...>& state, Step step) {
  return detail::iterate_parts(count, step, std::tuple<std::remove_cvref_t<Parts>...>(state));
}

}  // namespace segue::inline SEGUE_TARGET
