// Tensors whose layout the driver chooses at run time, so that one compiled expression serves every layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "worker/segue_side.hpp"

namespace bench {

template <class T, sg::index_t... StaticExtents>
using Strided = sg::Tensor<T, sg::Shape<StaticExtents...>, Kokkos::HostSpace, Kokkos::LayoutStride>;

// driver/inputs.py names the layouts.
inline Extents strides_for(const std::string& layout, const Extents& extents) {
  const bool is_left = layout == "left";
  if (!is_left && layout != "right" && layout != "every_second_element" && layout != "every_second_row") {
    throw std::invalid_argument("unknown layout: " + layout);
  }
  Extents strides(extents.size());
  std::int64_t stride = layout == "every_second_element" ? 2 : 1;
  for (std::size_t step = 0; step < extents.size(); ++step) {
    const std::size_t axis = is_left ? step : extents.size() - 1 - step;
    strides[axis] = stride;
    stride *= extents[axis];
  }
  if (layout == "every_second_row") strides.front() *= 2;
  return strides;
}

// Calls visit(offset) for each element, in row-major order. A segue copy would add a kernel to compile for each type.
template <class Visit>
void for_each_offset(const Extents& extents, const Extents& strides, const Visit& visit) {
  std::int64_t lines = 1;
  for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) lines *= extents[axis];
  for (std::int64_t line = 0; line < lines; ++line) {
    std::int64_t start = 0;
    std::int64_t rest = line;
    for (std::size_t axis = extents.size() - 1; axis-- > 0; rest /= extents[axis]) {
      start += rest % extents[axis] * strides[axis];
    }
    for (std::int64_t place = 0; place < extents.back(); ++place) visit(start + place * strides.back());
  }
}

// Files hold float or int32_t whatever `T` is, so that two element types can be given the same values.
template <class T>
std::shared_ptr<T> copy_with_strides(const Input& input, const Extents& strides) {
  std::int64_t span = 1;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) span += (input.extents[axis] - 1) * strides[axis];
  const auto owner = std::make_shared<sg::Tensor<T, sg::Shape<sg::dyn>>>(sg::shape(span));
  T* const data = owner->data();
  const auto copy = [&](const auto* next) {
    using Through = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
    for_each_offset(input.extents, strides,
                    [&](std::int64_t offset) { data[offset] = T(static_cast<Through>(*next++)); });
  };
  if (input.type == type_name<float>()) {
    copy(input.values<float>().data());
  } else {
    copy(input.values<std::int32_t>().data());
  }
  return {owner, data};
}

// The tensor does not own its memory, which is added to `owners`.
template <class Tensor>
Tensor load_strided(const Input& input, std::vector<std::shared_ptr<void>>& owners) {
  if (std::ssize(input.extents) != Tensor::rank) throw std::invalid_argument("an input has the wrong rank");
  const Extents strides = strides_for(input.layout, input.extents);
  Kokkos::LayoutStride layout;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    layout.dimension[axis] = static_cast<std::size_t>(input.extents[axis]);
    layout.stride[axis] = static_cast<std::size_t>(strides[axis]);
  }
  const auto memory = copy_with_strides<typename Tensor::value_type>(input, strides);
  owners.push_back(memory);
  return Tensor(typename Tensor::view_type(memory.get(), layout));
}

template <class Saved, class T>
void save_row_major(const std::string& path, const T* data, const Extents& extents, const Extents& strides) {
  std::size_t count = 1;
  for (const std::int64_t extent : extents) count *= static_cast<std::size_t>(extent);
  std::vector<Saved> values(count);
  Saved* next = values.data();
  for_each_offset(extents, strides, [&](std::int64_t offset) { *next++ = static_cast<Saved>(data[offset]); });
  write_file(path, std::as_bytes(std::span(values)));
}

// Describes tensors of any layout, and saves every floating-point type as float.
struct DescribeStrided {
  template <class Tensor>
  std::vector<Output> operator()(const Tensor& tensor) const {
    using T = typename Tensor::value_type;
    using Saved = std::conditional_t<std::is_integral_v<T>, T, float>;
    // The protocol has no rank 0.
    Extents extents(Tensor::rank == 0 ? 1 : Tensor::rank, 1);
    Extents strides = extents;
    if constexpr (Tensor::rank > 0) {
      for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        extents[axis] = tensor.extent(static_cast<int>(axis));
        strides[axis] = static_cast<std::int64_t>(tensor.view().stride(axis));
      }
    }
    return {{type_name<Saved>(), extents,
             [=](const std::string& path) { save_row_major<Saved>(path, tensor.data(), extents, strides); }}};
  }

  template <class... Tensors>
  std::vector<Output> operator()(const std::tuple<Tensors...>& tensors) const {
    return std::apply([this](const auto&... tensor) { return std::vector<Output>{(*this)(tensor).front()...}; },
                      tensors);
  }
};

}  // namespace bench
