#pragma once

// The kinds of step. Each holds a small node, whose operands are tensors and values of the graph.

#include <algorithm>
#include <memory>
#include <segue/graph/graph.hpp>
#include <segue/kernels/host/map_block.hpp>
#include <segue/lower/root.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Calls `visit(step, is_read_in_blocks)` for each value of the graph in a small node.
template <class N, class Visit>
void for_each_step(const N& node, const Visit& visit) {
  if constexpr (is_shared<op_t<N>>) {
    visit(static_cast<Step&>(*node.op().value), is_read_in_blocks<op_t<N>>);
  } else if constexpr (N::operand_count > 0) {
    hana::unpack(node.operands(), [&](const auto&... below) { (for_each_step(below, visit), ...); });
  }
}

/// A tensor, which is read where it lies.
class TensorStep final : public Step {
 public:
  template <class N>
  TensorStep(Graph& graph, const N& node)
      : Step(graph, "tensor", node.extents(), sizeof(*node.op().data)), owner_(node.op().owner) {
    is_stored = is_given = true;
    place.data = const_cast<typename N::value_type*>(node.op().data);
    std::ranges::copy(Extents(node.op().strides), place.strides.items);
  }

 private:
  Owner owner_;
};

/// One element, which stands at every coordinate.
template <class T>
class FillStep final : public Step {
 public:
  template <class AnyCall>
  FillStep(Graph& graph, AnyCall* call, Extents shape, const T& value)
      : Step(graph, "scalar", shape, sizeof(T)), value_(value) {
    is_stored = is_given = true;
    place.data = &value_;
    if constexpr (AnyCall::on_device) {
      T* const copy = call->template scratch<T>(name, 1).data;
      run_map(*call, {name, "fused map"}, assignment(Constant<T, 0>{{}, value}, {}, Target<T, 0>{copy, {}}));
      place.data = copy;
    }
  }

 private:
  T value_;
};

/// A stage, or any step on a device: it has kernels of its own.
template <class AnyCall, class N>
class WholeStep final : public Step {
 public:
  WholeStep(Graph& graph, AnyCall* call, const N& node)
      : Step(graph, node.name().operation, node.extents(), sizeof(typename N::value_type)), call_(call), node_(node) {
    for_each_step(node,
                  [&](Step& input, bool in_blocks) { inputs.push_back({&input, in_blocks && IsStage<op_t<N>>}); });
  }

  void run(void* to) override { write_new(*call_, node_, static_cast<typename N::value_type*>(to), {}); }

 private:
  AnyCall* call_;
  N node_;
};

/// The base of the steps that a host computes a block at a time.
template <class N>
class BlockStep : public Step {
 public:
  BlockStep(Graph& graph, const N& node) : Step(graph, node.name().operation, node.extents(), sizeof(T)), node_(node) {}

  bool runs_in_blocks() const final { return true; }

 protected:
  using T = typename N::value_type;
  static constexpr int block_rank = N::rank > 0 ? N::rank : 1;

  Index<block_rank> block_extents(const RowBlock& block) const {
    Index<block_rank> result = leading(extents);
    result[0] = block.count;
    return result;
  }

  static Target<T, block_rank> target_at(const Place& to) { return {static_cast<T*>(to.data), leading(to.strides)}; }

  N node_;

 private:
  static Index<block_rank> leading(const Index<max_rank>& all) {
    Index<block_rank> result;
    std::copy_n(all.items, block_rank, result.items);
    return result;
  }
};

/// Whether each row of an operation's result needs only the same row of its operands.
template <class Op>
inline constexpr bool keeps_rows = is_apply<Op> || works_on_rows<Op>;
template <int... Others>
inline constexpr bool keeps_rows<op::Arrange<0, Others...>> = true;
template <int Axis>
inline constexpr bool keeps_rows<op::Slice<Axis>> = Axis > 0;
template <int Axis>
inline constexpr bool keeps_rows<op::Concat<Axis>> = Axis > 0;

/// An operation that `keeps_rows`, on the blocks of its operands.
template <class N>
class RowStep final : public BlockStep<N> {
 public:
  RowStep(Graph& graph, const N& node) : BlockStep<N>(graph, node) {
    if constexpr (is_entry_function<op_t<N>>) this->cost = max_inlined_weight;
    for_each_step(node, [&](Step& input, bool) {
      // An operand that broadcasts along the rows is small, and every block reads all of it.
      const bool has_rows = is_apply<op_t<N>> ? input.rank == N::rank : input.rank > 0;
      this->inputs.push_back({&input, has_rows && input.rows() == this->rows()});
    });
  }

  void run_block(const RowBlock& block, const Place& to, const BlockInputs& places) const override {
    const auto source = with_rank<BlockStep<N>::block_rank>(lower(places, this->node_));
    if constexpr (works_on_rows<op_t<N>>) {
      map_block(with_short_rows<HostCall, N>(source), this->block_extents(block), 0, this->target_at(to));
    } else {
      map_block(source, this->block_extents(block), 0, this->target_at(to));
    }
  }
};

/// An operation that reads its operands anywhere, as a gather does. They are stored, but it is not.
template <class N>
class ReadingStep final : public BlockStep<N> {
 public:
  ReadingStep(Graph& graph, HostCall* call, const N& node) : BlockStep<N>(graph, node), call_(call) {
    this->cost = 1 + E::weight;
    for_each_step(node, [&](Step& input, bool) { this->inputs.push_back({&input, false}); });
  }

  void prepare() override {
    source_ = std::make_unique<const E>(with_rank<E::rank>(lower_for_kernel(*call_, this->node_)));
  }

  void run_block(const RowBlock& block, const Place& to, const BlockInputs& /*places*/) const override {
    if (block.order == nullptr)
      return map_block(*source_, this->block_extents(block), block.first, this->target_at(to));
    map_block_in_order(*source_, this->block_extents(block), block.order + block.first, this->target_at(to));
  }

 private:
  using E = decltype(with_rank<BlockStep<N>::block_rank>(
      lower_for_kernel(std::declval<HostCall&>(), std::declval<const N&>())));

  HostCall* call_;
  std::unique_ptr<const E> source_;
};

}  // namespace segue::detail::inline SEGUE_TARGET
