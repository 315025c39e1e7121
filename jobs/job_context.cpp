#include "jobs/job_context.hpp"

#include "jobs/flag_values.hpp"

namespace orrery {

JobContext::JobContext(const sdk::JobOptions& options, Extensions extensions)
    : options_(options), extensions_(std::move(extensions)) {
  threads_in(std::to_string(options.threads.value_or(1)));
  nodes_in(std::to_string(options.nodes));
}

ClusterOptions JobContext::cluster_options(const std::optional<std::string>& control_file) const {
  return {.threads = options_.threads,
          .nodes = options_.nodes,
          .control_file = control_file,
          .extensions = extensions_,
          .allows_start_commands = options_.allow_start_commands,
          .node_program = options_.node_program,
          .node_arguments = options_.node_arguments};
}

void JobContext::warn(const Problems& warnings) {
  const std::lock_guard lock(mutex_);
  for (const Problem& warning : warnings) {
    warnings_.push_back(warning);
    if (options_.on_warning) {
      options_.on_warning(warning);
    }
  }
}

void JobContext::tell(const std::string& news) {
  const std::lock_guard lock(mutex_);
  if (options_.on_news) {
    options_.on_news(news);
  }
}

bool JobContext::keep_going(const sdk::Progress& progress) {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = is_cancelled_ || (options_.on_progress && !options_.on_progress(progress));
  return !is_cancelled_;
}

void JobContext::go_on_or_throw(const sdk::Progress& progress) {
  if (!keep_going(progress)) {
    throw sdk::CancelledError("interrupted before there was a result");
  }
}

sdk::Progress progress_in(std::string_view stage, std::size_t done, std::size_t total) {
  return {std::string(stage), static_cast<std::int64_t>(done), static_cast<std::int64_t>(total),
          static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(1, total))};
}

}  // namespace orrery
