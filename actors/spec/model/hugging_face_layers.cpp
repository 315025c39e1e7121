#include <algorithm>
#include <map>

#include "base/json.hpp"
#include "spec/model/hugging_face_config.hpp"

namespace orrery {
namespace {

/// A layer's keys in `per_layer_config`, without those that change nothing.
Node changed_keys(const Node& own, const Node& text, const std::string& kind) {
  Node changed = Node::map();
  for (const Node& value : own.children()) {
    const Node& common = config_value(text, {value.key()});
    const bool is_unused = value.key() == "sliding_window" && kind == "full_attention";
    const bool skips_nothing = value.key() == "skip" && value.children().empty();
    if (!is_unused && !skips_nothing && to_json(value) != to_json(common)) {
      changed.set(value.key(), value);
    }
  }
  return changed;
}

}  // namespace

void set_layer_sections(Node& shape, std::string_view key,
                        const std::function<Node(std::int64_t layer)>& sizes_of) {
  std::map<std::string, std::size_t> places;
  std::vector<std::pair<Node, Node>> kinds;
  for (std::int64_t layer = 0; layer < std::min(size_in(shape, "layers"), max_layers); ++layer) {
    if (const Node sizes = sizes_of(layer); sizes.is_map()) {
      const auto [place, is_new] = places.try_emplace(to_json(sizes), kinds.size());
      if (is_new) {
        kinds.emplace_back(Node::list().locate(shape.where()), sizes);
      }
      kinds[place->second].first.append(Node(layer).locate(shape.where()));
    }
  }
  Node sections = Node::list().locate(shape.where());
  for (const auto& [layers, sizes] : kinds) {
    Node section = Node::map({{"layers", layers}}).locate(shape.where());
    for (const Node& size : sizes.children()) {
      section.set(size.key(), size);
    }
    sections.append(section);
  }
  if (!kinds.empty()) {
    shape.set(key, kinds.size() == 1 ? sections.children().front() : sections);
  }
}

void fold_per_layer_config(Node& text) {
  const Node layers = config_value(text, {"per_layer_config"});
  const auto refuse_if = [&](bool is_wrong, const std::string& what) {
    if (is_wrong) {
      throw InputError({not_modelled(layers, what)});
    }
  };
  std::map<std::int64_t, Node> by_layer;
  for (const Node& own : layers.children()) {
    const std::size_t digits = std::min(own.key().find_first_not_of('0'), own.key().size() - 1);
    const auto layer =
        layers.is_list() ? std::ssize(by_layer) : as_integer(Node(own.key().substr(digits)));
    refuse_if(!layer || !own.is_map(), "an entry other than a layer's number with its keys");
    by_layer[layer.value_or(0)] = own;
  }
  const std::vector<Node>& types = config_value(text, {"layer_types"}).children();
  const std::int64_t count = std::min<std::int64_t>(
      as_integer(config_value(text, {"num_hidden_layers"})).value_or(0), max_layers);
  std::map<std::string, Node> by_kind;
  for (std::int64_t layer = 0; layer < count && !layers.children().empty(); ++layer) {
    const std::string kind = layer < std::ssize(types) ? types[layer].text() : "";
    const Node changed = changed_keys(by_layer[layer], text, kind);
    const Node& first = by_kind.try_emplace(kind, changed).first->second;
    for (const Node& value : changed.children()) {
      refuse_if(value.key() != "head_dim" && value.key() != "num_key_value_heads",
                "a layer with its own " + in_quotes(value.key()));
    }
    for (const char* key : {"head_dim", "num_key_value_heads"}) {
      refuse_if(config_value(changed, {key}).text() != config_value(first, {key}).text(),
                "a size of head that differs among layers of one kind");
    }
  }
  by_kind.erase("linear_attention");
  if (by_kind.size() > 1) {
    // These are the keys in which Gemma 4 first stated the heads of its full layers.
    const Node full = by_kind["full_attention"];
    const auto of_full = [&](const char* key) {
      return config_value(full.find(key) != nullptr ? full : text, {key});
    };
    refuse_if(!full.children().empty() && of_full("head_dim").is_null(), "a head without head_dim");
    text.set("global_head_dim", of_full("head_dim"));
    text.set("num_global_key_value_heads", of_full("num_key_value_heads"));
    text.set("attention_k_eq_v", true);
    by_kind.erase("full_attention");
  }
  for (const auto& [kind, changed] : by_kind) {
    for (const Node& value : changed.children()) {
      text.set(value.key(), value);
    }
  }
}

}  // namespace orrery
