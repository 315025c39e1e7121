#include "spec/registry_actor.hpp"

#include <hwloc.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/document.hpp"
#include "schema/registry.capnp.h"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "spec/machine/explain.hpp"
#include "spec/machine/probe.hpp"
#include "spec/machine/transfer.hpp"
#include "spec/machine/validate.hpp"

namespace orrery {
namespace {

using wire::RegistryReply;
using wire::RegistryRequest;
using Question = wire::MachineQuestion;

/// A path that cannot be examined counts as absent.
class DiskFiles : public SpecFiles {
 public:
  bool exists(const std::string& path) const override {
    std::error_code error;
    return std::filesystem::exists(path, error);
  }
  bool is_folder(const std::string& path) const override {
    std::error_code error;
    return std::filesystem::is_directory(path, error);
  }
  std::vector<std::string> yaml_names(const std::string& folder) const override {
    std::vector<std::string> names;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      const std::filesystem::path name = entry.path().filename();
      if (!name.native().starts_with('.') && name.extension() == ".yaml") {
        names.push_back(name.stem());
      }
    }
    std::ranges::sort(names);
    return names;
  }
  /// The variables and the layout are those of the huggingface_hub library.
  std::string cached_checkpoint(const std::string& id) const override {
    std::filesystem::path hub;
    for (const auto& [variable, below] : {std::pair("HF_HUB_CACHE", ""),
                                          {"HUGGINGFACE_HUB_CACHE", ""},
                                          {"HF_HOME", "hub"},
                                          {"XDG_CACHE_HOME", "huggingface/hub"},
                                          {"HOME", ".cache/huggingface/hub"}}) {
      if (const char* value = std::getenv(variable);
          hub.empty() && value != nullptr && *value != 0) {
        hub = std::filesystem::path(value) / below;
      }
    }
    const std::filesystem::path model =
        hub / ("models--" + std::string(id).replace(id.find('/'), 1, "--"));
    std::string revision;
    std::ifstream(model / "refs/main") >> revision;
    // A download of one commit leaves no reference to it.
    std::vector<std::filesystem::path> snapshots;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(model / "snapshots", error)) {
      if ((revision.empty() || entry.path().filename() == revision) &&
          exists(entry.path() / "config.json")) {
        snapshots.push_back(entry.path());
      }
    }
    return snapshots.size() == 1 ? snapshots.front().string() : "";
  }
  Node read(const std::string& path, const Location& named_at) const override {
    return read_document(path, named_at);
  }
};

std::int64_t count_host_cores() {
  hwloc_topology_t topology = nullptr;
  int cores = 0;
  if (hwloc_topology_init(&topology) == 0) {
    // The spec describes the node, not the share of it that this process was given.
    hwloc_topology_set_flags(
        topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    cores =
        hwloc_topology_load(topology) == 0 ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) : 0;
    hwloc_topology_destroy(topology);
  }
  if (cores < 1) {
    throw InputError({}, "hwloc cannot count this host's cores", "Write host.cores by hand.");
  }
  return cores;
}

Node probe_here(wire::Probe::Reader request) {
  Probed probed{.name = to_string(request.getName()),
                .date = to_string(request.getDate()),
                .overrides = request.getOverrides()};
  if (request.getHost()) {
    probed.cores = count_host_cores();
  }
  Problems problems;
  for (const auto log : request.getLogs()) {
    const std::string path = to_string(log);
    if (std::ifstream file(path, std::ios::binary); file && !DiskFiles().is_folder(path)) {
      collect(problems, [&] { probed.logs.push_back(read_startup_log(file, path)); });
    } else {
      problems.push_back(
          {{"--log"}, "cannot read " + in_quotes(path) + " as a file", "Check the path."});
    }
  }
  throw_if_any(problems);
  return probe_document(probed);
}

Frame reply_with(const Node& answer) {
  return encode<RegistryReply>(
      [&](RegistryReply::Builder reply) { to_wire(answer, reply.initAnswer()); });
}

