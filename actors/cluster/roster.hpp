#pragma once

#include "clock/membership.hpp"
#include "cluster/deployment.hpp"

namespace orrery {

/// The LPs of a run, with only the channels that it uses, and their hosts. It only ever grows, so
/// ids stay valid from one membership to the next.
class Roster {
 public:
  /// Throws InputError if the topology's hosts do not suit its LPs. In a run that `is_steered`,
  /// pools may be attached and detached.
  Roster(const Topology& topology, const Deployment& deployment, bool is_steered);

  /// Adds a pool of replicas on one host.
  ClassId add_pool(const Pool& pool, std::uint32_t host);
  void set_leaving(ClassId pool, Time at);

  /// The class of the pool with that name.
  std::optional<ClassId> find_pool(const std::string& name) const;
  const std::vector<LpClass>& classes() const { return classes_; }
  std::int64_t lp_count() const { return std::ssize(places_); }
  bool serves_requests(ClassId pool) const;
  Membership membership() const;
  /// For the router. It follows the pools that this roster and its copies are given later.
  std::shared_ptr<const PoolProfiles> profiles() const { return profiles_; }
  /// The same numbers as the profiles have.
  std::size_t model_number(const std::string& name) const;

  std::vector<Host> hosts;

 private:
  /// A pool that only prefills or only decodes.
  struct SplitPool {
    ClassId lp_class = 0;
    PoolRole role = PoolRole::both;
    Time link_latency;
    std::string model;
  };

  ClassId add_class(const std::string& name, std::int64_t count, std::optional<Time> joins_at,
                    std::uint32_t host);
  /// Adds the LPs `first` to `end - 1` of each replica, named REPLICA.KIND-N, as a class.
  ClassId add_parts(ClassId pool, const std::string& kind, std::int64_t first, std::int64_t end,
                    std::uint32_t host);
  void add_stages(ClassId pool, const Pool& declared, std::uint32_t host);
  void connect_router(ClassId pool, const Pool& declared, PoolProfile& profile);
  void connect_denials();
  void connect_replicas(ClassId pool, Time relay);
  void connect_lifecycle(ClassId pool, const Pool& declared);
  void connect_role(ClassId pool, const Pool& declared);
  void connect(ClassId from, ClassId to, std::string_view kind, Time lookahead);

  Time relay_;
  Time signal_delay_;
  bool policy_reads_load_;
  bool policy_reads_reports_;
  bool is_closed_loop_;
  bool is_dp_aware_;
  /// A pool's profile has the place of its model here. The topology's own is first.
  std::vector<std::string> models_;
  bool router_follows_requests_;
  bool is_endpoint_;
  bool gives_head_starts_;
  /// Whether a prefill replica has an outage, so that decode replicas may have to retry requests.
  bool can_lose_kv_ = false;
  std::shared_ptr<PoolProfiles> profiles_ = std::make_shared<PoolProfiles>();
  std::vector<LpClass> classes_;
  std::vector<Channel> channels_;
  std::vector<std::uint32_t> places_;
  std::vector<SplitPool> split_pools_;
};

}  // namespace orrery
