// The classes of orrery/extensions.py, behind the interfaces of the installed headers.

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "python/bindings/extension_views.hpp"
#include "python/bindings/gil.hpp"

namespace orrery::python {
namespace {

/// The way into one job's extensions. Only a thread that has the GIL touches it.
class Gate {
 public:
  template <class Call>
  auto pass(const Call& call) {
    return with_python([&] {
      if (is_shut_) {
        throw std::runtime_error("the job was cancelled");
      }
      const Stay stay(*this);
      return call();
    });
  }

  /// Interrupts the calls in progress, and lets no more in.
  void shut() {
    is_shut_ = true;
    for (const auto thread : inside_) {
      PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
    }
  }

 private:
  class Stay {
   public:
    explicit Stay(Gate& gate) : gate_(gate) { gate.inside_.push_back(thread_); }
    Stay(const Stay&) = delete;
    Stay& operator=(const Stay&) = delete;
    ~Stay() { gate_.inside_.erase(std::ranges::find(gate_.inside_, thread_)); }

   private:
    Gate& gate_;
    unsigned long thread_ = PyThread_get_thread_ident();
  };

  std::vector<unsigned long> inside_;
  bool is_shut_ = false;
};

/// A user's class, function or object, and its job's gate.
struct UserCode {
  PythonObject object;
  std::shared_ptr<Gate> gate;

  /// What calling it makes.
  UserCode made() const {
    return {gate->pass([&] { return PythonObject((*object)()); }), gate};
  }

  /// Calls a method. `wanted` says what it has to return.
  template <class Value, class... Arguments>
  Value ask(const char* method, const char* wanted, const Arguments&... arguments) const {
    return gate->pass([&] {
      const nb::object answer = (*object).attr(method)(nb::cast(arguments, nb::rv_policy::copy)...);
      return checked_answer<Value>(answer, method, wanted);
    });
  }

  bool flag(const char* name) const {
    return gate->pass([&] { return static_cast<bool>(nb::bool_((*object).attr(name))); });
  }

  sdk::Values inspect() const { return ask<sdk::Values>("inspect", "a dict of numbers by name"); }

  template <class Value>
  static Value checked_answer(nb::handle answer, const char* method, const char* wanted) {
    Value value{};
    if (!nb::try_cast(answer, value)) {
      throw std::runtime_error(std::string(method) + "() must return " + wanted + ", not " +
                               nb::repr(answer).c_str());
    }
    return value;
  }
};

class PythonRouterPolicy : public sdk::RouterPolicy {
 public:
  explicit PythonRouterPolicy(UserCode policy) : policy_(std::move(policy)) {}

  bool reads_load() const override { return policy_.flag("reads_load"); }
  bool reads_reports() const override { return policy_.flag("reads_reports"); }
  sdk::Values inspect() const override { return policy_.inspect(); }

  std::size_t pick(const sdk::Request& request, const sdk::RouterView& view) override {
    return policy_.gate->pass([&] {
      show(view.replicas);
      const nb::object answer =
          (*policy_.object).attr(*pick_name_)(nb::cast(request, nb::rv_policy::copy), *replicas_);
      return static_cast<std::size_t>(
          UserCode::checked_answer<std::int64_t>(answer, "pick", "an index into replicas"));
    });
  }

 private:
  /// Python's replicas are made anew only when one comes or goes, since that is most of a call.
  void show(std::span<const sdk::Replica> replicas) {
    const auto is_same = [](const sdk::Replica& replica, const sdk::Replica* shown) {
      return replica.name == shown->name;
    };
    if (!std::ranges::equal(replicas, shown_, is_same)) {
      nb::list list;
      shown_.clear();
      for (const sdk::Replica& replica : replicas) {
        const nb::object copy = nb::cast(replica, nb::rv_policy::copy);
        list.append(copy);
        shown_.push_back(nb::inst_ptr<sdk::Replica>(copy));
      }
      replicas_ = PythonObject(nb::tuple(list));
    }
    for (std::size_t index = 0; index < replicas.size(); ++index) {
      shown_[index]->outstanding = replicas[index].outstanding;
      shown_[index]->reported = replicas[index].reported;
    }
  }

  UserCode policy_;
  PythonObject pick_name_ =
      with_python([] { return PythonObject(nb::steal(PyUnicode_InternFromString("pick"))); });
  /// A tuple, and what its items hold.
  PythonObject replicas_;
  std::vector<sdk::Replica*> shown_;
};

class PythonSchedulingPolicy : public sdk::SchedulingPolicy {
 public:
  explicit PythonSchedulingPolicy(UserCode policy) : policy_(std::move(policy)) {}

