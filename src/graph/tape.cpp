#include <segue/graph/tape.hpp>

namespace segue::detail {

void Tape::record(VertexId vertex, bool is_variable, const Owner& small, PullBack pull_back) {
  if (recorded_.insert(vertex).second) entries_.push_back({vertex, small, pull_back});
  if (is_variable) variables_.insert(vertex);
}

Parts& Tape::upstream_in_parts(VertexId vertex, AddUp add_up) {
  auto& by_axis = upstreams_in_parts_[vertex];
  for (auto& [known, parts] : by_axis) {
    if (known == add_up) return parts;
  }
  return by_axis.emplace_back(add_up, Parts{}).second;
}

void Tape::sweep(const void* builder) {
  for (; !entries_.empty(); entries_.pop_back()) {
    const Entry& last = entries_.back();
    Vertex total = upstream(last.vertex);
    if (const auto sliced = upstreams_in_parts_.extract(last.vertex)) {
      for (auto& [add_up, parts] : sliced.mapped()) {
        if (total.step != nullptr) parts.list.push_back({total, 0});
        total = add_up(builder, std::move(parts));
      }
    }
    if (total.step != nullptr) last.pull_back(builder, last.small.get(), total);
  }
}

}  // namespace segue::detail
