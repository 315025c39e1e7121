#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include <variant>

#include "cluster/run/door.hpp"
#include "jobs/job_context.hpp"
#include "jobs/serve/routes.hpp"
#include "orrery/serve.hpp"

namespace orrery {

/// The part of `orrery serve` that lives by the wall clock, on a thread of its own: it takes
/// clients' requests to the run's door, moves the run's present on, and writes what comes back.
class Endpoint {
 public:
  /// Takes its ports, and throws InputError if it cannot. It answers once the run has begun.
  /// `request` and `job` must outlive it. `record` is called on its thread.
  Endpoint(const sdk::ServeRequest& request, const Cluster& cluster, JobContext& job,
           std::function<void(const RecordedRequest&)> record);
  ~Endpoint();

  // For the thread of the run.

  Door& door() { return door_; }
  /// Takes on the pools that have been attached, before the run goes on.
  void follow(const Cluster& cluster);
  bool is_serving() const { return is_serving_; }
  /// Whether its thread has stopped, on an error that `finish` will throw.
  bool has_failed() const { return has_failed_; }
  /// Takes no more requests, and lets the run end once those that it has are answered.
  void drain();
  /// Once the run is over.
  void finish();

 private:
  using Clock = HttpServer::Clock;
  using Mail = std::variant<Message, PaceReport>;

  HttpServer::Callbacks server_callbacks();
  /// On any thread.
  void deliver(Mail mail);
  void read_mail();
  void on_output(const Message& message);
  void on_report(const PaceReport& report);
  /// Tells the run what time it is, and what has come. False once the run takes nothing more.
  bool tick(const std::vector<Message>& inputs);
  void begin_drain();
  void stop_threads();
  void warn_if_behind();
  void warn_of(const std::function<void()>& work);

  const sdk::ServeRequest& request_;
  JobContext& job_;
  Door door_;
  Lateness lateness_;
  HttpServer server_;
  ReplicaBoard board_;
  Pacer pacer_;
  Exchanges exchanges_;
  Routes routes_;
  sdk::Addresses addresses_;

  std::mutex mail_mutex_;
  std::vector<Mail> mail_;

  Clock::time_point last_tick_at_;
  Clock::time_point next_tick_at_;
  Clock::time_point quiet_until_;
  std::optional<Clock::time_point> drains_until_;
  bool is_paced_ = true;

  std::atomic<bool> is_serving_ = false;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace orrery
