#pragma once

#include <segue/core/array.hpp>
#include <segue/core/function_ref.hpp>
#include <segue/expr/outline.hpp>

namespace segue::detail {

/// Elements in memory, of a type and rank that its user knows.
struct Place {
  void* data = nullptr;
  Index<max_rank> strides{};
};

/// Copies `count` elements, from the row-major position `first` on. With an `order`, row `i` stands for row `order[i]`.
using ReadInOrder = FunctionRef<void(const index_t* order, index_t first, index_t count, void* to)>;

/// What lowering sees of a value of a graph, which several operations may use.
class SharedValue {
 public:
  virtual ~SharedValue() = default;

  /// Computes all of it, unless that has been done.
  virtual Place stored() = 0;

  /// Computes it straight into row-major memory. Returns false if it is already somewhere else.
  virtual bool try_store_into(void* data) = 0;

  /// Calls `use` with a way to compute it a block at a time, from any thread of the host.
  virtual void read_in_blocks(FunctionRef<void(ReadInOrder)> use) = 0;

  /// With no data unless it is one of the user's tensors.
  virtual Footprint footprint() const = 0;
};

}  // namespace segue::detail
