#include "base/document.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace orrery {
namespace {

constexpr std::ptrdiff_t max_opening_brackets = 250'000;
/// With keys. Each takes about two microseconds and a few hundred bytes, however short it is.
constexpr std::ptrdiff_t max_document_values = 1'000'000;
constexpr std::string_view no_break_space = "\u00a0";
/// Each value that an alias copies counts as its text and this much indentation and punctuation.
constexpr std::size_t bytes_around_a_copy = 32;

/// Where text has a no-break space in the place of one that YAML needs, or else npos.
std::size_t find_no_break_space(std::string_view text) {
  for (std::size_t at = text.find(no_break_space); at != std::string_view::npos;
       at = text.find(no_break_space, at + 1)) {
    const std::string_view after = text.substr(at + no_break_space.size());
    if (at == 0 || std::string_view(":- \n").find(text[at - 1]) != std::string_view::npos ||
        after.empty() || after.starts_with(':')) {
      return at;
    }
  }
  return std::string_view::npos;
}

InputError no_break_space_error(const Location& where) {
  return {where,
          "there is a non-breaking space (U+00A0) here, which YAML does not take for a space",
          "Replace each with a plain space. They come with text copied from a web page."};
}

InputError too_many_values(const Location& where) {
  return {where, fmt::format("has more than {} keys and values", max_document_values),
          "Check that this is the file that you meant."};
}

/// yaml-cpp reads a value in brackets to its end before it reports any of it, and takes 250 bytes
/// for each bracket or comma. The checks of the tree would come too late for a file full of them.
void check_brackets(std::string_view text, const std::string& file) {
  const auto count = [&](char one, char other) {
    return std::ranges::count(text, one) + std::ranges::count(text, other);
  };
  const std::ptrdiff_t opening = count('[', '{');
  if (opening > max_opening_brackets) {
    throw InputError({file},
                     fmt::format("nested more than {} deep, or has more than {} opening brackets",
                                 max_document_depth, max_opening_brackets),
                     "Check that this is the file that you meant.");
  }
  // Commas outside brackets are only text, such as the rows of a price list.
  if (opening <= count(']', '}')) {
    text = text.substr(0, text.find_last_of("]}"));
  }
  text.remove_prefix(std::min(text.find_first_of("[{"), text.size()));
  if (count(',', ':') > max_document_values) {
    throw too_many_values({file});
  }
}

/// yaml-cpp does not end a line at a bare CR. Text with a zero byte is UTF-16, and is left alone.
std::string with_line_feeds(std::string text) {
  if (text.find('\0') == std::string::npos) {
    for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
      text[at] = text[at + 1] == '\n' ? '\r' : '\n';
    }
  }
  return text;
}

/// yaml-cpp's messages seldom name the cause, so this shows the line and lists the usual ones.
std::string syntax_remedy(const std::string& lines, int error_line) {
  std::istringstream stream(lines);
  std::string line;
  for (int number = 0; number <= error_line && std::getline(stream, line); ++number) {
  }
  return fmt::format(
      "Check the quotes, commas, brackets and indentation up to {}. Indent with spaces, not tabs; "
      "begin comments with #, not //; and leave out Markdown's ```.",
      line.empty() ? "here" : in_quotes(line));
}

/// Builds a Node from parser events, measuring it as if every alias were written out.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string file) : file_(Node().locate({std::move(file)})) {}

  Node finish() {
    throw_if_any(problems_);
    return root_;
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({Node().locate_beside(file_, mark.line + 1), 1, 0}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag == "?" && find_no_break_space(text) != std::string::npos) {
      throw no_break_space_error(at(mark));
    }
    add({(tag == "?" ? Node::plain(text) : Node(text)).locate_beside(file_, mark.line + 1),
         text.size() + 1, 0},
        anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw InputError(at(mark), "this alias refers to a value that contains it",
                       "Write the value out in place of the alias.");
    }
    expanded_bytes_ += found->second.count * bytes_around_a_copy;
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::list().locate_beside(file_, mark.line + 1), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::map().locate_beside(file_, mark.line + 1), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Value {
    Node node;
    std::size_t bytes = 0;
    int depth = 0;
    /// Itself, and the values inside it.
    std::size_t count = 1;
  };
  struct Container {
    Value value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;
    std::set<std::string> keys;
    std::vector<Node> merged;
  };

  Location at(const YAML::Mark& mark) const { return {file_.where().file, mark.line + 1}; }

  void open(const Node& node, YAML::anchor_t anchor) {
    check_depth(node, 1);
    open_.push_back({{node, 1, 1}, anchor});
  }

  void close() {
    Container done = std::move(open_.back());
    open_.pop_back();
    for (const Node& source : done.merged) {
      for (const Node& entry : source.children()) {
        if (done.keys.insert(entry.key()).second) {
          done.value.node.append(entry, entry.key());
        }
      }
    }
    expanded_bytes_ -= done.value.bytes - 1;  // `add` counts its contents again.
    add(done.value, done.anchor);
  }

  void check_depth(const Node& node, int depth) const {
    if (static_cast<int>(open_.size()) + depth > max_document_depth) {
      throw InputError(node.where(), fmt::format("nested more than {} deep", max_document_depth),
                       "Flatten the file.");
    }
  }

  void add(const Value& value, YAML::anchor_t anchor) {
    check_depth(value.node, value.depth);
    if (++values_ > max_document_values) {
      throw too_many_values(file_.where());
    }
    expanded_bytes_ += value.bytes;
    if (expanded_bytes_ > max_document_bytes) {
      throw InputError(value.node.where(), "larger than 16 MiB once its aliases are expanded",
                       "Use fewer aliases.");
    }
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      return set_root(value.node);
    }
    Container& parent = open_.back();
    parent.value.bytes += value.bytes;
    parent.value.count += value.count;
    parent.value.depth = std::max(parent.value.depth, value.depth + 1);
    if (parent.value.node.is_list()) {
      parent.value.node.append(value.node);
    } else if (!parent.key) {
      parent.key = value.node;
    } else {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), value.node);
    }
    if (problems_.size() > most_problems) {
      throw InputError(problems_);
    }
  }

  void set_root(const Node& node) {
    if (root_.is_null()) {
      root_ = node;
    } else if (!node.is_null()) {
      throw InputError(node.where(), "a second document starts here",
                       "Keep one document in a file.");
    }
  }

  void add_entry(Container& map, const Node& key, Node value) {
    if (!key.is_scalar()) {
      problems_.push_back({key.where(), "this key is not a name", "Write it as 'name: value'."});
    } else if (key.text() == "<<") {
      for (const Node& source : value.is_list() ? value.children() : std::vector{value}) {
        if (!source.is_map()) {
          problems_.push_back({key.where(), "'<<' merges only maps", "Give it a map's alias."});
        }
        map.merged.push_back(source);
      }
    } else if (!map.keys.insert(key.text()).second) {
      problems_.push_back(
          {key.where(), in_quotes(key.text()) + " is given twice", "Keep one of them."});
    } else {
      map.value.node.append(value.locate_beside(key, key.line()), key.text());
    }
  }

  /// It has only the name, which every node shares.
  Node file_;
  Node root_;
  Problems problems_;
  std::vector<Container> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t expanded_bytes_ = 0;
  std::ptrdiff_t values_ = 0;
};

