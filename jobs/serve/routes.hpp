#pragma once

#include "jobs/serve/exchanges.hpp"
#include "jobs/serve/replica_board.hpp"

namespace orrery {

/// Answers each path of the API.
class Routes {
 public:
  /// Each outlives the routes.
  struct Parts {
    HttpServer& server;
    const ReplicaBoard& board;
    Exchanges& exchanges;
    const Lateness& lateness;
  };

  /// The refusal of a request that is for no route.
  static std::optional<HttpResponse> refusal_of_path(const HttpRequest& request);

  Routes(const Parts& parts, Tokenizer tokenizer);

  /// The request must be for a route.
  void handle(HttpRequest request, const std::shared_ptr<HttpResponder>& responder);
  /// From now on it takes no completion.
  void close() { is_closed_ = true; }

 private:
  /// What is left to do, on the server's thread, once a request has been read.
  using Sequel = std::function<void()>;

  /// Runs `read`, in the background if it is slow, and then its sequel, or tells of its error.
  void work_on(bool is_slow, std::function<Sequel()> read,
               const std::shared_ptr<HttpResponder>& responder) const;
  void complete(HttpRequest request, const std::shared_ptr<HttpResponder>& responder);
  void show_metrics(std::size_t port, const std::shared_ptr<HttpResponder>& responder) const;
  bool is_slow_to_read(const HttpRequest& request) const;

  Parts parts_;
  RequestReader reader_;
  std::int64_t started_at_;
  bool is_closed_ = false;
};

}  // namespace orrery
