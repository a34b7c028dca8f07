#include <segue/npy.hpp>
#include <segue/segue.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/scratch_folder.hpp"

namespace {

std::string npy_bytes(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

std::string npy_dictionary(const std::string& descr, const std::string& shape, const std::string& fortran = "False") {
  return "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
}

template <class T, int Rank>
auto load_npy_bytes(const std::string& bytes) {
  const support::ScratchFolder folder;
  return segue::load_npy<T, Rank>(folder.write("array.npy", bytes));
}

template <class Tensor>
auto stored_elements(const Tensor& tensor) {
  return std::vector<typename Tensor::value_type>(tensor.data(), tensor.data() + tensor.size());
}

// Gives the message, having checked that the file was refused before any allocation.
std::string npy_refusal(const std::string& bytes) {
  const support::ScratchFolder folder;
  const auto allocate = [](std::span<const std::int64_t>) -> void* { throw std::logic_error("allocated"); };
  try {
    segue::detail::read_npy(folder.write("array.npy", bytes), {'i', 2}, 2, allocate);
  } catch (const segue::Error& error) {
    return error.what();
  }
  return "loaded";
}

// Makes writes fail part of the way, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_{};
};

}  // namespace

TEST_CASE("load_npy reads each format version, element order and byte order") {
  const char version = GENERATE(as<char>{}, 1, 2, 3);
  const auto [descr, fortran, data] = GENERATE(table<std::string, std::string, std::string>({
      {"'<i2'", "False", {1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 0, 1}},
      {"'>i2'", "False", {0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 1, 0}},
      {"'<i2'", "True", {1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 0, 1}},
      {"'>i2'", "True", {0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0}},
  }));
  const auto x = load_npy_bytes<std::int16_t, 2>(npy_bytes(npy_dictionary(descr, "(2, 3)", fortran), data, version));
  STATIC_CHECK(std::is_same_v<std::remove_const_t<decltype(x)>,
                              segue::Tensor<std::int16_t, segue::Shape<segue::dyn, segue::dyn>, Kokkos::HostSpace>>);
  CHECK(x.extent(0) == 2);
  CHECK(stored_elements(x) == std::vector<std::int16_t>{1, 2, 3, 4, 5, 256});
}

TEST_CASE("load_npy reads rank 0, empty arrays, odd bools and Python 2's headers") {
  CHECK(*load_npy_bytes<std::uint8_t, 0>(npy_bytes(npy_dictionary("'|u1'", "()"), "\7")).data() == 7);
  CHECK(load_npy_bytes<float, 2>(npy_bytes(npy_dictionary("'<f4'", "(0, 5)", "True"), "")).extent(1) == 5);
  const auto flags =
      load_npy_bytes<bool, 1>(npy_bytes(R"({"shape":(3L,),"fortran_order":False,"descr":"|b1"})", {0, 1, 2}));
  CHECK(std::string(reinterpret_cast<const char*>(flags.data()), 3) == std::string{0, 1, 1});
}

TEST_CASE("load_npy takes NumPy's other spellings of a type") {
  const auto file = [](const std::string& descr, const auto& value) {
    return npy_bytes(npy_dictionary(descr, "()"), {reinterpret_cast<const char*>(&value), sizeof value});
  };
  for (const char* descr : {"'float32'", "'single'", "'f'", "'=f'", "'f4'", "u'f4'", "'()f4'", "('f4', ())"}) {
    CAPTURE(descr);
    CHECK(*load_npy_bytes<float, 0>(file(descr, 1.5F)).data() == 1.5F);
  }
  CHECK(*load_npy_bytes<double, 0>(file("'float'", 2.5)).data() == 2.5);
  CHECK(*load_npy_bytes<long, 0>(file("'l'", -7L)).data() == -7);
  CHECK(*load_npy_bytes<bool, 0>(file("'?'", true)).data());
  CHECK(*load_npy_bytes<std::int8_t, 0>(file("'b'", std::int8_t{-3})).data() == -3);
  CHECK(*load_npy_bytes<std::int16_t, 0>(npy_bytes(npy_dictionary("'>h'", "()"), {1, 2})).data() == 258);
  CHECK(*load_npy_bytes<std::int16_t, 0>(npy_bytes(npy_dictionary("'<h'", "()"), {1, 2})).data() == 513);
}

