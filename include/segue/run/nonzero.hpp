#pragma once

#include <segue/ops/operators.hpp>
#include <segue/run/eval.hpp>
#include <segue/run/require.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// A stored mask, in blocks that one thread takes.
struct MaskBlocks {
  const bool* mask;
  index_t size;
  index_t block;
  /// For each block: how many are true in it, and then how many before it.
  index_t* counts;
};

struct CountTrue : MaskBlocks {
  SEGUE_INLINE void operator()(index_t number) const {
    int count = 0;
    for (index_t i = number * block, end = smaller(i + block, size); i < end; ++i) count += mask[i] ? 1 : 0;
    counts[number] = count;
  }
};

struct ListTrue : MaskBlocks {
  index_t* to;

  SEGUE_INLINE void operator()(index_t number) const {
    // The next position overwrites a false one, so there is no branch to mispredict.
    for (index_t i = number * block, place = counts[number], end = counts[number + 1]; place < end; ++i) {
      to[place] = i;
      place += mask[i] ? 1 : 0;
    }
  }
};

template <class Space, class Mask>
auto true_positions(const Space& instance, const Mask& mask) {
  using Result = Tensor<index_t, Shape<dyn>, typename Space::memory_space>;
  const ProfilingRegion region("nonzero");
  Result result;
  run_call(instance, [&]<class AnyCall>(AnyCall& call) {
    constexpr index_t block = AnyCall::on_device ? 16 : 1024;
    const index_t blocks = ceil_div(mask.size(), block);
    const Buffer<bool> stored = call.template scratch<bool>("mask", mask.size());
    const Buffer<index_t> counts = call.template scratch<index_t>("counts", blocks + 1);
    write_new(call, untangled(call, mask), stored.data, {});
    const MaskBlocks all{stored.data, mask.size(), block, counts.data};
    for_each(call, {"nonzero", "counts each block"}, blocks, CountTrue{all}, block);
    exclusive_scan(call, counts.data, blocks);
    result = new_tensor<Result>(instance, "nonzero", "segue::result", shape(read_back(call, counts.data + blocks)));
    for_each(call, {"nonzero", "lists the positions"}, blocks, ListTrue{all, result.data()}, block);
  });
  return result;
}

}  // namespace segue::detail::inline SEGUE_TARGET

namespace segue::inline SEGUE_TARGET {

/// The ascending positions at which `mask` is true, or not 0. Eager.
template <detail::Executor Space, class Mask>
auto nonzero(const Space& instance, const Mask& mask) {
  SEGUE_REQUIRE_OPERAND("nonzero", "mask", Mask)
  SEGUE_REQUIRE("nonzero", "mask must have rank 1; reshape() flattens it", detail::rank_of<Mask> == 1)
  SEGUE_REQUIRE_ELEMENT("nonzero", "mask", NumberOrBoolean, detail::element_t<Mask>)
  SEGUE_REQUIRE_SPACE("nonzero", Space, detail::node_t<Mask>)
  {
    if constexpr (detail::Boolean<detail::element_t<Mask>>) {
      return detail::true_positions(detail::settled(instance), detail::to_node(mask));
    } else {
      return detail::true_positions(detail::settled(instance), detail::to_node(mask) != 0);
    }
  }
}

/// The same, on the default instance.
template <class Space = void, class Mask>
auto nonzero(const Mask& mask) {
  return segue::nonzero(detail::instance_for<Space, Mask>("nonzero"), mask);
}

}  // namespace segue::inline SEGUE_TARGET
