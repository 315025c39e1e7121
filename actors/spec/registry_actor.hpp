#pragma once

#include <memory>
#include <string>
#include <vector>

#include "schema/actor.hpp"
#include "spec/registry.hpp"

namespace orrery {

/// The spec registry, which reads users' files from this host's disk.
std::unique_ptr<Actor> make_registry_actor();

/// `SpecRegistry::load`, through the actor. Throws InputError.
LoadedSpec load_spec(const Ask& ask, SpecKind kind, const Node& reference,
                     const std::string& base_folder);

/// The document of an earlier `load_spec`. Throws InputError if there was none.
Node fetch_spec(const Ask& ask, const std::string& digest);

/// What ships, in order of name.
std::vector<ShippedSpec> list_specs(const Ask& ask, SpecKind kind);

// Below, `fragments` is what `machine:` takes in a topology. Each throws InputError.

/// The merged document, which may be incomplete.
Node merge_specs(const Ask& ask, const Node& fragments);

/// The JSON of `spec validate`. `stack` is a map of versions, the path of one, or null.
Node validate_spec(const Ask& ask, const Node& fragments, const std::vector<std::int64_t>& widths,
                   const Node& stack, bool strict);

/// A transfer to the machine of this name, or to the one whose fragments are `beside`.
Node transfer_spec(const Ask& ask, const Node& fragments, const std::string& name,
                   const Node& beside);

/// The JSON of `spec explain`.
Node explain_spec(const Ask& ask, const Node& fragments, const std::string& subject);

struct ProbeRequest {
  std::string name;
  std::string date;
  bool host = false;
  /// Paths of vLLM's start-up logs.
  std::vector<std::string> logs;
  bool overrides = false;
};

/// A fragment of what the registry's host and the logs show.
Node probe_spec(const Ask& ask, const ProbeRequest& request);

}  // namespace orrery
