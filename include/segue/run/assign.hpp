#pragma once

// `assign` and `accumulate`, for one output or several.

#include <array>
#include <cstddef>
#include <segue/functions/arithmetic.hpp>
#include <segue/lower/outputs.hpp>
#include <segue/run/eval.hpp>
#include <segue/run/require.hpp>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace segue::detail::inline SEGUE_TARGET {

template <class Out>
concept Writable =
    (is_tensor<Out> || AnyView<Out>) && !std::is_const_v<std::remove_pointer_t<decltype(std::declval<Out>().data())>>;

/// Opens a call that writes into these tensors.
template <class AnyCall, class... Out>
void will_write(AnyCall& call, const Out&... out) {
  call.protect_output();
  (keep_tensor(call, out), ...);
}

/// A tensor, and the node of its new contents.
template <class Out, class N>
struct Update {
  Out out;
  N value;
};

template <class Out, class N>
Update(Out, N) -> Update<Out, N>;

template <class Space, class Out, class N>
void run_updates(const Space& instance, const char* operation, const Update<Out, N>& update) {
  const auto output = output_to(operation, update.out);
  run_call(instance, [&](auto& call) {
    will_write(call, update.out);
    const auto root = untangled(call, update.value);
    run_shared_passes(call, root);
    Outline outline;
    add_to_outline(outline, root);
    write_over(call, root, output, outline);
  });
}

template <class... Outputs>
void require_apart(const char* operation, const Outputs&... outputs) {
  const std::array footprints{outputs.footprint()...};
  for (std::size_t later = 1; later < footprints.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (!overlap(footprints.at(earlier), footprints.at(later))) continue;
      throw_shape_error(operation, "outputs " + std::to_string(earlier) + " and " + std::to_string(later) + " overlap",
                        footprints.at(earlier).extents, footprints.at(later).extents);
    }
  }
}

template <class AnyCall, class Outputs, std::size_t... I, class... Updates>
void write_several(AnyCall& call, [[maybe_unused]] const char* operation, const Outputs& outputs,
                   std::index_sequence<I...> /*positions*/, const Updates&... update) {
  will_write(call, update.out...);
  const auto roots = untangle(call, update.value...);
  if constexpr (may_share_kernel<AnyCall, std::remove_cvref_t<decltype(std::get<I>(roots))>...>) {
    const auto is_in_step = [&](const auto& root) { return reads_in_step(root, std::get<I>(outputs)...); };
    if (std::apply([&](const auto&... root) { return (is_in_step(root) && ...); }, roots)) {
      return run_maps(call, {operation, "fused map of all the outputs"}, std::get<0>(outputs).extents,
                      lower_assignments(call, roots, outputs));
    }
  }
  const std::tuple staged{staged_for(call, std::get<I>(outputs))...};
  run_shared_passes(call, std::get<I>(roots)...);
  write_each(call, job_for(std::get<I>(roots), std::get<I>(staged).values.data)...);
  deliver_staged(call, std::get<I>(staged)...);
}

template <class Space, class... Updates>
  requires(sizeof...(Updates) > 1)
void run_updates(const Space& instance, const char* operation, const Updates&... update) {
  const std::tuple outputs{output_to(operation, update.out)...};
  std::apply([&](const auto&... each) { require_apart(operation, each...); }, outputs);
  run_call(instance, [&](auto& call) {
    write_several(call, operation, outputs, std::index_sequence_for<Updates...>{}, update...);
  });
}