TEST_CASE("load_npy names what is wrong with a file before it allocates") {
  const auto with = [](const std::string& descr, const std::string& shape) {
    return npy_bytes(npy_dictionary(descr, shape), std::string(12, 'x'));
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {with("'<f4'", "(1, 3)"), "it holds float32 of shape (1, 3), not int16 of rank 2"},
      {with("'<u2'", "(2, 3)"), "it holds uint16 of shape (2, 3), not int16 of rank 2"},
      {with("'<i2'", "(6,)"), "it holds int16 of shape (6,), not int16 of rank 2"},
      {with("'|O'", "(2, 3)"), "it holds Python objects ('|O')"},
      {with("'<U3'", "(1, 1)"), "it holds strings ('<U3')"},
      {with("'<M8[s]'", "(1, 1)"), "it holds dates or times ('<M8[s]')"},
      {with("'<i0'", "(2, 3)"), "it holds an unknown type ('<i0')"},
      {with("'<int16'", "(2, 3)"), "it holds an unknown type ('<int16')"},
      {with("'h2'", "(2, 3)"), "it holds an unknown type ('h2')"},
      {with("'i2,i2'", "(1, 3)"), "it holds an unknown type ('i2,i2')"},
      {with("('<i2', (3,))", "(2, 1)"), "it holds blocks of elements"},
      {with("[('a', '<i2')]", "(2, 3)"), "it holds records with named fields"},
      {with("'<i2'", "(1000000, 1000000)"), "takes 2000000000000 bytes, but 12 follow the header"},
      {with("'<i2'", "(1, 3)"), "it holds more than one array's data"},
      {with("'<i2'", "(4294967296, 4294967296)"), "impossible size"},
      {with("'<i2'", "(0, 9223372036854775807)"), "impossible size"},
      {with("'<i2'", "(-2, -3)"), "expected an extent"},
      {with("'<i2'", "(99999999999999999999, 1)"), "expected an extent"},
      {with("'<i2'", "(2 3)"), "expected ',' or ')' at '3)"},
      {with("'<i2'", "(2, 3), 'shape': (3, 2)"), "repeats the key 'shape'"},
      {with("'<i2'", "(2, 3), 'unit': 'm'"), "unknown key 'unit'"},
      {npy_bytes("{'descr': '<i2', 'shape': (0, 0)}", ""), "lacks the key 'fortran_order'"},
      {npy_bytes("{}", "", 4), "format version 4.0"},
      {std::string("\x93NUMPY\2") + '\0' + "\xFF\xFF\xFF\xFF", "claims to be 4294967295 bytes long"},
      {"PK\3\4 and so on", "zip archive"},
      {"1,2,3\n4,5,6\n", "it is not a .npy file"},
      {"", "it is empty"},
  };
  for (const auto& [bytes, cause] : cases) {
    CHECK_THAT(npy_refusal(bytes),
               Catch::Matchers::ContainsSubstring("array.npy': ") && Catch::Matchers::ContainsSubstring(cause));
  }

  const std::string whole = with("'<i2'", "(2, 3)");
  for (std::size_t length = 1; length < whole.size(); ++length) {
    CHECK_THAT(npy_refusal(whole.substr(0, length)), Catch::Matchers::ContainsSubstring("it is cut short"));
  }
}

