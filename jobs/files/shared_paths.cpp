#include "jobs/files/shared_paths.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "cluster/topology/overrides.hpp"
#include "cluster/topology/topology.hpp"
#include "jobs/plan/search_space.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

fs::path home_folder() {
  if (const char* const home = std::getenv("HOME"); home != nullptr && *home == '/') {
    return home;
  }
  const passwd* const user = getpwuid(getuid());
  return user != nullptr ? user->pw_dir : "/";
}

/// The home folder's name is the user's, and so gives them away also in /scratch/NAME.
bool names_a_home(const fs::path& way) {
  const std::set<fs::path> names{"home", (home_folder() / "").parent_path().filename(),
                                 real_path(home_folder()).filename()};
  return std::any_of(way.begin(), way.end(),
                     [&](const fs::path& part) { return !part.empty() && names.contains(part); });
}

/// Every checkpoint has a config.json, so that name alone says nothing.
std::string telling_name(const fs::path& path) {
  const fs::path name = path.has_filename() ? path.filename() : path.parent_path().filename();
  const fs::path longer = path.parent_path().filename() / name;
  return name == "config.json" && !names_a_home(longer) ? longer : name;
}

std::string shortened_path(const std::string& path) {
  if (path.starts_with('/')) {
    return discreet_path(path, ".").value_or(telling_name(path));
  }
  return names_a_home(path) ? telling_name(path) : path;
}

/// A path is the whole text, or is in quotes, or ends at a space.
std::string text_without_private_paths(std::string text) {
  for (std::size_t start = 0; start < text.size(); ++start) {
    const char before = start == 0 ? '\0' : text[start - 1];
    if ((start > 0 && std::string_view(" '\"([=").find(before) == std::string_view::npos) ||
        (text[start] != '/' && text.compare(start, 3, "../") != 0)) {
      continue;
    }
    const std::size_t end = start == 0                        ? std::string::npos
                            : before == '\'' || before == '"' ? text.find(before, start)
                                                              : text.find(' ', start);
    if (const std::string path = text.substr(start, end - start);
        std::ranges::count(path, '/') > 1) {
      const std::string shorter = shortened_path(path);
      text.replace(start, path.size(), shorter);
      start += shorter.size();
    }
  }
  return text;
}

/// A map or list, with `change` applied to each value.
template <class Change>
Node with_children_changed(const Node& node, const Change& change) {
  if (node.children().empty()) {
    return node;
  }
  Node changed = node.is_map() ? Node::map() : Node::list();
  for (const Node& child : node.children()) {
    changed.append(change(child), child.key());
  }
  return changed;
}

/// Of a spec, only its provenance and notes name files, and those change no result.
Node with_discreet_provenance(const Node& node) {
  return node.key() == "provenance" || (node.key() == "notes" && node.is_scalar())
             ? without_private_paths(node)
             : with_children_changed(node, with_discreet_provenance);
}

/// A link to the trace that had this digest when a result was last written for it.
fs::path trace_link(const std::string& digest) {
  const char* const state = std::getenv("XDG_STATE_HOME");
  return (state != nullptr && *state == '/' ? fs::path(state) : home_folder() / ".local/state") /
         "orrery/traces" / fs::path(digest).filename();
}

/// Without the note, a replay that cannot find the trace says so, and takes --trace.
void note_trace(const std::string& path, const std::string& digest) {
  const fs::path link = trace_link(digest);
  std::error_code ignored;
  fs::create_directories(link.parent_path(), ignored);
  if (fs::is_symlink(link, ignored) && fs::read_symlink(link, ignored) != path) {
    fs::remove(link, ignored);
  }
  fs::create_symlink(path, link, ignored);
}

template <class Change>
void change_traces(Node& topology, const Change& change) {
  if (const Node* traffic = topology.find("traffic")) {
    topology.set("traffic", with_traces_changed(*traffic, change));
  }
}

}  // namespace

std::optional<std::string> discreet_path(const std::string& path, const std::string& folder) {
  const fs::path to = real_path(path);
  const fs::path from = real_path(folder);
  const fs::path way = to.lexically_relative(from);
  const auto parting = std::mismatch(to.begin(), to.end(), from.begin(), from.end()).first;
  const bool passes_the_root = std::distance(to.begin(), parting) <= 1;
  return passes_the_root || names_a_home(way) ? std::nullopt : std::optional(way.string());
}

Node without_private_paths(const Node& document) {
  if (!document.is_scalar()) {
    return with_children_changed(document, without_private_paths);
  }
  const std::string text = text_without_private_paths(document.text());
  return text == document.text() ? document : Node(text);
}

Node topology_to_share(Node topology, const std::string& folder) {
  change_traces(topology, [&](const Node& section) {
    const std::string path = section.at("trace").text();
    note_trace(path, section.at("trace_digest").text());
    return discreet_path(path, folder).value_or("traces/" + telling_name(path));
  });
  return with_discreet_provenance(topology);
}

Node with_trace_found(Node topology) {
  change_traces(topology, [](const Node& section) {
    const Node& trace = section.at("trace");
    const Node* digest = value_at(section, {"trace_digest"});
    std::error_code missing;
    // A path from a flag, which has no line, is meant as it is.
    if (digest == nullptr || trace.where().line == 0 ||
        fs::exists(fs::path(base_folder_of(trace)) / trace.text(), missing)) {
      return trace;
    }
    const fs::path noted = fs::read_symlink(trace_link(digest->text()), missing);
    return fs::exists(noted, missing) ? Node(noted.string()).locate(trace.where()) : trace;
  });
  return topology;
}

}  // namespace orrery