/// Whether a map's value reads back the same when it is written as a literal block.
bool is_block_of_lines(const Node& node) {
  const std::string& text = node.text();
  const auto is_plain = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
  return !node.key().empty() && text.ends_with('\n') && text.front() > ' ' &&
         text[text.size() - 2] > ' ' && std::ranges::all_of(text, is_plain);
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.is_null()) {
    out << YAML::Null;
  } else if (node.is_scalar()) {
    if ((node.kind() == Node::Kind::text && (as_number(node) || as_boolean(node))) ||
        find_no_break_space(node.text()) != std::string::npos) {
      out << YAML::DoubleQuoted;
    } else if (is_block_of_lines(node)) {
      out << YAML::Literal;
    }
    out << node.text();
  } else {
    const bool is_row = node.is_list() && std::ranges::all_of(node.children(), &Node::is_scalar);
    if (is_row || node.children().empty()) {
      out << YAML::Flow;
    }
    out << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& child : node.children()) {
      if (node.is_map()) {
        out << YAML::Key;
        emit(out, Node::plain(child.key()));
        out << YAML::Value;
      }
      emit(out, child);
    }
    out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

Node build_tree(const std::string& lines, const std::string& file) {
  std::istringstream stream(lines);
  TreeBuilder builder(file);
  YAML::Parser parser(stream);
  // yaml-cpp reads a stray comma as endless empty documents.
  for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
    if (documents == 8) {
      throw InputError({file}, "not valid YAML or JSON: there is text outside the document",
                       "Look for a stray comma or bracket.");
    }
  }
  return builder.finish();
}

}  // namespace

Node parse_document(const std::string& text, const std::string& file) {
  const std::string lines = with_line_feeds(text);
  check_brackets(lines, file);
  try {
    Node root = build_tree(lines, file);
    return root.is_null() ? root.locate({file}) : root;
  } catch (const std::bad_alloc&) {
    if (text.size() < max_document_bytes / 16) {
      throw;  // Something else has taken the memory.
    }
    throw InputError({file}, "there is not enough memory to read so many values",
                     "Check that this is the file that you meant.");
  } catch (const YAML::Exception& error) {
    if (const std::size_t at = find_no_break_space(lines); at != std::string::npos) {
      const auto line = static_cast<int>(std::ranges::count(lines.substr(0, at), '\n'));
      if (line == error.mark.line || line + 1 == error.mark.line) {
        throw no_break_space_error({file, line + 1});
      }
    }
    throw InputError({file, error.mark.line + 1}, "not valid YAML or JSON: " + error.msg,
                     syntax_remedy(lines, error.mark.line));
  }
}

Node read_document(const std::string& path, const Location& named_at) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  while (file && text.size() <= max_document_bytes) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    text.append(block, 0, file.gcount());
  }
  if (text.size() > max_document_bytes) {
    throw InputError({path}, "larger than 16 MiB", "Check that this is the file that you meant.");
  }
  if (!file.eof()) {
    throw InputError(named_at, fmt::format("cannot read {:?}: {}", path, std::strerror(errno)),
                     "Check the path.");
  }
  Node document = parse_document(text, path);
  if (document.is_null()) {
    throw InputError({path}, "the file is empty, or holds only comments",
                     "Check that it was saved, and that this is the file that you meant.");
  }
  return document;
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str(), out.size()) + "\n";
}

}  // namespace orrery
