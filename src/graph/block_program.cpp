#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <numeric>
#include <segue/graph/block_program.hpp>
#include <segue/graph/copy_rows.hpp>
#include <segue/kernels/host/source.hpp>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace segue::detail {
namespace {

constexpr std::size_t line_bytes = 64;
/// A few blocks of the widest step fit the first-level cache.
constexpr index_t block_elements = 2048;

Index<max_rank> block_strides(const Step& step, index_t block_rows) {
  if (step.is_by_columns()) return {1, step.width() == 1 ? 0 : block_rows};
  Index<max_rank> strides = row_major_strides(step.extents);
  strides[0] = step.width();
  return strides;
}

bool can_use_in_place(const Step& step, const RowBlock& rows) {
  const index_t row_step = step.place.strides[0];
  if (row_step == 0) return step.is_stored;
  return rows.order == nullptr && (row_step == 1 || !step.is_by_columns());
}

void list_unstored(Step& step, std::unordered_set<const Step*>& seen, std::vector<Step*>& steps) {
  if (step.is_stored || !seen.insert(&step).second) return;
  for (const Step::Input& input : step.inputs) list_unstored(*input.step, seen, steps);
  steps.push_back(&step);
}

}  // namespace

std::vector<Step*> unstored_steps(const std::vector<Step*>& outputs) {
  std::unordered_set<const Step*> seen;
  std::vector<Step*> steps;
  for (Step* output : outputs) list_unstored(*output, seen, steps);
  return steps;
}

BlockProgram::BlockProgram(const std::vector<Step*>& outputs) {
  std::unordered_map<const Step*, int> numbers;
  const auto number_of = [&](const Step* step, std::vector<int> inputs = {}) {
    const auto [entry, is_new] = numbers.try_emplace(step, static_cast<int>(instructions_.size()));
    if (is_new) instructions_.push_back({step, std::move(inputs)});
    return entry->second;
  };
  for (const Step* step : unstored_steps(outputs)) {
    std::vector<int> inputs;
    inputs.reserve(step->inputs.size());
    for (const Step::Input& input : step->inputs)
      inputs.push_back(input.is_read_in_blocks ? number_of(input.step) : -1);
    number_of(step, std::move(inputs));
  }
  for (const Step* output : outputs) outputs_.push_back(static_cast<std::size_t>(number_of(output)));

  rows_ = rows_read_by(*outputs.back());
  index_t widest = 1;
  for (const Instruction& instruction : instructions_) {
    widest = larger(widest, instruction.step->width());
    work_ += instruction.step->width() * instruction.step->cost;
  }
  block_rows_ = std::clamp<index_t>(std::min(block_elements / widest, rows_), 1, source_block);
  assign_buffers();
}

/// A buffer is used again after the last instruction that reads it, so that few are in the cache at once.
void BlockProgram::assign_buffers() {
  std::vector<int> readers(instructions_.size());
  for (const std::size_t output : outputs_) {
    instructions_[output].is_output = true;
    ++readers[output];
  }
  for (const Instruction& instruction : instructions_) {
    for (const int input : instruction.inputs) {
      if (input >= 0) ++readers[static_cast<std::size_t>(input)];
    }
  }
  const auto bytes_of = [&](const Instruction& instruction) {
    const auto elements = static_cast<std::size_t>(block_rows_ * instruction.step->width());
    return (elements * instruction.step->element_bytes / line_bytes + 1) * line_bytes;
  };
  std::multimap<std::size_t, std::size_t> idle;
  for (Instruction& instruction : instructions_) {
    const auto found = idle.find(bytes_of(instruction));
    instruction.buffer_offset = found != idle.end()
                                    ? idle.extract(found).mapped()
                                    : std::exchange(buffer_bytes_, buffer_bytes_ + bytes_of(instruction));
    for (const int input : instruction.inputs) {
      const auto number = static_cast<std::size_t>(input);
      if (input >= 0 && --readers[number] == 0)
        idle.emplace(bytes_of(instructions_[number]), instructions_[number].buffer_offset);
    }
  }
}

BlockProgram::Workspace BlockProgram::borrow_workspace() const {
  if (const std::scoped_lock lock(mutex_); !idle_workspaces_.empty()) {
    Workspace workspace = std::move(idle_workspaces_.back());
    idle_workspaces_.pop_back();
    return workspace;
  }
  return new_workspace();
}

