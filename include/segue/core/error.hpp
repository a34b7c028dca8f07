#pragma once

#include <cstddef>
#include <segue/core/index.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace segue {

/// The base of everything that segue throws for bad input.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Extents that do not fit together. The message gives both shapes.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An index out of range, or ids out of order. The message gives the position, the value and the valid range.
class IndexError : public Error {
 public:
  IndexError(const std::string& message, index_t position) : Error(message), position_(position) {}

  /// Where the first bad index stands in its argument, counted in row-major order.
  index_t position() const noexcept { return position_; }

 private:
  index_t position_;
};

namespace detail {

/// What `require_memory` throws.
class MissingMemory : public Error {
 public:
  using Error::Error;
};

std::string to_text(Extents extents);
/// With the fewest digits that tell it from the next `float`, if it is one, or else from the next `double`.
std::string to_text(double number);
std::string error_text(std::string_view operation, std::string_view problem);

[[noreturn]] void throw_error(std::string_view operation, std::string_view problem);
[[noreturn]] void throw_shape_error(std::string_view operation, std::string_view wanted, Extents shape);
[[noreturn]] void throw_shape_error(std::string_view operation, std::string_view wanted, Extents first, Extents second);
[[noreturn]] void throw_bad_size(std::string_view operation, index_t size, bool is_signed);

/// The number of elements. Throws if it does not fit `index_t`.
index_t checked_size(std::string_view operation, Extents extents);

/// The number of bytes. Throws if it does not fit `index_t`.
std::size_t checked_bytes(std::string_view operation, Extents extents, std::size_t element_bytes);

/// Throws for a tensor that has elements but was never given memory for them.
void require_memory(const void* data, Extents extents);
void require_same_shape(std::string_view operation, std::string_view wanted, Extents first, Extents second);
void require_prefix(std::string_view operation, std::string_view wanted, Extents prefix, Extents whole);
void require_broadcastable(std::string_view operation, Extents first, Extents second);

}  // namespace detail
}  // namespace segue
