#include "jobs/plan/search/distributed_search.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/invariant.hpp"
#include "jobs/plan/search/search_wire.hpp"

namespace orrery {

PlanWatch watch_for(JobContext& job) {
  return {[&](std::string_view stage, std::size_t done, std::size_t total) {
            return job.keep_going(progress_in(stage, done, total));
          },
          [&](const std::string& news) { job.tell(news); },
          [&](const Problem& warning) { job.warn({warning}); }};
}

DistributedSearch::DistributedSearch(Hosts hosts, ClusterOptions options,
                                     const std::set<std::string>& traces, const PlanWatch& watch)
    : hosts_(std::move(hosts)),
      options_(std::move(options)),
      watch_(watch),
      files_(hosts_.all.size() > 1 ? SharedFiles(traces) : SharedFiles()),
      dealer_(hosts_.all.size()),
      addresses_(hosts_.all.size()),
      first_host_(hosts_, options_, no_lps_, 1,
                  {.activity_name = "plan",
                   .remedy_for_extra_node = "Name one of its hosts that has not joined.",
                   .on_warning =
                       [&watch](const std::string& warning) {
                         watch.on_warning({{}, warning});
                       }}),
      workers_(options_, hosts_.all[0].cores, [this](SearchResult result) {
        const std::scoped_lock lock(mutex_);
        local_results_.push_back(std::move(result));
        first_host_.wake();
      }) {
  dealer_.set_capacity(0, workers_.size());
  const auto keep_going = [&] {
    return watch_.keep_going("hosts joined", first_host_.coordinator().ready_count(),
                             hosts_.all.size());
  };
  first_host_.start(*this, keep_going, watch_.on_news);
}

std::vector<std::optional<Finding>> DistributedSearch::run(const std::vector<LoadSearch>& searches,
                                                           std::string_view stage) {
  std::vector<Node> tasks(searches.size());
  std::ranges::transform(searches, tasks.begin(), [](auto& search) { return to_node(search); });
  std::vector<std::optional<Finding>> findings;
  for (const std::optional<Node>& found : run_tasks(tasks, stage)) {
    findings.push_back(found ? std::optional(read_finding(*found)) : std::nullopt);
  }
  return findings;
}

std::vector<std::optional<Node>> DistributedSearch::run_tasks(const std::vector<Node>& searches,
                                                              std::string_view stage) {
  dealer_.begin_batch(searches.size());
  first_host_.serve_until(*this, [&] {
    if (!watch_.keep_going(stage, dealer_.found_count(), searches.size())) {
      return true;
    }
    for (const auto& [host, id, index] : dealer_.deal()) {
      if (host == 0) {
        workers_.add(id, searches[index]);
      } else {
        first_host_.coordinator().send(
            addresses_[host],
            {Control::Kind::assign, Node::map({{"id", id}, {"search", searches[index]}})});
      }
    }
    return dealer_.found_count() == searches.size();
  });
  return dealer_.end_batch();
}

void DistributedSearch::on_admitted(HostIndex host, Address guest) {
  addresses_[host] = guest;
  Node cores = Node::list();
  for (const unsigned core : hosts_.all[host].cores) {
    cores.append(core);
  }
  first_host_.coordinator().send(
      guest,
      {Control::Kind::plan, files_.listing().set("threads", options_.threads).set("cores", cores)});
}

void DistributedSearch::start() {
  if (options_.control_file) {
    watch_.on_news("every host has joined");
  }
}

void DistributedSearch::on_message(Address guest, const Control& message) {
  const Coordinator& coordinator = first_host_.coordinator();
  const auto member = coordinator.members().find(guest);
  if (member == coordinator.members().end()) {
    coordinator.send(
        guest,
        {.problems = {{{}, "this is a plan or a sweep, which only 'orrery node' can join"}}});
  } else if (message.kind == Control::Kind::fetch) {
    coordinator.send(guest, {Control::Kind::done, files_.read_piece(message.body)});
  } else if (message.kind == Control::Kind::ready) {
    dealer_.set_capacity(member->second, as_integer(message.body.at("workers")).value());
  } else {
    take_result(member->second, read_search_result(message));
  }
}

void DistributedSearch::on_frame(Address /*from*/, const Frame& /*frame*/) {
  const std::scoped_lock lock(mutex_);
  for (SearchResult& result : std::exchange(local_results_, {})) {
    take_result(0, std::move(result));
  }
}

void DistributedSearch::take_result(HostIndex host, SearchResult result) {
  if (result.broken_invariant) {
    throw InvariantError(*result.broken_invariant);
  }
  throw_if_any(host == 0 ? result.problems
                         : problems_of_host(hosts_.all[host].name, result.problems));
  dealer_.on_finding(host, result.id, std::move(result.finding));
}

void DistributedSearch::on_lost(Address /*guest*/, std::optional<HostIndex> host) {
  if (host) {
    watch_.on_warning({{},
                       "lost " + describe({*host}),
                       "The other hosts take over its work, with the same result."});
    dealer_.on_lost(*host);
    first_host_.coordinator().reopen(*host);
  }
}

std::string DistributedSearch::describe(const std::set<HostIndex>& hosts) const {
  std::string text;
  for (const HostIndex host : hosts) {
    text += (text.empty() ? "host " : ", host ") + hosts_.all[host].name;
  }
  return text;
}

void DistributedSearch::report_shares() const {
  std::string shares;
  for (HostIndex host = 0; host < hosts_.all.size(); ++host) {
    shares += fmt::format("{}{} on {}", host == 0 ? "" : ", ", dealer_.done_by(host),
                          hosts_.all[host].name);
  }
  if (hosts_.all.size() > 1) {
    watch_.on_news("searches: " + shares);
  }
}

}  // namespace orrery
