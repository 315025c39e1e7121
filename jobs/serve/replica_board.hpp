#pragma once

#include "jobs/serve/catalog.hpp"
#include "jobs/serve/http_server.hpp"

namespace orrery {

/// What the endpoint knows of the replicas: their latest metrics and, if they have ports of their
/// own, which of those are open.
class ReplicaBoard {
 public:
  /// The server's number for the port of the whole cluster.
  static constexpr std::size_t main_port = 0;

  struct Options {
    bool has_ports = false;
    /// The replicas' follow it. With 0, each takes a free one.
    std::uint16_t main_port_number = 0;
  };

  /// `server` must outlive it.
  ReplicaBoard(HttpServer& server, const Options& options) : server_(server), options_(options) {}

  /// Returns the name and address of each replica that has got a port by it. Throws InputError if
  /// a port is taken, and the others are then served without.
  std::vector<std::pair<std::string, std::string>> follow(std::shared_ptr<const Catalog> catalog);
  const Catalog& catalog() const { return *catalog_; }

  void on_sample(LpId replica, SampleRef sample) { samples_[replica] = std::move(sample); }
  /// Throws InputError if its port has been taken meanwhile.
  void on_readiness(const Readiness& readiness);
  void on_loss(LpId replica);
  /// For good. What is being answered goes on.
  void close_ports();

  /// Absent for the main port.
  std::optional<LpId> replica_at(std::size_t port) const;
  std::shared_ptr<const std::vector<ServedModel>> models_at(std::size_t port) const;
  /// Makes the metrics of that port as they are now. It may be called later, on any thread.
  std::function<std::string()> metrics_at(std::size_t port) const;

 private:
  HttpServer& server_;
  Options options_;
  std::shared_ptr<const Catalog> catalog_;
  std::map<LpId, SampleRef> samples_;
  std::map<LpId, std::size_t> port_of_;
  std::map<std::size_t, LpId> replica_at_;
};

/// The refusal of a port, for the reason that the system gave.
InputError cannot_listen(std::int64_t port, const std::system_error& error);

}  // namespace orrery
