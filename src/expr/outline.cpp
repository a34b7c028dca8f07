#include <algorithm>
#include <cstdint>
#include <segue/core/error.hpp>
#include <segue/expr/outline.hpp>

namespace segue::detail {
namespace {

struct Addresses {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

Addresses addresses(const Footprint& footprint) {
  if (footprint.data == nullptr || std::ranges::count(footprint.extents, 0) > 0) return {};
  index_t span = 1;
  for (std::size_t axis = 0; axis < footprint.extents.size(); ++axis) {
    span += (footprint.extents[axis] - 1) * footprint.strides[axis];
  }
  const auto begin = reinterpret_cast<std::uintptr_t>(footprint.data);
  return {begin, begin + static_cast<std::size_t>(span) * footprint.element_bytes};
}

bool overlap(const Footprint& a, const Footprint& b) {
  return addresses(a).begin < addresses(b).end && addresses(b).begin < addresses(a).end;
}

bool coincide(const Footprint& a, const Footprint& b) {
  return a.data == b.data && a.element_bytes == b.element_bytes && std::ranges::equal(a.extents, b.extents) &&
         std::ranges::equal(a.strides, b.strides);
}

}  // namespace

int Outline::add(const Item& item) {
  items_.push_back(item);
  return static_cast<int>(items_.size()) - 1;
}

bool Outline::has_stage(const void* identity) const {
  return std::ranges::any_of(items_, [&](const Item& item) { return item.stage == identity; });
}

bool Outline::reads_overwritten(const Footprint& out, const void* fused_stage) const {
  return std::ranges::any_of(items_, [&](const Item& tensor) {
    if (!overlap(tensor.footprint, out)) return false;
    bool reads_own_element = coincide(tensor.footprint, out);
    for (int above = tensor.parent; above != no_parent; above = at(above).parent) {
      if (at(above).stage != nullptr) return at(above).stage == fused_stage;
      reads_own_element = reads_own_element && at(above).is_elementwise;
    }
    return !reads_own_element;
  });
}

std::string Outline::text() const {
  std::string text;
  std::vector<const void*> seen;
  for (const Item& item : items_) {
    for (int above = item.parent; above != no_parent; above = at(above).parent) text += "  ";
    text.append("  ").append(item.operation).append(" ").append(item.element).append(to_text(item.footprint.extents));
    if (item.stage != nullptr && std::ranges::count(seen, item.stage) > 0) text += " (as above)";
    seen.push_back(item.stage);
    text += '\n';
  }
  return text;
}

}  // namespace segue::detail
