#pragma once

// Tensors to and from DLPack, without a copy.

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <segue/core/tensor.hpp>
#include <segue/python/process.hpp>
#include <string>
#include <type_traits>

namespace segue::detail {

template <class T>
constexpr nb::dlpack::dtype dtype_of() {
  using Code = nb::dlpack::dtype_code;
  const Code code = Boolean<T>                    ? Code::Bool
                    : Complex<T>                  ? Code::Complex
                    : std::is_same_v<T, bfloat16> ? Code::Bfloat
                    : Real<T>                     ? Code::Float
                    : std::is_signed_v<T>         ? Code::Int
                                                  : Code::UInt;
  return {static_cast<std::uint8_t>(code), 8 * sizeof(T), 1};
}

/// As NumPy, PyTorch and JAX all spell it.
inline std::string name_of(const nb::dlpack::dtype& dtype) {
  constexpr std::array stems{"int", "uint", "float", "handle", "bfloat", "complex"};
  if (dtype == dtype_of<bool>()) return "bool";
  return (dtype.code < stems.size() ? stems.at(dtype.code) : "a type of width ") + std::to_string(dtype.bits);
}

/// Where an array lies, in DLPack's numbers.
struct Device {
  int type = nb::device::cpu::value;
  int id = 0;

  template <class MemorySpace>
  static Device of() {
    using Space = typename MemorySpace::execution_space;
    if constexpr (can_access<Space, Kokkos::HostSpace>) {
      return {};
    } else {
      const Space instance;
      return {requires {instance.cuda_device();
    }
    ? nb::device::cuda::value
    : requires { instance.hip_device(); } ? nb::device::rocm::value
                                          : nb::device::oneapi::value,
        device_of(instance)
  };
}
}  // namespace segue::detail

bool is_host() const { return type == nb::device::cpu::value || type == nb::device::cuda_host::value; }
bool operator==(const Device& other) const {
  return is_host() ? other.is_host() : type == other.type && id == other.id;
}

std::string text() const {
  if (is_host()) return "the CPU";
  const bool is_gpu = type == nb::device::cuda::value || type == nb::device::rocm::value;
  return (is_gpu ? "GPU " : "DLPack's device " + std::to_string(type) + ":") + std::to_string(id);
}
}
;

/// What a `Tensor` type says of an array, or a scalar's type of a number.
struct Kind {
  static constexpr int scalar = -1;

  nb::dlpack::dtype dtype;
  int rank = scalar;
  Index<max_rank> static_extents{};
  std::size_t alignment = 1;
  Device device;

  template <class X>
  static Kind of() {
    Kind kind;
    if constexpr (is_tensor<X>) {
      kind = {dtype_of<typename X::value_type>(),
              X::rank,
              {},
              alignof(typename X::value_type),
              Device::of<typename X::memory_space>()};
      for (int axis = 0; axis != X::rank; ++axis) kind.static_extents[axis] = X::shape_type::static_extent(axis);
    } else {
      kind.dtype = dtype_of<X>();
    }
    return kind;
  }
};

/// An array's elements, as a tensor's node takes them. A traced one has no `data`.
struct Elements {
  void* data = nullptr;
  Index<max_rank> extents{};
  Index<max_rank> strides{};
  Owner owner;
};

/// Checks what Python gives for one argument, and names it in each complaint.
class ArgumentReader {
 public:
  ArgumentReader(const std::string& function, std::size_t position, const Kind& kind)
      : function_(&function), position_(position), kind_(&kind) {}

  template <class Array>
  Elements array(nb::handle given) const {
    Array array;
    if (!nb::try_cast(given, array, /*convert=*/false)) {
      refuse(wanted_array(), std::string("a ") + nb::inst_name(given).c_str() + " that DLPack cannot share");
    }
    if (array.dtype() != kind_->dtype) refuse(wanted_array(), "one of " + name_of(array.dtype()));
    const Device device{array.device_type(), array.device_id()};
    if (device != kind_->device) refuse("on " + kind_->device.text(), "on " + device.text());
    Elements elements = with_extents({array.shape_ptr(), array.ndim()});
    if (array.size() > 0 && reinterpret_cast<std::uintptr_t>(array.data()) % kind_->alignment != 0)
      refuse("aligned to " + std::to_string(kind_->alignment) + " bytes", "not aligned");
    elements.data = const_cast<void*>(array.data());
    for (int axis = 0; axis < kind_->rank; ++axis)
      elements.strides[axis] = elements.extents[axis] == 1 ? 0 : array.stride_ptr()[axis];
    elements.owner = Owner::of(std::move(array));
    return elements;
  }

  Elements traced(const std::string& dtype, Extents extents) const {
    if (dtype != name_of(kind_->dtype)) refuse(wanted_array(), "one of " + dtype);
    return with_extents(extents);
  }

  template <class T>
  T scalar(nb::handle given) const {
    // nanobind's own conversion to an integer would also take a string, or round a NumPy float.
    const bool is_index = Integer<T> && PyIndex_Check(given.ptr()) != 0;
    const nb::object number = is_index ? nb::steal(PyNumber_Index(given.ptr())) : nb::borrow(given);
    PyErr_Clear();
    T value{};
    if (!number.is_valid() || !nb::try_cast(number, value, /*convert=*/Real<T>))
      refuse("a number that " + name_of(kind_->dtype) + " holds", nb::repr(given).c_str());
    return value;
  }

 private:
  std::string wanted_array() const {
    return "an array of " + name_of(kind_->dtype) + " with rank " + std::to_string(kind_->rank);
  }

  std::string subject() const { return *function_ + ": argument " + std::to_string(position_ + 1); }

  [[noreturn]] void refuse(const std::string& wanted, const std::string& found) const {
    throw nb::type_error((subject() + " must be " + wanted + ", but is " + found).c_str());
  }

  Elements with_extents(Extents extents) const {
    if (std::ssize(extents) != kind_->rank) refuse(wanted_array(), "one of shape " + to_text(extents));
    const Extents wanted(kind_->static_extents.items, extents.size());
    if (!std::ranges::equal(extents, wanted, may_equal)) {
      throw ShapeError(subject() + " must have the shape " + to_text(wanted) + ", where -1 is any extent, but has " +
                       to_text(extents));
    }
    Elements elements;
    std::ranges::copy(extents, elements.extents.items);
    return elements;
  }

  const std::string* function_;
  std::size_t position_;
  const Kind* kind_;
};

/// An array of `Framework` that owns these row-major elements.
template <class Framework>
nb::object to_python(const Kind& kind, const Elements& elements) {
  // A View that is freed after Kokkos has ended stops the program.
  const nb::capsule owner(new Owner(elements.owner), [](void* held) noexcept {
    if (Kokkos::is_initialized()) delete static_cast<Owner*>(held);
  });
  std::array<std::size_t, max_rank> extents{};
  std::copy_n(elements.extents.items, kind.rank, extents.begin());
  return nb::cast(nb::ndarray<Framework>(elements.data, static_cast<std::size_t>(kind.rank), extents.data(), owner,
                                         nullptr, kind.dtype, kind.device.type, kind.device.id),
                  nb::rv_policy::reference);
}

}  // namespace segue::detail