  double sort_key(const sdk::EngineRequest& request, const sdk::EngineView& engine) override {
    return policy_.ask<double>("sort_key", "a number", request, engine);
  }
  bool sorts_each_step() const override { return policy_.flag("sorts_each_step"); }
  bool admit(const sdk::EngineRequest& request, const sdk::EngineView& engine) override {
    // NumPy's booleans are not Python's, but they too are numbers.
    return policy_.ask<double>("admit", "True or False", request, engine) != 0;
  }
  std::optional<std::size_t> victim(std::span<const sdk::EngineRequest> running,
                                    const sdk::EngineView& engine) override {
    return policy_.ask<std::optional<std::int64_t>>("victim", "an index into running, or None",
                                                    std::vector(running.begin(), running.end()),
                                                    engine);
  }
  sdk::Values inspect() const override { return policy_.inspect(); }

 private:
  UserCode policy_;
};

class PythonLp : public sdk::Lp {
 public:
  explicit PythonLp(UserCode lp) : lp_(std::move(lp)) {}

  void start(sdk::Context& context) override { handle("start", context); }
  void on_request(const sdk::Request& request, sdk::Context& context) override {
    handle("on_request", context, request);
  }
  void on_abort(std::uint64_t request_id, sdk::Context& context) override {
    handle("on_abort", context, request_id);
  }
  void on_data(std::uint32_t sender, const sdk::Data& data, sdk::Context& context) override {
    handle("on_data", context, sender, std::vector(data.begin(), data.end()));
  }
  void on_timer(sdk::TimerId timer, sdk::Context& context) override {
    handle("on_timer", context, timer);
  }
  sdk::Values inspect() const override { return lp_.inspect(); }
  std::optional<sdk::Load> load() const override {
    return lp_.ask<std::optional<sdk::Load>>("load", "an orrery.Load, or None");
  }

 private:
  template <class... Arguments>
  void handle(const char* handler, sdk::Context& context, const Arguments&... arguments) {
    lp_.gate->pass([&] {
      const auto take_back = [](LentContext* lent) { lent->lend(nullptr); };
      const std::unique_ptr<LentContext, decltype(take_back)> loan(
          nb::inst_ptr<LentContext>(*context_), take_back);
      loan->lend(&context);
      (*lp_.object).attr(handler)(nb::cast(arguments, nb::rv_policy::copy)..., *context_);
    });
  }

  UserCode lp_;
  PythonObject context_ = with_python([] { return PythonObject(nb::cast(LentContext())); });
};

/// `price` returns a reason to decline, or a tuple for each term: see orrery/_extensions.py.
sdk::CostSource python_cost_source(const UserCode& price) {
  return [price](const sdk::Deployment& deployment, const sdk::Batch& batch) {
    return price.gate->pass([&]() -> sdk::Answer {
      const nb::object answer = (*price.object)(nb::cast(deployment, nb::rv_policy::copy),
                                                nb::cast(batch, nb::rv_policy::copy));
      if (nb::isinstance<nb::str>(answer)) {
        return sdk::Decline{nb::cast<std::string>(answer)};
      }
      sdk::Price terms;
      for (const nb::handle term : answer) {
        terms.terms.push_back({nb::cast<std::string>(term[0]), nb::cast<double>(term[1]),
                               static_cast<sdk::Species>(nb::cast<int>(term[2])),
                               nb::cast<std::string>(term[3])});
      }
      return terms;
    });
  };
}

template <class Adapter>
auto maker_of(const UserCode& make) {
  return [make](auto... /*member*/) { return std::make_unique<Adapter>(make.made()); };
}

}  // namespace

sdk::Extensions extensions_from(nb::handle given) {
  const auto gate = nb::cast<std::shared_ptr<Gate>>(given.attr("gate"));
  const auto code_of = [&](nb::handle object) {
    return UserCode{PythonObject(nb::borrow(object)), gate};
  };
  const auto listed = [&](const char* kind) {
    return nb::cast<std::map<std::string, nb::object>>(given.attr(kind));
  };
  sdk::Extensions extensions{.take_turns = !nb::cast<nb::dict>(given.attr("given")).empty()};
  for (const auto& [name, make] : listed("router_policies")) {
    extensions.router_policies[name] = maker_of<PythonRouterPolicy>(code_of(make));
  }
  for (const auto& [name, make] : listed("scheduling_policies")) {
    extensions.scheduling_policies[name] = maker_of<PythonSchedulingPolicy>(code_of(make));
  }
  for (const auto& [name, price] : listed("cost_sources")) {
    extensions.cost_sources[name] = python_cost_source(code_of(price));
  }
  for (const auto& [name, kind] : listed("lp_kinds")) {
    const auto lookahead_s = nb::cast<std::optional<double>>(kind.attr("peer_lookahead_s"));
    extensions.lp_kinds[name] = {
        .serves_requests = nb::cast<bool>(kind.attr("serves_requests")),
        .peer_lookahead = lookahead_s ? std::optional(time_of_seconds(*lookahead_s)) : std::nullopt,
        .make = maker_of<PythonLp>(code_of(kind.attr("make"))),
        .uses_gpus = nb::cast<bool>(kind.attr("uses_gpus"))};
  }
  return extensions;
}

void bind_extensions(nb::module_& module) {
  bind_extension_views(module);
  nb::class_<Gate>(module, "Gate").def(nb::init<>()).def("shut", &Gate::shut);
}

}  // namespace orrery::python
