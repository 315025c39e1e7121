#pragma once

#include <string>

#include "base/problem.hpp"
#include "lp/message.hpp"
#include "orrery/request.hpp"

namespace orrery {

/// A fault in a user's code, which ends the run as bad input does.
inline InputError user_fault(const std::string& culprit, const std::string& deed) {
  return {{}, culprit + " " + deed, "Correct its code."};
}

/// Calls a user's code, and turns whatever it throws into a fault of `culprit()`.
template <class Culprit, class Call>
auto call_user(const Culprit& culprit, const Call& call) {
  try {
    return call();
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw user_fault(culprit(), std::string("threw an exception: ") + error.what());
  } catch (...) {
    throw user_fault(culprit(), "threw something that is not a std::exception");
  }
}

inline sdk::Request public_view(const Request& request) {
  return {request.client_attempt_id(), sdk::Time(request.sent_at.ns()), request.input_tokens,
          request.output_tokens};
}

}  // namespace orrery