/// The value of an assignment to `out`, with its shape.
template <class Out, class E>
auto value_for(const char* operation, const Out& out, const E& e) {
  if constexpr (Operand<E>) {
    auto node = to_node(e);
    require_same_shape(operation, "out and the expression must have one shape", out.shape().extents(), node.extents());
    return node;
  } else {
    return fill_node("scalar", out.shape(), adopt<typename Out::value_type>(operation, e));
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SEGUE_REQUIRE_UPDATE(operation, Space, Out, E)                               \
  SEGUE_REQUIRE_OUTPUT(operation, Space, Out, E)                                     \
  SEGUE_REQUIRE(operation, "the expression must have out's rank and static extents", \
                !Operand<E> || may_be_same<shape_t<Out>, shape_t<E>>())

#define SEGUE_REQUIRE_PAIRING(operation, Out, E)                                                                    \
  SEGUE_UNLESS_REFUSED(Out, E)                                                                                      \
  SEGUE_REQUIRE(operation, "several outputs take a std::tuple of outputs and a std::tuple with one value for each", \
                detail::tuple_size<Out> == detail::tuple_size<E> && detail::tuple_size<Out> != 0)
// NOLINTEND(bugprone-macro-parentheses)

template <class Space, bool Adds, class Out, class E>
  requires(!Adds)
auto update_for(const Out& out, const E& e) {
  SEGUE_REQUIRE_UPDATE("assign", Space, Out, E)
  return Update{to_output(out), value_for("assign", to_tensor(out), e)};
}

template <class Space, bool Adds, class Out, class E>
  requires Adds
auto update_for(const Out& out, const E& e) {
  SEGUE_REQUIRE_UPDATE("accumulate", Space, Out, E)
  SEGUE_REQUIRE("accumulate", "out must hold numbers or bool", NumberOrBoolean<element_t<Out>>)
  {
    const auto tensor = to_output(out);
    return Update{tensor, apply_node<element_t<Out>>("accumulate", fn::Add{}, to_node(tensor),
                                                     value_for("accumulate", tensor, e))};
  }
}

template <class Space, class... Updates>
auto run_unless_refused([[maybe_unused]] const Space& instance, [[maybe_unused]] const char* operation,
                        [[maybe_unused]] const Updates&... update) {
  SEGUE_UNLESS_REFUSED(Updates...)
  {
    const ProfilingRegion region(operation);
    run_updates(instance, operation, update...);
  }
}

template <bool Adds, class Space, class Outs, class Values, std::size_t... I>
auto update_each(const Space& instance, const char* operation, const Outs& outs, const Values& values,
                 std::index_sequence<I...> /*positions*/) {
  if constexpr ((is_collective<std::remove_cvref_t<decltype(std::get<I>(values))>> || ...)) {
    const auto update = [&](const auto& runner) {
      return run_unless_refused(runner, operation, update_for<Space, Adds>(std::get<I>(outs), std::get<I>(values))...);
    };
    return among_ranks(operation, instance, update, std::get<I>(values)...);
  } else {
    return run_unless_refused(instance, operation, update_for<Space, Adds>(std::get<I>(outs), std::get<I>(values))...);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// `out = e`. `e` may read `out`. If this throws, `out` is unchanged.
///
/// With a `std::tuple` of outputs and one of values, every value is computed from the old contents, and they share
/// their work. The outputs must not overlap.
template <detail::Executor Space, class Out, class E>
auto assign(const Space& instance, const Out& out, const E& e) {
  SEGUE_REQUIRE_PAIRING("assign", Out, E)
  {
    return detail::update_each<false>(instance, "assign", detail::spread(out), detail::spread(e),
                                      std::make_index_sequence<std::tuple_size_v<decltype(detail::spread(out))>>{});
  }
}

/// The same, on the default instance.
template <class Space = void, class Out, class E>
auto assign(const Out& out, const E& e) {
  return segue::assign(detail::instance_for<Space, Out, E>("assign"), out, e);
}

/// `out += e`, with the forms and the promises of `assign`.
template <detail::Executor Space, class Out, class E>
auto accumulate(const Space& instance, const Out& out, const E& e) {
  SEGUE_REQUIRE_PAIRING("accumulate", Out, E)
  {
    return detail::update_each<true>(instance, "accumulate", detail::spread(out), detail::spread(e),
                                     std::make_index_sequence<std::tuple_size_v<decltype(detail::spread(out))>>{});
  }
}

/// The same, on the default instance.
template <class Space = void, class Out, class E>
auto accumulate(const Out& out, const E& e) {
  return segue::accumulate(detail::instance_for<Space, Out, E>("accumulate"), out, e);
}

}  // namespace segue::inline SEGUE_TARGET
#undef SEGUE_REQUIRE_PAIRING