TEST_CASE("load_npy and save_npy name a path that they cannot use") {
  using Catch::Matchers::EndsWith;
  const support::ScratchFolder folder;
  const auto x = segue::tensor<float>({1, 2});
  CHECK_THROWS_WITH((segue::load_npy<float, 1>(folder.path() / "x.npy")),
                    EndsWith("x.npy': No such file or directory"));
  CHECK_THROWS_WITH((segue::load_npy<float, 1>(folder.path())), EndsWith("': Is a directory"));
  CHECK_THROWS_WITH(segue::save_npy(folder.path() / "no/x.npy", x), EndsWith("x.npy': No such file or directory"));
  CHECK_THROWS_WITH(segue::save_npy(folder.path(), x), EndsWith("': it is not a regular file"));
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("save_npy writes expressions and column-major Views in row-major order") {
  const support::ScratchFolder folder;
  const auto path = folder.path() / "x.npy";

  segue::save_npy(path, segue::tensor<float>({{1, 2, 3}, {4, 5, 6}}) * 2.0F);
  CHECK(stored_elements(segue::load_npy<float, 2>(path)) == std::vector<float>{2, 4, 6, 8, 10, 12});
  CHECK(std::filesystem::file_size(path) == 128 + 6 * sizeof(float));

  const Kokkos::View<float**, Kokkos::LayoutLeft, Kokkos::HostSpace> view("view", 2, 2);
  view(0, 1) = 7;
  segue::save_npy(path, view);
  CHECK(stored_elements(segue::load_npy<float, 2>(path)) == std::vector<float>{0, 7, 0, 0});
}

TEST_CASE("a failed save_npy leaves the old file whole and nothing beside it") {
  const support::ScratchFolder folder;
  const auto path = folder.path() / "x.npy";
  segue::save_npy(path, segue::tensor<float>({1, 2}));

  // A short array fails only when it is flushed.
  const std::vector<float> values(GENERATE(as<std::size_t>{}, 100, 100000));
  const auto save_to_full_disk = [&] {
    const FileSizeLimit limit(200);
    segue::save_npy(path, segue::wrap(values));
  };
  CHECK_THROWS_AS(save_to_full_disk(), segue::Error);
  CHECK(stored_elements(segue::load_npy<float, 1>(path)) == std::vector<float>{1, 2});
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("save_npy writes through a link and keeps the file's permissions") {
  using std::filesystem::perms;
  const support::ScratchFolder folder;
  const auto file = folder.write("x.npy", "old"), link = folder.path() / "link.npy";
  std::filesystem::permissions(file, perms::owner_read | perms::owner_write);
  std::filesystem::create_symlink("x.npy", link);

  segue::save_npy(link, segue::tensor<float>({1, 2}));
  CHECK(std::filesystem::is_symlink(link));
  CHECK(stored_elements(segue::load_npy<float, 1>(file)) == std::vector<float>{1, 2});
  CHECK(std::filesystem::status(file).permissions() == (perms::owner_read | perms::owner_write));
}

TEST_CASE("save_npy follows a chain of links to a file that does not exist yet") {
  namespace fs = std::filesystem;
  const support::ScratchFolder folder;
  const fs::path& root = folder.path();
  fs::create_directories(root / "runs/new");
  fs::create_directory_symlink("runs/new", root / "latest");
  fs::create_symlink(root / "latest/second.npy", root / "first.npy");
  fs::create_symlink("../x.npy", root / "runs/new/second.npy");

  segue::save_npy(root / "first.npy", segue::tensor<float>({1, 2}));
  CHECK(fs::is_symlink(root / "first.npy"));
  CHECK(fs::is_symlink(root / "runs/new/second.npy"));
  CHECK(stored_elements(segue::load_npy<float, 1>(root / "runs/x.npy")) == std::vector<float>{1, 2});
}

TEST_CASE("save_npy keeps a link that leads nowhere, and says why") {
  const auto [target, cause] = GENERATE(table<std::string, std::string>(
      {{"link.npy", "Too many levels of symbolic links"}, {"absent/x.npy", "No such file or directory"}}));
  const support::ScratchFolder folder;
  const auto link = folder.path() / "link.npy";
  std::filesystem::create_symlink(target, link);
  CHECK_THROWS_WITH(segue::save_npy(link, segue::tensor<float>({1, 2})), Catch::Matchers::EndsWith(cause));
  CHECK(std::filesystem::read_symlink(link) == target);
}

TEST_CASE("load_npy and save_npy refuse a pipe") {
  const support::ScratchFolder folder;
  const auto path = folder.path() / "pipe";
  REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
  const auto refusal = Catch::Matchers::EndsWith("it is not a regular file");
  CHECK_THROWS_WITH(segue::save_npy(path, segue::tensor<float>({1, 2})), refusal);
  CHECK_THROWS_WITH((segue::load_npy<float, 1>(path)), refusal);
  CHECK(std::filesystem::is_fifo(path));
}

TEST_CASE("save_npy keeps the owner of a file with the longest name, and leaves its hard links alone") {
  const support::ScratchFolder folder;
  const auto path = folder.write(std::string(255, 'x'), "old"), twin = folder.path() / "twin";
  std::filesystem::create_hard_link(path, twin);
  if (::geteuid() == 0) std::ignore = ::chown(path.c_str(), 1234, 5678);
  const auto owner_and_group = [&] {
    struct stat status{};
    REQUIRE(::stat(path.c_str(), &status) == 0);
    return std::pair(status.st_uid, status.st_gid);
  };
  const auto before = owner_and_group();

  segue::save_npy(path, segue::tensor<float>({1, 2}));
  CHECK(stored_elements(segue::load_npy<float, 1>(path)) == std::vector<float>{1, 2});
  CHECK(owner_and_group() == before);
  CHECK(std::filesystem::file_size(twin) == 3);
}

TEST_CASE("a mutated .npy header is refused, or gives an array that can exist") {
  const std::vector<std::string> seeds = {npy_dictionary("'<f4'", "(3, 4)"), npy_dictionary("'|b1'", "()", "True"),
                                          npy_dictionary("'>c16'", "(4294967296, 0, 65536L,)")};
  const std::vector<std::string> tokens = {"'", "\"", "(", ")",    ",",       ":",  "{", "}",        "[",
                                           "-", "0",  "L", "True", "'shape'", "''", " ", "999999999"};
  std::mt19937 random(1);
  const auto below = [&](std::size_t limit) { return random() % limit; };

  constexpr int trials = 100000;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = seeds[below(seeds.size())];
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
      const std::size_t position = below(text.size() + 1), erased = below(16) == 0 ? text.size() : below(3);
      text.replace(position, erased,
                   below(3) == 0 ? std::string(1, static_cast<char>(random())) : tokens[below(tokens.size())]);
    }
    // With no terminator or spare capacity, the sanitizer sees a read of one byte too many.
    const std::vector<char> exact(text.begin(), text.end());
    segue::detail::NpyHeader header;
    try {
      header = segue::detail::parse_npy_header({exact.data(), exact.size()});
    } catch (const segue::Error&) {
      continue;
    }
    ++accepted;
    CAPTURE(text);
    auto bytes = static_cast<double>(header.type.bytes);
    for (const std::int64_t extent : header.shape) bytes *= static_cast<double>(extent == 0 ? 1 : extent);
    REQUIRE((bytes >= 1 && bytes <= 0x1p63));
    const auto again = segue::detail::parse_npy_header(segue::detail::format_npy_header(header.type, header.shape));
    REQUIRE((again.type == header.type && again.shape == header.shape));
  }
  // The mutations must reach both outcomes often.
  CHECK(accepted > 500);
  CHECK(accepted < trials / 2);
}
