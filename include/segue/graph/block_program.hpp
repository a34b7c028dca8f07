#pragma once

#include <cstddef>
#include <mutex>
#include <segue/graph/step.hpp>
#include <segue/kernels/host/pass.hpp>
#include <vector>

namespace segue::detail {

/// The steps that must be computed along with `outputs`, each after its inputs.
std::vector<Step*> unstored_steps(const std::vector<Step*>& outputs);

/// Several steps as one host kernel. A block of rows goes through all of them while it is in the cache, so each is
/// computed once and none is stored whole.
class BlockProgram {
 public:
  explicit BlockProgram(const std::vector<Step*>& outputs);

  /// Fills the places of some steps in one pass. If the last is a reduction by ids, so are they all.
  static void store(HostCall& call, const std::vector<Step*>& steps);
  /// The same where the reductions among them are into tables, with these `chunks`.
  static void store_by_tables(HostCall& call, const std::vector<Step*>& steps, const Split& chunks);

  /// A `ReadInOrder` for the only output.
  void read(IndexPointer order, index_t first, index_t count, void* to) const;

 private:
  /// Computes a block of one step, or fetches it if the step is stored.
  struct Instruction {
    const Step* step;
    /// For each input of the step, the instruction that gives its block, or -1 if it is read whole.
    std::vector<int> inputs;
    /// Its number among the outputs, or -1.
    int output = -1;
    std::size_t buffer_offset = 0;
    /// How many elements of a row its readers take between them.
    index_t elements_read = 0;
  };

  /// One thread's buffers, and where the block of each instruction lies.
  struct Workspace {
    std::vector<std::byte> buffers;
    std::vector<Place> own_places;
    std::vector<Place> places;
    /// Those of all instructions, one after another.
    std::vector<BlockInputs::Input> inputs;
    /// Where the rows of each output go.
    std::vector<Place> targets;
    /// For a read that begins or ends within a row.
    std::vector<std::byte> whole_rows;
  };

  void assign_buffers();
  Workspace borrow_workspace() const;
  Workspace new_workspace() const;
  void give_back(Workspace workspace) const;
  void compute(const RowBlock& rows, Workspace& workspace) const;
  void fetch_ahead(const RowBlock& rows, std::size_t number) const;
  void compute_block(const RowBlock& rows, index_t done, Workspace& workspace) const;

  std::vector<Instruction> instructions_;
  std::vector<std::size_t> outputs_;
  std::vector<const Step*> streams_;
  index_t block_rows_ = 1;
  /// For one row, in element operations.
  index_t work_ = 0;
  std::size_t buffer_bytes_ = 0;

  mutable std::mutex mutex_;
  mutable std::vector<Workspace> idle_workspaces_;
};

}  // namespace segue::detail
