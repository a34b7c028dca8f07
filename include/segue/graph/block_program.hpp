#pragma once

#include <cstddef>
#include <mutex>
#include <segue/graph/step.hpp>
#include <segue/kernels/host/sink.hpp>
#include <segue/kernels/host/tasks.hpp>
#include <vector>

namespace segue::detail {

/// A reduction reads a wider row in several strips, each of which would compute all of it. So it is stored first.
inline constexpr index_t max_block_width = Sink<char>::capacity / 2;

inline index_t rows_read_by(const Step& step) { return (step.is_total() ? *step.inputs.front().step : step).rows(); }

/// The steps that must be computed along with `outputs`, each after its inputs.
std::vector<Step*> unstored_steps(const std::vector<Step*>& outputs);

/// Several steps as one host kernel. A block of rows goes through all of them while it is in the cache, so each is
/// computed once and none is stored whole.
class BlockProgram {
 public:
  explicit BlockProgram(const std::vector<Step*>& outputs);

  /// Fills the places of the outputs.
  void store(HostCall& call) const;

  /// A `ReadInOrder` for the only output.
  void read(const index_t* order, index_t first, index_t count, void* to) const;

 private:
  /// Computes a block of one step, or fetches it if the step is stored.
  struct Instruction {
    const Step* step;
    /// For each input of the step, the instruction that gives its block, or -1 if it is read whole.
    std::vector<int> inputs;
    bool is_output = false;
    std::size_t buffer_offset = 0;
  };

  /// One thread's buffers, and where the block of each instruction lies.
  struct Workspace {
    std::vector<std::byte> buffers;
    std::vector<Place> own_places;
    std::vector<Place> places;
    /// Those of all instructions, one after another.
    std::vector<BlockInputs::Input> inputs;
    /// For a read that begins or ends within a row.
    std::vector<std::byte> whole_rows;
  };

  void assign_buffers();
  Workspace borrow_workspace() const;
  Workspace new_workspace() const;
  void give_back(Workspace workspace) const;
  void run(const RowBlock& rows, Workspace& workspace, bool fills_places) const;

  std::vector<Instruction> instructions_;
  std::vector<std::size_t> outputs_;
  index_t rows_ = 0;
  index_t block_rows_ = 1;
  /// For one row, in element operations.
  index_t work_ = 0;
  std::size_t buffer_bytes_ = 0;

  mutable std::mutex mutex_;
  mutable std::vector<Workspace> idle_workspaces_;
};

}  // namespace segue::detail
