#pragma once

#include <segue/lower/lower.hpp>
#include <segue/matmul/eigen.hpp>
#include <segue/matmul/in_memory.hpp>
#include <segue/matmul/node.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Calls `use` with an operand as a `Factor`, which lasts as long as that call.
template <class N>
SEGUE_NOINLINE void with_factor(HostCall& call, const N& node, FunctionRef<void(const Factor<element_t<N>>&)> use) {
  if constexpr (is_read_in_blocks<op_t<N>>) {
    if (!node.op().value->is_in_memory()) {
      return node.op().value->read_in_blocks([&](ReadInOrder read) {
        const auto evaluate = [&](index_t first, index_t count, element_t<N>* to) { read(nullptr, first, count, to); };
        use({nullptr, {}, {nullptr, evaluate}});
      });
    }
  }
  if constexpr (is_in_memory<decltype(lower(call, node))>) {
    const auto stack = as_strided(with_rank<3>(lower(call, node)));
    use({stack.data, stack.strides, {}});
  } else {
    const EvaluatorSource evaluated(lower_for_kernel(call, node), node.extents());
    use({nullptr, {}, evaluated.source()});
  }
}

template <ProductForm Form, class N, class T>
void run_stage(HostCall& call, op::MatrixProduct<Form> op, const N& node, const Sink<T>& sink) {
  with_factor(call, operand<0>(node), [&](const Factor<T>& a) {
    with_factor(call, operand<1>(node), [&](const Factor<T>& b) {
      if (node.size() > 0)
        multiply_in_blocks(call, node.name(), sizes_of(op, node), a, b, &add_product_with_eigen<T>, sink);
    });
  });
}

}  // namespace segue::detail::inline SEGUE_TARGET
