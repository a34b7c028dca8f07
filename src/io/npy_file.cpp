// A .npy file is a magic string, two version bytes, the header's length, the header, and the elements.
#include <segue/core/error.hpp>
#include <segue/io/npy_file.hpp>
#include <segue/io/replace_file.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace segue::detail {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

// Arrays of numbers have headers of a few hundred bytes.
constexpr std::size_t longest_header = std::size_t{1} << 20;

// A file that knows how much of it is left, so that no length it claims is trusted.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path) {
    std::error_code error;
    if (std::filesystem::is_other(path, error)) throw Error("it is not a regular file");
    remaining_ = std::filesystem::file_size(path, error);
    if (error) throw Error(error.message());
    stream_.open(path, std::ios::binary);
    if (!stream_) throw Error(std::generic_category().message(errno));
  }

  std::size_t remaining() const { return remaining_; }

  void read(char* destination, std::size_t count) {
    if (!stream_.read(destination, static_cast<std::streamsize>(count))) throw Error("reading failed before its end");
    remaining_ -= count;
  }

  std::string read_header_part(std::size_t count) {
    if (count > remaining_) throw Error("it is cut short in its header");
    std::string bytes(count, '\0');
    read(bytes.data(), count);
    return bytes;
  }

 private:
  std::ifstream stream_;
  std::size_t remaining_;
};

NpyHeader read_header(InputFile& file) {
  if (file.remaining() == 0) throw Error("it is empty");
  const std::string magic = file.read_header_part(std::min(npy_magic.size(), file.remaining()));
  if (magic.starts_with("PK")) throw Error("it is a zip archive, as .npz files are; unzip it to get its .npy files");
  if (!npy_magic.starts_with(magic)) throw Error("it is not a .npy file");

  const std::string version = file.read_header_part(2);
  const int major = static_cast<unsigned char>(version[0]), minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw Error("it has format version " + std::to_string(major) + "." + std::to_string(minor) +
                ", and only 1.0, 2.0 and 3.0 are known");
  }

  const std::string little_endian = file.read_header_part(major == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < little_endian.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(little_endian[i])} << (8 * i);
  }
  if (length > longest_header) throw Error("its header claims to be " + std::to_string(length) + " bytes long");
  return parse_npy_header(file.read_header_part(length));
}

// Reads through a small buffer, so that changing the order takes no second copy of the array.
void read_column_major(InputFile& file, const NpyHeader& header, char* elements) {
  constexpr std::size_t buffer_bytes = std::size_t{1} << 16;  // a multiple of every element size
  const Extents shape = header.shape;
  const std::size_t width = header.type.bytes;
  std::vector<std::size_t> strides(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    strides[axis] = checked_bytes("load_npy", shape.subspan(axis + 1), width);
  }

  std::vector<index_t> coordinates(shape.size());
  std::size_t offset = 0;
  std::vector<char> buffer;
  while (file.remaining() > 0) {
    buffer.resize(std::min(buffer_bytes, file.remaining()));
    file.read(buffer.data(), buffer.size());
    for (std::size_t source = 0; source < buffer.size(); source += width) {
      std::memcpy(elements + offset, &buffer[source], width);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        offset += strides[axis];
        if (++coordinates[axis] < shape[axis]) break;
        offset -= strides[axis] * static_cast<std::size_t>(shape[axis]);
        coordinates[axis] = 0;
      }
    }
  }
}

void make_native(const NpyHeader& header, std::span<char> bytes) {
  if (header.type.kind == 'b') {
    // NumPy takes any non-zero byte for true, but in a C++ bool that is undefined behaviour.
    for (char& byte : bytes) byte = static_cast<char>(byte != 0);
  } else if (header.swapped) {
    const std::size_t width = header.type.kind == 'c' ? header.type.bytes / 2 : header.type.bytes;
    for (std::size_t i = 0; i < bytes.size(); i += width) std::ranges::reverse(bytes.subspan(i, width));
  }
}

}  // namespace

void read_npy(const std::filesystem::path& path, NpyType type, std::size_t rank,
              FunctionRef<void*(Extents)> allocate) try {
  InputFile file(path);
  const NpyHeader header = read_header(file);
  const std::string contents = describe_npy_array(header.type, header.shape);
  if (header.type != type || header.shape.size() != rank) {
    throw Error("it holds " + contents + ", not " + npy_type_name(type) + " of rank " + std::to_string(rank));
  }
  const std::size_t bytes = checked_bytes("load_npy", header.shape, type.bytes);
  if (bytes != file.remaining()) {
    throw Error((bytes > file.remaining() ? "it is cut short: " : "it holds more than one array's data: ") + contents +
                " takes " + std::to_string(bytes) + " bytes, but " + std::to_string(file.remaining()) +
                " follow the header");
  }

  char* const elements = static_cast<char*>(allocate(header.shape));
  if (bytes == 0) return;
  if (header.fortran_order) {
    read_column_major(file, header, elements);
  } else {
    file.read(elements, bytes);
  }
  make_native(header, {elements, bytes});
} catch (const Error& cause) {
  throw Error("segue::load_npy: cannot load '" + path.string() + "': " + cause.what());
}

void write_npy(const std::filesystem::path& path, NpyType type, Extents shape, const void* elements) try {
  // The format ends the header with a newline, and aligns the elements for those who map the file.
  constexpr std::size_t alignment = 64, version_and_length_bytes = 4;
  std::string header = format_npy_header(type, shape);
  const std::size_t unpadded = npy_magic.size() + version_and_length_bytes + header.size() + 1;
  header.append((alignment - unpadded % alignment) % alignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(header.size() & 0xFF),
                                       static_cast<char>(header.size() >> 8)};
  const std::string_view data(static_cast<const char*>(elements), checked_bytes("save_npy", shape, type.bytes));
  replace_file(path, {npy_magic, version_and_length, header, data});
} catch (const Error& cause) {
  throw Error("segue::save_npy: cannot save '" + path.string() + "': " + cause.what());
}

}  // namespace segue::detail