Frame reply_with(const LoadedSpec& spec) {
  return encode<RegistryReply>([&](RegistryReply::Builder reply) {
    auto out = reply.initSpec();
    out.setDigest(spec.digest);
    to_wire(spec.document, out.initDocument());
  });
}

Frame reply_with(const std::vector<ShippedSpec>& specs) {
  return encode<RegistryReply>([&](RegistryReply::Builder reply) {
    auto out = reply.initShipped(list_size(specs));
    for (unsigned i = 0; i < out.size(); ++i) {
      out[i].setName(specs[i].name);
      out[i].setSummary(specs[i].summary);
    }
  });
}

Frame reply_with(const Problems& problems) {
  return encode<RegistryReply>([&](RegistryReply::Builder reply) {
    to_wire(problems, reply.initProblems(list_size(problems)));
  });
}

class RegistryActor : public Actor {
 public:
  void receive(Address from, FrameView frame, Post& post) override {
    Frame reply;
    // The sender is waiting, so every failure must become a reply.
    try {
      reply = answer(frame);
    } catch (const InputError& error) {
      reply = reply_with(error.problems());
    } catch (const std::bad_alloc&) {
      throw;  // This is no fault of the spec. The host hands it to whoever waits.
    } catch (const std::exception& error) {
      reply = reply_with(Problems{{{}, std::string("the spec registry failed: ") + error.what()}});
    }
    post.send(from, reply);
  }

 private:
  Frame answer(FrameView frame) {
    Decoded<RegistryRequest> message(frame);
    const RegistryRequest::Reader request = message.root();
    switch (request.which()) {
      case RegistryRequest::LOAD: {
        const auto load = request.getLoad();
        return reply_with(registry_.load(static_cast<SpecKind>(load.getKind()),
                                         from_wire(load.getReference()),
                                         to_string(load.getBaseFolder())));
      }
      case RegistryRequest::FETCH: {
        const std::string digest = to_string(request.getFetch());
        return reply_with(LoadedSpec{digest, registry_.fetch(digest)});
      }
      case RegistryRequest::LIST:
        return reply_with(registry_.list(static_cast<SpecKind>(request.getList())));
      case RegistryRequest::MACHINE:
        return reply_with(answer(request.getMachine()));
      case RegistryRequest::PROBE:
        return reply_with(probe_here(request.getProbe()));
    }
    throw std::runtime_error("unknown request");
  }

  Node answer(Question::Reader question) const {
    const Node fragments = from_wire(question.getFragments());
    switch (question.which()) {
      case Question::MERGE:
        return to_document(merged(fragments));
      case Question::VALIDATE:
        return validated(fragments, question.getValidate());
      case Question::TRANSFER: {
        const Node beside = from_wire(question.getTransfer().getBeside());
        const std::string name = to_string(question.getTransfer().getName());
        return transfer_document(merged(fragments),
                                 beside.is_null() ? Fragment{.name = name} : merged(beside), name);
      }
      case Question::EXPLAIN:
        return explain_machine(merged(fragments), to_string(question.getExplain()));
    }
    throw std::runtime_error("unknown question");
  }

  Fragment merged(const Node& fragments) const {
    SpecRefusals refusals;
    Fragment machine = registry_.gather(fragments, "", refusals);
    throw_if_any(as_problems(refusals));
    return machine;
  }

  Node validated(const Node& fragments, Question::Validate::Reader given) const {
    const Node stack = from_wire(given.getStack());
    SpecUse use{
        .stack = read_stack(stack.is_scalar() ? files_.read(stack.text(), stack.where()) : stack),
        .strict = given.getStrict()};
    for (const std::int64_t width : given.getWidths()) {
      use.widths.push_back(width);
    }
    SpecRefusals refusals;
    const Fragment machine = registry_.gather(fragments, "", refusals);
    return to_node(validate_machine(machine, use, refusals));
  }

