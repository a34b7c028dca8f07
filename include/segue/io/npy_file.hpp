// Reading and writing .npy files as bytes, whatever the element type.
#pragma once

#include <cstddef>
#include <filesystem>
#include <segue/core/function_ref.hpp>
#include <segue/io/npy_header.hpp>

namespace segue::detail {

/// Checks the file's type, rank and length, and only then calls `allocate` and fills its memory, row-major and in this
/// machine's byte order.
void read_npy(const std::filesystem::path& path, NpyType type, std::size_t rank,
              FunctionRef<void*(Extents shape)> allocate);

/// Writes row-major `elements`. The file at `path` is replaced in one step, or not at all.
void write_npy(const std::filesystem::path& path, NpyType type, Extents shape, const void* elements);

}  // namespace segue::detail
