#include "jobs/files/run_files.hpp"

#include "cluster/summary.hpp"

namespace orrery {
namespace {

/// The paths among the topology's values; some may be names, and no files.
std::vector<std::string> files_named_by(const sdk::TopologyInput& input, const Topology& topology) {
  std::vector<std::string> paths{input.file.value_or("")};
  for (const TrafficSource& source : topology.traffic->sources) {
    paths.push_back(source.settings.trace ? source.settings.trace->path : "");
  }
  std::vector<Node> references{topology.model, topology.machine};
  for (const PoolTopology& pool : topology.pools) {
    references.insert(references.end(), {pool.model, pool.machine, pool.price_list});
  }
  for (const Node& reference : references) {
    for (const Node& item : reference.is_list() ? reference.children() : std::vector{reference}) {
      paths.push_back(item.text().starts_with('/') ? item.text()
                                                   : base_folder_of(item) + "/" + item.text());
    }
  }
  return paths;
}

Problems publish_recording(OutputFile& file, bool is_complete) {
  if (is_complete) {
    file.publish();
  } else if (const std::string other = file.publish_incomplete(); !other.empty()) {
    return {{{other}, "has what was recorded, so as not to replace an earlier file"}};
  }
  return {};
}

}  // namespace

std::vector<std::string> check_destinations(const sdk::RunRequest& request,
                                            const Topology& topology) {
  const std::optional<std::string>& out = request.out;
  std::vector<std::string> files;
  for (const auto& output : {std::pair("--timeline", request.timeline),
                             {"--trace-out", request.trace_out},
                             {"--control", request.control}}) {
    if (const std::optional<std::string>& path = output.second) {
      const auto is_same = [&](const std::string& other) { return is_same_path(*path, other); };
      const auto is_in_out = [&](const std::string& name) { return is_same(*out + "/" + name); };
      if (path->empty() ||
          (out && std::ranges::any_of(file_names_of(ResultKind::run), is_in_out)) ||
          std::ranges::any_of(files, is_same)) {
        throw InputError({output.first}, "needs a file of its own", "Give it another name.");
      }
      files.push_back(*path);
    }
  }
  std::vector<std::string> in_use = files_named_by(request.topology, topology);
  for (const std::string& input : in_use) {
    for (const std::string& file : files) {
      refuse_to_overwrite(input, file);
    }
  }
  in_use.insert(in_use.end(), files.begin(), files.end());
  return in_use;
}

RunFiles::RunFiles(const sdk::RunRequest& request, const Cluster& cluster,
                   const std::vector<std::string>& in_use)
    : timeline_rows_(cluster), request_rows_(cluster) {
  if (request.keep_files) {
    kept_page_.emplace(cluster);
    kept_requests_ = CsvRows::requests_header;
  }
  if (request.out) {
    folder_.emplace(*request.out, cluster, in_use);
  }
  if (request.trace_out) {
    trace_.emplace(*request.trace_out, cluster.book());
  }
  if (request.timeline) {
    timeline_.emplace(*request.timeline).write(CsvRows::timeline_header);
  }
}

void RunFiles::follow(RunOptions& options) {
  if (folder_ || kept_page_) {
    options.lps.on_scrape = [this](const Scrape& scrape) {
      if (folder_) {
        folder_->add(scrape);
      }
      if (kept_page_) {
        kept_page_->add(scrape);
      }
    };
  }
  if (trace_) {
    options.lps.on_slices = [this](LpId lp, const Slices& slices) { trace_->add(lp, slices); };
  }
  if (timeline_) {
    options.on_grant = [this](const Grant& grant) { timeline_->write(timeline_rows_.row(grant)); };
  }
}

void RunFiles::add(const RequestRecord& record) {
  if (folder_) {
    folder_->add(record);
  }
  if (trace_) {
    trace_->add(record);
  }
  if (kept_page_) {
    kept_page_->add(record);
    kept_requests_ += request_rows_.row(record);
  }
}

Problems RunFiles::publish_timeline(bool is_complete) {
  return timeline_ ? publish_recording(*timeline_, is_complete) : Problems();
}

Problems RunFiles::publish(const RunResult& result, const sdk::Summary& summary,
                           std::chrono::duration<double> wall) {
  Problems warnings = folder_ ? folder_->publish(result, to_node(summary), wall) : Problems();
  if (trace_) {
    std::ranges::copy(publish_recording(trace_->finish(), result.clock.complete),
                      std::back_inserter(warnings));
  }
  return warnings;
}

void RunFiles::hand_over(const RunResult& outcome, sdk::RunResult& result) {
  if (kept_page_) {
    result.report_html = kept_page_->html(outcome, to_node(result.summary));
    result.requests_csv = std::move(kept_requests_);
  }
}

}  // namespace orrery
