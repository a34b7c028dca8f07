#pragma once

// A gradient that the user supplies. The backward pass gets a stage that calls the rule, so a gradient stays lazy, and
// the rule may run whatever it likes.

#include <exception>
#include <memory>
#include <segue/ops/require.hpp>
#include <segue/ops/variable.hpp>
#include <segue/run/eval.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

namespace op {

/// What a user's rule makes of the operand, which is an upstream.
template <class Rule>
struct CallRule {
  static constexpr Properties properties{.kind = OpKind::callback_stage, .slope = Slope::unknown};
  std::shared_ptr<const Rule> rule;
};

}  // namespace op

/// The zeros of a rule's result count as a user's. But a rule from one shape to the same is most likely element-wise,
/// so a zero that it made of a computed one stays computed.
template <int I, class Rule, class W, class U, class Y>
auto pull_back(const op::WithRule<Rule>& with, const W& /*way*/, const U& u, const Y& y) {
  const auto& x = operand<1>(y);
  const auto upstream = restated<shape_t<Y>>(cast_unless_same<element_t<Y>>(unmarked(u)));
  auto result =
      in_gradient_type(make_node<element_t<decltype(x)>>(y.name(), op::CallRule<Rule>{with.rule}, x.shape(), upstream));
  if constexpr (!W::marks) {
    return result;
  } else if constexpr (U::rank == rank_of<decltype(x)>) {
    return on_upstream<fn::MarkZerosLike>(
        result, switched(x.shape() == u.shape(), cast_upstream<element_t<decltype(result)>>(u), x.shape()));
  } else {
    return with_marked_zeros(result);
  }
}

/// Where the rule's argument comes from. Unlike a temporary it is a tensor, which the rule may keep.
template <class AnyCall>
auto runner_for_rule(const AnyCall& call) {
  if constexpr (AnyCall::on_device) {
    return call.runner();
  } else {
    return Runner<Kokkos::DefaultHostExecutionSpace>{{}, call.cache(), call.backlog()};
  }
}

template <class Result, class N, class Space>
inline constexpr bool suits_gradient = [] {
  if constexpr (Operand<Result>) {
    return std::is_same_v<element_t<Result>, element_t<N>> && may_be_same<shape_t<Result>, shape_t<N>>() &&
           can_read<Space, node_t<Result>>;
  } else {
    return false;
  }
}();

template <class AnyCall, class Rule, class N>
void run_stage(AnyCall& call, const op::CallRule<Rule>& stage, const N& node, element_t<N>* gradient) {
  const auto runner = runner_for_rule(call);
  using Upstream = decltype(result_for(runner, operand<0>(node)));
  using Result = std::remove_cvref_t<std::invoke_result_t<const Rule&, const Upstream&>>;
  constexpr bool suits = suits_gradient<Result, N, typename decltype(runner)::execution_space>;
  static_assert(
      suits || any_refused<Result>,
      "segue::with_vjp: the rule must return a tensor or an expression with x's element type, rank and static "
      "extents, in memory that the call's space can reach");
  if constexpr (suits) {
    const Upstream upstream = call.is_dry_run() ? Upstream{} : result_for(runner, operand<0>(node));
    call.remember({}, upstream);
    write_new(call, operand<0>(node), upstream.data(), {});
    if (!call.will_run({node.name(), "calls the rule"})) return;
    if constexpr (AnyCall::on_device) {
      // The rule's own work may be on any instance.
      if (!call.has_passed_checks()) return;
    }
    const auto& result = call.remember({}, node_t<Result>(to_node((*stage.rule)(upstream))));
    call.forget();
    // The rule may have made a call that failed, on this call's own deferred context.
    if (runner.backlog != nullptr && runner.backlog->error) std::rethrow_exception(runner.backlog->error);
    require_same_shape("with_vjp", "the rule's result must have x's shape", result.extents(), node.extents());
    write_new(call, call.remember({}, untangled(call, result)), gradient, {});
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// Evaluates as `y`. A gradient does not enter `y`, but reaches `x` as `rule(upstream)`. The rule is called when the
/// gradient is evaluated, with a row-major tensor of `y`'s type and shape. It returns a tensor or an expression of
/// `x`'s.
template <class Y, class X, class Rule>
auto with_vjp(const Y& y, const X& x, Rule rule) {
  SEGUE_REQUIRE_OPERAND("with_vjp", "y", Y)
  SEGUE_REQUIRE_OPERAND("with_vjp", "x", X)
  SEGUE_REQUIRE_ELEMENT("with_vjp", "y", Real, detail::element_t<Y>)
  SEGUE_REQUIRE_ELEMENT("with_vjp", "x", Real, detail::element_t<X>)
  {
    const detail::op::WithRule<Rule> with{std::make_shared<const Rule>(std::move(rule))};
    const auto value = stop_gradient(y);
    return detail::make_node<detail::element_t<Y>>("with_vjp", with, value.shape(), value, detail::to_node(x));
  }
}

}  // namespace segue::inline SEGUE_TARGET
