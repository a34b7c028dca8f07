#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <segue/core/footprint.hpp>
#include <span>

namespace segue::detail {
namespace {

/// Any number of strides from 0 to `most`.
struct Strides {
  index_t bytes;
  index_t most;
};

/// The axes of up to two tensors, from the longest stride to the shortest. Those of extent 1 are left out.
class Axes {
 public:
  Axes(std::initializer_list<Footprint> footprints) {
    for (const Footprint& footprint : footprints) {
      for (std::size_t axis = 0; axis < footprint.extents.size(); ++axis) {
        if (footprint.extents[axis] > 1)
          items_.at(count_++) = {footprint.strides[axis] * static_cast<index_t>(footprint.element_bytes),
                                 footprint.extents[axis] - 1};
      }
    }
    std::ranges::sort(all(), std::greater{}, &Strides::bytes);
  }

  std::span<Strides> all() { return std::span(items_).first(count_); }

 private:
  std::array<Strides, std::size_t{2} * max_rank> items_{};
  std::size_t count_ = 0;
};

index_t reach_of(std::span<const Strides> axes) {
  return std::transform_reduce(axes.begin(), axes.end(), index_t{0}, std::plus{},
                               [](const Strides& axis) { return axis.bytes * axis.most; });
}

/// Whether some strides along each axis add up to `distance`. Where each stride is longer than all the later ones
/// together, as in any subview, there is one choice to try for each axis.
bool can_go(std::span<const Strides> axes, index_t distance) {
  if (distance <= 0 || distance > reach_of(axes)) return distance == 0;
  index_t unit = 0;
  for (const Strides& axis : axes) unit = std::gcd(unit, axis.bytes);
  if (distance % unit != 0) return false;

  Strides first{axes.front().bytes, 0};
  for (; !axes.empty() && axes.front().bytes == first.bytes; axes = axes.subspan(1)) first.most += axes.front().most;
  const index_t fewest = ceil_div(larger(distance - reach_of(axes), 0), first.bytes);
  for (index_t count = fewest; count <= smaller(first.most, distance / first.bytes); ++count) {
    if (can_go(axes, distance - count * first.bytes)) return true;
  }
  return false;
}

bool has_no_memory(const Footprint& footprint) {
  return footprint.data == nullptr || std::ranges::count(footprint.extents, 0) > 0;
}

/// The bytes from the start of `a` to the last byte of `b`.
index_t distance_to_end(const Footprint& a, const Footprint& b) {
  index_t span = 1;
  for (std::size_t axis = 0; axis < b.extents.size(); ++axis) span += (b.extents[axis] - 1) * b.strides[axis];
  const auto gap = reinterpret_cast<std::uintptr_t>(b.data) - reinterpret_cast<std::uintptr_t>(a.data);
  return static_cast<index_t>(gap) + span * static_cast<index_t>(b.element_bytes) - 1;
}

}  // namespace

bool may_overlap(const Footprint& a, const Footprint& b) {
  return !has_no_memory(a) && !has_no_memory(b) && distance_to_end(a, b) >= 0 && distance_to_end(b, a) >= 0;
}

bool overlap(const Footprint& a, const Footprint& b) {
  if (!may_overlap(a, b)) return false;
  // A common byte lies some strides on from the start of `a`, and some strides back from the end of `b`.
  Axes axes{a, b};
  for (index_t within = 0; within < static_cast<index_t>(a.element_bytes + b.element_bytes) - 1; ++within) {
    if (can_go(axes.all(), distance_to_end(a, b) - within)) return true;
  }
  return false;
}

bool overlaps_itself(const Footprint& footprint) {
  if (has_no_memory(footprint)) return false;
  // On the first axis where two coordinates differ, one is ahead. On each later axis it may be ahead or behind.
  Axes axes{footprint};
  for (std::span<Strides> rest = axes.all(); !rest.empty(); rest = rest.subspan(1)) {
    const index_t distance = reach_of(rest.subspan(1)) - rest.front().bytes;
    if (distance < 0) continue;
    std::array<Strides, max_rank> differences{{{rest.front().bytes, rest.front().most - 1}}};
    for (std::size_t k = 1; k < rest.size(); ++k) differences.at(k) = {rest[k].bytes, 2 * rest[k].most};
    if (can_go(std::span(differences).first(rest.size()), distance)) return true;
  }
  return false;
}

bool coincide(const Footprint& a, const Footprint& b) {
  return a.data == b.data && a.element_bytes == b.element_bytes && std::ranges::equal(a.extents, b.extents) &&
         std::ranges::equal(a.strides, b.strides);
}

}  // namespace segue::detail
