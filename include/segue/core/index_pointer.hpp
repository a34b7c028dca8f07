#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <segue/core/index.hpp>
#include <segue/core/macros.hpp>

namespace segue::detail {

/// Points at indices of 32 or 64 bits, so that one kernel reads both.
class IndexPointer {
 public:
  using Narrow = std::int32_t;

  /// Whether every index below `limit` fits 32 bits.
  static constexpr bool fits_narrow(index_t limit) { return limit <= std::numeric_limits<Narrow>::max(); }

  IndexPointer() = default;
  SEGUE_UNSHARED IndexPointer(std::nullptr_t /*none*/) {}
  SEGUE_UNSHARED IndexPointer(const index_t* wide) : data_(wide) {}
  SEGUE_UNSHARED IndexPointer(const Narrow* narrow) : data_(narrow), is_narrow_(true) {}

  SEGUE_UNSHARED bool operator==(std::nullptr_t /*none*/) const { return data_ == nullptr; }
  SEGUE_UNSHARED bool is_narrow() const { return is_narrow_; }
  SEGUE_UNSHARED const Narrow* narrow() const { return static_cast<const Narrow*>(data_); }
  SEGUE_UNSHARED const index_t* wide() const { return static_cast<const index_t*>(data_); }

  SEGUE_UNSHARED index_t operator[](index_t i) const { return is_narrow_ ? narrow()[i] : wide()[i]; }
  SEGUE_UNSHARED IndexPointer operator+(index_t count) const {
    return is_narrow_ ? IndexPointer(narrow() + count) : IndexPointer(wide() + count);
  }

  /// For the maker of the list.
  SEGUE_UNSHARED void set(index_t i, index_t value) const {
    if (is_narrow_) {
      const_cast<Narrow*>(narrow())[i] = static_cast<Narrow>(value);
    } else {
      const_cast<index_t*>(wide())[i] = value;
    }
  }

 private:
  const void* data_ = nullptr;
  bool is_narrow_ = false;
};

}  // namespace segue::detail
