#include "cluster/launch/shell_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <utility>

namespace orrery {
namespace {

/// What editors, web pages and chats make of a command's characters.
constexpr auto pasted_and_meant =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"\r\n", "\n"},
                                                                  {"\r", "\n"},
                                                                  {"\ufeff", ""},
                                                                  {"\u200b", ""},
                                                                  {"\u00ad", ""},
                                                                  {"\u00a0", " "},
                                                                  {"\u202f", " "},
                                                                  {"\u2018", "'"},
                                                                  {"\u2019", "'"},
                                                                  {"\u201c", "\""},
                                                                  {"\u201d", "\""},
                                                                  {"\u2010", "-"},
                                                                  {"\u2011", "-"},
                                                                  {"\u2013", "-"},
                                                                  {"\u2014", "-"},
                                                                  {"\u2212", "-"},
                                                                  {"```", "#"}});

class ShellSplitter {
 public:
  ShellSplitter(std::string_view text, Location where) : rest_(text), where_(std::move(where)) {}

  std::vector<ShellCommand> commands() {
    while (!rest_.empty()) {
      if (skip(" ") || skip("\t") || skip("\\\n") || skip("\\ ") || skip("\\\t")) {
        continue;
      }
      if (rest_.starts_with('#')) {
        take(rest_.find('\n'));
      } else if (skip("\n")) {
        end_line();
      } else if (starts_redirection()) {
        redirect();
      } else if (std::string_view(";&|()").find(rest_[0]) != std::string_view::npos) {
        take(1);
        commands_.emplace_back();
      } else {
        commands_.back().words.push_back(word());
      }
    }
    return commands_;
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(std::string_view start) {
    return rest_.starts_with(start) && !take(start.size()).empty();
  }

  /// No command starts with a dash, so such a line goes on with the one before.
  void end_line() {
    if (here_document_) {
      const auto [command, last_line] = *std::exchange(here_document_, std::nullopt);
      while (!rest_.empty()) {
        const std::string line(take(rest_.find('\n')));
        skip("\n");
        if (boost::trim_copy(line) == last_line) {
          break;
        }
        commands_[command].input += line + "\n";
      }
    }
    const std::size_t next = rest_.find_first_not_of(" \t");
    if (next != std::string_view::npos &&
        std::string_view("-#\n").find(rest_[next]) == std::string_view::npos) {
      commands_.emplace_back();
    }
  }

  /// The length of a `<your-value>` that starts here, or zero.
  std::size_t placeholder_length() const {
    if (!rest_.starts_with('<')) {
      return 0;
    }
    const std::size_t end = rest_.find_first_of("<>\n", 1);
    return end != std::string_view::npos && rest_[end] == '>' &&
                   std::isalpha(static_cast<unsigned char>(rest_[1])) != 0
               ? end + 1
               : 0;
  }

  bool starts_redirection() const {
    return (rest_.starts_with('<') && placeholder_length() == 0) || rest_.starts_with('>') ||
           rest_.starts_with("&>") || rest_.starts_with("1>") || rest_.starts_with("2>");
  }

  void redirect() {
    take(rest_.find_first_of("<>"));
    const std::string_view sign = take(rest_.find_first_not_of("<>&-"));
    take(rest_.find_first_not_of(" \t"));
    // Before a flag, it is the prompt that a terminal shows on a command's further lines.
    if (sign == ">" && rest_.starts_with('-')) {
      return;
    }
    const std::string target = word();
    if (sign == "<<" || sign == "<<-") {
      here_document_.emplace(commands_.size() - 1, target);
    } else if (sign == ">" || sign == ">>") {
      commands_.back().output_file = target;
      commands_.back().appends = sign == ">>";
    }
  }

  /// From an opening bracket or backquote to the one that closes it.
  std::string_view enclosed(char open, char close) {
    int depth = 1;
    for (std::size_t at = rest_.find(open) + 1; at < rest_.size(); ++at) {
      depth += rest_[at] == close ? -1 : rest_[at] == open ? 1 : 0;
      if (depth == 0) {
        return take(at + 1);
      }
    }
    throw unclosed(open);
  }

  InputError unclosed(char mark) const {
    return {where_, std::string("the launch line has a ") + mark + " that is never closed",
            "Paste the whole command."};
  }

  /// One character, or the whole of what a shell would substitute.
  std::string_view piece() {
    return rest_.starts_with("$(")   ? enclosed('(', ')')
           : rest_.starts_with("${") ? enclosed('{', '}')
           : rest_.starts_with('`')  ? enclosed('`', '`')
                                     : take(1);
  }

  std::string double_quoted() {
    std::string text;
    while (!skip("\"")) {
      if (rest_.empty()) {
        throw unclosed('"');
      }
      if (rest_.size() > 1 && rest_[0] == '\\' &&
          std::string_view("\"\\$`").find(rest_[1]) != std::string_view::npos) {
        text += take(2).substr(1);
      } else if (!skip("\\\n")) {
        text += piece();
      }
    }
    return text;
  }

  std::string word() {
    std::string text;
    while (!rest_.empty()) {
      if (const std::size_t length = placeholder_length(); length > 0) {
        text += take(length);
      } else if (std::string_view(" \t\n;&|()<>").find(rest_[0]) != std::string_view::npos ||
                 rest_.starts_with("\\\n-")) {
        break;
      } else if (rest_.starts_with('\'')) {
        const std::string_view quoted = enclosed('\'', '\'');
        text += quoted.substr(1, quoted.size() - 2);
      } else if (skip("\"")) {
        text += double_quoted();
      } else if (!skip("\\\n")) {
        text += skip("\\") ? take(1) : piece();
      }
    }
    return text;
  }

  std::string_view rest_;
  Location where_;
  std::vector<ShellCommand> commands_{1};
  /// The command whose here-document starts on the next line, and the line that ends it.
  std::optional<std::pair<std::size_t, std::string>> here_document_;
};

}  // namespace

std::vector<ShellCommand> shell_commands(std::string text, const Location& where) {
  for (const auto& [pasted, meant] : pasted_and_meant) {
    boost::replace_all(text, pasted, meant);
  }
  // Spaces after a backslash would end the command there.
  std::string tidy;
  for (const char letter : text) {
    if (letter == '\n') {
      tidy.erase(tidy.find_last_not_of(" \t") + 1);
      // PowerShell and cmd have their own marks for a command that goes on.
      if (tidy.ends_with(" `") || tidy.ends_with(" ^")) {
        tidy.back() = '\\';
      }
    }
    tidy += letter;
  }
  return ShellSplitter(tidy, where).commands();
}

}  // namespace orrery
