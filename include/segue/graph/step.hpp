#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <segue/core/owner.hpp>
#include <segue/expr/shared_value.hpp>
#include <segue/kernels/host/sink.hpp>
#include <segue/kernels/split.hpp>
#include <vector>

namespace segue::detail {

class Call;
class Ending;
class FedTables;
class Graph;
struct Grouping;

/// A reduction reads a wider row in several strips, each of which would compute all of it. So it is stored first.
inline constexpr index_t max_block_width = Sink<char>::capacity / 2;

/// The most work for one element that a graph would rather repeat than store, in units of one addition.
inline constexpr index_t max_repeated_cost = 24;

/// Some rows of a step: those from `first` on, or with an `order` those that it lists from `first` on.
struct RowBlock {
  index_t first;
  index_t count;
  IndexPointer order;
};

/// Stands in for a call where an operation on one block is lowered. It tells where that block of each input lies.
struct BlockInputs {
  static constexpr bool on_device = false;

  struct Input {
    const SharedValue* value;
    const Place* place;
  };

  const Input* inputs;
};

inline const Place& place_of(const BlockInputs& block, const SharedValue& value) {
  const BlockInputs::Input* input = block.inputs;
  while (input->value != &value) ++input;
  return *input->place;
}

/// One value of a graph. It knows how to compute itself from its inputs, and the graph decides when and where.
class Step final : public SharedValue {
 public:
  struct Input {
    Step* step;
    /// Whether a block of rows is all that is read at a time. Otherwise the input must be stored first.
    bool is_read_in_blocks;
  };

  struct Value {
    const char* operation;
    Extents extents;
    std::size_t element_bytes;
    /// The work for one element, in units of one addition.
    index_t cost = 1;
    bool is_elementwise = false;
    bool is_stage = false;
    bool is_callback = false;
    /// It has the elements of its one input, in the same row-major order.
    bool is_reshape = false;
    bool is_heavy = false;
    /// Names a function such as `exp`, which takes at least as long as reading its result from memory.
    const char* transcendental = nullptr;
  };

  /// The few functions that know the type of its node. A graph has hundreds of those, so a step is not a template.
  struct Kernels {
    /// Computes all of it, into row-major memory.
    void (*run)(Call& call, const void* node, void* to) = nullptr;
    /// Computes a block of the given `extents`. Several threads may be in here at once.
    void (*run_block)(const void* node, const Index<max_rank>& extents, const RowBlock& rows, const Place& to,
                      const BlockInputs& inputs) = nullptr;
    /// For a step that only moves the elements of each row. It finds them in the block of its input, if strides can.
    std::optional<Place> (*view)(const void* node, const Place& input) = nullptr;
    /// For a step that reads its inputs anywhere, as a gather does. It checks the indices, and gives the evaluator that
    /// `run_block` takes in place of the node. Only a stage can have this and still take some input in blocks.
    Owner (*lower)(Call& call, const void* node) = nullptr;
    /// For a reduction of blocks. It checks the ids, sets `grouping` from them, and gives an ending that fills `to`.
    Ending& (*end_pass)(Call& call, const void* node, Grouping& grouping, void* to) = nullptr;
    /// The same for a reduction by unsorted ids, which has `table_chunks`.
    std::unique_ptr<FedTables> (*open_tables)(Call& call, const void* node, void* to) = nullptr;
  };

  /// What a reduction by ids must have in common with another, to end the same pass.
  struct Groups {
    const char* type = nullptr;
    index_t segments = 0;
    const void* ids = nullptr;
    bool (*are_same)(const void* ids, const void* others) = nullptr;
  };

  Step(Graph& graph, const Value& value, Owner small, std::vector<Input> read, const Kernels& functions);

  Place stored() override;
  bool is_in_memory() const override { return is_stored; }
  bool try_store_into(void* data) override;
  void read_in_blocks(FunctionRef<void(ReadInOrder)> use) override;
  Footprint footprint() const override;

  bool runs_in_blocks() const { return kernels.run_block != nullptr; }
  bool ends_pass() const { return kernels.end_pass != nullptr; }
  bool may_join_others() const { return ends_pass() || table_chunks.has_value(); }

  /// A value of rank 0 has one row.
  index_t rows() const { return extents[0]; }
  index_t width() const { return product(extents, 1); }

  const char* name;
  int rank;
  /// Padded with ones.
  Index<max_rank> extents{1, 1, 1, 1, 1, 1};
  std::size_t element_bytes;
  index_t cost;
  bool is_elementwise;
  bool is_callback;
  bool is_reshape;
  bool is_transcendental;
  /// Whether its blocks are kept with the rows next to each other, so that the lanes of a pack lie across them.
  bool is_by_columns = false;
  std::vector<Input> inputs;
  Owner node;
  Owner evaluator;
  Kernels kernels;
  Groups groups;
  /// Those of its private tables, if it can fill them in one pass with others.
  std::optional<Split> table_chunks;

  bool is_stored = false;
  Place place;
  /// Its memory belongs to the user, or to the step itself.
  bool is_given = false;
  /// Checks and groupings are remembered by the address of their indices, so what those read is not reused until
  /// they are forgotten.
  bool is_pinned = false;

 private:
  friend class Graph;

  Graph* graph_;
  Buffer<char> memory_;
  /// The uses by steps that have still to run, and by the call itself.
  int users_ = 0;
  bool is_prepared_ = false;
  /// How many turns of a loop its computation would go back through, and the last of those.
  int lag_ = 0;
  const void* turn_ = nullptr;
};

}  // namespace segue::detail
