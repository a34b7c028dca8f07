#include <segue/graph/tape.hpp>
#include <utility>

namespace segue::detail {

void Tape::record(const void* vertex, PullBack pull_back) {
  recorded_.insert(vertex);
  entries_.emplace_back(vertex, std::move(pull_back));
}

void Tape::sweep() {
  for (; !entries_.empty(); entries_.pop_back()) {
    const Vertex total = upstream(entries_.back().first);
    if (total.step != nullptr) entries_.back().second(total);
  }
}

}  // namespace segue::detail
