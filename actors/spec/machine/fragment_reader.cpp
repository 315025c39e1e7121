#include <algorithm>
#include <array>

#include "base/schema_version.hpp"
#include "spec/engine/engine_settings.hpp"
#include "spec/machine/fragment.hpp"

namespace orrery {
namespace {

bool is_deployment_setting(std::string_view key) {
  constexpr auto others =
      std::to_array<std::string_view>({"model", "engines", "replicas", "router", "traffic"});
  return std::ranges::count(others, key) + std::ranges::count(engine_keys(), key, &Key::name) > 0;
}

/// The fields and sections directly under a prefix such as `device.`.
std::vector<std::string> paths_under(const std::string& prefix) {
  std::vector<std::string> paths;
  for (const MachineField& field : machine_fields()) {
    const std::string path(field.key.name.substr(0, field.key.name.find('.', prefix.size())));
    if (path.starts_with(prefix) && std::ranges::count(paths, path) == 0) {
      paths.push_back(path);
    }
  }
  return paths;
}

std::vector<std::string> texts_in(const Node* list) {
  std::vector<std::string> texts;
  for (const Node& item : list != nullptr ? list->children() : std::vector<Node>()) {
    texts.push_back(item.text());
  }
  return texts;
}

std::vector<std::string> split_authors(std::string_view text) {
  std::vector<std::string> authors;
  while (!text.empty()) {
    authors.emplace_back(text.substr(0, text.find(", ")));
    text.remove_prefix(std::min(text.size(), authors.back().size() + 2));
  }
  return authors;
}

/// Checking a map takes the square of its size, so each of the law's sections is checked apart.
std::string group_of(std::string_view path) {
  return std::string(is_within(path, law_section) ? path.substr(0, path.rfind('.')) : "");
}

/// Only the header's keys are required of a fragment.
const std::map<std::string, std::vector<Key>>& keys_by_group() {
  static const auto groups = [] {
    std::map<std::string, std::vector<Key>> all;
    for (const MachineField& field : machine_fields()) {
      Key& key = all[group_of(field.key.name)].emplace_back(field.key);
      key.required &= field.role == MachineField::Role::header;
    }
    return all;
  }();
  return groups;
}

class FragmentReader {
 public:
  explicit FragmentReader(SpecRefusals& refusals) : refusals_(&refusals) {}

  Fragment read(const Node& document, const std::string& file) {
    fragment_ = {.file = file, .where = document.where()};
    if (!is_legible(document)) {
      fragment_.is_legible = false;
      return fragment_;
    }
    for (const auto& [name, keys] : keys_by_group()) {
      given_[name] = Node::map().locate(document.where());
    }
    flatten(document, "");
    for (const auto& [name, keys] : keys_by_group()) {
      check_fields(keys, given_.at(name));
    }
    read_provenance();
    read_values();
    read_suppliers();
    if (fragment_.method.starts_with(transfer_method_prefix)) {
      set_transfer_aside();
    } else if (fragment_.method == "mixed") {
      fragment_.mixed_files.push_back(file);
    }
    return std::move(fragment_);
  }

 private:
  void refuse_all(SpecRule rule, const Problems& problems) {
    for (const Problem& problem : problems) {
      refusals_->push_back({rule, problem});
    }
  }

  bool is_legible(const Node& document) {
    Problems problems;
    if (!document.is_map()) {
      const Fields refused(document, std::array{schema_version_key}, "", problems);
      refuse_all(SpecRule::shape, problems);
      return false;
    }
    collect(problems, [&] { check_schema_version(document); });
    refuse_all(SpecRule::version, problems);
    return problems.empty();
  }

  /// Adds each value under `section` to `given_`, by its dotted path.
  void flatten(const Node& section, const std::string& prefix) {
    for (const Node& entry : section.children()) {
      const std::string key = normal_key(entry.key());
      const std::string path = prefix + key;
      if (refusals_->size() > most_problems) {
        return;
      }
      if (find_machine_field(path) != nullptr) {
        given_[group_of(path)].append(entry, path);
      } else if (!is_machine_section(path)) {
        refusals_->push_back(
            {SpecRule::separation,
             is_deployment_setting(key)
                 ? Problem{entry.where(), path + " is a deployment setting, not part of a machine",
                           "Move it to the topology file."}
                 : Problem{entry.where(), "unknown key " + in_quotes(prefix + entry.key()),
                           suggest(path, paths_under(prefix))}});
      } else if (entry.is_map() || entry.is_null()) {
        flatten(entry, path + ".");
      } else {
        refuse_all(SpecRule::shape, {{entry.where(), path + " is not a map of keys",
                                      "Write its keys on indented lines below it."}});
        fragment_.malformed.insert(path);
      }
    }
  }

