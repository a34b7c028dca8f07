#pragma once

#include <segue/algorithms/softmax.hpp>
#include <segue/kernels/host/softmax.hpp>
#include <segue/lower/group.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class AnyCall, class By, class N, class E, class Ids>
void run_softmax(AnyCall& call, const op::Softmax<By>& softmax, const N& node, const E& data, const Ids& ids,
                 typename N::value_type* result) {
  using T = typename N::value_type;
  using Value = compute_t<T>;
  const char* const name = node.name();
  if (node.size() == 0) return check_ids(call, softmax.by, ids);
  const OwnedGrouping grouping = group(call, softmax.by, ids);

  const auto values = [&] {
    if constexpr (std::is_same_v<T, Value>) {
      return data;
    } else {
      return mapped_within<Value>(fn::Cast{}, data);
    }
  }();
  if constexpr (!AnyCall::on_device) {
    if (SoftmaxEnding<T, (N::rank > 1)>(grouping, product(node.extents(), 1), result)
            .try_run(call, {name, "fused softmax, of a batch of segments at a time"},
                     OrderedSource(values, node.extents(), grouping).source()))
      return;
  }

  Buffer<Value> scores;
  if constexpr (std::is_same_v<T, Value>) {
    scores.data = result;
  } else {
    scores = call.template scratch<Value>("softmax_scores", node.size());
  }
  run_map(call, {name, "fused scores"},
          assignment(values, node.extents(), row_major_target(scores.data, node.extents())));
  if constexpr (N::rank == 1) {
    normalise_scores(call, name, scores.data, node.extents(), grouping, ids.evaluator, result);
  } else {
    normalise_scores(call, name, scores.data, Index<2>{node.extent(0), product(node.extents(), 1)}, grouping,
                     ids.evaluator, result);
  }
}

}  // namespace segue::detail::inline SEGUE_TARGET
