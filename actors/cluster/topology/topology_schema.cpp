#include "cluster/topology/topology_schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "cluster/topology/lifecycle_keys.hpp"
#include "spec/engine/engine_layout.hpp"

namespace orrery {
namespace {

/// A key whose value has a table of keys of its own.
struct SchemaSection {
  enum class Shape {
    map,
    number_or_map,
    rate_or_curve,
    duration_or_map,
    list_of_maps,
    maps_by_name
  };

  /// From the top of the file, leaving out the names of pools. A class's keys count as the
  /// traffic's.
  std::string_view path;
  Shape shape;
  std::span<const Key> (*keys)();
};

using SectionShape = SchemaSection::Shape;

constexpr auto schema_sections = std::to_array<SchemaSection>({
    {"traffic", SectionShape::map, traffic_keys},
    {"traffic.input_tokens", SectionShape::number_or_map, traffic_length_keys},
    {"traffic.output_tokens", SectionShape::number_or_map, traffic_length_keys},
    {"traffic.turns", SectionShape::number_or_map, traffic_length_keys},
    {"traffic.columns", SectionShape::map, traffic_column_keys},
    {"traffic.rate", SectionShape::rate_or_curve, nullptr},
    {"traffic.think_time", SectionShape::duration_or_map, traffic_pause_keys},
    {"traffic.classes", SectionShape::maps_by_name, traffic_class_keys},
    {"traffic.slo", SectionShape::map, slo_keys},
    {"router", SectionShape::map, router_keys},
    {"engines", SectionShape::maps_by_name, pool_keys},
    {"engines.speculative", SectionShape::map, speculative_keys},
    {"engines.autoscale", SectionShape::map, autoscale_keys},
    {"failures", SectionShape::list_of_maps, outage_keys},
    {"slo", SectionShape::map, slo_keys},
    {"metrics", SectionShape::map, metrics_keys},
    {"hosts", SectionShape::list_of_maps, host_keys},
});

/// Whether `1e6`, `1_000` or `yes` is a string depends on the YAML reader, so strings pass too.
constexpr std::string_view number_pattern = R"(\+?[0-9_]*\.?[0-9_]+\.?([eE][-+]?[0-9]+)?)";

std::string duration_pattern() {
  return fmt::format("^{} *(ns|us|\u00b5s|\u03bcs|ms|s|sec|m|min|h|d)$", number_pattern);
}

/// A key that is null counts as absent.
Node typed(std::initializer_list<const char*> types, const Key& key) {
  Node names = Node::list();
  for (const char* const type : types) {
    names.append(type);
  }
  return Node::map({{"type", key.required ? names : names.append("null")}});
}

Node number_schema(const Key& key) {
  Node schema = typed({key.type == Key::Type::integer ? "integer" : "number", "string"}, key);
  schema.set(key.type == Key::Type::positive ? "exclusiveMinimum" : "minimum", key.min);
  if (key.max < std::numeric_limits<double>::max()) {
    schema.set("maximum", key.max);
  }
  return schema.set("pattern",
                    fmt::format("^({}{}{})$", number_pattern, key.takes_suffix ? "[kKmM]?" : "",
                                std::isinf(key.max) ? R"(|\.?inf)" : ""));
}

Node choice_schema(const std::string& choices, const Key& key) {
  Node allowed = Node::list();
  std::istringstream words(choices);
  for (std::string word; words >> word;) {
    allowed.append(word);
  }
  return Node::map({{"enum", key.required ? allowed : allowed.append(Node())}});
}

class SchemaWriter {
 public:
  explicit SchemaWriter(const Extensions& extensions) : extensions_(extensions) {}

  /// Adds a table's keys to `schema`. They bind only a value that is a map.
  Node with_keys(Node schema, std::span<const Key> keys, const std::string& prefix) const {
    Node properties = Node::map();
    Node dashed = Node::map();
    Node required = Node::list();
    for (const Key& key : keys) {
      const std::string name(key.name);
      const Node value = value_schema(key, prefix + name);
      properties.set(name, key.help.empty() ? value : Node(value).set("description", key.help));
      std::string pattern;
      for (const char c : name) {
        pattern += c == '_' ? "[-_]" : std::string(1, c);
      }
      if (pattern != name) {
        dashed.set(fmt::format("^{}$", pattern), value);
      }
      if (key.required) {
        required.append(name);
      }
    }
    return schema.set("properties", properties)
        .set("patternProperties", dashed)
        .set("required", required)
        .set("additionalProperties", false);
  }

 private:
  Node value_schema(const Key& key, const std::string& path) const {
    switch (key.type) {
      case Key::Type::integer:
      case Key::Type::number:
      case Key::Type::positive:
        return number_schema(key);
      case Key::Type::boolean:
        return typed({"boolean", "string"}, key).set("pattern", "^(true|false|yes|no|on|off)$");
      case Key::Type::duration:
        return typed({"string"}, key).set("pattern", duration_pattern());
      case Key::Type::text:
        return key.choices.empty() ? typed({"string", "number"}, key).set("minLength", 1)
                                   : choice_schema(choices_of(key, path), key);
      case Key::Type::any:
        break;
    }
    const auto* section = std::ranges::find(schema_sections, path, &SchemaSection::path);
    return section == schema_sections.end() ? Node::map() : section_schema(*section, key);
  }

  Node section_schema(const SchemaSection& section, const Key& key) const {
    const std::string prefix =
        section.path == "traffic.classes" ? "traffic." : std::string(section.path) + ".";
    if (section.shape == SectionShape::rate_or_curve) {
      return number_schema({.type = Key::Type::positive, .max = HUGE_VAL})
          .set("type", typed({"number", "string", "object"}, key).at("type"))
          .set("minProperties", 2)
          .set("propertyNames", Node::map({{"pattern", "^0$|" + duration_pattern()}}))
          .set("additionalProperties",
               number_schema({.type = Key::Type::number, .required = true}));
    }
    if (section.shape == SectionShape::duration_or_map) {
      const Node types = typed({"string", "object"}, key).at("type");
      return with_keys(value_schema({.type = Key::Type::duration}, "").set("type", types),
                       section.keys(), prefix);
    }
    if (section.shape == SectionShape::number_or_map) {
      const Node types = typed({"integer", "string", "object"}, key).at("type");
      return with_keys(number_schema({.min = 1}).set("type", types), section.keys(), prefix);
    }
    Node map = with_keys(typed({"object"}, key), section.keys(), prefix);
    if (section.shape == SectionShape::list_of_maps) {
      return typed({"array"}, key).set("items", map);
    }
    if (section.shape == SectionShape::maps_by_name) {
      return typed({"object"}, key).set("additionalProperties", map);
    }
    return map;
  }

  std::string choices_of(const Key& key, const std::string& path) const {
    std::string choices(key.choices);
    for (const auto& policy : extensions_.router_policies) {
      choices += path == "router.policy" ? " " + policy.first : "";
    }
    return choices;
  }

  const Extensions& extensions_;
};

}  // namespace

Node topology_schema(const Extensions& extensions) {
  return SchemaWriter(extensions)
      .with_keys(Node::map({{"$schema", "http://json-schema.org/draft-07/schema#"},
                            {"title", "Orrery topology"},
                            {"type", "object"}}),
                 topology_keys(), "");
}

}  // namespace orrery
