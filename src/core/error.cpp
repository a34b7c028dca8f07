#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <segue/core/error.hpp>

namespace segue::detail {
namespace {

// Extents of 0 are left out, so that the strides of an empty tensor cannot overflow either.
bool product_overflows(Extents extents, index_t product) {
  return std::ranges::any_of(
      extents, [&](index_t extent) { return __builtin_mul_overflow(product, larger(extent, 1), &product); });
}

}  // namespace

std::string to_text(Extents extents) {
  std::string text = "[";
  for (const index_t extent : extents) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(extent);
  }
  return text + "]";
}

std::string to_text(double number) {
  std::array<char, 32> text{};
  const auto narrow = static_cast<float>(number);
  char* const last = &text.back();
  // A whole number is written out, since that of a `float` would be cut to its first digits.
  const bool is_short = narrow == number && std::trunc(number) != number;
  return {text.data(),
          (is_short ? std::to_chars(text.data(), last, narrow) : std::to_chars(text.data(), last, number)).ptr};
}

std::string error_text(std::string_view operation, std::string_view problem) {
  return std::string("segue::").append(operation).append(": ").append(problem);
}

void throw_error(std::string_view operation, std::string_view problem) { throw Error(error_text(operation, problem)); }

void throw_shape_error(std::string_view operation, std::string_view wanted, Extents shape) {
  throw ShapeError(error_text(operation, wanted) + "; the shape is " + to_text(shape));
}

void throw_shape_error(std::string_view operation, std::string_view wanted, Extents first, Extents second) {
  throw ShapeError(error_text(operation, wanted) + "; the shapes are " + to_text(first) + " and " + to_text(second));
}

void throw_bad_size(std::string_view operation, index_t size, bool is_signed) {
  if (is_signed) throw_error(operation, "a size must not be negative, but is " + std::to_string(size));
  throw_error(operation, "the size " + std::to_string(static_cast<std::uint64_t>(size)) + " overflows index_t");
}

index_t checked_size(std::string_view operation, Extents extents) {
  if (product_overflows(extents, 1)) throw_error(operation, "the size of shape " + to_text(extents) + " overflows");
  index_t size = 1;
  for (const index_t extent : extents) size *= extent;
  return size;
}

std::size_t checked_bytes(std::string_view operation, Extents extents, std::size_t element_bytes) {
  if (product_overflows(extents, static_cast<index_t>(element_bytes))) {
    throw_error(operation, "the bytes of shape " + to_text(extents) + " overflow");
  }
  return static_cast<std::size_t>(checked_size(operation, extents)) * element_bytes;
}

void require_memory(const void* data, Extents extents) {
  if (data != nullptr || std::ranges::count(extents, 0) > 0) return;
  throw MissingMemory(error_text(
      "Tensor", "a tensor or View of shape " + to_text(extents) +
                    " has no memory; construct it with its shape, or assign it one that has, before it is used"));
}

void require_same_shape(std::string_view operation, std::string_view wanted, Extents first, Extents second) {
  if (!std::ranges::equal(first, second)) throw_shape_error(operation, wanted, first, second);
}

void require_prefix(std::string_view operation, std::string_view wanted, Extents prefix, Extents whole) {
  if (!std::ranges::equal(prefix, whole.first(prefix.size()))) throw_shape_error(operation, wanted, prefix, whole);
}

void require_broadcastable(std::string_view operation, Extents first, Extents second) {
  const std::size_t shared = std::min(first.size(), second.size());
  const auto agree = [](index_t a, index_t b) { return a == b || a == 1 || b == 1; };
  if (!std::ranges::equal(first.last(shared), second.last(shared), agree)) {
    throw_shape_error(operation, "the operands must broadcast together", first, second);
  }
}

}  // namespace segue::detail
