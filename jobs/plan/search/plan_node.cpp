#include "jobs/plan/search/plan_node.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "clock/addresses.hpp"
#include "jobs/plan/search/worker_pool.hpp"

namespace orrery {
namespace {

/// A node's copies of the first host's files.
class CopiedFiles {
 public:
  CopiedFiles() {
    std::error_code unknown;
    folder_ = std::filesystem::temp_directory_path(unknown) / "orrery-XXXXXX";
    if (unknown || mkdtemp(folder_.data()) == nullptr) {
      throw cannot_write();
    }
  }
  CopiedFiles(const CopiedFiles&) = delete;
  CopiedFiles& operator=(const CopiedFiles&) = delete;
  ~CopiedFiles() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path_of(const std::filesystem::path& name) const {
    if (name.is_absolute() || std::count(name.begin(), name.end(), "..") > 0) {
      throw InputError({}, "the first host names a file outside this node's folder", "");
    }
    return folder_ / name;
  }

  void fetch(Guest& guest, std::size_t index, const std::string& name) const {
    const std::filesystem::path path = path_of(name);
    std::error_code shows_on_writing;
    std::filesystem::create_directories(path.parent_path(), shows_on_writing);
    std::ofstream file(path, std::ios::binary);
    for (std::size_t offset = 0, size = 1; size > 0 && file; offset += size) {
      const Control piece =
          guest.request({Control::Kind::fetch, Node::map({{"file", index}, {"offset", offset}})});
      size = piece.body.text().size();
      file << piece.body.text();
    }
    if (!file.flush()) {
      throw cannot_write();
    }
  }

 private:
  InputError cannot_write() const {
    return {{},
            "cannot keep the plan's files in " + in_quotes(folder_),
            "Set TMPDIR on that host to a folder with room for the trace."};
  }

  std::string folder_;
};

void work_for_plan(Guest& guest, const Node& order, const ServeOptions& options) {
  const CopiedFiles files;
  for (std::size_t index = 0; index < order.at("files").children().size(); ++index) {
    files.fetch(guest, index, order.at("files").children()[index].text());
  }
  std::vector<unsigned> cores;
  for (const Node& core : order.at("cores").children()) {
    cores.push_back(static_cast<unsigned>(as_integer(core).value()));
  }
  const std::optional<std::size_t> asked_for = as_integer(order.at("threads"));
  const auto send = [&](const Control& message) {
    guest.host().send(driver_address, encode_control(message));
  };
  WorkerPool workers(
      {.threads = options.threads ? options.threads : asked_for, .extensions = options.extensions},
      cores, [&](const SearchResult& result) { send(to_message(result)); });
  send({Control::Kind::ready, Node::map({{"workers", workers.size()}})});
  while (const std::optional<Control> message = guest.next_message()) {
    if (message->kind == Control::Kind::goodbye) {
      return;
    }
    Node task = message->body.at("search");
    Node topology = task.at("topology");
    topology.set("traffic", with_traces_changed(topology.at("traffic"), [&](const Node& section) {
                   return files.path_of(order.at("traces").at(section.at("trace").text()).text());
                 }));
    workers.add(as_integer(message->body.at("id")).value(), task.set("topology", topology));
  }
  throw HostLostError("the first host has gone");
}

}  // namespace

void serve_plan(Guest& guest, const Control& order, const ServeOptions& options) {
  Problems problems;
  if (!collect(problems, [&] { work_for_plan(guest, order.body, options); })) {
    guest.refuse(problems);
  }
}

}  // namespace orrery
