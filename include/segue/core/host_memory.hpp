#pragma once

#include <cstddef>
#include <string_view>

namespace segue::detail {

/// Asks for huge pages under a large, untouched host block. Faulting it in page by page can cost more than a kernel.
void advise_huge_pages(void* data, std::size_t bytes);

/// Uninitialised memory that starts on a cache line. Throws a `std::bad_alloc` that names the label and the size.
void* allocate_host(std::string_view label, std::size_t bytes);
void free_host(void* data) noexcept;

}  // namespace segue::detail
