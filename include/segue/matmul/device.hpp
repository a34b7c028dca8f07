#pragma once

#include <segue/lower/root.hpp>
#include <segue/matmul/cublas.hpp>
#include <segue/matmul/node.hpp>
#include <segue/ops/operators.hpp>
#include <vector>

namespace segue::detail::inline SEGUE_TARGET {

/// The plain kernel computes an operand again for each term, so it stores a costly one first.
template <class Space, class N>
auto cheap_to_repeat(DeviceCall<Space>& call, const N& node) {
  if constexpr (decltype(lower(call, node))::weight <= 4) {
    return node;
  } else {
    const auto copy = call.template scratch<element_t<N>>("product_operand", node.size());
    write(call, node, row_major_target(copy.data, node.extents()), true);
    return stored_node<typename Space::memory_space>(static_cast<const element_t<N>*>(copy.data), node.shape(),
                                                     row_major_strides(node.extents()), {});
  }
}

/// The product as a sum over its terms, `[entries, a_width, b_width]`, for the device's usual kernel of reductions.
template <ProductForm Form, class N, class A, class B, class... Ids>
auto sum_of_terms(const N& node, const A& a, const B& b, const Ids&... ids) {
  const Name name = node.name();
  const reducers::Sum<element_t<N>> sum;
  const auto all = shape(a.extent(0), a.extent(1), node.extent(N::rank - 1));
  const auto left = arrange_node<0, 1>(name, a, all);
  if constexpr (Form == ProductForm::over_rows) {
    const auto terms = left * arrange_node<0, 2>(name, b, all);
    if constexpr (sizeof...(Ids) == 0) {
      return reduce_node(name, sum, op::AlongAxis<0>{}, node.shape(), terms);
    } else {
      return reduce_node(name, sum, op::ByPlan{node.extent(0)}, node.shape(), terms, ids...);
    }
  } else if constexpr (sizeof...(Ids) == 0) {
    return reduce_node(name, sum, op::AlongAxis<1>{}, node.shape(), left * arrange_node<1, 2>(name, b, all));
  } else {
    const auto kept = where(arrange_node<0>(name, ids..., all) >= 0, left, 0);
    return reduce_node(name, sum, op::AlongAxis<1>{}, node.shape(),
                       kept * rows_node<BadIndex::planned>(name, "plan", b, ids...));
  }
}

template <ProductForm Form, class Space, class N, class Store>
void multiply_plainly(DeviceCall<Space>& call, const N& node, const Store& store) {
  const auto a = cheap_to_repeat(call, operand<0>(node));
  const auto b = cheap_to_repeat(call, operand<1>(node));
  const auto terms = [&] {
    if constexpr (N::operand_count == 3) {
      return sum_of_terms<Form>(node, a, b, operand<2>(node));
    } else {
      return sum_of_terms<Form>(node, a, b);
    }
  }();
  // The call knows nodes by their addresses, which must not be given to others.
  run_stage(call, terms.op(), call.remember({}, terms), store);
}

/// The library is called once for each segment, so the host must know them, and they must be long and in one piece.
template <class Space>
bool suits_library(const DeviceCall<Space>& call, const Grouping& grouping) {
  return grouping.offsets == nullptr || (!call.is_deferred() && grouping.order == nullptr && grouping.segments > 0 &&
                                         grouping.entries / grouping.segments >= block_entries);
}

template <ProductForm Form, class Space, class N, class Gemm, class Store>
void multiply_with_library(DeviceCall<Space>& call, const N& node, const Gemm& gemm, index_t slab_elements,
                           const Store& store) {
  const ProductSizes product = sizes_of(node.op(), node);
  const auto a = lower(call, operand<0>(node));
  const auto b = with_rank<(Form == ProductForm::by_rows ? 3 : 2)>(lower(call, operand<1>(node)));
  if (node.size() == 0) return;
  const Grouping& grouping = product.grouping;
  std::vector<index_t> offsets{0, grouping.entries};
  if (grouping.offsets != nullptr && call.will_run({node.name(), "copies the offsets to the host"})) {
    offsets.resize(static_cast<std::size_t>(grouping.segments + 1));
    download(call.instance(), grouping.offsets, offsets.data(), offsets.size());
  }
  SlabProduct<Space, element_t<N>, Gemm>(call, node.name(), product, gemm, slab_elements)
      .template run<Form>(a, b, offsets, store);
}

template <class Space, ProductForm Form, class N, class Store>
void run_stage(DeviceCall<Space>& call, [[maybe_unused]] op::MatrixProduct<Form> op, const N& node,
               const Store& store) {
  constexpr bool has_blas = std::is_invocable_v<Blas<Space>, GemmBatch<element_t<N>>>;
  if constexpr (has_blas) {
    // Enough to fill a large GPU, and 64 MB of floats.
    constexpr index_t slab_elements = index_t{1} << 24;
    if (suits_library(call, sizes_of(op, node).grouping))
      return multiply_with_library<Form>(call, node, Blas<Space>{call.instance()}, slab_elements, store);
  }
  if constexpr (!has_blas || N::operand_count == 3) multiply_plainly<Form>(call, node, store);
}

}  // namespace segue::detail::inline SEGUE_TARGET
