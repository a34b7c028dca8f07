#pragma once

#include <cstdint>
#include <segue/segue.hpp>

namespace support {

/// A function of one entry that counts the entries that it is called for, with the idle lanes of a pack.
template <class F>
struct Counted {
  std::int64_t* count;

  template <class X, class... Others>
  KOKKOS_FUNCTION auto operator()(const X& x, const Others&... others) const {
    using Plain = typename segue::detail::EntryTraits<X>::template constant_of<float>;
    Kokkos::atomic_add(count, std::int64_t{Plain::lanes});
    return F{}(x, others...);
  }
};

class CallCounter {
 public:
  template <class F>
  Counted<F> counted() const {
    return {count_.data()};
  }

  /// Since the last time that this was asked.
  double calls_for_each_of(segue::index_t entries) const {
    const std::int64_t calls = segue::item(count_);
    segue::assign(count_, segue::zeros<std::int64_t>(segue::shape()));
    return static_cast<double>(calls) / static_cast<double>(entries);
  }

 private:
  segue::Tensor<std::int64_t, segue::Shape<>> count_ = segue::eval(segue::zeros<std::int64_t>(segue::shape()));
};

}  // namespace support
