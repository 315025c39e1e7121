#include "base/json_reader.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include "base/document.hpp"

namespace orrery {
namespace {

/// Replaces `Infinity` and `NaN` where a value ends with them. The numbers have the same lengths,
/// so that an error's byte is that of the file.
std::string with_standard_numbers(std::string text) {
  for (const auto& [word, number] :
       {std::pair<std::string_view, std::string_view>("Infinity", "1.0e+308"), {"NaN", "0.0"}}) {
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      const std::size_t next = text.find_first_not_of(" \t\r\n", at + word.size());
      if (next == std::string::npos || std::strchr(",]}", text[next]) != nullptr) {
        text.replace(at, word.size(), number);
      }
    }
  }
  return text;
}

/// Builds one top-level value from the events of nlohmann's parser.
class JsonTreeBuilder : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonTreeBuilder(const JsonReader& reader, const std::string& file)
      : reader_(reader), file_(file) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return is_skipping() || add(value);
  }
  bool string(string_t& text) override { return add(std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Node::map()); }
  bool start_array(std::size_t /*size*/) override { return open(Node::list()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& key) override {
    Container& object = open_.back();
    const bool is_in_skipped = open_.size() > 1 && open_[open_.size() - 2].skips;
    object.skips = is_in_skipped || reader_.drops.contains(key) ||
                   (object.is_outermost_object && !reader_.keeps(key));
    object.key = std::move(key);
    return true;
  }
  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    error_byte = byte;
    is_number_too_large = dynamic_cast<const nlohmann::json::out_of_range*>(&error) != nullptr;
    return false;
  }

  Node root;
  /// Counted from 1, at the start of this value.
  std::size_t error_byte = 0;
  bool is_number_too_large = false;

 private:
  struct Container {
    Node node;
    bool is_outermost_object = false;
    /// Whether the value that is now being read into it is left out.
    bool skips = false;
    std::string key;
    /// An object's entries wait here until it ends, because a later one may replace them.
    std::map<std::string, Node> entries;
  };

  bool is_skipping() const { return !open_.empty() && open_.back().skips; }

  bool open(Node node) {
    if (std::ssize(open_) == max_document_depth) {
      throw InputError({file_}, fmt::format("nested more than {} deep", max_document_depth),
                       reader_.remedy);
    }
    const bool is_outermost_object =
        node.is_map() &&
        std::ranges::none_of(open_, [](const Container& outer) { return outer.node.is_map(); });
    open_.push_back({std::move(node), is_outermost_object, is_skipping()});
    return true;
  }

  bool close() {
    Container done = std::move(open_.back());
    open_.pop_back();
    for (auto& [key, value] : done.entries) {
      done.node.append(std::move(value), key);
    }
    return add(std::move(done.node));
  }

  bool add(Node value) {
    if (is_skipping()) {
      return true;
    }
    if (++values_ > max_json_values) {
      throw InputError({file_}, fmt::format("has more than {} values", max_json_values),
                       reader_.remedy);
    }
    if (open_.empty()) {
      root = std::move(value);
    } else if (Container& parent = open_.back(); parent.node.is_list()) {
      parent.node.append(std::move(value));
    } else {
      parent.entries[parent.key] = std::move(value);
    }
    return true;
  }

  const JsonReader& reader_;
  const std::string& file_;
  std::vector<Container> open_;
  std::size_t values_ = 0;
};

}  // namespace

void JsonReader::read(const std::string& path) const {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    text.append(block, 0, file.gcount());
    if (text.find('\0', text.size() - file.gcount()) != std::string::npos) {
      throw InputError({path}, "the file is binary, or UTF-16 text", "Give it as UTF-8 JSON.");
    }
    if (text.size() == block.size() && text.find('{') == std::string::npos) {
      return parse(text, path);  // A file of another kind need not be read to its end.
    }
    if (text.size() > max_json_bytes) {
      throw InputError({path}, "larger than 1 GiB", remedy_for_size);
    }
  }
  if (!file.eof()) {
    throw InputError({path}, std::string("cannot be read: ") + std::strerror(errno),
                     "Check the path.");
  }
  parse(std::move(text), path);
}

void JsonReader::parse(std::string json, const std::string& file) const {
  std::istringstream stream(with_standard_numbers(std::move(json)));
  const std::string_view text = stream.view();
  std::size_t counted_bytes = 0;
  Location counted{file, 1};
  // Each call goes on counting from the one before, so a file of many values is counted once.
  const auto line_at = [&](std::size_t byte) {
    byte = std::clamp(byte, counted_bytes, text.size());
    counted.line += static_cast<int>(
        std::count(text.begin() + std::exchange(counted_bytes, byte), text.begin() + byte, '\n'));
    return counted;
  };
  while (!(stream >> std::ws).eof()) {
    const auto start = static_cast<std::size_t>(stream.tellg());
    JsonTreeBuilder builder(*this, file);
    if (!nlohmann::json::sax_parse(stream, &builder, nlohmann::json::input_format_t::json,
                                   /*strict=*/false)) {
      const std::size_t byte = start + builder.error_byte;
      throw InputError(line_at(byte - 1),
                       builder.is_number_too_large ? "a number is too large"
                       : byte > text.size()        ? "the JSON is cut short"
                                                   : fmt::format("not valid JSON at byte {}", byte),
                       remedy);
    }
    on_value(builder.root.locate(line_at(start)));
  }
}

}  // namespace orrery
