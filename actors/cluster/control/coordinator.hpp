#pragma once

#include <map>
#include <set>

#include "cluster/control/control.hpp"
#include "cluster/control/patience.hpp"
#include "cluster/topology/hosts.hpp"

namespace orrery {

/// A place in the list of hosts. The first host is 0.
using HostIndex = std::uint32_t;

/// What the hosts have come together for: a run, or a plan. The coordinator tells it what happens.
class Activity {
 public:
  virtual ~Activity() = default;

  /// A guest has become one of the topology's hosts. It must be sent its part, now or once all have
  /// joined, and answers with `ready` or `refused`.
  virtual void on_admitted(HostIndex host, Address guest) = 0;
  /// Every host is ready.
  virtual void start() = 0;
  /// Any message but `serve`. Before the start, the coordinator deals with a host's `refused`.
  virtual void on_message(Address guest, const Control& message) = 0;
  /// From an actor, on any host.
  virtual void on_frame(Address /*from*/, const Frame& /*frame*/) {}
  /// A guest has hung up. It has a `host` if it was a member, which is only told after the start.
  virtual void on_lost(Address guest, std::optional<HostIndex> host) = 0;
  /// Only after the start.
  virtual void on_tick(WallTime elapsed) = 0;
  /// How a message names these hosts.
  virtual std::string describe(const std::set<HostIndex>& hosts) const = 0;
};

struct CoordinatorOptions {
  /// How a message names the activity: "run" or "plan".
  std::string activity_name;
  /// What a node is told to do if no host is vacant.
  std::string remedy_for_extra_node;
  Patience::Limits patience;
  std::function<void(const std::string&)> on_warning;
};

/// The first host's dealings with other processes: it admits the topology's hosts, waits until they
/// are ready, notices their loss, and says goodbye. A guest is any process that has connected; a
/// member is a guest that is one of the hosts.
///
/// It does no I/O and reads no clock: `FirstHost` gives it frames and ticks, and so can a test.
class Coordinator {
 public:
  using SendFrame = std::function<void(Address, FrameView)>;

  Coordinator(std::vector<HostTopology> hosts, CoordinatorOptions options, SendFrame send_frame);

  // What happens. Before the start, each throws HostLostError if a host is lost or given up on, and
  // InputError if one refuses its part.

  /// Comes first. Starts the activity at once if there is no other host.
  void begin(Activity& activity) { start_if_ready(activity); }
  /// An empty frame from a guest means that it has hung up.
  void receive(Address from, const Frame& frame, Activity& activity);
  void tick(WallTime elapsed, Activity& activity);
  void on_start_command_failed(HostIndex host, int status, const Activity& activity) const;

  // What the activity can do.

  void send(Address guest, const Control& message) const;
  void send_frame(Address actor, FrameView frame) const { send_frame_(actor, frame); }
  /// For a host that the topology does not have.
  void add_member(Address guest, HostIndex host) { members_[guest] = host; }
  /// Lets another node take the place of a lost one.
  void reopen(HostIndex host) { vacant_.insert(host); }
  /// The guests are told this with the goodbye.
  void note_failure(std::string cause) { failure_ = std::move(cause); }
  Patience& patience() { return patience_; }

  void say_goodbye() const;

  bool has_started() const { return has_started_; }
  bool have_all_joined() const { return vacant_.empty(); }
  /// With the first host.
  std::size_t ready_count() const { return hosts_.size() - vacant_.size() - preparing_.size(); }
  const std::set<Address>& guests() const { return guests_; }
  const std::map<Address, HostIndex>& members() const { return members_; }

 private:
  void on_message(Address guest, const Control& message, Activity& activity);
  void admit(Address guest, const Node& request, Activity& activity);
  void lose(Address guest, Activity& activity);
  void start_if_ready(Activity& activity);
  void refuse(Address guest, const Problem& problem) const { send(guest, {.problems = {problem}}); }

  std::vector<HostTopology> hosts_;
  CoordinatorOptions options_;
  SendFrame send_frame_;
  Patience patience_;

  std::set<Address> guests_;
  std::map<Address, HostIndex> members_;
  /// Hosts that have yet to join, and those that have joined but not yet answered.
  std::set<HostIndex> vacant_;
  std::set<HostIndex> preparing_;
  std::map<HostIndex, Problems> refusals_;
  bool has_started_ = false;
  std::string failure_;
};

/// A host's problems, as the first host's user is told them.
Problems problems_of_host(const std::string& name, Problems problems);

}  // namespace orrery
