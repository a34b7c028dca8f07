#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace segue::detail {

/// Makes `parts`, joined, the contents of the file at `path`. A reader sees the old contents or the new, even after a
/// failure or a crash. Symbolic links are followed and kept. An existing file keeps its permissions, and its owner and
/// group where the caller may set them; its other hard links keep the old contents. Throws an Error that gives the
/// cause alone.
void replace_file(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

}  // namespace segue::detail
