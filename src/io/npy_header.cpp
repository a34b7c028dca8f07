#include <segue/core/error.hpp>
#include <segue/io/npy_header.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>
#include <system_error>

namespace segue::detail {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

std::string python_tuple(Extents values) {
  std::string text = "(";
  for (const index_t value : values) text.append(text.size() > 1 ? ", " : "").append(std::to_string(value));
  return text + (values.size() == 1 ? ",)" : ")");
}

// Short and printable, whatever a damaged file holds.
std::string header_excerpt(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return '\'' + shown + '\'';
}

// Takes the tokens of the few Python literals that a header holds.
class LiteralScanner {
 public:
  explicit LiteralScanner(std::string_view text) : rest_(text) { advance(0); }

  bool at_end() const { return rest_.empty(); }

  bool take(std::string_view token) {
    const bool found = rest_.starts_with(token);
    if (found) advance(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(header_excerpt(token));
  }

  std::string_view string() {
    if (rest_.starts_with("u'") || rest_.starts_with("u\"")) advance(1);  // Python 2 marked Unicode strings so.
    const bool opened = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t close = opened ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) fail("a string");
    const std::string_view value = rest_.substr(1, close - 1);
    advance(close + 1);
    return value;
  }

  bool boolean() {
    if (take("True")) return true;
    if (take("False")) return false;
    fail("True or False");
  }

  std::vector<index_t> extents() {
    std::vector<index_t> values;
    expect("(");
    while (!take(")")) {
      values.push_back(extent());
      if (!take(",") && !rest_.starts_with(')')) fail("',' or ')'");
    }
    return values;
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    throw Error("its header is damaged: expected " + wanted + " at " + (at_end() ? "the end" : header_excerpt(rest_)));
  }

 private:
  index_t extent() {
    index_t value = 0;
    const auto [end, error] = std::from_chars(std::to_address(rest_.begin()), std::to_address(rest_.end()), value);
    if (error != std::errc{} || value < 0) fail("an extent from 0 to 2^63 - 1");
    advance(static_cast<std::size_t>(end - rest_.data()));
    take("L");  // Python 2 marked long integers so.
    return value;
  }

  void advance(std::size_t count) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n", count), rest_.size()));
  }

  std::string_view rest_;
};

std::string other_contents(char kind) {
  switch (kind) {
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or times";
    default: return "an unknown type";
  }
}

// A string such as '<f4', or a pair of that and the shape of a block.
NpyDescr parse_descr(LiteralScanner& scanner) {
  if (scanner.take("[")) throw Error("it holds records with named fields, not numbers");
  const bool paired = scanner.take("(");
  const std::string_view text = scanner.string();
  if (paired) {
    scanner.expect(",");
    const bool single = scanner.take("1") || std::ranges::all_of(scanner.extents(), [](auto n) { return n == 1; });
    if (!single || !scanner.take(")")) throw Error("it holds blocks of elements, not numbers");
  }

  const std::size_t letter = text.find_first_not_of("<>|=");
  if (letter == std::string_view::npos) throw Error("its header names no type");
  const auto descr = parse_npy_descr(text);
  if (!descr) throw Error("it holds " + other_contents(text[letter]) + " (" + header_excerpt(text) + "), not numbers");
  return *descr;
}

// Zero extents are left out, because even an empty array's strides must fit.
void check_byte_count(const NpyHeader& header) {
  auto room = max_index / static_cast<index_t>(header.type.bytes);
  for (const index_t extent : header.shape) room /= larger(extent, 1);
  if (room == 0) throw Error("its header gives an impossible size: " + describe_npy_array(header.type, header.shape));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  LiteralScanner scanner(text);
  NpyHeader header;
  std::set<std::string_view> keys;
  scanner.expect("{");
  while (!scanner.take("}")) {
    const std::string_view key = scanner.string();
    if (!keys.insert(key).second) throw Error("its header repeats the key " + header_excerpt(key));
    scanner.expect(":");
    if (key == "descr") {
      static_cast<NpyDescr&>(header) = parse_descr(scanner);
    } else if (key == "fortran_order") {
      header.fortran_order = scanner.boolean();
    } else if (key == "shape") {
      header.shape = scanner.extents();
    } else {
      throw Error("its header has the unknown key " + header_excerpt(key));
    }
    if (!scanner.take(",")) {
      scanner.expect("}");
      break;
    }
  }
  if (!scanner.at_end()) scanner.fail("nothing more");
  for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
    if (!keys.contains(key)) throw Error("its header lacks the key " + header_excerpt(key));
  }
  check_byte_count(header);
  return header;
}

std::string format_npy_header(NpyType type, Extents shape) {
  const char order = type.bytes == 1 ? '|' : native_order;
  return std::string("{'descr': '") + order + type.kind + std::to_string(type.bytes) +
         "', 'fortran_order': False, 'shape': " + python_tuple(shape) + ", }";
}

std::string describe_npy_array(NpyType type, Extents shape) {
  return npy_type_name(type) + " of shape " + python_tuple(shape);
}

std::string npy_type_name(NpyType type) {
  const std::string bits = std::to_string(8 * type.bytes);
  switch (type.kind) {
    case 'b': return "bool";
    case 'i': return "int" + bits;
    case 'u': return "uint" + bits;
    case 'f': return "float" + bits;
    default: return "complex" + bits;
  }
}

}  // namespace segue::detail
