#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace orrery {

struct HttpRequest {
  /// The server's number for the port that it came to.
  std::size_t port = 0;
  std::string method;
  /// Without the query.
  std::string path;
  /// The names are in lower case.
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;

  std::optional<std::string_view> header(std::string_view name) const {
    for (const auto& [key, value] : headers) {
      if (key == name) {
        return value;
      }
    }
    return std::nullopt;
  }
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string_view content_type = "application/json";
};

}  // namespace orrery
