#pragma once

// Finds the reductions, at the top of a call's trees, that have the same data and the same groups. A host runs those in
// one pass and stores them, before the trees are lowered.

#include <array>
#include <memory>
#include <segue/kernels/host/cached_reduction.hpp>
#include <segue/lower/order.hpp>
#include <tuple>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class N>
inline constexpr bool can_share_pass = false;
template <class R, class By, class T, class S, class Data, class... Ids>
inline constexpr bool can_share_pass<Node<op::Reduce<R, By>, T, S, Data, Ids...>> =
    !reducers::is_positional<R> && !is_by_unsorted_ids<By> &&
    (sizeof...(Ids) == 1 || std::is_same_v<By, op::OverEverything>);

template <class N>
inline constexpr int top_reduction_count = can_share_pass<N> ? 1 : 0;
template <class F, class T, class S, class... Below>
inline constexpr int top_reduction_count<Node<op::Apply<F>, T, S, Below...>> = (top_reduction_count<Below> + ...);

/// A tuple of pointers to those that lie below nothing but element-wise functions.
template <class N>
auto top_reductions([[maybe_unused]] const N& node) {
  if constexpr (top_reduction_count<N> == 0) {
    return std::tuple<>{};
  } else if constexpr (is_apply<op_t<N>>) {
    return hana::unpack(node.operands(), [](const auto&... below) { return std::tuple_cat(top_reductions(below)...); });
  } else {
    return std::tuple{&node};
  }
}

/// Whether the types of two such reductions allow them the same data and groups.
template <class A, class B>
inline constexpr bool may_join = false;
template <class R, class T, class S, class OtherR, class OtherT, class OtherS, class By, class... Below>
inline constexpr bool
    may_join<Node<op::Reduce<R, By>, T, S, Below...>, Node<op::Reduce<OtherR, By>, OtherT, OtherS, Below...>> = true;

/// Whether `other` has the data and groups of `first`, and has still to run.
template <class A, class B>
bool joins([[maybe_unused]] const HostCall& call, [[maybe_unused]] const A& first, [[maybe_unused]] const B& other) {
  if constexpr (!may_join<A, B>) {
    return false;
  } else {
    bool is_alike = first.size() == other.size() && is_same_value(operand<0>(first), operand<0>(other));
    if constexpr (A::operand_count == 2) is_alike = is_alike && is_same_value(operand<1>(first), operand<1>(other));
    return is_alike && call.recall<Buffer<typename B::value_type>>(result_key(other.identity())) == nullptr;
  }
}

template <class N>
index_t entry_width(const N& reduction) {
  return N::operand_count == 2 ? product(operand<0>(reduction).extents(), 1) : 1;
}

/// A reduction as the ending of a pass, which lasts as long as the call.
template <Entries Rows, class N>
Ending& ending_for(Call& call, const N& node, const Grouping& grouping, typename N::value_type* result) {
  constexpr bool are_rows = N::operand_count == 2 && std::remove_cvref_t<decltype(operand<0>(node))>::rank > 1;
  using Reduction = CachedReduction<decltype(node.op().reducer), are_rows ? Rows : Entries::elements>;
  return *call.remember({},
                        std::unique_ptr<Ending>(new Reduction(node.op().reducer, grouping, entry_width(node), result)));
}

template <class First, class... All>
void run_pass_of(HostCall& call, const First& first, const All&... all) {
  const index_t width = entry_width(first);
  if (first.size() == 0 || width > strip_columns || !joins(call, first, first) ||
      !((all.identity() != first.identity() && joins(call, first, all)) || ...))
    return;
  const auto data = lower_for_kernel(call, operand<0>(first));
  // Alone, each can follow the strides.
  if (votes_for_first_axis(data) > 0) return;
  const OwnedGrouping grouping = grouping_of(call, first.op().by, first);
  std::array<const Ending*, sizeof...(All)> endings{};
  std::size_t count = 0;
  const auto add = [&]<class N>(const N& other) {
    if constexpr (may_join<First, N>) {
      if (!joins(call, first, other)) return;
      const auto& result =
          call.remember(result_key(other.identity()), call.scratch<typename N::value_type>(other.name(), other.size()));
      endings.at(count++) = &ending_for<Entries::rows_in_tiles>(call, other, grouping, result.data);
    }
  };
  (add(all), ...);
  const OrderedSource rows(data, operand<0>(first).extents(), grouping);
  const std::array row_bytes{width * index_t{sizeof(value_t<decltype(data)>)}};
  Pass{grouping, width, {endings.data(), count}, rows_from(rows.source(), width), row_bytes}.run(
      call, {first.name(), "several reductions in one pass"});
}

template <class... N>
void run_passes(HostCall& call, const N*... stages) {
  const auto start_with = [&]<class First>([[maybe_unused]] const First& first) {
    // Two uses of one reduction have one type, and are not worth the code.
    if constexpr (((may_join<First, N> && !std::is_same_v<First, N>) || ...)) run_pass_of(call, first, *stages...);
  };
  (start_with(*stages), ...);
}

template <class AnyCall, class... N>
void run_shared_passes([[maybe_unused]] AnyCall& call, [[maybe_unused]] const N&... roots) {
  if constexpr (!AnyCall::on_device && (top_reduction_count<N> + ...) > 1)
    std::apply([&](const auto*... stages) { run_passes(call, stages...); }, std::tuple_cat(top_reductions(roots)...));
}

}  // namespace segue::detail::inline SEGUE_TARGET
