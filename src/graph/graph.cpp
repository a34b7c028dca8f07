#include <algorithm>
#include <segue/graph/block_program.hpp>
#include <segue/graph/graph.hpp>
#include <utility>

namespace segue::detail {
namespace {

index_t bytes_of(const Step& step) {
  return static_cast<index_t>(checked_bytes(step.name, step.extents, step.element_bytes));
}

}  // namespace

const Vertex* Graph::find(const void* identity) const {
  const auto found = vertices_.find(identity);
  return found == vertices_.end() ? nullptr : &found->second;
}

void Graph::bind(const Owner& identity, const Vertex& vertex) {
  if (vertices_.try_emplace(identity.get(), vertex).second) identities_.push_back(identity);
}

const void* Graph::recall(const Key& key) const {
  const auto found = made_.find(key);
  return found == made_.end() ? nullptr : found->second.get();
}

const void* Graph::remember(const Key& key, const Owner& identity, Owner made) {
  identities_.push_back(identity);
  return made_.try_emplace(key, std::move(made)).first->second.get();
}

void Graph::demand(Step& step) {
  if (step.users_++ > 0) return;
  for (const Step::Input& input : step.inputs) demand(*input.step);
}

void Graph::store(Step& step, std::optional<void*> memory) {
  if (step.is_stored) return;
  prepare(step);
  if (!step.runs_in_blocks()) {
    give_memory(step, memory);
    step.run(step.place.data);
    return finish(step);
  }
  std::vector<Step*> outputs = worth_keeping(step);
  std::erase(outputs, &step);
  for (Step* kept : outputs) give_memory(*kept, {});
  give_memory(step, memory);
  outputs.push_back(&step);
  BlockProgram(outputs).store(static_cast<HostCall&>(*call_));
  for (Step* output : outputs) finish(*output);
}

void Graph::read_in_blocks(Step& step, FunctionRef<void(ReadInOrder)> use) {
  if (!step.runs_in_blocks() || step.width() > max_block_width) store(step);
  if (!step.is_stored) {
    prepare(step);
    // These get a kernel of their own, since the reader may skip rows, or read them twice.
    const std::vector<Step*> kept = worth_keeping(step);
    for (Step* output : kept) give_memory(*output, {});
    if (!kept.empty()) BlockProgram(kept).store(static_cast<HostCall&>(*call_));
    for (Step* output : kept) finish(*output);
  }
  const BlockProgram program({&step});
  use([&](const index_t* order, index_t first, index_t count, void* to) { program.read(order, first, count, to); });
}

/// Stores all that a step cannot compute a block at a time along with itself.
void Graph::prepare(Step& step) {
  if (step.is_stored || std::exchange(step.is_prepared_, true)) return;
  for (const Step::Input& input : step.inputs) {
    if (input.is_read_in_blocks && input.step->runs_in_blocks()) {
      prepare(*input.step);
    } else {
      store(*input.step);
    }
  }
  step.prepare();
}

/// Of the steps that are computed along with `last`, those that a later kernel needs too and that cost too much to
/// compute again. So no kernel repeats more than a bounded amount of work for each of its inputs.
std::vector<Step*> Graph::worth_keeping(Step& last) {
  constexpr index_t max_repeated_cost = 24;
  struct Account {
    int uses = 0;
    index_t cost = 1;
  };
  const std::vector<Step*> steps = unstored_steps({&last});
  std::unordered_map<const Step*, Account> accounts{{&last, {1}}};
  for (const Step* step : steps) {
    for (const Step::Input& input : step->inputs) ++accounts[input.step].uses;
  }
  std::vector<Step*> kept;
  for (Step* step : steps) {
    index_t cost = step->cost;
    for (const Step::Input& input : step->inputs) cost += input.is_read_in_blocks ? accounts[input.step].cost : 0;
    const bool is_kept = cost > max_repeated_cost && step->users_ > accounts[step].uses;
    if (is_kept) kept.push_back(step);
    accounts[step].cost = is_kept ? 1 : smaller(cost, max_repeated_cost + 1);
  }
  return kept;
}

void Graph::give_memory(Step& step, std::optional<void*> memory) {
  if (!memory) {
    const auto idle = idle_.find(bytes_of(step));
    step.memory_ =
        idle != idle_.end() ? std::move(idle_.extract(idle).mapped()) : call_->scratch<char>(step.name, bytes_of(step));
  }
  step.is_pinned = step.is_pinned || memory.has_value();
  step.place = {memory.value_or(step.memory_.data), row_major_strides(step.extents)};
}

void Graph::finish(Step& step) {
  step.is_stored = true;
  for (const Step::Input& input : step.inputs) release(*input.step);
}

void Graph::release(Step& step) {
  if (--step.users_ > 0) return;
  if (!step.is_stored) {
    for (const Step::Input& input : step.inputs) release(*input.step);
  } else if (!step.is_given && !step.is_pinned) {
    idle_.emplace(bytes_of(step), std::move(step.memory_));
  }
}

}  // namespace segue::detail
