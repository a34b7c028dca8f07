// The element type of a .npy file, in the spellings that `numpy.dtype` takes.
#pragma once

#include <optional>
#include <segue/io/npy_header.hpp>
#include <string_view>

namespace segue::detail {

struct NpyDescr {
  NpyType type;
  bool swapped;  // The byte order is not this machine's.
};

/// Empty unless `descr` names `bool` or a type of number.
std::optional<NpyDescr> parse_npy_descr(std::string_view descr);

}  // namespace segue::detail
