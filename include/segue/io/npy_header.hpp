// The text at the start of a .npy file, a Python dictionary that describes the array.
#pragma once

#include <cstddef>
#include <optional>
#include <segue/core/index.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace segue::detail {

struct NpyType {
  char kind;  // NumPy's letter: b(ool), i(nt), u(nsigned), f(loat) or c(omplex)
  std::size_t bytes;

  bool operator==(const NpyType&) const = default;
};

struct NpyDescr {
  NpyType type{};
  bool swapped = false;  // The file's byte order is not this machine's.
};

/// Takes the spellings that `numpy.dtype` does. Empty unless `descr` names `bool` or a type of number.
std::optional<NpyDescr> parse_npy_descr(std::string_view descr);

struct NpyHeader : NpyDescr {
  bool fortran_order = false;
  std::vector<index_t> shape;
};

/// Throws an Error that gives the cause alone, for the caller to add the file's name.
NpyHeader parse_npy_header(std::string_view text);

/// The dictionary for a row-major array in this machine's byte order, without padding.
std::string format_npy_header(NpyType type, Extents shape);

/// In NumPy's words, such as "float32 of shape (3, 4)".
std::string describe_npy_array(NpyType type, Extents shape);
std::string npy_type_name(NpyType type);

}  // namespace segue::detail
