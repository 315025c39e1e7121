#include "jobs/files/result_folder.hpp"

#include <capnp/common.h>
#include <fmt/core.h>
#include <hwloc.h>
#include <sys/resource.h>

#include <set>

#include "base/document.hpp"
#include "base/json.hpp"
#include "build_info.hpp"
#include "cluster/topology/resolved_topology.hpp"
#include "jobs/files/shared_paths.hpp"
#include "jobs/report/check_report.hpp"

namespace orrery {
namespace {

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// Leaves out the replicas that an autoscaler never started, with their stages or ranks.
Node placement_of_what_ran(const Cluster& cluster, const RunResult& result) {
  std::set<std::string> unused;
  for (const Pool& pool : cluster.deployment().pools) {
    const std::vector<std::string> members = numbered_members(pool.name, pool.replicas);
    unused.insert(members.begin() + pool.first_replicas(), members.end());
  }
  for (const Scrape::Target& target : result.last_scrape.targets) {
    unused.erase(cluster.network().name(target.replica));
  }
  std::vector<sdk::LpPlacement> lps = placement_of(cluster);
  std::erase_if(lps, [&](const sdk::LpPlacement& lp) {
    return unused.contains(
        lp.name.substr(0, std::min(lp.name.rfind(".stage-"), lp.name.rfind(".rank-"))));
  });
  return to_node(lps);
}

Node run_record(const Cluster& cluster, const RunResult& result, double wall_s) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto per_wall_second = [&](auto amount) { return static_cast<double>(amount) / wall_s; };
  return Node::map({
      {"schema_version", 1},
      {"wall_s", wall_s},
      {"cpu_s", seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)},
      {"peak_memory_bytes", usage.ru_maxrss * 1024},
      {"simulated_s_per_wall_s", per_wall_second(result.clock.time.seconds())},
      {"requests_per_wall_s", per_wall_second(result.results.count_by_outcome[0])},
      {"grants", result.clock.grants},
      {"recovery_grants", result.clock.recoveries},
      {"messages", result.clock.messages},
      {"threads", cluster.worker_count()},
      {"versions", Node::map({{"orrery", build_info::version},
                              {"orrery_build", build_info::source_digest},
                              {"caf", ActorHost::caf_version()},
                              {"capnproto", fmt::format("{}.{}.{}", CAPNP_VERSION_MAJOR,
                                                        CAPNP_VERSION_MINOR, CAPNP_VERSION_MICRO)},
                              {"hwloc", HWLOC_VERSION}})},
      {"placement", placement_of_what_ran(cluster, result)},
  });
}

}  // namespace

ResultFolder::ResultFolder(const std::string& folder, const Cluster& cluster,
                           std::vector<std::string> in_use)
    : cluster_(cluster),
      folder_(folder, ResultKind::run, std::move(in_use), cluster.topology().is_endpoint),
      requests_(folder_.file(result_file::requests)),
      rows_(cluster),
      scrapes_(cluster),
      page_(cluster) {
  requests_.write(CsvRows::requests_header);
}

void ResultFolder::add(const RequestRecord& record) {
  requests_.write(rows_.row(record));
  page_.add(record);
}

void ResultFolder::add(const Scrape& scrape) {
  scrapes_.add(scrape);
  page_.add(scrape);
}

Problems ResultFolder::publish(const RunResult& result, const Node& summary,
                               std::chrono::duration<double> wall) {
  const Problems of_metrics =
      scrapes_.write(result.last_scrape, folder_.file(result_file::metrics));
  folder_.file(result_file::report).write(page_.html(result, summary));
  folder_.file(result_file::run).write(to_json(run_record(cluster_, result, wall.count())));
  folder_.file(result_file::summary).write(to_json(summary));
  folder_.file(result_file::resolved)
      .write(
          to_yaml(topology_to_share(resolved_topology(cluster_.topology(), cluster_.deployment()),
                                    folder_.choose_destination(result.clock.complete))));
  Problems warnings = folder_.publish();
  warnings.insert(warnings.end(), of_metrics.begin(), of_metrics.end());
  return warnings;
}

}  // namespace orrery
