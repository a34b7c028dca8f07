#pragma once

// Reads a size that was left out from the ids, while the expression is built.

#include <segue/ops/dense.hpp>
#include <segue/ops/sizes.hpp>
#include <segue/run/transfer.hpp>

namespace segue::detail::inline SEGUE_TARGET {

/// Stands for an instance where the caller can give none.
struct AnyInstance {};

/// The instance that reads ids at once, where the caller can name none.
template <class Ids>
DefaultSpaceFor<Ids> reader_of(const char* operation) {
  using Default = DefaultSpaceFor<Ids>;
  auto reader = default_instance<Default>(operation);
  // A kernel on any instance may still be writing the ids.
  if constexpr (is_device<Default> || is_asynchronous<Default>) fence_queues();
  return reader;
}

/// One more than the last id if `IsLast`, or else than the largest. 0 if that is negative or there are none.
template <bool IsLast, class Space, class Ids>
index_t size_from_ids(const Space& given, const Ids& ids) {
  const auto instance = settled(given);
  if (ids.size() == 0) return 0;
  index_t id = 0;
  if constexpr (IsLast) {
    run_call(instance, [&](auto& call) {
      const auto evaluator = lower(call, untangled(call, ids));
      const Buffer<index_t> last = call.template scratch<index_t>("last_id", 1);
      for_each(
          call, {"last_id", "reads a size from the ids"}, 1,
          CopyIndices<std::remove_const_t<decltype(evaluator)>>{{evaluator, ids.extents()}, ids.size() - 1, last.data});
      id = read_back(call, last.data);
    });
  } else {
    id = segue::item(instance, segue::max(cast_node<index_t>(ids)));
  }
  return offsets_for(larger(id, -1));
}

template <bool IsLast, class Space, class Ids, class... Rest>
auto size_or_inferred(const Space& instance, const char* operation, const Ids& ids, const Rest&... rest) {
  if constexpr (has_size<Rest...>) {
    return given_size(operation, rest...);
  } else if constexpr (std::is_same_v<Space, AnyInstance>) {
    const ProfilingRegion region(operation);
    return size_from_ids<IsLast>(reader_of<Ids>(operation), ids);
  } else {
    return size_from_ids<IsLast>(instance, ids);
  }
}

/// The ids as a lazy expression reads them, which may be after they have changed.
template <BadIndex Policy, class... Rest, class Ids>
auto still_below([[maybe_unused]] const char* operation, [[maybe_unused]] const char* argument, const Ids& ids,
                 [[maybe_unused]] index_t size) {
  if constexpr (Policy == BadIndex::skip && !has_size<Rest...>) {
    return make_node<element_t<Ids>>(operation, op::BelowOmittedSize{size, argument}, ids.shape(), ids);
  } else {
    return ids;
  }
}

/// How sorted ids group their entries, and the extent that gives the result.
template <class Space, class Ids, class... Rest>
auto by_sorted_ids(const Space& instance, const char* operation, const Ids& ids, const Rest&... rest) {
  constexpr BadIndex policy = bad_index_policy<BadIndex::error, Rest...>;
  const auto extent = size_or_inferred < policy != BadIndex::skip > (instance, operation, ids, rest...);
  return std::pair(op::BySortedIds<policy>{extent, !has_size<Rest...>}, extent);
}

}  // namespace segue::detail::inline SEGUE_TARGET
