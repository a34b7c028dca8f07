#pragma once

// Finds the reductions, at the top of a call's trees, that have the same data and the same groups. A host runs those in
// one pass and stores them, before the trees are lowered.

#include <segue/kernels/host/together.hpp>
#include <segue/lower/order.hpp>
#include <tuple>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

/// What two reductions must have in common, as far as their types show. It is `void` for one that runs alone.
template <class N>
struct Company : std::type_identity<void> {};
template <class R, class By, class T, class S, class Data, class... Ids>
  requires(!R::is_positional && !is_by_unsorted_ids<By> && !is_read_in_blocks<op_t<Data>> &&
           (sizeof...(Ids) == 1 || std::is_same_v<By, op::OverEverything>))
struct Company<Node<op::Reduce<R, By>, T, S, Data, Ids...>> : std::type_identity<void(By*, Data*, Ids*...)> {};

template <class N>
inline constexpr int top_reduction_count = !std::is_void_v<typename Company<N>::type> ? 1 : 0;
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

template <class A, class B>
inline constexpr bool may_join = std::is_same_v<typename Company<A>::type, typename Company<B>::type>;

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

template <class First, class... All>
void run_with_company(HostCall& call, const First& first, const All&... all) {
  if (first.size() == 0 || !joins(call, first, first) ||
      !((all.identity() != first.identity() && joins(call, first, all)) || ...))
    return;
  const auto& entries = operand<0>(first);
  using Data = std::remove_cvref_t<decltype(entries)>;
  constexpr bool are_rows = First::operand_count == 2 && Data::rank > 1;
  const index_t width = are_rows ? product(entries.extents(), 1) : 1;
  if (width > strip_columns) return;

  const auto data = lower_for_kernel(call, entries);
  // Alone, each can follow the strides.
  if (votes_for_first_axis(data) > 0) return;
  const OwnedGrouping grouping = grouping_of(call, first.op().by, first);
  // A dry run has read no ids.
  const std::vector<Cut> cuts = call.is_dry_run() ? std::vector<Cut>(2, Cut{0, 0}) : cut_for_tasks(grouping, width);
  Companions<typename Data::value_type> companions;
  const auto add = [&]<class N>(const N& other) {
    if constexpr (may_join<First, N>) {
      if (!joins(call, first, other)) return;
      const auto& result = call.remember(result_key(other.identity()),
                                         call.scratch<typename N::value_type>(other.name().operation, other.size()));
      companions.push_back(std::make_unique<CompanionOf<are_rows, decltype(other.op().reducer)>>(
          call, other.op().reducer, grouping, width, cuts, result.data));
    }
  };
  (add(all), ...);
  const CourseReader reader(data, entries.extents(), Course{grouping}, width);
  reduce_together<typename Data::value_type>(call, {first.name().operation, "several reductions in one pass"}, reader,
                                             width, cuts, companions);
}

template <class... N>
void run_each_with_company(HostCall& call, const N*... stages) {
  const auto start_with = [&]<class First>([[maybe_unused]] const First& first) {
    // Two uses of one reduction have one type, and are not worth the code.
    if constexpr (((may_join<First, N> && !std::is_same_v<First, N>) || ...)) run_with_company(call, first, *stages...);
  };
  (start_with(*stages), ...);
}

template <class AnyCall, class... N>
void run_shared_passes([[maybe_unused]] AnyCall& call, [[maybe_unused]] const N&... roots) {
  if constexpr (!AnyCall::on_device && (top_reduction_count<N> + ...) > 1)
    std::apply([&](const auto*... stages) { run_each_with_company(call, stages...); },
               std::tuple_cat(top_reductions(roots)...));
}

}  // namespace segue::detail::inline SEGUE_TARGET
