// The part of a graph that runs in a fixed order, before anything is asked for: the turns of loops, and users' rules.

#include <algorithm>
#include <segue/graph/graph.hpp>
#include <utility>

namespace segue::detail {

void Graph::hand_over(std::span<const Vertex> state, std::span<const Owner> tokens) {
  for (std::size_t i = 0; i < state.size(); ++i) vertex_of(tokens[i]) = state[i];
}

Vertex Graph::handed_to(const Owner& token) {
  const Vertex state = vertex_of(token);
  if (state.step == nullptr)
    throw_error("iterate", "the state that a step is given has no value outside the result of iterate");
  return state;
}

void Graph::carry(Step& value, index_t number) {
  if (turns_.empty() || turns_.back().number != number) turns_.push_back({number, 0, {}});
  turns_.back().end = steps_.size();
  turns_.back().carried.push_back(&value);
}

void Graph::start() {
  const std::size_t remembered = call_->remembered();
  std::size_t first = 0;
  for (const Turn& turn : turns_) {
    const auto steps = std::span(steps_).first(turn.end).subspan(std::exchange(first, turn.end));
    open_turn(steps);
    close_turn(steps, turn);
    if (!call_->forget_unused(remembered)) continue;
    unprepare();
    for (Step* step : long_retired_) take_memory(*step);
    long_retired_ = std::exchange(retired_, {});
  }
  open_turn(std::span(steps_).subspan(first));
}

void Graph::open_turn(std::span<Step* const> steps) {
  reductions_.clear();
  for (Step* step : steps) {
    if (step->users_ > 0 && step->may_join_others()) reductions_.push_back(step);
  }
  for (Step* step : steps) {
    if (step->users_ == 0 || !step->is_callback) continue;
    store(*step);
    call_->forget();
    unprepare();
  }
}

/// What has kernels of its own gains nothing by waiting. Other steps may wait for a later turn to read them in
/// blocks, but not for long, as a sum over all the turns would.
void Graph::close_turn(std::span<Step* const> steps, const Turn& turn) {
  constexpr int max_lag = 8;
  for (Step* step : steps) {
    step->turn_ = &turn;
    for (const Step::Input& input : step->inputs) {
      const Step& read = *input.step;
      if (!read.is_stored) step->lag_ = std::max(step->lag_, read.lag_ + (read.turn_ == &turn ? 0 : 1));
    }
  }
  for (Step* step : turn.carried) {
    if (step->users_ > 0) store(*step);
  }
  for (Step* step : steps) {
    if (step->users_ > 0 && (!step->runs_in_blocks() || step->lag_ >= max_lag)) store(*step);
  }
}

void Graph::unprepare() {
  for (Step* step : std::exchange(prepared_, {})) step->is_prepared_ = false;
}

}  // namespace segue::detail