  /// Adds what is well formed to `flat_`.
  void check_fields(const std::vector<Key>& keys, const Node& given) {
    Problems problems;
    const Fields fields(given, keys, "", problems);
    for (const Key& key : keys) {
      const MachineField& field = *find_machine_field(key.name);
      const Node* value = fields.node(field.key.name);
      const std::size_t problems_before = problems.size();
      if (value != nullptr && field.check != nullptr) {
        field.check(fields, field.key.name);
      }
      if (value != nullptr && problems.size() == problems_before) {
        flat_.append(*value, std::string(field.key.name));
      } else if (fields.has(field.key.name)) {
        fragment_.malformed.emplace(field.key.name);
      }
    }
    refuse_all(SpecRule::shape, problems);
  }

  static std::string text_in(const Node& map, std::string_view key) {
    return map.find(key) != nullptr ? map.at(key).text() : "";
  }

  void read_provenance() {
    fragment_.name = flat_.find("name") != nullptr ? flat_.at("name") : Node();
    fragment_.authors = split_authors(text_in(flat_, "provenance.authored_by"));
    fragment_.date = text_in(flat_, "provenance.date");
    fragment_.method = text_in(flat_, "provenance.method");
    fragment_.notes = text_in(flat_, "provenance.notes");
    fragment_.fragments = texts_in(flat_.find("provenance.fragments"));
    fragment_.saved_merges = texts_in(flat_.find("provenance.saved_merges"));
  }

  void read_values() {
    for (const Node& given : flat_.children()) {
      const MachineField* field = find_machine_field(given.key());
      if (field->role == MachineField::Role::header) {
        continue;
      }
      if (field->table == MachineField::Table::none) {
        fragment_.values[given.key()] = {field, "", given};
        continue;
      }
      for (const Node& entry : given.children()) {
        const bool is_width = field->table == MachineField::Table::by_width;
        const std::string key =
            is_width ? std::to_string(as_integer(Node(entry.key())).value_or(0)) : entry.key();
        // A version is text: 12.10 is not 12.1.
        fragment_.values[given.key() + "." + key] = {
            field, key, is_width ? entry : Node(entry.text()).locate(entry.where())};
      }
    }
    for (const std::string& listed : texts_in(flat_.find("provenance.overrides"))) {
      const std::string normal = normal_key(listed);
      for (auto& [path, value] : fragment_.values) {
        // Overriding all of `device` does not override the software versions that it is pinned to.
        value.overrides |= (is_within(path, listed) || is_within(path, normal)) &&
                           is_within(path, pins_path) == is_within(normal, pins_path);
      }
    }
  }

  /// The file itself supplies whatever its list of suppliers does not account for.
  void read_suppliers() {
    Supplier own{fragment_.file, fragment_.method, fragment_.notes};
    for (const auto& [path, value] : fragment_.values) {
      own.paths.insert(path);
    }
    const Node* listed = flat_.find("provenance.suppliers");
    for (const Node& row : listed != nullptr ? listed->children() : std::vector<Node>()) {
      Supplier supplier{text_in(row, "fragment"), text_in(row, "method"), text_in(row, "notes")};
      for (const std::string& path : texts_in(row.find("fields"))) {
        own.paths.erase(path);
        supplier.paths.insert(path);
      }
      fragment_.suppliers.push_back(std::move(supplier));
    }
    fragment_.suppliers.push_back(std::move(own));
  }

  void set_transfer_aside() {
    StatedTransfer transfer{fragment_.file, flat_.at("provenance.method").where(),
                            pins_of(fragment_), fragment_.fragments, fragment_.fragments};
    std::erase_if(transfer.originals, [&](const std::string& name) {
      return std::ranges::count(fragment_.saved_merges, name) > 0;
    });
    std::erase_if(fragment_.values,
                  [](const auto& value) { return is_within(value.first, pins_path); });
    if (!fragment_.malformed.contains(std::string(pins_path))) {
      fragment_.transfers.push_back(std::move(transfer));
    }
  }

  SpecRefusals* refusals_;
  Fragment fragment_;
  std::map<std::string, Node> given_;
  Node flat_ = Node::map();
};

}  // namespace

Fragment read_fragment(const Node& document, const std::string& file, SpecRefusals& refusals) {
  return FragmentReader(refusals).read(document, file);
}

}  // namespace orrery
