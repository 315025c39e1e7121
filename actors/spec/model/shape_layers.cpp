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
    size_key("latent_size", "the width of a token at the routed experts", 0x1p17, false),
});

constexpr auto dense_mlp_keys = std::to_array<Key>({
    size_key("layers", "the layers with this MLP", max_layers),
    {"intermediate_size", Key::Type::integer, "its width, or 0 for none", 0, 0x1p20, {}, true},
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

/// Moves the last `count` layers out of `from`.
LayerNumbers take_last(LayerNumbers& from, std::int64_t count) {
  LayerNumbers taken(from.end() - std::min(count, std::ssize(from)), from.end());
  from.resize(from.size() - taken.size());
  return taken;
}

bool grows_a_cache(const std::shared_ptr<const Mixer>& mixer) {
  const auto matrix = [](std::string_view, std::int64_t, std::int64_t) { return Matrix(); };
  return mixer->shard({1, 1, 2, 2, matrix}).kv_bytes_per_token > 0;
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
    read_mlps();
    model.default_layer = default_;
    // Layers that were misread would only bring false complaints about their matrices.
    if (problems_.empty()) {
      read_other_formats(top_, layers_, model, problems_);
    }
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
    read_mtp_layer(model);
  }

 private:
  LayerNumbers all_layers() const {
    LayerNumbers numbers(count_);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  /// Takes the layers that a section lists out of `free`. `holder` names the section that has one.
  template <class Holder>
  LayerNumbers take_listed(const ShapeSection& own, LayerNumbers& free, const Holder& holder) {
    LayerNumbers numbers =
        listed_layers(own.layer_list(), own.fields().path_of("layers"), count_, problems_);
    for (const std::int64_t number : numbers) {
      if (std::erase(free, number) == 0) {
        own.fields().refuse(
            "layers",
            fmt::format("lists layer {}, but so does {}", number, holder(layers_[number])),
            "Give each layer one kind of attention, and one MLP.");
        return {};
      }
    }
    return numbers;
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
      const auto mixer_of = [&](const ShapeSection& own) {
        std::shared_ptr<Mixer> mixer = kind.read({own, top_, default_.mixer});
        mixer->kind = kind.key.name;
        return mixer;
      };
      if (std::ranges::count(kind.keys, "layers", &Key::name) > 0) {
        for (const ShapeSection& own : top_.sections(kind.key.name, kind.keys)) {
          kinds.emplace_back(mixer_of(own), own);
        }
      } else if (top_.fields().has(kind.key.name)) {
        top_.refuse_if(default_.mixer->kind != "full_attention", kind.key.name,
                       fmt::format("{} and {} both take the place of full attention",
                                   default_.mixer->kind, kind.key.name),
                       "Remove one of the two.");
        default_.mixer = mixer_of(top_.section(kind.key.name, kind.keys));
      }
    }
    layers_.assign(count_, default_);
    LayerNumbers free = all_layers();
    std::int64_t all = 0;
    std::int64_t counted = 0;
    for (const auto& [mixer, own] : kinds) {
      all += own.size("layers");
      counted += own.layer_list().is_null() ? own.size("layers") : 0;
      for (const std::int64_t number :
           take_listed(own, free, [](const LayerGroup& layer) { return layer.mixer->kind; })) {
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
    if (count_ > 0 && problems_.empty()) {
      top_.refuse_if(
          std::ranges::none_of(layers_, grows_a_cache, &LayerGroup::mixer),
          layers_.front().mixer->kind,
          "a model with linear attention only, or otherwise no KV cache, is not modelled",
          "Use a model with at least one full or window layer.");
    }
  }

  Mlp read_expert_mlp(const ShapeSection& own) const {
    const Experts experts{own.size("count"), own.size("active"), own.size("intermediate_size"),
                          own.size("latent_size")};
    top_.refuse_if(experts.count > 0 && experts.active > experts.count, "experts",
                   fmt::format("{} experts of {} cannot be active", experts.active, experts.count),
                   "Route a token to no more experts than there are.");
    return {own.size("shared_intermediate_size"), experts};
  }

  /// Given only a count, a few dense layers come before the others, and many alternate with them.
  void read_mlps() {
    std::vector<std::pair<Mlp, ShapeSection>> kinds;
    for (const ShapeSection& own : top_.sections("experts", expert_keys)) {
      kinds.emplace_back(read_expert_mlp(own), own);
    }
    for (const ShapeSection& own : top_.sections("dense_mlp", dense_mlp_keys)) {
      kinds.emplace_back(Mlp{own.size("intermediate_size")}, own);
    }
    const auto holder = [](const LayerGroup& layer) {
      return layer.mlp.has_experts() ? "experts" : "dense_mlp";
    };
    LayerNumbers free = all_layers();
    std::int64_t all = 0;
    for (const auto& [mlp, own] : kinds) {
      all += own.size("layers");
      for (const std::int64_t number : take_listed(own, free, holder)) {
        layers_[number].mlp = mlp;
      }
    }
    for (const auto& [mlp, own] : kinds) {
      const std::int64_t count = own.layer_list().is_null() ? own.size("layers") : 0;
      for (const std::int64_t number :
           2 * count > std::ssize(free) ? take_last(free, count) : take_evenly(free, count)) {
        layers_[number].mlp = mlp;
      }
    }
    top_.refuse_if(!top_.fields().has("intermediate_size") && all < count_, "intermediate_size",
                   "intermediate_size is missing", "Add it: the width of the dense MLP.");
    refuse_if_too_many(all);
    if (all == count_) {
      default_.mlp = {};
    }
  }

  void read_mtp_layer(ModelShape& model) const {
    LayerGroup& layer = model.mtp_layer = model.default_layer;
    if (model.has_experts() && !top_.flag("mtp_dense")) {
      layer.mlp = model.expert_mlp();
    }
    if (const std::string kind = top_.text("mtp_attention"); !kind.empty() && problems_.empty()) {
      const auto like = std::ranges::find_if(layers_, [&](const LayerGroup& other) {
        return other.mixer->kind == kind && grows_a_cache(other.mixer);
      });
      top_.refuse_if(like == layers_.end(), "mtp_attention",
                     fmt::format("no layer with a KV cache is of the kind {}", in_quotes(kind)),
                     "Name a section of this file, such as sparse_attention, or remove the key.");
      layer.mixer = like != layers_.end() ? like->mixer : layer.mixer;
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

std::vector<std::int64_t> listed_layers(const Node& list, const std::string& path,
                                        std::int64_t count, Problems& problems) {
  std::set<std::int64_t> numbers;
  for (const Node& item : list.children()) {
    const std::int64_t number = as_integer(item).value_or(-1);
    if (number < 0 || number >= count || !numbers.insert(number).second) {
      if (count > 0) {
        problems.push_back(
            {item.where(),
             fmt::format("{} lists {}{}", path, in_quotes(item.text()),
                         numbers.contains(number) ? " twice" : ", which is not a layer"),
             fmt::format("List layers by their numbers, from 0 to {}, once each.", count - 1)});
      }
      break;
    }
  }
  return {numbers.begin(), numbers.end()};
}

void read_layer_groups(const ShapeSection& top, ModelShape& model, Problems& problems) {
  LayerReader(top, problems).read(model);
}

}  // namespace orrery