BlockProgram::Workspace BlockProgram::new_workspace() const {
  Workspace workspace;
  workspace.buffers.resize(buffer_bytes_ + line_bytes);
  std::byte* buffers = workspace.buffers.data();
  buffers += line_bytes - reinterpret_cast<std::uintptr_t>(buffers) % line_bytes;
  for (const Instruction& instruction : instructions_)
    workspace.own_places.push_back(
        {buffers + instruction.buffer_offset, block_strides(*instruction.step, block_rows_)});
  workspace.places = workspace.own_places;
  for (const Instruction& instruction : instructions_) {
    for (std::size_t i = 0; const int input : instruction.inputs) {
      const Step* const step = instruction.step->inputs[i++].step;
      workspace.inputs.push_back(
          {step, input >= 0 ? &workspace.places[static_cast<std::size_t>(input)] : &step->place});
    }
  }
  return workspace;
}

void BlockProgram::give_back(Workspace workspace) const {
  const std::scoped_lock lock(mutex_);
  idle_workspaces_.push_back(std::move(workspace));
}

void BlockProgram::run(const RowBlock& rows, Workspace& workspace, bool fills_places) const {
  BlockInputs inputs{workspace.inputs.data()};
  for (std::size_t number = 0; const Instruction& instruction : instructions_) {
    const Step& step = *instruction.step;
    Place& place = workspace.places[number];
    if (step.is_stored || (fills_places && instruction.is_output)) {
      place = can_use_in_place(step, rows) ? from_row(step.place, rows.first, step) : workspace.own_places[number];
    }
    if (!step.is_stored) {
      step.run_block(rows, place, inputs);
    } else if (!can_use_in_place(step, rows)) {
      copy_rows(step, rows, step.place, place);
    }
    inputs.inputs += instruction.inputs.size();
    ++number;
  }
}

void BlockProgram::store(HostCall& call) const {
  const index_t blocks = work_ == 0 ? 0 : ceil_div(rows_, block_rows_);
  const index_t tasks = smaller(blocks, tasks_for(rows_, work_));
  // For each output and task. The tasks come from the sizes alone, so the bits repeat.
  std::vector<std::vector<double>> sums(outputs_.size(), std::vector<double>(static_cast<std::size_t>(tasks), -0.0));
  const Label label{instructions_[outputs_.back()].step->name, "steps of a graph, a block of rows at a time"};
  call.run_tasks(label, tasks, [&](index_t task, int) {
    Workspace workspace = borrow_workspace();
    const index_t end = smaller((task + 1) * blocks / tasks * block_rows_, rows_);
    for_each_block(task * blocks / tasks * block_rows_, end, block_rows_, [&](index_t first, index_t count) {
      run({first, count, nullptr}, workspace, true);
      for (std::size_t i = 0; i < outputs_.size(); ++i) {
        const Step& step = *instructions_[outputs_[i]].step;
        const Place& result = workspace.places[outputs_[i]];
        if (step.is_total()) {
          sums[i][static_cast<std::size_t>(task)] += *static_cast<const double*>(result.data);
        } else if (!can_use_in_place(step, {first, count, nullptr})) {
          copy_rows(step, {0, count, nullptr}, result, from_row(step.place, first, step));
        }
      }
    });
    give_back(std::move(workspace));
  });
  for (std::size_t i = 0; i < outputs_.size() && !call.is_dry_run(); ++i)
    instructions_[outputs_[i]].step->write_total(std::accumulate(sums[i].begin(), sums[i].end(), -0.0));
}

void BlockProgram::read(const index_t* order, index_t first, index_t count, void* to) const {
  if (count == 0) return;
  const Step& step = *instructions_[outputs_.front()].step;
  const index_t width = step.width();
  const auto bytes = static_cast<index_t>(step.element_bytes);
  if (step.is_stored && width > max_block_width) return copy_wide_rows(step, order, first, count, to);
  Place target{to, row_major_strides(step.extents)};
  target.strides[0] = width;

  Workspace workspace = borrow_workspace();
  const Place& result = workspace.places[outputs_.front()];
  const bool has_whole_rows = first % width == 0 && count % width == 0;
  const index_t first_row = first / width;
  const index_t end_row = ceil_div(first + count, width);
  if (!has_whole_rows) {
    workspace.whole_rows.resize(static_cast<std::size_t>((end_row - first_row) * width * bytes));
    target.data = workspace.whole_rows.data();
  }
  for_each_block(first_row, end_row, block_rows_, [&](index_t row, index_t rows) {
    run({row, rows, order}, workspace, false);
    copy_rows(step, {0, rows, nullptr}, result, from_row(target, row - first_row, step));
  });
  if (!has_whole_rows)
    std::memcpy(to, workspace.whole_rows.data() + first % width * bytes, static_cast<std::size_t>(count * bytes));
  give_back(std::move(workspace));
}

}  // namespace segue::detail
