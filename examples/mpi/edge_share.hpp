// One rank's share of an edge list: the lines that begin in its part of the file's bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <system_error>

#include "../edge_list.hpp"

namespace examples {

/// Takes what `read_edge_list` does and throws as it does, but a share may be empty. The file must be a regular one.
inline EdgeList read_edge_share(const std::filesystem::path& path, int rank, int ranks) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
  if (error) throw edge_list_detail::unreadable(path, error);
  const std::int64_t share = size / ranks + 1;
  return edge_list_detail::read_edges(path, share * rank, share * (rank + 1));
}

}  // namespace examples
