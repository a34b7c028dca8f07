#include <ostream>
#include <segue/core/error.hpp>
#include <segue/core/print.hpp>
#include <string>

namespace segue::detail {
namespace {

constexpr index_t max_shown_whole = 1000;
constexpr index_t shown_at_each_end = 3;

struct Printer {
  std::ostream* out;
  Extents extents;
  FunctionRef<void(index_t)> element;
  bool is_shortened;

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the rank.
  void print(std::size_t axis, index_t position) const {
    if (axis == extents.size()) return element(position);
    const index_t extent = extents[axis];
    const std::string separator = axis + 1 == extents.size() ? ", " : ",\n" + std::string(axis + 1, ' ');
    *out << '[';
    for (index_t i = 0; i < extent; ++i) {
      if (i > 0) *out << separator;
      if (is_shortened && i == shown_at_each_end && extent > 2 * shown_at_each_end) {
        *out << "..." << separator;
        i = extent - shown_at_each_end;
      }
      print(axis + 1, position * extent + i);
    }
    *out << ']';
  }
};

}  // namespace

void print_tensor(std::ostream& out, Extents extents, FunctionRef<void(index_t)> element) {
  const index_t size = checked_size("print", extents);
  if (size == 0) {
    out << "[]";
  } else {
    Printer{&out, extents, element, size > max_shown_whole}.print(0, 0);
  }
}

}  // namespace segue::detail
