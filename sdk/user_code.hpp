#pragma once

#include <string>

#include "base/node.hpp"
#include "base/problem.hpp"
#include "cluster/topology/extensions.hpp"
#include "orrery/cost_source.hpp"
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

/// An object of a user's class, which answers for what its methods do.
template <class Object>
class UserObject {
 public:
  UserObject(std::string culprit, const std::function<std::unique_ptr<Object>()>& make)
      : culprit_(std::move(culprit)), object_(call_user([&] { return culprit_; }, make)) {
    if (!object_) {
      throw fault("was made null");
    }
  }

  template <class Method, class... Arguments>
  auto call(Method method, const Arguments&... arguments) const {
    return call_user([&] { return culprit_; }, [&] { return (*object_.*method)(arguments...); });
  }
  InputError fault(const std::string& deed) const { return user_fault(culprit_, deed); }

 private:
  std::string culprit_;
  std::unique_ptr<Object> object_;
};

// Orrery's own types, as the installed headers have them.

inline sdk::Time public_view(Time time) {
  return sdk::Time(time.ns());
}
sdk::Request public_view(const Request& request, const RequestNames& names);
sdk::Deployment public_view(const MachineSpec& machine, const ModelShape& model,
                            const EngineSettings& settings);
/// Such as `-0.500000000 s`.
std::string signed_seconds(sdk::Time time);
/// A number that JSON cannot hold becomes null.
Node node_of_values(const sdk::Values& values);

}  // namespace orrery
