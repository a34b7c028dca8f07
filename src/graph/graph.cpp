#include <algorithm>
#include <segue/graph/block_program.hpp>
#include <segue/graph/graph.hpp>
#include <segue/graph/places.hpp>
#include <unordered_map>
#include <utility>

namespace segue::detail {
namespace {

index_t bytes_of(const Step& step) {
  return static_cast<index_t>(checked_bytes(step.name, step.extents, step.element_bytes));
}

bool have_one_layout(const Step& a, const Step& b) {
  return a.rank == b.rank && a.element_bytes == b.element_bytes && std::ranges::equal(a.extents.items, b.extents.items);
}

const Step& data_of(const Step& reduction) { return *reduction.inputs.front().step; }

bool may_share_pass(const Step& a, const Step& b) {
  if (a.groups.type != b.groups.type || a.table_chunks != b.table_chunks || data_of(a).rows() != data_of(b).rows())
    return false;
  const auto fits = [](const Step& step) {
    return product(step.extents) > 0 && data_of(step).width() <= max_block_width;
  };
  return a.groups.ids == nullptr || (a.groups.segments == b.groups.segments && fits(a) && fits(b) &&
                                     a.groups.are_same(a.groups.ids, b.groups.ids));
}

}  // namespace

Step& Graph::add(const Step::Value& value, const Owner& node, std::vector<Step::Input> inputs,
                 const Step::Kernels& kernels) {
  if (value.is_heavy) heavy_rows_.insert(value.extents.front());
  Step* another = nullptr;
  // A second derivative makes each slope of the first again.
  Step*& step = value.transcendental != nullptr ? functions_[{value.transcendental, inputs.front().step}] : another;
  if (step == nullptr)
    step = steps_.emplace_back(&all_steps_.emplace_back(*this, value, node, std::move(inputs), kernels));
  return *step;
}

Step& Graph::add_given(const Step::Value& value, const Owner& owner, const void* data, Extents strides) {
  Step& step = add(value, owner, {}, {});
  step.is_stored = step.is_given = true;
  step.place.data = const_cast<void*>(data);
  std::ranges::copy(strides, step.place.strides.items);
  return step;
}

void Graph::build(FunctionRef<void()> add_steps) { add_steps(); }

Vertex Graph::enter(const Owner& node, const Owner& small, const Owner& small_identity, MakeStep make_step) {
  Vertex& vertex = vertex_of(node);
  if (vertex.step == nullptr) vertex = {&make_step(*this, call_, small), static_cast<VertexId>(++vertex_count_)};
  return vertex_of(small_identity) = vertex;
}

void Graph::demand(Step& step) {
  for (std::vector<Step*> waiting{&step}; !waiting.empty();) {
    Step& next = *waiting.back();
    waiting.pop_back();
    if (next.users_++ > 0) continue;
    for (const Step::Input& input : next.inputs) waiting.push_back(input.step);
  }
}

void Graph::store(Step& step, std::optional<void*> memory) {
  if (step.is_stored) return;
  if (Step* const renamed = input_to_rename(step)) {
    prepare(*renamed);
    give_memory(step, memory);
    store(*renamed, step.place.data);
    return finish(step);
  }
  Step* const overwritten = input_to_overwrite(step);
  if (overwritten != nullptr) {
    prepare(*overwritten);
    give_memory(step, memory);
    store(*overwritten, step.place.data);
  }
  prepare(step);
  if (overwritten == nullptr) give_memory(step, memory);
  std::vector<Step*> wanted = step.may_join_others() ? ready_beside(step) : std::vector<Step*>{};
  if (wanted.empty() && step.kernels.run != nullptr) {
    for (const Step::Input& input : step.inputs) prepare_for_reading(*input.step);
    step.kernels.run(*call_, step.node.get(), step.place.data);
    return finish(step);
  }
  for (Step* other : wanted) give_memory(*other, {});
  wanted.push_back(&step);
  std::vector<Step*> outputs = worth_keeping(wanted);
  std::erase_if(outputs, [&](const Step* kept) { return std::ranges::count(wanted, kept) > 0; });
  for (Step* kept : outputs) keep(*kept);
  // A pass by ids may skip rows, or take them out of order.
  if (step.groups.ids != nullptr) store_in_one_pass(std::exchange(outputs, {}));
  outputs.insert(outputs.end(), wanted.begin(), wanted.end());
  store_in_one_pass(outputs);
}

void Graph::store_in_one_pass(const std::vector<Step*>& steps) {
  if (steps.empty()) return;
  auto& call = static_cast<HostCall&>(*call_);
  if (const std::optional<Split>& chunks = steps.back()->table_chunks) {
    BlockProgram::store_by_tables(call, steps, *chunks);
  } else {
    BlockProgram::store(call, steps);
  }
  for (Step* step : steps) finish(*step);
}

/// The input of a reshape that would store it first, and is alone in reading it. It can be stored as the reshape.
Step* Graph::input_to_rename(const Step& step) {
  if (!step.is_reshape || step.kernels.lower == nullptr) return nullptr;
  Step& input = *step.inputs.front().step;
  return !input.is_stored && !input.is_pinned && input.users_ == 1 ? &input : nullptr;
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

/// The others with the same groups that wait for no kernel of note. They are prepared, to be taken in the same pass.
std::vector<Step*> Graph::ready_beside(Step& reduction) {
  // Several tables crowd the cache, which pays only if it spares storing a value.
  const std::vector<Step*> spared = reduction.table_chunks ? worth_keeping({&reduction}) : std::vector<Step*>{};
  const auto gains = [&](Step* other) {
    if (!reduction.table_chunks) return true;
    const std::vector<Step*> steps = unstored_steps({other->inputs.front().step});
    return std::ranges::find_first_of(steps, spared) != steps.end();
  };
  std::unordered_map<const Step*, bool> known;
  const auto is_at_hand = [&](const auto& self, const Step& step) -> bool {
    if (step.is_stored || !step.runs_in_blocks()) return step.is_stored;
    if (const auto found = known.find(&step); found != known.end()) return found->second;
    const bool are_inputs =
        std::ranges::all_of(step.inputs, [&](const Step::Input& input) { return self(self, *input.step); });
    return known[&step] = are_inputs;
  };
  std::vector<Step*> ready;
  for (Step* other : reductions_) {
    if (other != &reduction && !other->is_stored && other->users_ > 0 && may_share_pass(reduction, *other) &&
        is_at_hand(is_at_hand, data_of(*other)) && gains(other)) {
      ready.push_back(other);
    }
  }
  for (Step* other : ready) prepare(*other);
  return ready;
}

/// For a step that a stage will read in blocks, with a kernel of its own.
void Graph::prepare_for_reading(Step& step) {
  if (step.width() > max_block_width) store(step);
  if (step.is_stored) return;
  // These get a kernel of their own too, since the stage may skip rows, or read them twice.
  const std::vector<Step*> kept = worth_keeping({&step});
  for (Step* output : kept) keep(*output);
  store_in_one_pass(kept);
}

/// Stores all that a step cannot compute a block at a time along with itself.
void Graph::prepare(Step& step) {
  if (step.is_stored || std::exchange(step.is_prepared_, true)) return;
  prepared_.push_back(&step);
  for (const Step::Input& input : step.inputs) {
    if (input.is_read_in_blocks && input.step->runs_in_blocks() && input_to_rename(*input.step) == nullptr) {
      prepare(*input.step);
    } else {
      store(*input.step);
    }
  }
  if (step.kernels.lower != nullptr) step.evaluator = step.kernels.lower(*call_, step.node.get());
}

/// Of the steps that are computed along with those `wanted`, those that a later kernel needs too and that cost too much
/// to compute again. So no kernel repeats more than a bounded amount of work for each of its inputs.
///
/// Beside a matrix product, whose rows are stored anyway, memory need not be spared. So more is kept there.
std::vector<Step*> Graph::worth_keeping(const std::vector<Step*>& wanted) const {
  constexpr index_t max_repeated_in_narrow_rows = 4;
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
    const bool has_room = heavy_rows_.contains(step->rows());
    const index_t limit =
        has_room && step->width() <= max_narrow_axis ? max_repeated_in_narrow_rows : max_repeated_cost;
    index_t cost = step->cost + (has_room && step->is_transcendental ? max_repeated_cost : 0);
    for (const Step::Input& input : step->inputs) cost += input.is_read_in_blocks ? accounts[input.step].cost : 0;
    const bool is_kept = cost > limit && step->users_ > accounts[step].uses;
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

void Graph::take_memory(Step& step) { idle_.emplace(bytes_of(step), std::move(step.memory_)); }

/// Gives memory to a step that other blocks will read, in the layout of its own.
void Graph::keep(Step& step) {
  give_memory(step, {});
  if (step.is_by_columns && step.rows() > 1 && step.width() > 1)
    step.place = by_columns(step.place.data, step.extents, step.rows());
}

void Graph::finish(Step& step) {
  step.is_stored = true;
  for (const Step::Input& input : step.inputs) release(*input.step);
}

void Graph::release(Step& step) {
  if (--step.users_ > 0) return;
  step.evaluator = {};
  if (!step.is_stored) {
    for (const Step::Input& input : step.inputs) release(*input.step);
  } else if (step.memory_.data != nullptr && step.is_pinned) {
    retired_.push_back(&step);
  } else if (step.memory_.data != nullptr) {
    take_memory(step);
  }
}

}  // namespace segue::detail
