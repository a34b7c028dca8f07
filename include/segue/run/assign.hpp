#pragma once

// `assign` and `accumulate`, for one output or several.

#include <array>
#include <cstddef>
#include <segue/functions/arithmetic.hpp>
#include <segue/lower/outputs.hpp>
#include <segue/run/eval.hpp>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <segue/ops/rules.hpp>
#include <segue/run/rules.hpp>

namespace segue {
namespace detail::inline SEGUE_TARGET {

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

template <class AnyCall, std::size_t... I, class... Updates>
void stage_and_deliver(AnyCall& call, const char* operation, std::index_sequence<I...> positions,
                       const Updates&... update) {
  will_write(call, update.out...);
  const std::tuple staged{staged_for(call, output_to(operation, update.out))...};
  write_all(call, positions, job_for(update.value, std::get<I>(staged).values.data)...);
  deliver_staged(call, std::get<I>(staged)...);
}

template <class Space, class... Updates>
  requires(sizeof...(Updates) > 1)
void run_updates(const Space& instance, const char* operation, const Updates&... update) {
  require_apart(operation, output_to(operation, update.out)...);
  run_call(instance,
           [&](auto& call) { stage_and_deliver(call, operation, std::index_sequence_for<Updates...>{}, update...); });
}

/// The value of an assignment to `out`, with its shape.
template <class Out, class E>
auto value_for(const char* operation, const Out& out, const E& e) {
  if constexpr (Operand<E>) {
    auto node = to_node(e);
    require_same_shape(operation, "out and the expression must have one shape", out.shape().extents(), node.extents());
    return node;
  } else {
    return fill_node({"scalar", "Const"}, out.shape(), adopt<typename Out::value_type>(operation, e));
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SEGUE_UPDATE_RULES(operation, Space, Out, E)                              \
  SEGUE_OUTPUT_RULES(operation, Space, Out, E)                                    \
  SEGUE_RULE(operation, "the expression must have out's rank and static extents", \
             !Operand<E> || may_be_same<shape_t<Out>, shape_t<E>>())

#define SEGUE_PAIRING_RULE(operation, Out, E)                                                                    \
  SEGUE_UNLESS_REFUSED(Out, E)                                                                                   \
  SEGUE_RULE(operation, "several outputs take a std::tuple of outputs and a std::tuple with one value for each", \
             detail::tuple_size<Out> == detail::tuple_size<E> && detail::tuple_size<Out> != 0)
// NOLINTEND(bugprone-macro-parentheses)

template <class Space>
struct Assigning {
  template <class Out, class E>
  static auto update(const Out& out, const E& e) {
    SEGUE_UPDATE_RULES("assign", Space, Out, E) {
      const auto tensor = to_tensor(out);
      return Update{tensor, value_for("assign", tensor, e)};
    }
  }
};

template <class Space>
struct Accumulating {
  template <class Out, class E>
  static auto update(const Out& out, const E& e) {
    SEGUE_UPDATE_RULES("accumulate", Space, Out, E)
    SEGUE_RULE("accumulate", "out must hold numbers or bool", NumberOrBoolean<element_t<Out>>)
    {
      const auto tensor = to_tensor(out);
      return Update{tensor, apply_node<element_t<Out>>({"accumulate", "AssignAdd"}, fn::Add{}, to_node(tensor),
                                                       value_for("accumulate", tensor, e))};
    }
  }
};

/// -1 for what is no tuple.
template <class X>
inline constexpr int tuple_size = -1;
template <class... X>
inline constexpr int tuple_size<std::tuple<X...>> = static_cast<int>(sizeof...(X));

template <class Space, class... Updates>
auto run_unless_refused([[maybe_unused]] const Space& instance, [[maybe_unused]] const char* operation,
                        [[maybe_unused]] const Updates&... update) {
  SEGUE_UNLESS_REFUSED(Updates...)
  {
    run_updates(instance, operation, update...);
  }
}

template <class Kind, class Space, class Outs, class Values, std::size_t... I>
auto update_each(const Space& instance, const char* operation, const Outs& outs, const Values& values,
                 std::index_sequence<I...> /*positions*/) {
  return run_unless_refused(instance, operation, Kind::update(std::get<I>(outs), std::get<I>(values))...);
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// `out = e`. `e` may read `out`. If this throws, `out` is unchanged.
///
/// With a `std::tuple` of outputs and one of values, every value is computed from the old contents, and they share
/// their work. The outputs must not overlap.
template <detail::Executor Space, class Out, class E>
auto assign(const Space& instance, const Out& out, const E& e) {
  using Kind = detail::Assigning<Space>;
  SEGUE_PAIRING_RULE("assign", Out, E)
  if constexpr (detail::is_tuple<Out>) {
    return detail::update_each<Kind>(instance, "assign", out, e, std::make_index_sequence<std::tuple_size_v<Out>>{});
  } else {
    return detail::run_unless_refused(instance, "assign", Kind::update(out, e));
  }
}

template <class Space = void, class Out, class E>
auto assign(const Out& out, const E& e) {
  return segue::assign(detail::instance_for<Space, Out, E>("assign"), out, e);
}

/// `out += e`, with the forms and the promises of `assign`.
template <detail::Executor Space, class Out, class E>
auto accumulate(const Space& instance, const Out& out, const E& e) {
  using Kind = detail::Accumulating<Space>;
  SEGUE_PAIRING_RULE("accumulate", Out, E)
  if constexpr (detail::is_tuple<Out>) {
    return detail::update_each<Kind>(instance, "accumulate", out, e,
                                     std::make_index_sequence<std::tuple_size_v<Out>>{});
  } else {
    return detail::run_unless_refused(instance, "accumulate", Kind::update(out, e));
  }
}

template <class Space = void, class Out, class E>
auto accumulate(const Out& out, const E& e) {
  return segue::accumulate(detail::instance_for<Space, Out, E>("accumulate"), out, e);
}

}  // namespace SEGUE_TARGET
}  // namespace segue

#undef SEGUE_UPDATE_RULES
#undef SEGUE_PAIRING_RULE
#include <segue/ops/end_rules.hpp>
