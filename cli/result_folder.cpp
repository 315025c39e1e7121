#include "cli/result_folder.hpp"

#include <capnp/common.h>
#include <fmt/core.h>
#include <hwloc.h>
#include <sys/resource.h>

#include <algorithm>

#include "build_info.hpp"
#include "cli/layout.hpp"
#include "cli/page/page.hpp"
#include "cluster/resolved_topology.hpp"
#include "spec/document.hpp"
#include "spec/json.hpp"

namespace orrery {
namespace {

constexpr const char* requests_name = "/requests.csv";
constexpr const char* metrics_name = "/metrics.prom";
constexpr const char* resolved_name = "/resolved.yaml";
constexpr const char* run_name = "/run.json";
constexpr const char* summary_name = "/summary.json";

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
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
                              {"caf", ActorHost::caf_version()},
                              {"capnproto", fmt::format("{}.{}.{}", CAPNP_VERSION_MAJOR,
                                                        CAPNP_VERSION_MINOR, CAPNP_VERSION_MICRO)},
                              {"hwloc", HWLOC_VERSION}})},
      {"placement", placement_of(cluster)},
  });
}

}  // namespace

ResultFolder::ResultFolder(const std::string& folder, const Cluster& cluster)
    : cluster_(cluster),
      rows_(cluster.book()),
      scrapes_(cluster),
      page_(cluster),
      requests_(folder + requests_name),
      metrics_(folder + metrics_name),
      report_(folder + page_name),
      resolved_(folder + resolved_name),
      run_(folder + run_name),
      summary_(folder + summary_name) {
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

void ResultFolder::publish(const RunResult& result, const Node& summary,
                           std::chrono::duration<double> wall) {
  scrapes_.write(result.last_scrape, metrics_);
  report_.write(page_.html(result, summary));
  resolved_.write(to_yaml(resolved_topology(cluster_.topology(), cluster_.deployment())));
  run_.write(to_json(run_record(cluster_, result, wall.count())));
  summary_.write(to_json(summary));
  // The summary comes last, so that whoever waits for it finds the rest.
  const auto files = {&requests_, &metrics_, &report_, &resolved_, &run_, &summary_};
  for (OutputFile* file : files) {
    file->close();
  }
  for (OutputFile* file : files) {
    file->publish();
  }
}

bool ResultFolder::has_file(const std::string& folder, const std::string& path) {
  return std::ranges::any_of(
      std::array{requests_name, metrics_name, page_name, resolved_name, run_name, summary_name},
      [&](const char* name) { return is_same_path(folder + name, path); });
}

void ResultFolder::protect(const std::string& folder, const std::string& input) {
  // A resolved.yaml may be replayed into its own folder.
  for (const char* name : {requests_name, metrics_name, page_name, run_name, summary_name}) {
    refuse_to_overwrite(input, folder + name);
  }
}

}  // namespace orrery
