#pragma once

#include <cstddef>
#include <segue/core/footprint.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace segue::detail {

/// A run-time picture of a tree. Questions that do not need the tree's types are answered here, and compiled once.
/// It refers to the tree, which must outlive it.
class Outline {
 public:
  enum class Role { stage, elementwise, keeps_rows, other };

  struct Item {
    const char* operation;
    const char* element;
    Footprint footprint;   ///< With no data unless it is a tensor.
    const void* identity;  ///< Null for a leaf.
    Role role;
  };

  /// Adds an operand of the item that is open. Returns true if it has opened the new item, whose operands must follow
  /// before `close`. It does not for a leaf, or for a node that it has already.
  bool open(const Item& item);
  void close() { --depth_; }

  bool has(const void* identity) const { return first_lines_.contains(identity); }

  /// Whether the last kernel could read an element of `out` after it has written it. The reads of `fused_stage`, if
  /// there is one, are part of that kernel. Every other stage has finished by then. If it
  /// `takes_whole_rows`, it reads all of a row before it writes any.
  bool reads_overwritten(const Footprint& out, const void* fused_stage, bool takes_whole_rows) const;

  /// One indented line for each use of a node. Its operands stand under the first.
  std::string text() const;

 private:
  struct Line : Item {
    int depth;
    std::size_t first_use;
  };

  std::vector<Line> lines_;
  std::unordered_map<const void*, std::size_t> first_lines_;
  int depth_ = 0;
};

}  // namespace segue::detail
