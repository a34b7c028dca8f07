// One rank's share of an edge list: the lines that begin in its part of the file's bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "../edge_list.hpp"

namespace examples {

/// Takes what `read_edge_list` does and throws as it does, but a share may be empty. The file must be a regular one.
inline EdgeList read_edge_share(const std::filesystem::path& path, int rank, int ranks) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
  if (error) throw std::runtime_error(path.string() + ": cannot read it: " + error.message());
  const std::int64_t share = size / ranks + 1;
  try {
    return edge_list_detail::Reader().read(path, share * rank, share * (rank + 1), /*jump=*/true);
  } catch (const std::runtime_error&) {
    // Only a walk from the top finds the number of the bad line.
    return edge_list_detail::Reader().read(path, share * rank, share * (rank + 1), /*jump=*/false);
  }
}

}  // namespace examples
