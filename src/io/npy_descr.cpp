#include <segue/io/npy_header.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <initializer_list>
#include <ranges>

namespace segue::detail {
namespace {

struct Spellings {
  NpyType type;
  std::string_view codes, names;
};

// NumPy 1's and NumPy 2's. A C type has the size that it has here, as it does for NumPy.
constexpr Spellings c_types[] = {
    {{'b', 1}, "?", "bool_ bool8"},
    {{'i', 1}, "b", "byte"},
    {{'u', 1}, "B", "ubyte"},
    {{'i', sizeof(short)}, "h", "short"},
    {{'u', sizeof(short)}, "H", "ushort"},
    {{'i', sizeof(int)}, "i", "intc"},
    {{'u', sizeof(int)}, "I", "uintc"},
    {{'i', sizeof(long)}, "l", "long int int_"},
    {{'u', sizeof(long)}, "L", "ulong uint"},
    {{'i', sizeof(long long)}, "q", "longlong"},
    {{'u', sizeof(long long)}, "Q", "ulonglong"},
    {{'i', sizeof(void*)}, "pn", "intp int0"},
    {{'u', sizeof(void*)}, "PN", "uintp uint0"},
    {{'f', 2}, "e", "half"},
    {{'f', sizeof(float)}, "f", "single"},
    {{'f', sizeof(double)}, "d", "double float float_"},
    {{'f', sizeof(long double)}, "g", "longdouble longfloat"},
    {{'c', 2 * sizeof(float)}, "F", "csingle singlecomplex"},
    {{'c', 2 * sizeof(double)}, "D", "cdouble cfloat complex complex_"},
    {{'c', 2 * sizeof(long double)}, "G", "clongdouble clongfloat longcomplex"},
};

// Such as 'float32' or 'single'.
std::optional<NpyType> type_from_name(std::string_view name) {
  const auto is_name = [&](const auto& word) { return std::ranges::equal(word, name); };
  for (const auto& [type, codes, names] : c_types) {
    if (name == npy_type_name(type) || std::ranges::any_of(std::views::split(names, ' '), is_name)) return type;
  }
  return std::nullopt;
}

// Such as 'f4' or 'f'. A letter alone may mean another type: 'b1' is bool, and 'b' is int8.
std::optional<NpyType> type_from_code(std::string_view code) {
  if (code.empty()) return std::nullopt;
  const std::string_view size = code.substr(std::min(code.find_first_not_of(" +", 1), code.size()));
  NpyType sized{code.front(), 0};
  const char* const last = std::to_address(size.end());
  if (std::from_chars(std::to_address(size.begin()), last, sized.bytes).ptr != last) return std::nullopt;
  for (const auto& [type, codes, names] : c_types) {
    if (code.size() == 1 ? codes.find(code) != std::string_view::npos : type == sized) return type;
  }
  return std::nullopt;
}

std::string_view take_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return prefix;
  }
  return {};
}

}  // namespace

std::optional<NpyDescr> parse_npy_descr(std::string_view descr) {
  // NumPy takes a list of one type, or a block of one element, for the element itself.
  if (descr.ends_with(',')) descr.remove_suffix(1);
  if (const auto type = type_from_name(descr)) return NpyDescr{*type, false};
  const auto take_order = [&] { return take_prefix(descr, {"<", ">", "=", "|"}); };
  std::string_view order = take_order();
  if (!take_prefix(descr, {"()", "(1,)", "1"}).empty() && order.empty()) order = take_order();

  const auto type = type_from_code(descr);
  if (!type) return std::nullopt;
  return NpyDescr{*type, order == (std::endian::native == std::endian::little ? ">" : "<")};
}

}  // namespace segue::detail