  DiskFiles files_;
  SpecRegistry registry_{files_};
};

RegistryReply::Reader unless_refused(RegistryReply::Reader reply) {
  if (reply.isProblems()) {
    throw InputError(from_wire(reply.getProblems()));
  }
  return reply;
}

LoadedSpec spec_in(const Frame& frame) {
  Decoded<RegistryReply> message(frame);
  const auto spec = unless_refused(message.root()).getSpec();
  return {to_string(spec.getDigest()), from_wire(spec.getDocument())};
}

Node answer_in(const Frame& frame) {
  Decoded<RegistryReply> message(frame);
  return from_wire(unless_refused(message.root()).getAnswer());
}

Node ask_about(const Ask& ask, const Node& fragments,
               const std::function<void(Question::Builder)>& fill) {
  return answer_in(ask(encode<RegistryRequest>([&](RegistryRequest::Builder request) {
    Question::Builder question = request.initMachine();
    to_wire(fragments, question.initFragments());
    fill(question);
  })));
}

}  // namespace

std::unique_ptr<Actor> make_registry_actor() {
  return std::make_unique<RegistryActor>();
}

LoadedSpec load_spec(const Ask& ask, SpecKind kind, const Node& reference,
                     const std::string& base_folder) {
  return spec_in(ask(encode<RegistryRequest>([&](RegistryRequest::Builder request) {
    auto load = request.initLoad();
    load.setKind(static_cast<wire::SpecKind>(kind));
    to_wire(reference, load.initReference());
    load.setBaseFolder(base_folder);
  })));
}

Node fetch_spec(const Ask& ask, const std::string& digest) {
  return spec_in(ask(encode<RegistryRequest>(
                     [&](RegistryRequest::Builder request) { request.setFetch(digest); })))
      .document;
}

std::vector<ShippedSpec> list_specs(const Ask& ask, SpecKind kind) {
  const Frame frame = ask(encode<RegistryRequest>([&](RegistryRequest::Builder request) {
    request.setList(static_cast<wire::SpecKind>(kind));
  }));
  Decoded<RegistryReply> message(frame);
  std::vector<ShippedSpec> specs;
  for (const auto spec : unless_refused(message.root()).getShipped()) {
    specs.push_back({to_string(spec.getName()), to_string(spec.getSummary())});
  }
  return specs;
}

Node merge_specs(const Ask& ask, const Node& fragments) {
  return ask_about(ask, fragments, [](Question::Builder question) { question.setMerge(); });
}

Node validate_spec(const Ask& ask, const Node& fragments, const std::vector<std::int64_t>& widths,
                   const Node& stack, bool strict) {
  return ask_about(ask, fragments, [&](Question::Builder question) {
    auto validate = question.initValidate();
    validate.setWidths(kj::arrayPtr(widths.data(), widths.size()));
    to_wire(stack, validate.initStack());
    validate.setStrict(strict);
  });
}

Node transfer_spec(const Ask& ask, const Node& fragments, const std::string& name,
                   const Node& beside) {
  return ask_about(ask, fragments, [&](Question::Builder question) {
    auto transfer = question.initTransfer();
    transfer.setName(name);
    to_wire(beside, transfer.initBeside());
  });
}

Node explain_spec(const Ask& ask, const Node& fragments, const std::string& subject) {
  return ask_about(ask, fragments,
                   [&](Question::Builder question) { question.setExplain(subject); });
}

Node probe_spec(const Ask& ask, const ProbeRequest& request) {
  return answer_in(ask(encode<RegistryRequest>([&](RegistryRequest::Builder message) {
    auto probe = message.initProbe();
    probe.setName(request.name);
    probe.setDate(request.date);
    probe.setHost(request.host);
    probe.setOverrides(request.overrides);
    auto logs = probe.initLogs(list_size(request.logs));
    for (unsigned i = 0; i < logs.size(); ++i) {
      logs.set(i, request.logs[i]);
    }
  })));
}

}  // namespace orrery
