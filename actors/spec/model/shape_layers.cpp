// The keys of a shape file that say what each layer is, and the groups that follow from them.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "spec/model/shape_section.hpp"

namespace orrery {
namespace {

using LayerNumbers = std::vector<std::int64_t>;

constexpr auto expert_keys = std::to_array<Key>({
    size_key("layers", "how many layers have experts", max_layers),
    size_key("count", "the routed experts in a layer", 0x1p12),
    size_key("active", "how many of them a token is routed to", 0x1p12),
    size_key("intermediate_size", "the width of one expert", 0x1p16),
    size_key("shared_intermediate_size", "the summed width of the shared experts", 0x1p20, false),
});

/// Moves `count` evenly spaced layers out of `from`.
LayerNumbers take_evenly(LayerNumbers& from, std::int64_t count) {
  const std::int64_t all = std::ssize(from);
  LayerNumbers taken;
  LayerNumbers left;
  for (std::int64_t index = 0; index < all; ++index) {
    (count * (index + 1) / all > count * index / all ? taken : left).push_back(from[index]);
  }
  from = std::move(left);
  return taken;
}

/// Describes the layers one by one, and then groups those that are alike.
class LayerReader {
 public:
  LayerReader(const ShapeSection& top, Problems& problems)
      : top_(top),
        problems_(problems),
        count_(top.size("layers")),
        default_{.mixer = read_full_attention(top), .mlp = {top.size("intermediate_size")}} {}

  void read(ModelShape& model) {
    read_mixers();
    read_experts();
    // Layers that were misread would only bring false complaints about their matrices.
    if (problems_.empty()) {
      read_unquantized();
    }
    model.default_layer = default_;
    for (std::int64_t number = 0; number < count_; ++number) {
      const LayerGroup& layer = layers_[number];
      auto group = std::ranges::find_if(model.groups, [&](const LayerGroup& other) {
        return other.mixer == layer.mixer && other.mlp == layer.mlp &&
               other.formats == layer.formats;
      });
      if (group == model.groups.end()) {
        group = model.groups.insert(group, layer);
      }
      group->layers.push_back(number);
    }
  }

