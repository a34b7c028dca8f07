#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace segue::detail {

/// Shared ownership of anything. Expressions make and copy these by the hundred, so each takes one allocation, and the
/// counting is compiled once, out of line. Inline, it would also use the instructions of whichever file the linker
/// chose.
class Owner {
 public:
  struct Count {
    Count(void (*destroy_box)(const Count*)) noexcept;

    void (*destroy)(const Count*);
    mutable std::atomic<std::size_t> owners = 1;
  };

  template <class T>
  struct Box : Count {
    T value;

    static void destroy_box(const Count* box) { delete static_cast<const Box*>(box); }
  };

  Owner() noexcept;
  Owner(const Owner& other) noexcept;
  Owner(Owner&& other) noexcept;
  Owner& operator=(Owner other) noexcept;
  ~Owner();

  /// Takes over a box that has come from `new`.
  template <class T>
  explicit Owner(const Box<T>* box) noexcept : Owner(box, &box->value) {}

  template <class T>
  static Owner of(T value) {
    return Owner(new Box<T>{{&Box<T>::destroy_box}, std::move(value)});
  }

  const void* get() const noexcept { return object_; }

 private:
  Owner(const Count* count, const void* object) noexcept;

  const Count* count_ = nullptr;
  const void* object_ = nullptr;
};

/// Memory in some space, and what keeps it alive.
template <class T>
struct Buffer {
  T* data = nullptr;
  Owner owner;
};

/// An address that stands for a type at run time.
template <class T>
inline constexpr char type_tag = 0;

}  // namespace segue::detail
