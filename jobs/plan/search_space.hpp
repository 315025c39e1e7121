#pragma once

#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

constexpr std::size_t max_candidates = 10'000;

/// A value for one key of a topology.
struct Setting {
  std::vector<std::string> path;
  Node value;

  std::string dotted_key() const;
};

/// Settings that are made together.
using Choice = std::vector<Setting>;
/// Alternatives, of which a candidate has one.
using Dimension = std::vector<Choice>;

/// Adds each `--search KEY=A,B` to the topology's `search` key. Throws InputError.
Node with_search_flags(Node topology, const std::vector<std::string>& flags);

enum class SearchFor { plan, sweep };

/// The dimensions under the topology's `search` key, less those that a flag has fixed.
/// Throws InputError.
std::vector<Dimension> read_search(const Node& topology, SearchFor job = SearchFor::plan);

/// Every way to take one choice from each dimension; the last changes fastest. Throws InputError.
std::vector<Choice> combinations(const std::vector<Dimension>& dimensions);

/// Throws InputError if a setting names a pool that the topology does not have.
Node with_choice(Node topology, Choice choice);

/// The value at `path`, in any spelling of dashes and underscores; or null if there is none.
const Node* value_at(const Node& topology, const std::vector<std::string>& path);

}  // namespace orrery
