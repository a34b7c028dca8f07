#include "worker/protocol.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

namespace bench {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Input map_input(const std::string& type, const std::string& shape, const std::string& path) {
  Extents extents;
  for (const auto& extent : split(shape, 'x')) extents.push_back(std::stoll(extent));
  const std::size_t bytes = std::filesystem::file_size(path);
  const int file = open(path.c_str(), O_RDONLY);
  void* address = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  if (address == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path);
  close(file);
  return {type, extents, std::shared_ptr<void>(address, [bytes](void* start) { munmap(start, bytes); }), bytes};
}

Problem parse_problem(std::span<const std::string> words) {
  Problem problem{std::stoll(words.front()), {}};
  for (const auto& description : words.subspan(1)) {
    const auto fields = split(description, ':');
    problem.inputs[fields.at(0)] = map_input(fields.at(1), fields.at(2), fields.at(3));
    if (fields.size() > 4) problem.inputs[fields[0]].layout = fields[4];
  }
  return problem;
}

double median_seconds(const Call& call, double budget) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(budget);
  std::vector<double> samples{call().seconds};
  while (std::chrono::steady_clock::now() < deadline) samples.push_back(call().seconds);
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

void describe_result(const Result& result, bool save, std::ostream& reply) {
  reply << result.seconds;
  for (std::size_t position = 0; position < result.outputs.size(); ++position) {
    const Output& output = result.outputs[position];
    reply << ' ' << output.type;
    for (std::size_t axis = 0; axis < output.extents.size(); ++axis) {
      reply << (axis == 0 ? ':' : 'x') << output.extents[axis];
    }
    if (save) output.save("result" + std::to_string(position));
  }
}

}  // namespace

void write_file(const std::string& path, std::span<const std::byte> bytes) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  file.close();
}

int serve(const std::string& version, const std::map<std::string, Operation>& operations, void (*release)()) try {
  Calls calls;
  for (std::string line; std::getline(std::cin, line);) {
    const auto words = split(line, ' ');
    const std::string& command = words.at(0);
    std::ostringstream reply;
    if (command == "version") {
      reply << version;
    } else if (command == "load" && words.size() > 2) {
      const auto operation = operations.find(words[1]);
      calls = operation == operations.end() ? Calls{} : operation->second(parse_problem(std::span(words).subspan(2)));
      for (const auto& call : calls) reply << call.first << ' ';
    } else if (command == "result") {
      describe_result(calls.at(words.at(1))(), words.at(2) == "save", reply);
    } else if (command == "time") {
      reply << median_seconds(calls.at(words.at(1)), std::stod(words.at(2)));
    } else if (command == "trim") {
      if (release != nullptr) release();
      malloc_trim(0);
    } else if (command == "unload") {
      calls.clear();
    } else {
      throw std::invalid_argument("unknown command: " + line);
    }
    std::cout << "= " << reply.str() << '\n' << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace bench
