// Connects Kokkos Views to the protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <Kokkos_Core.hpp>

#include "worker/protocol.hpp"

namespace bench {

template <class View>
View uninitialised(std::size_t count) {
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("result")), count);
}

// `View` is on the host, with any layout, and only its first extent is a run-time one.
template <class View>
View load_view(const Problem& problem, const std::string& name) {
  using Element = typename View::value_type;
  using InFile = Kokkos::View<typename View::const_data_type, Kokkos::LayoutRight, Kokkos::HostSpace>;
  const Input& input = problem.inputs.at(name);
  const auto count = static_cast<std::size_t>(input.extents.front());
  const View view(name, count);
  Kokkos::deep_copy(view, InFile(input.values<Element>().data(), count));
  return view;
}

struct DescribeView {
  template <class View>
  std::vector<Output> operator()(const View& view) const {
    static_assert(std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>, "result files are row-major");
    Extents extents;
    for (unsigned axis = 0; axis < View::rank; ++axis) extents.push_back(static_cast<std::int64_t>(view.extent(axis)));
    return {{type_name<typename View::value_type>(), extents, [view](const std::string& path) {
               write_file(path, std::as_bytes(std::span(view.data(), view.size())));
             }}};
  }

  template <class... Views>
  std::vector<Output> operator()(const std::tuple<Views...>& views) const {
    return std::apply([](const auto&... view) { return std::vector<Output>{DescribeView{}(view).front()...}; }, views);
  }
};

}  // namespace bench
