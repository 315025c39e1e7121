#include "jobs/serve/routes.hpp"

#include <fmt/core.h>

#include <ctime>

namespace orrery {
namespace {

/// Reading a body of this size takes about a quarter of a millisecond.
constexpr std::size_t longest_quick_body_bytes = 32 << 10;

}  // namespace

std::optional<HttpResponse> Routes::refusal_of_path(const HttpRequest& request) {
  static const std::map<std::string_view, std::string_view> methods{
      {"/v1/completions", "POST"}, {"/v1/chat/completions", "POST"},
      {"/tokenize", "POST"},       {"/v1/models", "GET"},
      {"/health", "GET"},          {"/metrics", "GET"}};
  const auto found = methods.find(request.path);
  if (found == methods.end()) {
    return http_error_response(404, "Not Found");
  }
  if (found->second != request.method) {
    return http_error_response(405, "Method Not Allowed");
  }
  return std::nullopt;
}

Routes::Routes(const Parts& parts, Tokenizer tokenizer)
    : parts_(parts),
      reader_{std::move(tokenizer), BlockHasher(BlockHasher::make_key())},
      started_at_(std::time(nullptr)) {}

void Routes::handle(HttpRequest request, const std::shared_ptr<HttpResponder>& responder) {
  if (request.path == "/health") {
    responder->respond({200, "", "text/plain"});
  } else if (request.path == "/v1/models") {
    responder->respond(models_response(*parts_.board.models_at(request.port), started_at_));
  } else if (request.path == "/metrics") {
    show_metrics(request.port, responder);
  } else if (request.path == "/tokenize") {
    const bool is_slow = is_slow_to_read(request);
    const auto models = parts_.board.models_at(request.port);
    auto read = [this, models, responder, request = std::move(request)]() -> Sequel {
      return [responder, response = tokenize_response(reader_.tokenize(request, *models))] {
        responder->respond(response);
      };
    };
    work_on(is_slow, std::move(read), responder);
  } else {
    complete(std::move(request), responder);
  }
}

bool Routes::is_slow_to_read(const HttpRequest& request) const {
  return reader_.tokenizer || request.body.size() > longest_quick_body_bytes;
}

void Routes::work_on(bool is_slow, std::function<Sequel()> read,
                     const std::shared_ptr<HttpResponder>& responder) const {
  auto read_or_fail = [read = std::move(read), responder]() -> Sequel {
    HttpResponse failure;
    try {
      return read();
    } catch (const ApiError& error) {
      failure = error_response(error);
    } catch (const std::exception& error) {
      failure = error_response({500, "InternalServerError", error.what()});
    }
    return [responder, failure] { responder->respond(failure); };
  };
  if (!is_slow) {
    return read_or_fail()();
  }
  // A client that has gone no longer counts against the limits, so its body must not wait here.
  const auto waiting = std::make_shared<std::function<Sequel()>>(std::move(read_or_fail));
  responder->on_hang_up = [waiting] {};
  parts_.server.in_background([&server = parts_.server, weak = std::weak_ptr(waiting)] {
    if (const auto work = weak.lock()) {
      server.post((*work)());
    }
  });
}

void Routes::complete(HttpRequest request, const std::shared_ptr<HttpResponder>& responder) {
  const Pacer::WallTime received_at = HttpServer::Clock::now();
  std::optional<Exchanges::Addressee> addressee;
  if (const std::optional<LpId> lp = parts_.board.replica_at(request.port)) {
    const ServedReplica& replica = parts_.board.catalog().replicas.at(*lp);
    if (replica.pool->settings.role == PoolRole::decode) {
      return responder->respond(
          http_error_response(400, "This replica only decodes. Use one that prefills."));
    }
    addressee = {*lp, replica.name};
  }
  const bool is_slow = is_slow_to_read(request);
  const auto models = parts_.board.models_at(request.port);
  auto read = [=, this, request = std::move(request)]() -> Sequel {
    const bool is_chat = request.path == "/v1/chat/completions";
    return [=, this, completion = reader_.completion(request, is_chat, *models)]() mutable {
      if (is_closed_) {
        responder->respond(http_error_response(503, "The server is shutting down."));
      } else if (responder->is_open()) {
        parts_.exchanges.begin(std::move(completion), addressee, received_at, responder);
      }
    };
  };
  work_on(is_slow, std::move(read), responder);
}

void Routes::show_metrics(std::size_t port, const std::shared_ptr<HttpResponder>& responder) const {
  const std::string own = parts_.lateness.metrics() +
                          fmt::format(
                              "# HELP orrery:connections Those that are open, on all ports.\n"
                              "# TYPE orrery:connections gauge\norrery:connections {}\n",
                              parts_.server.connections());
  auto read = [responder, own, of_replicas = parts_.board.metrics_at(port)]() -> Sequel {
    return [responder, page = of_replicas() + own] {
      responder->respond({200, page, "text/plain; version=0.0.4; charset=utf-8"});
    };
  };
  work_on(true, std::move(read), responder);
}

}  // namespace orrery
