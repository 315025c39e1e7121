#include "jobs/serve/endpoint.hpp"

#include <fmt/core.h>

#include <system_error>

#include "jobs/serve/access.hpp"

namespace orrery {
namespace {

/// Each tick wakes two threads, so steps that end this close together share one.
constexpr std::chrono::microseconds shortest_tick_gap(250);
/// What `inspect` shows, and when a pause begins, are no older than this.
constexpr std::chrono::milliseconds longest_tick_gap(50);
constexpr std::chrono::milliseconds lag_worth_a_warning(50);
constexpr std::chrono::seconds time_between_lag_warnings(10);
/// After this, what is left of the answers is sent at once. The result is the same.
constexpr std::chrono::seconds longest_drain(10);
/// Well short of the most that a run can last.
constexpr Time longest_service = Time::from_seconds(9 * 365 * 86'400);

}  // namespace

Endpoint::Endpoint(const sdk::ServeRequest& request, const Cluster& cluster, JobContext& job,
                   std::function<void(const RecordedRequest&)> record)
    : request_(request),
      job_(job),
      door_([this](const Message& message) { deliver(message); },
            [this](const PaceReport& report) { deliver(report); }),
      server_(request.host, HttpLimits(), server_callbacks()),
      board_(server_, {request.replica_ports, request.port}),
      // By then it has heard from every replica that is there at the start.
      pacer_(request.speed, Catalog(cluster).longest_delay + Time::from_ns(1)),
      exchanges_(
          pacer_, lateness_,
          {[this](const std::vector<Message>& inputs) { return tick(inputs); }, std::move(record)}),
      routes_({server_, board_, exchanges_, lateness_}, request.tokenizer) {
  try {
    addresses_.url = server_.url(server_.add_port(request.port));
  } catch (const std::system_error& error) {
    throw cannot_listen(request.port, error);
  }
  addresses_.replicas = board_.follow(std::make_shared<const Catalog>(cluster));
  thread_ = std::thread([this] {
    try {
      server_.run();
    } catch (...) {
      failure_ = std::current_exception();
      has_failed_ = true;
    }
  });
}

Endpoint::~Endpoint() {
  stop_threads();
}

void Endpoint::stop_threads() {
  if (thread_.joinable()) {
    server_.post([this] {
      exchanges_.cut_all();
      server_.stop();
    });
    thread_.join();
    server_.stop_background();
  }
}

HttpServer::Callbacks Endpoint::server_callbacks() {
  const auto screen = [this](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (auto refusal = refusal_of_access(request, request_.api_key.value_or(""))) {
      return refusal;
    }
    return is_serving_ ? Routes::refusal_of_path(request)
                       : http_error_response(503, "The server is starting.");
  };
  return {screen,
          [this](HttpRequest request, const std::shared_ptr<HttpResponder>& responder) {
            routes_.handle(std::move(request), responder);
          },
          http_error_response, [this] { warn_if_behind(); }};
}

void Endpoint::follow(const Cluster& cluster) {
  server_.post([this, catalog = std::make_shared<const Catalog>(cluster)] {
    warn_of([&] {
      for (const auto& [name, url] : board_.follow(catalog)) {
        job_.tell(fmt::format("replica {} on {}", name, url));
      }
    });
  });
}

void Endpoint::drain() {
  server_.post([this] { begin_drain(); });
}

void Endpoint::finish() {
  stop_threads();
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void Endpoint::deliver(Mail mail) {
  const std::scoped_lock lock(mail_mutex_);
  mail_.push_back(std::move(mail));
  if (mail_.size() == 1) {
    server_.post([this] { read_mail(); });
  }
}

void Endpoint::read_mail() {
  std::vector<Mail> taken;
  {
    const std::scoped_lock lock(mail_mutex_);
    taken.swap(mail_);
  }
  for (const Mail& mail : taken) {
    if (const auto* message = std::get_if<Message>(&mail)) {
      on_output(*message);
    } else {
      on_report(std::get<PaceReport>(mail));
    }
  }
  exchanges_.flush();
}

void Endpoint::on_output(const Message& message) {
  const LpId sender = message.stamp.sender;
  if (const auto* tokens = std::get_if<Tokens>(&message.payload)) {
    const Pool& pool = *board_.catalog().replicas.at(sender).pool;
    exchanges_.on_tokens(*tokens, pool.settings.stream_interval, message.stamp.arrival);
  } else if (const auto* reply = std::get_if<Reply>(&message.payload)) {
    exchanges_.on_reply(*reply, message.stamp.arrival);
  } else if (const auto* sample = std::get_if<SampleRef>(&message.payload)) {
    board_.on_sample(sender, *sample);
  } else if (const auto* readiness = std::get_if<Readiness>(&message.payload)) {
    warn_of([&] { board_.on_readiness(*readiness); });
  } else {
    exchanges_.flush();  // What the replica had sent before its loss.
    board_.on_loss(sender);
  }
}

void Endpoint::on_report(const PaceReport& report) {
  const Clock::time_point now = Clock::now();
  if (!is_serving_ && report.present < pacer_.present()) {
    tick({});
    return;
  }
  pacer_.set_held(report.is_paused, now);
  if (!is_serving_.exchange(true) && request_.on_ready) {
    request_.on_ready(addresses_);
  }
  if (report.present > longest_service) {
    begin_drain();
  }
  // A refusal goes to the router, to a replica and back.
  const Time delay = board_.catalog().longest_delay;
  const Time round_trip = delay + delay + delay;
  exchanges_.begin_streams_sent_before(std::max(report.present, round_trip) - round_trip);
  next_tick_at_ = last_tick_at_ + longest_tick_gap;
  if (!pacer_.is_held()) {
    next_tick_at_ = std::clamp(pacer_.wall_time_of(report.due), last_tick_at_ + shortest_tick_gap,
                               next_tick_at_);
  }
  server_.set_alarm(next_tick_at_, [this] { tick({}); });
}

bool Endpoint::tick(const std::vector<Message>& inputs) {
  if (!is_paced_) {
    return false;
  }
  last_tick_at_ = Clock::now();
  pacer_.advance(last_tick_at_);
  is_paced_ = !drains_until_ || (!exchanges_.empty() && last_tick_at_ < *drains_until_);
  door_.pace(is_paced_ ? pacer_.present() : Time::infinity(), inputs);
  return true;
}

void Endpoint::begin_drain() {
  if (drains_until_) {
    return;
  }
  drains_until_ = Clock::now() + longest_drain;
  routes_.close();
  board_.close_ports();
  if (!exchanges_.empty()) {
    job_.tell(fmt::format("draining {} requests, for at most {} s", exchanges_.requests(),
                          longest_drain.count()));
  }
  tick({});
}

void Endpoint::warn_if_behind() {
  const Clock::time_point now = Clock::now();
  if (!is_serving_ || !is_paced_ || pacer_.is_held()) {
    return;
  }
  const Lateness::Seconds lag = lateness_.close_period(now - next_tick_at_);
  if (lag > lag_worth_a_warning && now >= quiet_until_) {
    quiet_until_ = now + time_between_lag_warnings;
    job_.warn({{{},
                fmt::format("falling behind the wall clock: tokens are up to {:.0f} ms late",
                            1000 * lag.count()),
                "Clients measure that on top of the simulated times. Lower --speed or the load, or "
                "leave the server two cores of its own."}});
  }
}

void Endpoint::warn_of(const std::function<void()>& work) {
  Problems warnings;
  collect(warnings, work);
  job_.warn(warnings);
}

}  // namespace orrery
