#pragma once

// How a gradient crosses ranks. A collective call computes its value at once, and an `Across` node joins that value to
// the expression that it came from. The node's rule adds `Exchange` stages to the backward pass. Each is a linear map
// whose own gradient is another, so second derivatives cross too.

#include <memory>
#include <segue/mpi/arguments.hpp>
#include <segue/mpi/peers.hpp>
#include <segue/run/with_vjp.hpp>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {
namespace op {

/// The first operand, which the ranks made of their second ones. `rule.gradient(way, upstream, second)` leads back.
template <class Rule>
struct Across {
  static constexpr Properties properties{
      .slope = Slope::bounded, .needs_graph = true, .has_source = true, .crosses_ranks = true};
  Rule rule;
  /// Set once the value is no longer what the rule made.
  std::shared_ptr<const bool> is_overwritten;

  const Channel& channel() const { return rule.channel(); }
};

/// `map.run(runner, write_operand, rows, result)` is collective, and `map.transposed(way, u, operand)` is its gradient.
/// A graph runs callbacks first, in the order in which the backward pass made them. Neither sizes nor schedules change
/// that order, so it is the same on every rank.
template <class Map>
struct Exchange {
  static constexpr Properties properties{
      .kind = OpKind::callback_stage, .slope = Slope::bounded, .crosses_ranks = true};
  Map map;

  const Channel& channel() const { return map.channel(); }
};

}  // namespace op

inline constexpr Name crossing_name = "mpi::vjp";

/// The other ranks' zeros count as a user's, since a sum over ranks does not keep the two kinds apart.
template <class W, class Map, class S, class U>
auto exchanged(const Map& map, const S& shape, const U& upstream) {
  auto result = make_node<element_t<U>>(crossing_name, op::Exchange<Map>{map}, shape, upstream);
  if constexpr (W::marks) {
    return with_marked_zeros(result);
  } else {
    return result;
  }
}

template <int I, class Rule, class W, class U, class Y>
auto pull_back(const op::Across<Rule>& across, const W& way, const U& u, const Y& y) {
  if (across.is_overwritten != nullptr && *across.is_overwritten) {
    throw_error(y.name(),
                "its result has been overwritten, so no gradient can pass through it; give the new value a "
                "new name, or use stop_gradient");
  }
  return across.rule.gradient(way, u, operand<1>(y));
}

template <int I, class Map, class W, class U, class Y>
auto pull_back(const op::Exchange<Map>& exchange, const W& way, const U& u, const Y& y) {
  return exchange.map.transposed(way, u, operand<0>(y));
}

template <class AnyCall, class Map, class N>
void run_stage(AnyCall& call, const op::Exchange<Map>& exchange, const N& node, element_t<N>* result) {
  const auto& given = operand<0>(node);
  const auto write_operand = [&](element_t<N>* to) {
    write_new(call, given, to, {});
    if constexpr (AnyCall::on_device) call.has_passed_checks();
  };
  if (!call.will_run({node.name(), "exchanges rows with other ranks"})) return write_operand(nullptr);
  if (Channel::leader_for(exchange.channel().comm()) == nullptr) {
    throw_error(node.name(),
                "a gradient that crosses ranks must be evaluated by eval, assign, accumulate, item or to_vector, and "
                "all its communicators must have the same ranks in the same order");
  }
  auto runner = runner_for_rule(call);
  runner.backlog = nullptr;
  exchange.map.run(runner, FunctionRef<void(element_t<N>*)>(write_operand), Extents(given.extents()), result);
}

template <class Rule, class Value, class Source>
auto across(Name name, const Rule& rule, const Value& value, const Source& source,
            std::shared_ptr<const bool> is_overwritten = nullptr) {
  return make_node<element_t<Value>>(name, op::Across<Rule>{rule, std::move(is_overwritten)}, value.shape(),
                                     to_node(value), source);
}

struct AnyVariable {
  static constexpr int count = 1;
  template <class Op>
  static constexpr bool is_target = requires { decltype(Op::function)::is_variable; };
};

/// Whether some gradient could want to pass through a call on `X`.
template <class X>
inline constexpr bool has_variable = reaches<AnyVariable, node_t<const X&>>;

}  // namespace segue::detail::inline SEGUE_TARGET
