#include <segue/graph/tape.hpp>

namespace segue::detail {

void Tape::record(VertexId vertex, bool is_variable, const Owner& small, PullBack pull_back) {
  if (recorded_.insert(vertex).second) entries_.push_back({vertex, small, pull_back});
  if (is_variable) variables_.insert(vertex);
}

void Tape::sweep(const void* builder) {
  for (; !entries_.empty(); entries_.pop_back()) {
    const Entry& last = entries_.back();
    const Vertex total = upstream(last.vertex);
    if (total.step != nullptr) last.pull_back(builder, last.small.get(), total);
  }
}

}  // namespace segue::detail
