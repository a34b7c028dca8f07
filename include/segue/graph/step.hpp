#pragma once

#include <cstddef>
#include <segue/core/owner.hpp>
#include <segue/expr/shared_value.hpp>
#include <vector>

namespace segue::detail {

class Graph;

/// Rows that would leave lanes of a pack empty are kept by columns, so that the lanes lie across them.
inline constexpr index_t max_width_by_columns = 7;

/// Some rows of a step: those from `first` on, or with an `order` those that it lists from `first` on.
struct RowBlock {
  index_t first;
  index_t count;
  const index_t* order;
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
class Step : public SharedValue {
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
    bool is_callback = false;
  };

  Step(Graph& graph, const Value& value);

  Place stored() final;
  bool try_store_into(void* data) final;
  void read_in_blocks(FunctionRef<void(ReadInOrder)> use) final;
  Footprint footprint() const final;

  /// Whether it has `run_block` in place of `run`.
  virtual bool runs_in_blocks() const { return false; }
  /// Computes all of it, into row-major memory.
  virtual void run(void* /*to*/) {}
  /// Checks its indices. It is called once, before any block.
  virtual void prepare() {}
  /// Several threads may be in here at once.
  virtual void run_block(const RowBlock& /*rows*/, const Place& /*to*/, const BlockInputs& /*inputs*/) const {}

  /// Whether it adds up all of its input. Then `run_block` writes the sum of one block, as a `double`.
  virtual bool is_total() const { return false; }
  virtual void write_total(double /*sum*/) const {}

  /// A value of rank 0 has one row.
  index_t rows() const { return extents[0]; }
  index_t width() const { return product(extents, 1); }
  bool is_by_columns() const { return rank < 2 || (rank == 2 && width() <= max_width_by_columns); }

  const char* name;
  int rank;
  /// Padded with ones.
  Index<max_rank> extents{1, 1, 1, 1, 1, 1};
  std::size_t element_bytes;
  index_t cost;
  bool is_elementwise;
  bool is_callback;
  std::vector<Input> inputs;

  bool is_stored = false;
  Place place;
  /// Its memory belongs to the user, or to the step itself.
  bool is_given = false;
  /// Checks and groupings are remembered by the address of their indices, so whatever those read is never reused.
  bool is_pinned = false;

 private:
  friend class Graph;

  Graph* graph_;
  Buffer<char> memory_;
  /// The uses by steps that have still to run, and by the call itself.
  int users_ = 0;
  bool is_prepared_ = false;
};

}  // namespace segue::detail
