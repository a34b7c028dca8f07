// The lines of a text file, which may end in LF, CRLF or CR.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace examples {

struct Line {
  std::string text;
  std::int64_t offset = 0;
  /// From 1, or 0 if it is unknown because earlier lines were skipped.
  std::int64_t number = 0;
};

/// Throws std::system_error if the file cannot be read.
class TextLines {
 public:
  explicit TextLines(std::filesystem::path path) : path_(std::move(path)) {
    if (file_.open(path_, std::ios::in | std::ios::binary) == nullptr) {
      throw std::system_error(errno, std::generic_category());
    }
  }

  bool read(Line& line) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    line.text.clear();
    line.offset = offset_;
    line.number = skipped_ ? 0 : ++count_;
    int c = take();
    if (c == EOF) return false;
    for (; c != EOF && c != '\n' && c != '\r'; c = take()) line.text.push_back(static_cast<char>(c));
    if (c == '\r' && file_.sgetc() == '\n') take();
    if (line.offset == 0 && line.text.starts_with(byte_order_mark)) line.text.erase(0, byte_order_mark.size());
    return true;
  }

  /// Moves on to the first line that begins at `offset` or later.
  void skip_to(std::int64_t offset) {
    if (offset <= offset_) return;
    offset_ = offset - 1;
    skipped_ = true;
    file_.pubseekpos(offset_);
    Line partial;
    read(partial);
  }

  std::int64_t number_of(const Line& line) const {
    if (line.number != 0) return line.number;
    TextLines again(path_);
    Line earlier;
    while (again.read(earlier) && earlier.offset < line.offset) {
    }
    return earlier.number;
  }

 private:
  int take() {
    ++offset_;
    return file_.sbumpc();
  }

  std::filesystem::path path_;
  std::filebuf file_;
  std::int64_t offset_ = 0, count_ = 0;
  bool skipped_ = false;
};

}  // namespace examples
