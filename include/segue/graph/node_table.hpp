#pragma once

// What a graph has made of each node. A long loop has millions, so the table is laid out for the cache: nodes that were
// made together are found together, and are freed in the order in which they came.

#include <cstddef>
#include <deque>
#include <memory_resource>
#include <segue/core/owner.hpp>
#include <segue/expr/shared_value.hpp>
#include <unordered_map>
#include <utility>

namespace segue::detail {

class Step;
class Tape;

/// A value of a graph as a gradient sees it. Two variables can have one step, and yet each has a gradient of its own.
struct Vertex {
  Step* step = nullptr;
  VertexId id = VertexId::none;
};

class NodeTable {
 public:
  /// What a node can be made into.
  enum class Made { fused_tree, small_node, tape, last_state };

  struct Key {
    Made made;
    /// The node's identity, which is kept from being given to another.
    const Owner& node;
    /// The innermost tape on which that was recorded.
    const Tape* tape;
  };

  /// The `T` that has been made of a node, or null.
  template <class T>
  const T* recall(const Key& key) const {
    return static_cast<const T*>(find(key, &type_tag<T>));
  }
  template <class T>
  const Owner& remember(const Key& key, const T& made) {
    return keep(key, &type_tag<T>, Owner::of(made));
  }

  /// It has no step until it is given one.
  Vertex& vertex_of(const Owner& node);

 protected:
  std::pmr::memory_resource* arena() { return &arena_; }

 private:
  struct Memo {
    Made made;
    const char* type;
    Owner node;
    Owner value;
    const Memo* earlier;
  };

  struct Entry {
    Vertex vertex;
    const Memo* latest = nullptr;
  };

  using NodeOnTape = std::pair<const void*, const Tape*>;
  struct Hash {
    std::size_t operator()(const NodeOnTape& key) const noexcept;
  };

  const void* find(const Key& key, const char* type) const;
  const Owner& keep(const Key& key, const char* type, Owner value);

  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::deque<Memo> memos_{&arena_};
  std::pmr::unordered_map<NodeOnTape, Entry, Hash> entries_{&arena_};
};

}  // namespace segue::detail
