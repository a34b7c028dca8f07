#pragma once

#include <cstddef>
#include <segue/algorithms/backend.hpp>
#include <segue/core/find_fault.hpp>
#include <type_traits>

namespace segue::detail::inline SEGUE_TARGET {

template <class AnyCall>
constexpr BadIndex policy_on(BadIndex policy) {
  if (policy != BadIndex::by_space) return policy;
  return AnyCall::on_device ? BadIndex::skip : BadIndex::error;
}

template <class Id, int Count>
IndexSpec spec_for(Name name, const char* argument, IndexSpec::Kind kind, const Index<Count>& limits) {
  IndexSpec spec{name, argument, kind, {}, Count > 0 ? Count : 1, false, std::is_unsigned_v<Id>};
  for (int k = 0; k < Count; ++k) spec.limits.at(static_cast<std::size_t>(k)) = limits[k];
  return spec;
}

/// Names work on indices that lie in memory, so that a call does it once however often the tree uses them.
/// `variant` tells kinds of work apart.
template <class E>
Call::Key key_for(const E& indices, const Index<E::rank>& extents, const IndexSpec& spec, index_t variant) {
  const index_t type = index_t{sizeof(value_t<E>)} * (spec.is_unsigned ? 1 : -1);
  return {spec.coordinates == 1 ? contiguous_data(indices, extents) : nullptr,
          {product(extents), spec.limits[0], type, variant}};
}

template <class Check>
void once(Call& call, const Call::Key& key, const Check& check) {
  if (call.recall<bool>(key) != nullptr) return;
  check();
  call.remember(key, true);
}

template <class AnyCall, class E>
void check_once(AnyCall& call, const E& indices, const Index<E::rank>& extents, const IndexSpec& spec) {
  once(call, key_for(indices, extents, spec, -1), [&] { check_range(call, indices, extents, spec); });
}

/// A plan has checked its ids against its own number of segments, so only a smaller limit needs a look at them.
template <class AnyCall, class E>
void check_plan_within(AnyCall& call, Name name, const Plan& plan, const E& ids, index_t limit) {
  if (plan.grouping.segments <= limit) return;
  check_spec(call, ids, {plan.grouping.entries},
             spec_for<index_t>(name, "the plan", IndexSpec::Kind::plan_ids, Index<1>{limit}));
}

struct BitsOfDouble : OnScalars {
  template <class T>
  SEGUE_INLINE index_t operator()(T sample) const {
    return bits_as<index_t>(simd::convert<double>(sample));
  }
};

template <class E>
struct LiesBetween {
  E samples;
  double low;
  double high;

  SEGUE_INLINE bool operator()(index_t position) const {
    return lies_between(simd::convert<double>(samples.get({position})), low, high);
  }
};

/// The error names the sample, not the bin that would be made of it.
template <class AnyCall, class E>
void check_samples(AnyCall& call, Name name, const E& samples, index_t count, double low, double high) {
  const IndexSpec spec{name, "x", IndexSpec::Kind::samples, {bits_as<index_t>(low), bits_as<index_t>(high)}};
  const auto bits = mapped<index_t>(BitsOfDouble{}, samples);
  require_all(call, count, LiesBetween<E>{samples, low, high},
              FlatIndices<std::remove_const_t<decltype(bits)>>{bits, {count}}, spec);
}

}  // namespace segue::detail::inline SEGUE_TARGET
