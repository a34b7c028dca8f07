// The lines of a text file, which may end in LF, CRLF or CR.
#pragma once

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>

namespace examples {

struct Line {
  /// Becomes the line that follows it in `file`, if there is one.
  bool advance(std::filebuf& file) {
    *this = {"", end, end, number + 1};
    int c = file.sbumpc();
    if (c == EOF) return false;
    for (; c != EOF && c != '\n' && c != '\r'; c = file.sbumpc()) text.push_back(static_cast<char>(c));
    const bool crlf = c == '\r' && file.sgetc() == '\n';
    if (crlf) file.sbumpc();
    end += std::ssize(text) + (crlf ? 2 : 1);
    if (begin == 0 && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);  // the byte-order mark
    if (text.find('\0') != std::string::npos) fail("this is not text; save it as UTF-8");
    return true;
  }

  /// Makes the next line the first that begins at `offset` or later. The lines in between are not counted.
  void jump(std::filebuf& file, std::int64_t offset) {
    end = offset - 1;
    file.pubseekpos(end);
    advance(file);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error("line " + std::to_string(number) + ": " + cause);
  }

  std::string text;
  std::int64_t begin = 0, end = 0, number = 0;
};

}  // namespace examples
