#pragma once

#include <cmath>
#include <segue/core/find_fault.hpp>
#include <segue/evaluators/mapped.hpp>
#include <segue/kernels/device/call.hpp>
#include <segue/kernels/meets_spec.hpp>

namespace segue::detail::inline SEGUE_TARGET {

template <class Holds>
struct CheckKernel {
  Holds holds;
  Findings* findings;
  Findings::Word number;

  SEGUE_INLINE void operator()(index_t position) const {
    if (findings->failed_check < number || holds(position)) return;
    findings->failed_check = number;
    Kokkos::atomic_fetch_min(&findings->position, static_cast<Findings::Word>(position));
  }
};

/// Once a check has failed, each thread reads a stretch of the indices.
template <class E>
struct ReadStretches {
  FlatIndices<E> indices;
  IndexSpec spec;
  Findings* findings;
  Findings::Word number;
  index_t length;
  /// Null unless the spec `looks_far`.
  Reading* readings;

  SEGUE_INLINE index_t count() const { return ceil_div(product(indices.extents), length); }

  SEGUE_INLINE void read_on(Reading& reading, index_t stretch) const {
    reading.read(spec, stretch * length, smaller((stretch + 1) * length, product(indices.extents)), indices);
  }

  SEGUE_INLINE void operator()(index_t stretch) const {
    if (findings->failed_check != number) return;
    Reading reading = Reading::of_nothing(spec);
    read_on(reading, stretch);
    readings[stretch] = reading;
  }
};

/// One thread keeps all that the message will need, since later work may overwrite the indices.
template <class E>
struct InquiryKernel {
  ReadStretches<E> stretches;

  SEGUE_INLINE void operator()(index_t /*only*/) const {
    Findings& findings = *stretches.findings;
    if (findings.failed_check != stretches.number) return;
    const IndexSpec& spec = stretches.spec;
    Reading reading = Reading::of_nothing(spec);
    if (stretches.readings == nullptr) {
      const auto bad = static_cast<index_t>(findings.position);
      reading.read(spec, larger(bad - 1, 0), product(stretches.indices.extents), stretches.indices);
    } else {
      index_t stretch = 0;
      while (stretch < stretches.count() && reading.skips(spec, stretches.readings[stretch])) ++stretch;
      stretches.read_on(reading, stretch);
    }
    findings.spec = spec;
    findings.fault = reading.first_fault();
  }
};

template <class Space, class Holds>
void launch_check(DeviceCall<Space>& call, const Label& label, index_t count, const Holds& holds,
                  Findings::Word number) {
  launch(call.instance(), label, count, call.small_enough(CheckKernel<Holds>{holds, call.findings(), number}));
}

template <class Space, class Holds, class E>
auto inquiry_for(DeviceCall<Space>& call, const Label& label, index_t count, const Holds& holds,
                 const FlatIndices<E>& indices, const IndexSpec& spec) {
  return [&call, label, count, holds, indices, spec](Findings::Word number) {
    launch_check(call, label, count, holds, number);
    // So no thread has more to read than the square root of the indices.
    const auto length = static_cast<index_t>(std::sqrt(static_cast<double>(product(indices.extents)))) + 1;
    ReadStretches<E> stretches{indices, spec, call.findings(), number, length, nullptr};
    if (looks_far(spec)) {
      stretches.readings = call.template scratch<Reading>("failure", stretches.count()).data;
      launch(call.instance(), check_label, stretches.count(), call.small_enough(stretches));
    }
    launch(call.instance(), check_label, 1, call.small_enough(InquiryKernel<E>{stretches}));
  };
}

/// Queues a check that `holds(i)` for each of `count` positions. The error is the first fault that `indices` have.
template <class Space, class Holds, class E>
void require_all(DeviceCall<Space>& call, index_t count, const Holds& holds, const FlatIndices<E>& indices,
                 const IndexSpec& spec, const Label& label = check_label) {
  if (count == 0) return;
  const auto inquiry = inquiry_for(call, label, count, holds, indices, spec);
  const Findings::Word number = call.add_check(inquiry);
  if (call.is_deferred()) return inquiry(number);
  if (call.will_run(label)) launch_check(call, label, count, holds, number);
}

template <class Space, class E>
void check_range(DeviceCall<Space>& call, const E& indices, const Index<E::rank>& extents, const IndexSpec& spec) {
  check_spec(call, indices, extents, spec);
}

/// Passes indices on to a gather, and says in `has_met_bad_index`, unless that is null, if one is out of range.
struct NoteBadIndex : OnScalars {
  static constexpr bool keeps_types = true;
  static constexpr int weight = 0;
  index_t limit;
  unsigned* has_met_bad_index;

  template <class T>
  SEGUE_INLINE T operator()(T index) const {
    if (!in_range(simd::convert<index_t>(index), limit) && has_met_bad_index != nullptr) *has_met_bad_index = 1;
    return index;
  }
};

/// Leaves a check to a kernel that will read every index anyway, and tells it where to note a bad one.
template <class Space, class E>
unsigned* check_while_reading(DeviceCall<Space>& call, const FlatIndices<E>& indices, const IndexSpec& spec) {
  call.add_check(inquiry_for(call, check_label, product(indices.extents), MeetsSpec<E>{indices, spec}, indices, spec),
                 true);
  return call.bad_index_note();
}

}  // namespace segue::detail::inline SEGUE_TARGET
