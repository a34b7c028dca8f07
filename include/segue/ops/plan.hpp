#pragma once

#include <segue/ops/operand.hpp>
#include <utility>

namespace segue {
namespace detail {

template <class MemorySpace>
auto plan_ids_node(const Owner& plan) {
  const op::PlanIds<MemorySpace> ids{plan};
  return make_node<index_t>("plan_ids", ids, shape(ids.plan().grouping.entries));
}

/// How many entries a plan has kept. Only one that may have dropped some has to look, and on a device to wait.
template <class MemorySpace>
index_t kept_entries(const Plan& plan) {
  if (!plan.may_drop) return plan.grouping.entries;
  // The plan may be from a deferred call on any instance.
  if constexpr (is_device<Kokkos::DefaultExecutionSpace>) fence_queues();
  if constexpr (Kokkos::SpaceAccessibility<Kokkos::HostSpace, MemorySpace>::accessible) {
    return plan.grouping.kept();
  } else {
    const typename MemorySpace::execution_space instance;
    index_t kept = 0;
    const index_t* const last_offset = plan.grouping.offsets + plan.grouping.segments;
    Kokkos::deep_copy(instance, kept, Kokkos::View<const index_t, MemorySpace, Kokkos::MemoryUnmanaged>(last_offset));
    fence(instance);
    return kept;
  }
}

}  // namespace detail

/// Which entries belong to which segment, checked and analysed once. It is a handle: copies are cheap, and nothing
/// can change it. Every `segment_*` and `sparse_segment_*` takes one in place of `ids[, n]`.
template <class MemorySpace = detail::DefaultMemory>
class Segments {
 public:
  using memory_space = MemorySpace;
  using vector_type = Tensor<const index_t, Shape<dyn>, MemorySpace>;

  /// A plan of no entries and no segments, to be assigned later.
  Segments() = default;

  Segments(detail::Owner plan, vector_type offsets, vector_type counts)
      : plan_(std::move(plan)), offsets_(std::move(offsets)), counts_(std::move(counts)) {}

  /// The segment of each entry, or -1 for a dropped one. Lazy.
  auto ids() const { return detail::plan_ids_node<MemorySpace>(plan_); }
  /// The kept entries, by segment and then in their own order. Lazy.
  auto order() const {
    const detail::op::PlanOrder<MemorySpace> listed{{plan_}};
    return detail::make_node<index_t>("plan_order", listed,
                                      shape(detail::kept_entries<MemorySpace>(listed.ids.plan())));
  }
  /// The number of kept entries in each segment.
  const vector_type& counts() const { return counts_; }
  /// The running sum of the counts, from 0.
  const vector_type& offsets() const { return offsets_; }

  index_t segment_count() const { return counts_.size(); }
  /// Dropped entries included.
  index_t entry_count() const { return ids().size(); }

 private:
  detail::Owner plan_ = detail::Owner::of(detail::Plan{});
  vector_type offsets_;
  vector_type counts_;
};

namespace detail {

template <class X>
inline constexpr bool is_plan = false;
template <class MemorySpace>
inline constexpr bool is_plan<Segments<MemorySpace>> = true;

template <class X>
concept AnyPlan = is_plan<std::remove_cvref_t<X>>;

template <AnyPlan X>
struct Traits<X> {
  using element = index_t;
  using shape = Shape<dyn>;
};

}  // namespace detail
}  // namespace segue
