#include <cstdint>
#include <segue/graph/node_table.hpp>

namespace segue::detail {

std::size_t NodeTable::Hash::operator()(const NodeOnTape& key) const noexcept {
  // About the distance from one node to the next.
  constexpr std::uintptr_t spacing = 128;
  return (reinterpret_cast<std::uintptr_t>(key.first) + reinterpret_cast<std::uintptr_t>(key.second)) / spacing;
}

Vertex& NodeTable::vertex_of(const Owner& node) { return entries_[{node.get(), nullptr}].vertex; }

const void* NodeTable::find(const Key& key, const char* type) const {
  const auto found = entries_.find({key.node.get(), key.tape});
  for (const Memo* memo = found != entries_.end() ? found->second.latest : nullptr; memo != nullptr;
       memo = memo->earlier) {
    if (memo->made == key.made && memo->type == type) return memo->value.get();
  }
  return nullptr;
}

const Owner& NodeTable::keep(const Key& key, const char* type, Owner value) {
  const Memo*& latest = entries_[{key.node.get(), key.tape}].latest;
  memos_.push_back({key.made, type, key.node, std::move(value), latest});
  latest = &memos_.back();
  return latest->value;
}

}  // namespace segue::detail
