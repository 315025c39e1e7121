#include "jobs/plan/distributed_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/invariant.hpp"
#include "clock/addresses.hpp"
#include "cluster/control/node_launch.hpp"
#include "host/thread_room.hpp"

namespace orrery {
namespace {

constexpr std::chrono::milliseconds farm_tick(100);
/// How long this process stays idle before it does the nodes' searches itself.
constexpr int ticks_of_patience = 30;
constexpr std::size_t piece_bytes = std::size_t{1} << 20;

}  // namespace

DistributedSearch::DistributedSearch(Hosts hosts, const ClusterOptions& options,
                                     const std::set<std::string>& traces, const PlanWatch& watch)
    : hosts_(std::move(hosts)),
      watch_(watch),
      threads_(options.threads),
      credentials_(hosts_.all.size() > 1 ? std::optional(make_credentials()) : std::nullopt),
      host_(with_room_for(1),
            credentials_ ? std::optional(ActorHost::NetworkRole{credentials_->first_host, &no_lps_})
                         : std::nullopt),
      workers_(host_, options, hosts_.all[0].cores),
      members_{{driver_address, {0, workers_.size()}}},
      done_by_host_(hosts_.all.size()) {
  if (credentials_) {
    share_files(options.configs_folder, traces);
    gather_nodes(options);
  }
  has_gathered_ = true;
}

DistributedSearch::~DistributedSearch() {
  members_.erase(driver_address);
  const auto is_a_node_up = [&] {
    return std::ranges::any_of(nodes_, [](auto& node) { return !node.second.status(); });
  };
  try {
    for (const auto& [peer, member] : members_) {
      send(peer, {Control::Kind::goodbye});
    }
    // They need a moment to remove their copies of the files.
    for (int waits = 0; waits < 200 && (!members_.empty() || is_a_node_up()); ++waits) {
      const auto delivery = host_.receive(std::chrono::milliseconds(5));
      if (delivery && delivery->frame.empty()) {
        members_.erase(delivery->from);
      }
    }
  } catch (...) {
    // The nodes end with their connections.
  }
}

void DistributedSearch::share_files(const std::string& configs_folder,
                                    const std::set<std::string>& traces) {
  namespace fs = std::filesystem;
  const auto share_folder = [&](const std::string& folder, const std::string& name,
                                std::string_view kind) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string file = entry.path().filename();
      if (entry.is_regular_file() && file.find(kind) != std::string::npos) {
        files_.push_back({entry.path(), fs::path(name) / file});
      }
    }
  };
  share_folder(configs_folder + "/engines", "engines", ".yaml");
  for (const std::string& trace : traces) {
    const std::string name = fmt::format("trace-{}", trace_names_.children().size());
    trace_names_.set(trace, name);
    if (fs::is_directory(trace)) {
      share_folder(trace, name, ".json");
    } else {
      files_.push_back({trace, name});
    }
  }
}

void DistributedSearch::gather_nodes(const ClusterOptions& options) {
  const Ticket ticket{hosts_.address, host_.listen(hosts_.address, hosts_.port),
                      credentials_->guest};
  if (options.control_file) {
    control_file_.emplace(*options.control_file, ticket);
  }
  for (std::uint32_t index = 1; index < hosts_.all.size(); ++index) {
    const HostTopology& host = hosts_.all[index];
    if (host.start == HostTopology::Start::manual) {
      watch_.on_news(manual_start_news(host, options.control_file.value()));
    } else {
      launch_node(host, options.node_program, ticket, index, nodes_);
    }
  }
  const auto ready = [&]() -> std::size_t {
    return std::ranges::count_if(members_, [](const auto& each) { return each.second.seats > 0; });
  };
  while (ready() < hosts_.all.size()) {
    if (!watch_.keep_going("hosts joined", ready(), hosts_.all.size())) {
      throw NotStartedError("interrupted before every host had joined");
    }
    if (receive_one()) {
      continue;
    }
    for (auto& [index, node] : nodes_) {
      if (node.status().value_or(0) != 0) {
        throw HostLostError(fmt::format("host {} did not join: its command ended with status {}",
                                        hosts_.all[index].name, *node.status()));
      }
    }
  }
  if (control_file_) {
    watch_.on_news("every host has joined");
  }
}

std::vector<std::optional<Finding>> DistributedSearch::run(const std::vector<LoadSearch>& searches,
                                                           std::string_view stage) {
  findings_.assign(searches.size(), std::nullopt);
  found_ = 0;
  for (std::int64_t index = 0; index < std::ssize(searches); ++index) {
    waiting_.insert(first_id_ + index);
  }
  int idle_ticks = 0;
  while (watch_.keep_going(stage, found_, searches.size()) && found_ < searches.size()) {
    deal(searches);
    const Member& own = members_.at(driver_address);
    idle_ticks = receive_one() || own.searches.size() == own.seats ? 0 : idle_ticks + 1;
    if (idle_ticks >= ticks_of_patience) {
      take_back_from_silent_nodes();
    }
  }
  waiting_.clear();
  first_id_ += std::ssize(searches);
  return std::exchange(findings_, {});
}

void DistributedSearch::deal(const std::vector<LoadSearch>& searches) {
  // Round by round, so that a few searches are spread over the hosts.
  for (std::size_t before = 0; before != waiting_.size();) {
    before = waiting_.size();
    for (auto& [peer, member] : members_) {
      if (waiting_.empty() || member.searches.size() >= member.seats) {
        continue;
      }
      const std::int64_t id = waiting_.extract(waiting_.begin()).value();
      member.searches.insert(id);
      const LoadSearch& search = searches[id - first_id_];
      if (peer == driver_address) {
        workers_.add(id, search);
      } else {
        send(peer, {Control::Kind::assign, Node::map({{"id", id}, {"search", to_node(search)}})});
      }
    }
  }
}

