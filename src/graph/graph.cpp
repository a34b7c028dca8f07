#include <algorithm>
#include <segue/graph/block_program.hpp>
#include <segue/graph/graph.hpp>
#include <utility>

namespace segue::detail {
namespace {

index_t bytes_of(const Step& step) {
  return static_cast<index_t>(checked_bytes(step.name, step.extents, step.element_bytes));
}

bool have_one_layout(const Step& a, const Step& b) {
  return a.rank == b.rank && a.element_bytes == b.element_bytes && std::ranges::equal(a.extents.items, b.extents.items);
}

}  // namespace

void Graph::build(FunctionRef<void()> add_steps) { add_steps(); }

const Vertex* Graph::find(const void* identity, const void* tape) const {
  return made_.contains({identity, nullptr, tape}) ? &vertices_.at(identity) : nullptr;
}

Vertex Graph::enter(const Owner& identity, const void* tape, const Owner& small, const void* small_identity,
                    MakeStep make_step) {
  if (!vertices_.contains(identity.get()))
    vertices_.emplace(identity.get(), Vertex{&make_step(*this, call_, small), identity.get()});
  remember({identity.get(), nullptr, tape}, identity, small);
  return vertices_[small_identity] = vertices_.at(identity.get());
}

const void* Graph::recall(const Key& key) const {
  const auto found = made_.find(key);
  return found == made_.end() ? nullptr : found->second.get();
}

const void* Graph::remember(const Key& key, const Owner& identity, const Owner& made) {
  identities_.push_back(identity);
  return made_.try_emplace(key, made).first->second.get();
}

void Graph::demand(Step& step) {
  if (step.users_++ > 0) return;
  if (step.is_total()) totals_.push_back(&step);
  for (const Step::Input& input : step.inputs) demand(*input.step);
  if (step.is_callback) callbacks_.push_back(&step);
}

void Graph::run_callbacks() {
  for (Step* callback : callbacks_) {
    store(*callback);
    call_->forget();
    for (const auto& step : steps_) step->is_prepared_ = false;
  }
}

void Graph::store(Step& step, std::optional<void*> memory) {
  if (step.is_stored) return;
  Step* const overwritten = input_to_overwrite(step);
  if (overwritten != nullptr) {
    prepare(*overwritten);
    give_memory(step, memory);
    store(*overwritten, step.place.data);
  }
  prepare(step);
  if (overwritten == nullptr) give_memory(step, memory);
  if (!step.runs_in_blocks() && !step.is_total()) {
    step.run(step.place.data);
    return finish(step);
  }
  std::vector<Step*> wanted = step.is_total() ? totals_ready_beside(step) : std::vector<Step*>{};
  for (Step* other : wanted) give_memory(*other, {});
  wanted.push_back(&step);
  std::vector<Step*> outputs = worth_keeping(wanted);
  std::erase_if(outputs, [&](const Step* kept) { return std::ranges::count(wanted, kept) > 0; });
  for (Step* kept : outputs) keep(*kept);
  outputs.insert(outputs.end(), wanted.begin(), wanted.end());
  BlockProgram(outputs).store(static_cast<HostCall&>(*call_));
  for (Step* output : outputs) finish(*output);
}

/// An input with kernels of its own that only this step reads, element for element. It can be put where the step will
/// be, as one of two scatters is that are added.
Step* Graph::input_to_overwrite(const Step& step) {
  if (!step.is_elementwise) return nullptr;
  for (const Step::Input& input : step.inputs) {
    Step& other = *input.step;
    if (!other.is_stored && !other.runs_in_blocks() && !other.is_pinned && other.users_ == 1 &&
        have_one_layout(step, other))
      return &other;
  }
  return nullptr;
}

/// The other totals over as many rows that wait for no kernel of note. They are prepared, to be taken in the same pass.
std::vector<Step*> Graph::totals_ready_beside(const Step& total) {
  std::unordered_map<const Step*, bool> known;
  const auto is_at_hand = [&](const auto& self, const Step& step) -> bool {
    if (step.is_stored || !step.runs_in_blocks()) return step.is_stored;
    if (const auto found = known.find(&step); found != known.end()) return found->second;
    const bool are_inputs =
        std::ranges::all_of(step.inputs, [&](const Step::Input& input) { return self(self, *input.step); });
    return known[&step] = are_inputs;
  };
  std::vector<Step*> ready;
  for (Step* other : totals_) {
    if (other != &total && !other->is_stored && other->users_ > 0 && rows_read_by(*other) == rows_read_by(total) &&
        is_at_hand(is_at_hand, *other->inputs.front().step)) {
      ready.push_back(other);
    }
  }
  for (Step* other : ready) prepare(*other);
  return ready;
}

void Graph::read_in_blocks(Step& step, FunctionRef<void(ReadInOrder)> use) {
  if (!step.runs_in_blocks() || step.width() > max_block_width) store(step);
  if (!step.is_stored) {
    prepare(step);
    // These get a kernel of their own, since the reader may skip rows, or read them twice.
    const std::vector<Step*> kept = worth_keeping({&step});
    for (Step* output : kept) keep(*output);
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

/// Of the steps that are computed along with those `wanted`, those that a later kernel needs too and that cost too much
/// to compute again. So no kernel repeats more than a bounded amount of work for each of its inputs.
std::vector<Step*> Graph::worth_keeping(const std::vector<Step*>& wanted) {
  constexpr index_t max_repeated_cost = 24;
  struct Account {
    int uses = 0;
    index_t cost = 1;
  };
  const std::vector<Step*> steps = unstored_steps(wanted);
  std::unordered_map<const Step*, Account> accounts;
  for (const Step* step : wanted) accounts[step].uses = 1;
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

/// Gives memory to a step that other blocks will read, in the layout of its own.
void Graph::keep(Step& step) {
  give_memory(step, {});
  if (step.is_by_columns() && step.rows() > 1 && step.width() > 1) step.place.strides = {1, step.rows()};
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
