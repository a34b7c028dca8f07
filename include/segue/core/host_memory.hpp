#pragma once

#include <cstddef>
#include <string_view>

namespace segue::detail {

/// Uninitialised memory that starts on a cache line. Throws a `std::bad_alloc` that names the label and the size.
void* allocate_host(std::string_view label, std::size_t bytes);
void free_host(void* data) noexcept;

}  // namespace segue::detail
