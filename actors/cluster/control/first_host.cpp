#include "cluster/control/first_host.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/shell_word.hpp"

namespace orrery {
namespace {

constexpr std::chrono::milliseconds tick_period(100);
/// How long the guests get to leave. A plan's nodes first remove their copies of its files.
constexpr std::chrono::seconds parting_time(1);

}  // namespace

FirstHost::FirstHost(const Hosts& hosts, const ClusterOptions& options, const MembershipBook& book,
                     std::size_t worker_count, CoordinatorOptions coordinator)
    : hosts_(hosts),
      options_(options),
      credentials_(needs_port(hosts, options) && !options.make_host_io
                       ? std::optional(make_credentials())
                       : std::nullopt),
      actors_(options.make_host_io ? options.make_host_io(book) : make_actors(book, worker_count)),
      coordinator_(hosts.all, std::move(coordinator),
                   [this](Address to, FrameView frame) { actors_->send(to, frame); }) {}

std::unique_ptr<HostIo> FirstHost::make_actors(const MembershipBook& book,
                                               std::size_t worker_count) const {
  return std::make_unique<ActorHost>(
      worker_count, credentials_
                        ? std::optional(ActorHost::NetworkRole{credentials_->first_host, &book})
                        : std::nullopt);
}

FirstHost::~FirstHost() {
  control_file_.reset();
  const auto deadline = actors_->now() + parting_time;
  const auto is_a_node_up = [&] {
    return std::ranges::any_of(nodes_, [&](auto& node) { return !node.second.status(); });
  };
  try {
    coordinator_.say_goodbye();
    std::set<Address> guests = coordinator_.guests();
    while ((!guests.empty() || is_a_node_up()) && actors_->now() < deadline) {
      const auto delivery = actors_->receive(std::chrono::milliseconds(1));
      if (delivery && delivery->frame.empty()) {
        guests.erase(delivery->from);
      }
    }
  } catch (...) {
    // An actor's failure is already on its way to the user. The nodes end with their connections.
  }
}

void FirstHost::start(Activity& activity, const std::function<bool()>& keep_going,
                      const std::function<void(const std::string&)>& on_news) {
  if (credentials_) {
    open_port(on_news);
  }
  coordinator_.begin(activity);
  serve_until(activity, [&] {
    if (!coordinator_.has_started() && keep_going && !keep_going()) {
      throw CancelledError("interrupted before every host had joined");
    }
    return coordinator_.has_started();
  });
}

void FirstHost::serve_until(Activity& activity, const std::function<bool()>& is_done) {
  for (auto last_tick = actors_->now(); !is_done();) {
    if (const auto now = actors_->now(); now - last_tick >= tick_period) {
      for (auto& [host, node] : nodes_) {
        // A command may return and leave its node running, but not with an error.
        if (const int status = node.status().value_or(0); status != 0) {
          coordinator_.on_start_command_failed(host, status, activity);
        }
      }
      // Time for which this process was stopped, as in a debugger, is not held against the others.
      coordinator_.tick(std::min<WallTime>(now - std::exchange(last_tick, now), 2 * tick_period),
                        activity);
    } else if (const auto delivery = actors_->receive(tick_period / 2)) {
      coordinator_.receive(delivery->from, delivery->frame, activity);
    }
  }
}

void FirstHost::open_port(const std::function<void(const std::string&)>& on_news) {
  // Only an `ActorHost` is given credentials.
  auto& host_with_port = dynamic_cast<ActorHost&>(*actors_);
  const Ticket ticket{hosts_.address, host_with_port.listen(hosts_.address, hosts_.port),
                      credentials_->guest};
  if (options_.control_file) {
    control_file_.emplace(*options_.control_file, ticket);
  }
  for (HostIndex index = 1; index < hosts_.all.size(); ++index) {
    const HostTopology& host = hosts_.all[index];
    if (host.start != HostTopology::Start::manual) {
      launch_node(index, ticket);
    } else if (on_news) {
      on_news(fmt::format("waiting for host {}: run 'orrery node {} --host {}' there", host.name,
                          shell_word(options_.control_file.value()), shell_word(host.name)));
    }
  }
}

void FirstHost::launch_node(HostIndex index, Ticket ticket) {
  const HostTopology& host = hosts_.all[index];
  std::vector<std::string> command = host.command;
  auto kind = ChildProcess::Kind::with_descendants;
  if (host.start == HostTopology::Start::local) {
    kind = ChildProcess::Kind::plain;
    command = options_.node_arguments;
    command.insert(command.begin(), options_.node_program);
  }
  command.insert(command.end(), {"node", "-"});
  ticket.host = host.name;
  try {
    nodes_.try_emplace(index, command, kind).first->second.give_input(ticket_text(ticket));
  } catch (const std::system_error& error) {
    throw InputError(host.where,
                     fmt::format("cannot start host {} with {}: {}", host.name,
                                 in_quotes(command[0]), error.code().message()),
                     "Correct its 'start'.");
  }
}

}  // namespace orrery
