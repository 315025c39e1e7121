#include "cluster/launch/server_command.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cluster/launch/shell_text.hpp"
#include "spec/engine/engine_presets.hpp"

namespace orrery {
namespace {

constexpr std::size_t longest_launch_line = std::size_t{64} << 10;
constexpr int most_nested_shells = 4;

using ShellWords = std::span<const std::string>;

bool is_image_of(const std::string& word, const FlagTable& table, std::string_view key) {
  return std::ranges::any_of(table.words(key),
                             [&](const std::string& image) { return fits_pattern(word, image); });
}

/// How many of the words name one of the engine's programs. Zero if they start with none.
std::size_t program_length(ShellWords words, const FlagTable& table) {
  for (const Node& program : table.document().at("programs").children()) {
    const std::vector<std::string> parts = words_in(program.text());
    if (parts.size() <= words.size() &&
        (words[0] == parts[0] || words[0].ends_with("/" + parts[0])) &&
        std::ranges::equal(ShellWords(parts).subspan(1), words.subspan(1, parts.size() - 1))) {
      return parts.size();
    }
  }
  return 0;
}

class ServerFinder {
 public:
  explicit ServerFinder(Location where) : where_(std::move(where)) {}

  void search(const std::string& text, int depth) {
    for (const ShellCommand& command : shell_commands(text, where_)) {
      note_file(command);
      search(command.words, depth);
    }
  }

  std::vector<ServerCommand> found;

 private:
  void note_file(const ShellCommand& command) {
    const std::vector<std::string>& words = command.words;
    const std::string program = words.size() > 1 ? words[0] : "";
    std::string& file =
        so_far_.files[file_key(program == "tee" ? words.back() : command.output_file)];
    file.resize(command.appends ? file.size() : 0);
    file += program == "echo" || program == "printf"
                ? boost::replace_all_copy(words.back(), "\\n", "\n") + "\n"
                : command.input;
  }

  /// Whatever stands before the program, such as `docker run` or `srun`, matters only for its
  /// variables and its image.
  void search(ShellWords words, int depth) {
    const std::size_t found_before = found.size();
    const FlagTable* entry_point = nullptr;
    ShellWords after_image;
    for (ShellWords rest = words; !rest.empty(); rest = rest.subspan(1)) {
      for (const FlagTable& table : flag_tables()) {
        if (const std::size_t length = program_length(rest, table); length > 0) {
          add(table, rest.subspan(length));
          return;
        }
        if (is_image_of(rest[0], table, "images")) {
          const std::string tag = rest[0].substr(rest[0].rfind(':') + 1);
          releases_[&table] = release_number(tag) ? tag.substr(0, tag.find('-')) : "";
        }
        if (is_image_of(rest[0], table, "images_that_serve")) {
          entry_point = &table;
          after_image = rest.subspan(1);
        }
      }
      if (rest.size() > 1 && depth < most_nested_shells && fits_pattern(rest[0], "-*c") &&
          rest[0].size() <= 4) {
        search(rest[1], depth + 1);
      }
      note_variable(rest[0]);
    }
    if (entry_point != nullptr && !after_image.empty() && found.size() == found_before &&
        std::ranges::count(words, "run") > 0) {
      add(*entry_point, after_image.subspan(after_image[0] == "serve" ? 1 : 0));
    }
  }

  void note_variable(std::string word) {
    word.erase(0, word.starts_with("--env=") ? 6 : 0);
    const std::size_t end = word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (end > 0 && end != std::string::npos && word[end] == '=') {
      so_far_.variables.push_back(std::move(word));
    }
  }

  void add(const FlagTable& table, ShellWords arguments) {
    if (!found.empty()) {
      throw InputError(where_, "the launch line starts more than one server",
                       "Keep one command. Give each kind of server a pool with its own launch key, "
                       "and a server that spans nodes the command of one node.");
    }
    ServerCommand& server = found.emplace_back(so_far_);
    server.table = &table;
    server.arguments.assign(arguments.begin(), arguments.end());
    // A script passes its own arguments on so, and by default has none.
    std::erase(server.arguments, "$@");
    server.release = releases_[&table];
    server.release.erase(0, server.release.starts_with('v') ? 1 : 0);
  }

  Location where_;
  ServerCommand so_far_;
  std::map<const FlagTable*, std::string> releases_;
};

}  // namespace

std::string file_key(std::string path) {
  std::erase_if(path, [](char letter) { return letter == '{' || letter == '}'; });
  return path.substr(path.starts_with("./") ? 2 : 0);
}

ServerCommand find_server_command(const std::string& line, const Location& where) {
  if (line.size() > longest_launch_line) {
    throw InputError(
        where, fmt::format("the launch line is longer than {} KiB", longest_launch_line >> 10),
        "Paste only the command that starts the server.");
  }
  ServerFinder finder(where);
  finder.search(line, 0);
  if (finder.found.empty()) {
    throw InputError(where, "the launch line starts no server that Orrery knows",
                     "Paste a whole command, in quotes, with 'vllm serve', 'sglang serve', "
                     "'sglang.launch_server', 'trtllm-serve' or 'atom.entrypoints.openai_server'.");
  }
  return finder.found[0];
}

}  // namespace orrery
