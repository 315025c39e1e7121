#include <fmt/core.h>

#include <algorithm>

#include "sdk/adapters.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

class OwnRouterPolicy : public RouterPolicy {
 public:
  OwnRouterPolicy(UserObject<sdk::RouterPolicy> policy, RequestNames names)
      : policy_(std::move(policy)),
        names_(std::move(names)),
        reads_reports_(policy_.call(&sdk::RouterPolicy::reads_reports)) {}

  bool reads_load() const override {
    return reads_reports_ || policy_.call(&sdk::RouterPolicy::reads_load);
  }
  bool reads_reports() const override { return reads_reports_; }

  void add(std::uint32_t replica) override {
    numbers_.push_back(replica);
    replicas_.push_back({.reported = reads_reports_ ? std::optional(sdk::Load()) : std::nullopt});
  }

  void name(std::uint32_t replica, const std::string& name, const std::string& pool) override {
    replicas_[index_of(replica)].name = name;
    replicas_[index_of(replica)].pool = pool;
  }

  void remove(std::uint32_t replica) override {
    replicas_.erase(replicas_.begin() + index_of(replica));
    numbers_.erase(numbers_.begin() + index_of(replica));
  }

  std::uint32_t pick(const Request& request) override {
    const std::size_t index = policy_.call(&sdk::RouterPolicy::pick, public_view(request, names_),
                                           sdk::RouterView{replicas_});
    if (index >= replicas_.size()) {
      throw policy_.fault(fmt::format("picked index {} for request {}, but the last is {}",
                                      static_cast<std::ptrdiff_t>(index), request.id,
                                      replicas_.size() - 1));
    }
    ++replicas_[index].outstanding;
    return numbers_[index];
  }

  void on_departures(std::uint32_t replica, std::int64_t count) override {
    replicas_[index_of(replica)].outstanding -= count;
  }

  void on_report(std::uint32_t replica, const Departures& report) override {
    replicas_[index_of(replica)].reported =
        sdk::Load{report.waiting, report.running, report.kv_usage};
  }

  Node inspect() const override {
    return node_of_values(policy_.call(&sdk::RouterPolicy::inspect));
  }

 private:
  std::ptrdiff_t index_of(std::uint32_t replica) const {
    return std::ranges::lower_bound(numbers_, replica) - numbers_.begin();
  }

  UserObject<sdk::RouterPolicy> policy_;
  RequestNames names_;
  bool reads_reports_;
  /// The replicas that are present, and the router's numbers for them, which ascend.
  std::vector<sdk::Replica> replicas_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace

std::unique_ptr<RouterPolicy> adapt_router_policy(
    const std::string& name, const std::function<std::unique_ptr<sdk::RouterPolicy>()>& make,
    const RequestNames& names) {
  return std::make_unique<OwnRouterPolicy>(
      UserObject<sdk::RouterPolicy>("the router policy " + in_quotes(name), make), names);
}

}  // namespace orrery
