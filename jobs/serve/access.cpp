#include "jobs/serve/access.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <openssl/crypto.h>

#include "jobs/serve/openai_response.hpp"

namespace orrery {
namespace {

/// A page can have its own domain point at this machine, but its requests then name that domain.
bool names_no_domain(std::string_view host) {
  const std::string_view name = host.substr(0, host.find(':'));
  return host.starts_with('[') || boost::iequals(name, "localhost") ||
         name.find_first_not_of("0123456789.") == std::string_view::npos;
}

bool bears_key(std::string_view authorization, const std::string& key) {
  constexpr std::string_view scheme = "Bearer ";
  return authorization.size() == scheme.size() + key.size() &&
         boost::istarts_with(authorization, scheme) &&
         CRYPTO_memcmp(authorization.data() + scheme.size(), key.data(), key.size()) == 0;
}

}  // namespace

std::optional<HttpResponse> refusal_of_access(const HttpRequest& request,
                                              const std::string& api_key) {
  // A browser sets these itself. `none` is an address that the user typed.
  if (request.header("origin") || request.header("sec-fetch-site").value_or("none") != "none") {
    return http_error_response(403, "Web pages may not use this server.");
  }
  if (api_key.empty() && !names_no_domain(request.header("host").value_or(""))) {
    return http_error_response(
        403, "The Host must be localhost or an IP address. With --api-key it may be any name.");
  }
  if (!api_key.empty() && request.path != "/health" &&
      !bears_key(request.header("authorization").value_or(""), api_key)) {
    return HttpResponse{401, R"({"error":"Unauthorized"})"};
  }
  return std::nullopt;
}

}  // namespace orrery
