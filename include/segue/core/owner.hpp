#pragma once

#include <memory>
#include <utility>

namespace segue::detail {

/// Shared ownership of anything. Expressions copy these by the hundred, so the counting is compiled once, out of line.
class Owner {
 public:
  Owner() noexcept;
  Owner(const Owner&) noexcept;
  Owner(Owner&&) noexcept;
  Owner& operator=(const Owner&) noexcept;
  Owner& operator=(Owner&&) noexcept;
  ~Owner();

  template <class T>
  static Owner of(T value) {
    return adopting(new T(std::move(value)));
  }

  template <class T>
  static Owner adopting(const T* object) {
    return {object, &destroy<T>};
  }

  const void* get() const noexcept { return object_.get(); }

 private:
  Owner(const void* object, void (*deleter)(const void*));

  template <class T>
  static void destroy(const void* object) {
    delete static_cast<const T*>(object);
  }

  std::shared_ptr<const void> object_;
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