 private:
  LayerNumbers all_layers() const {
    LayerNumbers numbers(count_);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  /// The layers that a list names, up to its first fault.
  LayerNumbers listed(const Node& list, const std::string& path) {
    std::set<std::int64_t> numbers;
    for (const Node& item : list.children()) {
      const std::int64_t number = as_integer(item).value_or(-1);
      if (number < 0 || number >= count_ || !numbers.insert(number).second) {
        if (count_ > 0) {
          problems_.push_back(
              {item.where(),
               fmt::format("{} lists {}{}", path, in_quotes(item.text()),
                           numbers.contains(number) ? " twice" : ", which is not a layer"),
               fmt::format("List layers by their numbers, from 0 to {}, once each.", count_ - 1)});
        }
        break;
      }
    }
    return {numbers.begin(), numbers.end()};
  }

  void refuse_if_too_many(std::int64_t layers) const {
    top_.refuse_if(count_ > 0 && layers > count_, "layers",
                   fmt::format("the kinds of layer add up to more than the {} layers", count_),
                   "Count every layer under 'layers', and each kind's own under its key.");
  }

  /// Kinds that give only a count of layers are taken to alternate evenly.
  void read_mixers() {
    std::vector<std::pair<std::shared_ptr<const Mixer>, ShapeSection>> kinds;
    for (const MixerKind& kind : mixer_kinds()) {
      if (top_.fields().has(kind.key.name)) {
        const ShapeSection own = top_.section(kind.key.name, kind.keys);
        const std::shared_ptr<Mixer> mixer = kind.read(own, top_);
        mixer->kind = kind.key.name;
        if (std::ranges::count(kind.keys, "layers", &Key::name) > 0) {
          kinds.emplace_back(mixer, own);
        } else {
          default_.mixer = mixer;
        }
      }
    }
    layers_.assign(count_, default_);
    LayerNumbers free = all_layers();
    std::int64_t all = 0;
    std::int64_t counted = 0;
    for (const auto& [mixer, own] : kinds) {
      all += own.size("layers");
      counted += own.layer_list().is_null() ? own.size("layers") : 0;
      for (const std::int64_t number : listed(own.layer_list(), own.fields().path_of("layers"))) {
        if (std::erase(free, number) == 0) {
          own.fields().refuse(
              "layers",
              fmt::format("lists layer {}, but so does {}", number, layers_[number].mixer->kind),
              "Give each layer one kind of attention.");
          break;
        }
        layers_[number].mixer = mixer;
      }
    }
    refuse_if_too_many(all);
    LayerNumbers others = take_evenly(free, counted);
    for (const auto& [mixer, own] : kinds) {
      for (const std::int64_t number :
           take_evenly(others, own.layer_list().is_null() ? own.size("layers") : 0)) {
        layers_[number].mixer = mixer;
      }
    }
    const auto keeps_state = [](const LayerGroup& layer) {
      return layer.mixer->retention == Retention::state;
    };
    if (count_ > 0 && all <= count_) {
      top_.refuse_if(std::ranges::all_of(layers_, keeps_state), layers_.front().mixer->kind,
                     "a model with linear attention only, and no KV cache, is not modelled",
                     "Use a model with at least one full or window layer.");
    }
  }

  /// Given only a count, a few dense layers come before the experts, and many alternate with them.
  void read_experts() {
    const ShapeSection own = top_.section("experts", expert_keys);
    const Experts experts{own.size("count"), own.size("active"), own.size("intermediate_size")};
    const std::int64_t sparse = own.size("layers");
    const std::int64_t dense = count_ - sparse;
    top_.refuse_if(experts.count > 0 && experts.active > experts.count, "experts",
                   fmt::format("{} experts of {} cannot be active", experts.active, experts.count),
                   "Route a token to no more experts than there are.");
    top_.refuse_if(!top_.fields().has("intermediate_size") && dense > 0, "intermediate_size",
                   "intermediate_size is missing", "Add it: the width of the dense MLP.");
    refuse_if_too_many(sparse);
    LayerNumbers numbers = all_layers();
    if (!own.layer_list().is_null()) {
      numbers = listed(own.layer_list(), "experts.layers");
    } else if (dense < sparse) {
      std::erase_if(numbers, [&](std::int64_t number) { return number < dense; });
    } else {
      numbers = take_evenly(numbers, sparse);
    }
    for (const std::int64_t number : numbers) {
      layers_[number].mlp = {own.size("shared_intermediate_size"), experts};
    }
    if (dense == 0) {
      default_.mlp = {};
    }
  }

  void read_unquantized() {
    const Node* given = top_.fields().node("unquantized");
    if (given == nullptr) {
      return;
    }
    // A part may be named even if no layer has it, since a drafter's layer might.
    std::map<std::string, std::set<std::string>> known{{"attention", {}},
                                                       {"linear_attention", {}},
                                                       {"dense_mlp", {}},
                                                       {"shared_experts", {}},
                                                       {"experts", {}}};
    for (const LayerGroup& layer : layers_) {
      for (const auto& [part, matrices] : layer.matrices_by_part()) {
        std::set<std::string>& names = known[part];
        for (const MatrixName& matrix : matrices) {
          names.insert(matrix.name);
        }
      }
    }
    std::vector<Key> keys;
    keys.reserve(known.size());
    for (const auto& [part, names] : known) {
      keys.push_back({part});
    }
    const Fields parts = top_.fields().section(*given, keys, "unquantized");
    for (const auto& [part, names] : known) {
      const Node* value = parts.node(part);
      if (value == nullptr || !value->is_map() || names.empty()) {
        keep_unquantized(parts, part, part, part);
        continue;
      }
      keys.clear();
      for (const std::string& name : names) {
        keys.push_back({name});
      }
      const Fields matrices = parts.section(*value, keys, part);
      for (const std::string& name : names) {
        keep_unquantized(matrices, name, part, fmt::format("{}.{}", part, name));
      }
    }
  }

  /// The value under `key` says in which layers `matrices`, of `part`, stay in the model's dtype.
  void keep_unquantized(const Fields& fields, const std::string& key, const std::string& part,
                        const std::string& matrices) {
    const Node* value = fields.node(key);
    if (value == nullptr || as_boolean(*value) == false) {
      return;
    }
    if (as_boolean(*value) == true) {
      default_.formats[matrices] = {};
      for (LayerGroup& layer : layers_) {
        layer.formats[matrices] = {};
      }
    } else if (!value->is_list()) {
      fields.refuse(key, "is neither true, false nor a list of layers",
                    "Write true for every layer, or their numbers, such as [0, 1].");
    } else {
      for (const std::int64_t number : listed(*value, fields.path_of(key))) {
        if (!layers_[number].matrices_by_part().contains(part)) {
          fields.refuse(key, fmt::format("lists layer {}, which has no {}", number, part),
                        "Check the number. If a kind of layer gives only a count under 'layers', "
                        "list its layers there instead.");
          return;
        }
        layers_[number].formats[matrices] = {};
      }
    }
  }

  const ShapeSection& top_;
  Problems& problems_;
  std::int64_t count_;
  LayerGroup default_;
  /// One for each layer.
  std::vector<LayerGroup> layers_;
};

}  // namespace

void read_layer_groups(const ShapeSection& top, ModelShape& model, Problems& problems) {
  LayerReader(top, problems).read(model);
}

}  // namespace orrery
