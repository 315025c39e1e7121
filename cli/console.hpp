#pragma once

#include <string>

#include "base/problem.hpp"

namespace orrery {

/// Results go to standard output. Throws InputError if they cannot be written.
void print(const std::string& text);

// The log goes to standard error, from any thread.
void log_news(const std::string& news);
void log_warnings(const Problems& warnings);
void log_errors(const Problems& errors);

}  // namespace orrery