void DistributedSearch::take_back_from_silent_nodes() {
  const std::set<std::int64_t>& own = members_.at(driver_address).searches;
  for (std::int64_t index = 0; index < std::ssize(findings_) && waiting_.empty(); ++index) {
    if (!findings_[index] && !own.contains(first_id_ + index)) {
      waiting_.insert(first_id_ + index);  // This process is dealt to first, and has a seat.
    }
  }
}

bool DistributedSearch::receive_one() {
  const auto delivery = host_.receive(farm_tick);
  if (!delivery) {
    return false;
  }
  if (delivery->frame.empty()) {
    lose(delivery->from);
    return true;
  }
  Control message;
  try {
    message = decode_control(delivery->frame);
  } catch (const std::exception&) {
    send(delivery->from, {.problems = {{{}, "the plan cannot read this process's message"}}});
    return true;
  }
  on_message(delivery->from, message);
  return true;
}

void DistributedSearch::on_message(Address peer, const Control& message) {
  const auto member = members_.find(peer);
  if (const auto refusal = version_refusal(message)) {
    watch_.on_warning({{}, "turned a process away: " + refusal->cause});
    send(peer, {.problems = {*refusal}});
  } else if (member == members_.end() && message.kind == Control::Kind::serve) {
    admit(peer, message.body);
  } else if (member == members_.end()) {
    send(peer, {.problems = {{{}, "this is a plan, which only 'orrery node' can join"}}});
  } else if (message.kind == Control::Kind::fetch) {
    send_piece(peer, message.body);
  } else if (message.kind == Control::Kind::ready) {
    member->second.seats = as_integer(message.body.at("seats")).value();
  } else {
    take_answer(member->second, message);
  }
}

void DistributedSearch::admit(Address peer, const Node& request) {
  const std::string name = request.find("host") != nullptr ? request.at("host").text() : "";
  for (std::size_t index = 1; index < hosts_.all.size(); ++index) {
    const HostTopology& host = hosts_.all[index];
    if (std::ranges::any_of(members_, [&](auto& each) { return each.second.host == index; }) ||
        (name.empty() ? host.start != HostTopology::Start::manual : name != host.name)) {
      continue;
    }
    members_[peer] = {index};
    Node files = Node::list();
    for (const SharedFile& file : files_) {
      files.append(file.name);
    }
    Node cores = Node::list();
    for (const unsigned core : host.cores) {
      cores.append(core);
    }
    return send(peer, {Control::Kind::plan, Node::map({{"threads", threads_},
                                                       {"cores", cores},
                                                       {"files", files},
                                                       {"traces", trace_names_}})});
  }
  send(peer, {.problems = {{{},
                            "the plan is not waiting for " +
                                (name.empty() ? "a node" : "host " + in_quotes(name)),
                            "Name one of its hosts that has not joined."}}});
}

void DistributedSearch::send_piece(Address peer, const Node& request) {
  const std::string& path = files_.at(as_integer(request.at("file")).value()).path;
  std::ifstream file(path, std::ios::binary);
  std::string piece(piece_bytes, '\0');
  file.seekg(as_integer(request.at("offset")).value()).read(piece.data(), std::ssize(piece));
  if (!file && !file.eof()) {
    throw InputError({path}, "cannot be read again, for a node", "Leave it in place.");
  }
  piece.resize(file.gcount());
  send(peer, {Control::Kind::done, piece});
}

void DistributedSearch::take_answer(Member& member, const Control& answer) {
  if (const Node* broken = answer.body.find("broken_invariant")) {
    throw InvariantError(broken->text());
  }
  Problems problems = answer.problems;
  for (Problem& problem : problems) {
    problem.cause.insert(0, member.host == 0 ? "" : "host " + hosts_.all[member.host].name + ": ");
  }
  throw_if_any(problems);
  const std::int64_t id = as_integer(answer.body.at("id")).value();
  if (member.searches.erase(id) > 0 && id >= first_id_ && !findings_.at(id - first_id_)) {
    findings_[id - first_id_] = read_finding(answer.body.at("finding"));
    waiting_.erase(id);
    ++found_;
    ++done_by_host_[member.host];
  }
}

void DistributedSearch::lose(Address peer) {
  const auto lost = members_.extract(peer);
  if (!lost) {
    return;
  }
  const std::string cause = "lost host " + hosts_.all[lost.mapped().host].name;
  if (!has_gathered_) {
    throw HostLostError(cause);
  }
  watch_.on_warning({{}, cause, "The other hosts take over its work, with the same result."});
  for (const std::int64_t id : lost.mapped().searches) {
    if (id >= first_id_ && !findings_.at(id - first_id_) &&
        !members_.at(driver_address).searches.contains(id)) {
      waiting_.insert(id);
    }
  }
}

void DistributedSearch::report_shares() const {
  std::string shares;
  for (std::size_t host = 0; host < hosts_.all.size(); ++host) {
    shares += fmt::format("{}{} on {}", host == 0 ? "" : ", ", done_by_host_[host],
                          hosts_.all[host].name);
  }
  if (hosts_.all.size() > 1) {
    watch_.on_news("searches: " + shares);
  }
}

void DistributedSearch::send(Address peer, const Control& message) {
  host_.send(peer, encode_control(message));
}

}  // namespace orrery
