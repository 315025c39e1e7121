#pragma once

#include "jobs/serve/http_message.hpp"

namespace orrery {

/// The refusal of a request that a web page sent, or that lacks the key. `api_key` is empty for a
/// server that needs none, which must listen on loopback.
std::optional<HttpResponse> refusal_of_access(const HttpRequest& request,
                                              const std::string& api_key);

}  // namespace orrery
