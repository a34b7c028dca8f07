#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <segue/graph/block_program.hpp>
#include <segue/graph/copy_rows.hpp>
#include <segue/graph/fed_tables.hpp>
#include <segue/graph/places.hpp>
#include <segue/kernels/host/source.hpp>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace segue::detail {
namespace {

constexpr std::size_t line_bytes = 64;
/// A few blocks of the widest step fit the first-level cache.
constexpr index_t block_elements = 2048;

Place rows_at(void* data, const Step& step) {
  Place place{data, row_major_strides(step.extents)};
  place.strides[0] = step.width();
  return place;
}

Place block_at(void* data, const Step& step, index_t block_rows) {
  return step.is_by_columns ? by_columns(data, step.extents, block_rows) : rows_at(data, step);
}

bool suits_blocks(const Place& place, const Step& step) {
  return place.strides[0] == 1 || (place.strides[0] != 0 && !step.is_by_columns);
}

/// Whether the lanes of a pack find their elements side by side, or all find the same.
bool loads_whole_packs(const Place& place, const Step& step) {
  return place.strides[step.is_by_columns ? 0 : step.rank - 1] <= 1;
}

/// A column is a whole number of packs. Each has a loop to start, so a block by columns is larger.
index_t rows_in_block(const Step& step) {
  constexpr index_t lanes = 16;
  const index_t width = larger(step.width(), 1);
  return step.is_by_columns ? larger(2 * block_elements / width / lanes, 1) * lanes : block_elements / width;
}

/// Whether a step has wide rows in memory, one after another.
bool is_stream(const Step& step) {
  return step.is_stored && !step.is_by_columns && step.place.strides[0] == step.width();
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

  index_t rows = outputs.back()->rows();
  for (const Instruction& instruction : instructions_) {
    rows = smaller(rows, rows_in_block(*instruction.step));
    work_ += instruction.step->width() * instruction.step->cost;
    if (is_stream(*instruction.step)) streams_.push_back(instruction.step);
    for (const int input : instruction.inputs) {
      // A product packs its rows itself, from any layout.
      if (input < 0 || instruction.step->kernels.lower != nullptr) continue;
      Instruction& read = instructions_[static_cast<std::size_t>(input)];
      read.elements_read += (instruction.step->kernels.view != nullptr ? instruction : read).step->width();
    }
  }
  block_rows_ = std::clamp<index_t>(rows, 1, source_block);
  assign_buffers();
}

/// A buffer is used again after the last instruction that reads it, so that few are in the cache at once. A view
/// reads its input for as long as it is read itself.
void BlockProgram::assign_buffers() {
  std::vector<int> readers(instructions_.size());
  for (int number = 0; const std::size_t output : outputs_) {
    instructions_[output].output = number++;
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
  const auto release_inputs = [&](const auto& self, const Instruction& reader) -> void {
    for (const int input : reader.inputs) {
      const auto number = static_cast<std::size_t>(input);
      if (input < 0 || --readers[number] > 0) continue;
      const Instruction& read = instructions_[number];
      idle.emplace(bytes_of(read), read.buffer_offset);
      if (read.step->kernels.view != nullptr) self(self, read);
    }
  };
  for (Instruction& instruction : instructions_) {
    const auto found = idle.find(bytes_of(instruction));
    instruction.buffer_offset = found != idle.end()
                                    ? idle.extract(found).mapped()
                                    : std::exchange(buffer_bytes_, buffer_bytes_ + bytes_of(instruction));
    if (instruction.step->kernels.view == nullptr) release_inputs(release_inputs, instruction);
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
    workspace.own_places.push_back(block_at(buffers + instruction.buffer_offset, *instruction.step, block_rows_));
  workspace.places = workspace.own_places;
  workspace.targets.resize(outputs_.size());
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

void BlockProgram::compute(const RowBlock& rows, Workspace& workspace) const {
  for_each_block(0, rows.count, block_rows_, [&](index_t done, index_t count) {
    compute_block({rows.first + done, count, rows.order}, done, workspace);
  });
}

/// Each instruction asks for a part of the next block of the stored inputs, so that it arrives while this one is
/// computed. A processor's own prefetcher stops at the end of each page, and rests while other steps run.
void BlockProgram::fetch_ahead(const RowBlock& rows, std::size_t number) const {
  const auto block_rows = static_cast<std::size_t>(rows.count);
  for (const Step* step : streams_) {
    if (rows.first + 2 * rows.count > step->rows()) continue;
    const std::size_t row_bytes = static_cast<std::size_t>(step->width()) * step->element_bytes;
    const std::size_t part = (block_rows * row_bytes / line_bytes / instructions_.size() + 1) * line_bytes;
    const auto* const next =
        static_cast<const std::byte*>(step->place.data) + static_cast<std::size_t>(rows.first + rows.count) * row_bytes;
    for (std::size_t at = number * part; at < std::min((number + 1) * part, block_rows * row_bytes); at += line_bytes)
      __builtin_prefetch(next + at, 0, 2);
  }
}

/// `done` is the number of rows that the targets have already been given.
void BlockProgram::compute_block(const RowBlock& rows, index_t done, Workspace& workspace) const {
  BlockInputs inputs{workspace.inputs.data()};
  for (std::size_t number = 0; const Instruction& instruction : instructions_) {
    const Step& step = *instruction.step;
    if (rows.order == nullptr) fetch_ahead(rows, number);
    Place& place = workspace.places[number];
    const bool may_view = !step.is_stored && step.kernels.view != nullptr && instruction.output < 0;
    const auto view = may_view ? step.kernels.view(step.node.get(), *inputs.inputs->place) : std::nullopt;
    if (view && loads_whole_packs(*view, step)) {
      place = *view;
    } else if (!step.is_stored) {
      place = workspace.own_places[number];
      if (instruction.output >= 0) {
        const Place& target = workspace.targets[static_cast<std::size_t>(instruction.output)];
        if (suits_blocks(target, step)) place = from_row(target, done, step);
      }
      Index<max_rank> extents = step.extents;
      extents[0] = rows.count;
      step.kernels.run_block((step.kernels.lower != nullptr ? step.evaluator : step.node).get(), extents, rows, place,
                             inputs);
    } else if (step.place.strides[0] == 0 || (rows.order == nullptr && (suits_blocks(step.place, step) ||
                                                                        instruction.elements_read < step.width()))) {
      place = from_row(step.place, rows.first, step);
    } else {
      copy_rows(step, rows, step.place, place = workspace.own_places[number]);
    }
    inputs.inputs += instruction.inputs.size();
    ++number;
  }
  for (std::size_t i = 0; const std::size_t output : outputs_) {
    const Step& step = *instructions_[output].step;
    const Place to = from_row(workspace.targets[i++], done, step);
    if (workspace.places[output].data != to.data)
      copy_rows(step, {0, rows.count, nullptr}, workspace.places[output], to);
  }
}

void BlockProgram::store(HostCall& call, const std::vector<Step*>& steps) {
  std::vector<Step*> outputs;
  std::vector<const Ending*> endings;
  std::vector<index_t> row_bytes;
  const bool has_ids = steps.back()->groups.ids != nullptr;
  Grouping grouping;
  for (Step* step : steps) {
    const Step& output = *outputs.emplace_back(step->ends_pass() ? step->inputs.front().step : step);
    if (!step->ends_pass()) continue;
    Ending& ending = step->kernels.end_pass(call, step->node.get(), grouping, step->place.data);
    ending.buffer = endings.size();
    ending.entries_per_position = has_ids ? 1 : output.width();
    endings.push_back(&ending);
    row_bytes.push_back(output.width() * static_cast<index_t>(output.element_bytes));
  }
  const BlockProgram program(outputs);
  if (!has_ids) grouping = {.segments = 1, .entries = outputs.back()->rows(), .length = outputs.back()->rows()};
  if (endings.empty() && (grouping.entries == 0 || program.work_ == 0)) return;

  const auto produce = [&](const Range& positions, void* const* buffers) -> const void* {
    Workspace workspace = program.borrow_workspace();
    for (std::size_t i = 0, buffer = 0; i < steps.size(); ++i) {
      workspace.targets[i] = !steps[i]->ends_pass() ? from_row(steps[i]->place, positions.first, *steps[i])
                                                    : rows_at(buffers[buffer++], *outputs[i]);
    }
    program.compute({positions.first, positions.count, grouping.order}, workspace);
    program.give_back(std::move(workspace));
    return endings.empty() ? nullptr : buffers[0];
  };
  Pass{grouping, program.work_, endings, produce, row_bytes, has_ids ? block_entries : program.block_rows_}.run(
      call, {steps.back()->name, endings.size() > 1 ? "steps of a graph, and several reductions in one pass"
                                                    : "steps of a graph, a block of rows at a time"});
}

void BlockProgram::store_by_tables(HostCall& call, const std::vector<Step*>& steps, const Split& chunks) {
  std::vector<Step*> outputs;
  std::vector<std::unique_ptr<FedTables>> tables;
  for (Step* step : steps) {
    const bool is_fed = step->table_chunks.has_value();
    outputs.push_back(is_fed ? step->inputs.front().step : step);
    tables.push_back(is_fed ? step->kernels.open_tables(call, step->node.get(), step->place.data) : nullptr);
  }
  const BlockProgram program(outputs);
  const index_t part_rows = program.block_rows_;
  const auto fill_chunk = [&](index_t chunk, int /*worker*/) {
    Workspace workspace = program.borrow_workspace();
    std::vector<std::vector<std::byte>> buffers(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (tables[i])
        buffers[i].resize(static_cast<std::size_t>(part_rows * outputs[i]->width()) * outputs[i]->element_bytes);
    }
    for_each_block(chunks[chunk].first, chunks[chunk].end(), part_rows, [&](index_t first, index_t count) {
      for (std::size_t i = 0; i < steps.size(); ++i) {
        workspace.targets[i] =
            tables[i] ? rows_at(buffers[i].data(), *outputs[i]) : from_row(steps[i]->place, first, *steps[i]);
      }
      program.compute({first, count, nullptr}, workspace);
      for (std::size_t i = 0; i < steps.size(); ++i) {
        if (tables[i]) tables[i]->take(chunk, {first, count}, buffers[i].data());
      }
    });
    program.give_back(std::move(workspace));
  };
  call.run_tasks({steps.back()->name, "steps of a graph, and several reductions into private tables"}, chunks.parts(),
                 fill_chunk);
  for (const auto& filled : tables) {
    if (filled) filled->write_result();
  }
}

void BlockProgram::read(IndexPointer order, index_t first, index_t count, void* to) const {
  if (count == 0) return;
  const Step& step = *instructions_[outputs_.front()].step;
  const index_t width = step.width();
  const auto bytes = static_cast<index_t>(step.element_bytes);
  if (step.is_stored && width > max_block_width) return copy_wide_rows(step, order, first, count, to);

  Workspace workspace = borrow_workspace();
  const RowBlock rows{first / width, ceil_div(first + count, width) - first / width, order};
  const bool has_whole_rows = rows.count * width == count;
  if (!has_whole_rows) workspace.whole_rows.resize(static_cast<std::size_t>(rows.count * width * bytes));
  workspace.targets.front() = rows_at(has_whole_rows ? to : workspace.whole_rows.data(), step);
  compute(rows, workspace);
  if (!has_whole_rows)
    std::memcpy(to, workspace.whole_rows.data() + first % width * bytes, static_cast<std::size_t>(count * bytes));
  give_back(std::move(workspace));
}

}  // namespace segue::detail
