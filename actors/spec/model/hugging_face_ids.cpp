#include "spec/model/hugging_face_ids.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <ranges>

#include "spec/model/usual_formats.hpp"

namespace orrery {
namespace {

/// As in a shell, `a{b,c}` stands for `ab` and `ac`.
void add_expanded(const std::string& pattern, std::vector<std::string>& ids) {
  const std::size_t open = pattern.find('{');
  if (open == std::string::npos) {
    ids.push_back(pattern);
    return;
  }
  const std::size_t close = pattern.find('}', open);
  for (std::size_t start = open + 1, end = 0; start <= close; start = end + 1) {
    end = pattern.find_first_of(",}", start);
    add_expanded(std::string(pattern).replace(open, close - open + 1, pattern, start, end - start),
                 ids);
  }
}

std::vector<std::string> ids_of_entry(const Node& entry) {
  std::vector<std::string> ids;
  for (const Node& pattern : entry.at("ids").children()) {
    add_expanded(pattern.text(), ids);
  }
  return ids;
}

void lay_over(Node& shape, const Node& keys) {
  for (const Node& value : keys.children()) {
    value.is_null() ? shape.erase(value.key()) : shape.set(value.key(), value);
  }
}

/// The `unquantized` map that checkpoints of such a model in this format usually have.
Node usual_wide_parts(const ModelShape& model, const std::string& quantization) {
  Node parts = Node::map();
  for (const LayerGroup& group : model.groups) {
    for (const auto& [part, matrices] : group.matrices_by_part()) {
      if (usually_stays_wide(model, quantization, part)) {
        parts.set(part, true);
        continue;
      }
      Node names = parts.find(part) != nullptr ? parts.at(part) : Node::map();
      for (const MatrixName& matrix : matrices) {
        if (usually_stays_wide(model, quantization, part + "." + matrix.name)) {
          parts.set(part, names.set(matrix.name, true));
        }
      }
    }
  }
  return model.mtp_layers > 0 && usually_stays_wide(model, quantization, "mtp")
             ? parts.set("mtp", true)
             : parts;
}

void change_format(Node& shape, const Node& format) {
  const ModelShape model = read_model_shape(shape);
  for (const char* key :
       {"quantization", "quantization_method", "weight_only", "scales", "unquantized", "formats"}) {
    shape.erase(key);
  }
  lay_over(shape, format);
  const Node* quantization = format.find("quantization");
  if (const Node wide = usual_wide_parts(model, quantization ? quantization->text() : "");
      !wide.children().empty()) {
    shape.set("unquantized", wide);
  }
}

}  // namespace

bool is_hugging_face_id(std::string_view text) {
  const auto is_allowed = [](unsigned char letter) {
    return (letter < 128 && std::isalnum(letter) != 0) ||
           std::string_view("-_./").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const std::size_t slash = text.find('/');
  const auto starts_a_name = [&](std::size_t place) {
    return place < text.size() && std::isalnum(static_cast<unsigned char>(text[place])) != 0;
  };
  return text.size() <= 200 && std::ranges::count(text, '/') == 1 && starts_a_name(0) &&
         starts_a_name(slash + 1) && std::ranges::all_of(text, is_allowed) &&
         !text.ends_with(".json") && !text.ends_with(".yaml") && !text.ends_with(".yml");
}

std::vector<std::string> known_ids(const Node& known) {
  std::vector<std::string> ids;
  for (const Node& entries : known.at("models").children()) {
    for (const Node& entry : entries.children()) {
      std::ranges::copy(ids_of_entry(entry), std::back_inserter(ids));
    }
  }
  return ids;
}

Node shape_of_known_id(const Node& known, const std::string& id,
                       const std::function<Node(const std::string& name)>& shipped_shape) {
  for (const Node& entries : known.at("models").children()) {
    for (const Node& entry : entries.children()) {
      if (std::ranges::none_of(ids_of_entry(entry),
                               [&](const std::string& each) { return boost::iequals(each, id); })) {
        continue;
      }
      Node shape = shipped_shape(entries.key());
      if (const Node* format = entry.find("format")) {
        change_format(shape, known.at("formats").at(format->text()));
      }
      if (const Node* changes = entry.find("with")) {
        lay_over(shape, *changes);
      }
      return shape;
    }
  }
  return {};
}

}  // namespace orrery
