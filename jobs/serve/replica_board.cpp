#include "jobs/serve/replica_board.hpp"

#include <fmt/core.h>

#include <limits>
#include <system_error>

#include "jobs/files/vllm_metrics.hpp"

namespace orrery {

InputError cannot_listen(std::int64_t port, const std::system_error& error) {
  return {{},
          fmt::format("cannot listen on port {}: {}", port, error.code().message()),
          "Give --port another, or 0 for any that is free; and give --host an address of this "
          "machine."};
}

std::vector<std::pair<std::string, std::string>> ReplicaBoard::follow(
    std::shared_ptr<const Catalog> catalog) {
  catalog_ = std::move(catalog);
  std::vector<std::pair<std::string, std::string>> addresses;
  std::int64_t number = options_.main_port_number;
  for (const auto& [lp, replica] : catalog_->replicas) {
    number += number > 0 ? 1 : 0;
    if (!options_.has_ports || port_of_.contains(lp)) {
      continue;
    }
    try {
      if (number > std::numeric_limits<std::uint16_t>::max()) {
        throw std::system_error(std::make_error_code(std::errc::result_out_of_range));
      }
      port_of_[lp] = server_.add_port(static_cast<std::uint16_t>(number));
    } catch (const std::system_error& error) {
      throw cannot_listen(number, error);
    }
    replica_at_[port_of_[lp]] = lp;
    server_.close_port(port_of_[lp], true);
    addresses.emplace_back(replica.name, server_.url(port_of_[lp]));
  }
  return addresses;
}

void ReplicaBoard::on_readiness(const Readiness& readiness) {
  const auto port = port_of_.find(readiness.replica);
  if (port == port_of_.end()) {
    return;
  }
  if (!readiness.is_ready) {
    return server_.close_port(port->second, false);
  }
  try {
    if (options_.has_ports) {
      server_.reopen_port(port->second);
    }
  } catch (const std::system_error& error) {
    throw InputError(
        {},
        fmt::format("{} cannot listen at {}: {}", catalog_->replicas.at(port->first).name,
                    server_.url(port->second), error.code().message()),
        "It serves only through the main port.");
  }
}

void ReplicaBoard::on_loss(LpId replica) {
  if (const auto port = port_of_.find(replica); port != port_of_.end()) {
    server_.close_port(port->second, true);
  }
}

void ReplicaBoard::close_ports() {
  options_.has_ports = false;
  server_.close_port(main_port, false);
  for (const auto& [lp, port] : port_of_) {
    server_.close_port(port, false);
  }
}

std::optional<LpId> ReplicaBoard::replica_at(std::size_t port) const {
  return port == main_port ? std::nullopt : std::optional(replica_at_.at(port));
}

std::shared_ptr<const std::vector<ServedModel>> ReplicaBoard::models_at(std::size_t port) const {
  if (const std::optional<LpId> lp = replica_at(port)) {
    return std::make_shared<const std::vector<ServedModel>>(1, catalog_->replicas.at(*lp).model);
  }
  return {catalog_, &catalog_->models};
}

std::function<std::string()> ReplicaBoard::metrics_at(std::size_t port) const {
  const std::optional<LpId> only = replica_at(port);
  std::map<LpId, SampleRef> samples(only ? samples_.lower_bound(*only) : samples_.begin(),
                                    only ? samples_.upper_bound(*only) : samples_.end());
  return [catalog = catalog_, samples = std::move(samples)] {
    std::map<std::string, ReplicaSeries> series;
    for (const auto& [lp, sample] : samples) {
      const ServedReplica& replica = catalog->replicas.at(lp);
      series[replica.name] = {replica.pool.get(),
                              {{.counts = &sample->counts, .sample = sample.get()}}};
    }
    std::string page;
    write_vllm_metrics(series, MetricsFormat::prometheus,
                       [&](std::string_view text) { page += text; });
    return page;
  };
}

}  // namespace orrery
