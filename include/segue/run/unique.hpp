#pragma once

#include <algorithm>
#include <cstdint>
#include <segue/algorithms/distinct.hpp>
#include <segue/kernels/host/number_keys.hpp>
#include <segue/run/plans.hpp>
#include <segue/run/require.hpp>
#include <type_traits>

namespace segue {

/// What `unique` gives. `gather(values, inverse)` is the keys again.
template <class Key, class S, class MemorySpace>
struct Unique {
  /// Ascending.
  Tensor<Key, Shape<dyn>, MemorySpace> values;
  /// The position of each key in `values`.
  Tensor<index_t, S, MemorySpace> inverse;
};

namespace detail::inline SEGUE_TARGET {

/// A host first tries a hash table. Otherwise it sorts the keys' distances from the lowest, so the time goes by their
/// range and signs need no care.
template <class Space, class Keys>
auto unique_keys(const Space& instance, const Keys& keys) {
  using Key = typename Keys::value_type;
  using Result = Unique<Key, typename Keys::shape_type, typename Space::memory_space>;
  const ProfilingRegion region("unique");
  Result result{{}, new_tensor<decltype(Result::inverse)>(instance, "unique", "segue::unique_inverse", keys.shape())};
  const auto flat = merge_leading<Keys::rank>(keys);
  if constexpr (!is_device<Space>) {
    std::optional<std::vector<index_t>> few;
    run_call(instance, [&](HostCall& call) {
      const auto source = index_source<index_t>(lower(call, untangled(call, flat)), flat.extents());
      few = number_few_keys(call, source.source(), keys.size(), std::is_unsigned_v<Key>, result.inverse.data());
    });
    if (few) {
      result.values =
          new_tensor<decltype(Result::values)>(instance, "unique", "segue::unique_values", shape(few->size()));
      std::ranges::transform(*few, result.values.data(), [](index_t key) { return static_cast<Key>(key); });
      return result;
    }
  }
  const bool is_empty = keys.size() == 0;
  const auto lowest = static_cast<std::uint64_t>(is_empty ? 0 : +segue::item(instance, segue::min(flat)));
  const auto highest = static_cast<std::uint64_t>(is_empty ? 0 : +segue::item(instance, segue::max(flat)));

  run_call(instance, [&](auto& call) {
    const auto distances =
        mapped<std::uint64_t>(fn::Subtract{}, mapped<std::uint64_t>(fn::Cast{}, lower(call, untangled(call, flat))),
                              Constant<std::uint64_t, 1>{{}, lowest});
    const Distinct found = distinct(call, distances, keys.size(), highest - lowest, false);
    result.values = new_tensor<decltype(Result::values)>(instance, "unique", "segue::unique_values",
                                                         shape(found.grouping.segments));
    for_each(call, {"unique", "the values"}, found.grouping.segments,
             RestoreKeys<Key>{found.values.data, lowest, result.values.data()});
    for_each(call, {"unique", "the inverse"}, keys.size(),
             NumberEntries{found.grouping.order, found.runs_before.data, result.inverse.data()});
  });
  return result;
}

}  // namespace detail::inline SEGUE_TARGET

inline namespace SEGUE_TARGET {

/// The distinct integer keys, and a dense id for each key. Eager.
template <detail::Executor Space, class Keys>
auto unique(const Space& instance, const Keys& keys) {
  SEGUE_REQUIRE_INDEX("unique", "keys", Keys)
  SEGUE_REQUIRE_SPACE("unique", Space, detail::node_t<Keys>)
  {
    return detail::unique_keys(detail::settled(instance), detail::to_node(keys));
  }
}

/// The same, on the default instance.
template <class Space = void, class Keys>
auto unique(const Keys& keys) {
  return segue::unique(detail::instance_for<Space, Keys>("unique"), keys);
}

}  // namespace SEGUE_TARGET
}  // namespace segue
