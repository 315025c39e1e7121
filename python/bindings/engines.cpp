// Real engines, through the adapters of orrery.engines.

#include <nanobind/stl/pair.h>

#include "orrery/conform.hpp"
#include "python/bindings/gil.hpp"
#include "python/bindings/job.hpp"

namespace orrery::python {
namespace {

nb::module_ adapters() {
  return nb::module_::import_("orrery.engines");
}

/// An adapter's refusal stays as it is. Any other exception ends the run with its traceback.
template <class Call>
auto call_engine(const std::string& engine, const Call& call) {
  const Gil held;
  try {
    return call();
  } catch (const nb::python_error& error) {
    throw_if_input_error(error);
    throw sdk::InputError({}, "the real " + engine + " threw an exception: " + traceback_of(error),
                          "Correct the scheduler's code, or use 'scheduler: modelled'.");
  }
}

template <class Value>
void read_field(nb::handle object, const char* name, Value& value) {
  value = field_of<Value>(object, name);
}

sdk::RankTurn take_turn(nb::handle driver, const sdk::RankOrder& order) {
  nb::list arrivals;
  for (const sdk::RankOrder::Arrival& one : order.arrivals) {
    arrivals.append(nb::make_tuple(one.id, std::chrono::duration<double>(one.at).count(),
                                   one.input_tokens, one.output_tokens, one.content, one.priority,
                                   one.adapter));
  }
  const nb::object answer = driver.attr("turn")(arrivals, order.ended_transfers, order.aborts);
  const nb::object done = answer[0];
  const nb::object load = answer[1];
  sdk::RankTurn turn;
  read_field(done, "decode_contexts", turn.decode_contexts);
  read_field(done, "prefills", turn.prefills);
  read_field(done, "adapter_tokens", turn.adapter_tokens);
  read_field(done, "started", turn.started);
  read_field(done, "preempted", turn.preempted);
  read_field(done, "pulls", turn.pulls);
  read_field(done, "waited", turn.waited);
  read_field(done, "tokens", turn.tokens);
  read_field(done, "finished", turn.finished);
  read_field(done, "has_work", turn.has_work);
  read_field(load, "running", turn.running);
  read_field(load, "waiting", turn.waiting);
  read_field(load, "used_blocks", turn.used_blocks);
  return turn;
}

/// An `orrery.engines.Driver`, which is closed when its rank's LP ends. Python might keep it
/// longer.
class Driver {
 public:
  Driver(const std::string& engine, const std::string& rank)
      : engine_(engine), driver_(call_engine(engine, [&] {
          return PythonObject(adapters().attr("Driver")(engine, rank));
        })) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() {
    const Gil held;
    const nb::object none = nb::steal(PyObject_CallMethod((*driver_).ptr(), "close", nullptr));
    if (!none.is_valid()) {
      PyErr_WriteUnraisable((*driver_).ptr());
    }
  }

  sdk::RankTurn turn(const sdk::RankOrder& order) const {
    return call_engine(engine_, [&] { return take_turn(*driver_, order); });
  }

 private:
  std::string engine_;
  PythonObject driver_;
};

sdk::RealEngine real_engine(const std::string& engine) {
  const auto version = [engine] {
    return call_engine(engine, [&] {
      return nb::cast<std::string>(adapters().attr("installed_version")(engine));
    });
  };
  const auto start = [engine](const std::string& rank) -> sdk::RankLoop {
    return std::bind_front(&Driver::turn, std::make_shared<const Driver>(engine, rank));
  };
  return {version, start};
}

nb::dict conform_job(nb::handle caller, nb::handle given) {
  const sdk::ConformRequest request{topology_of(given)};
  return common_fields(
      Job(caller).carry_out([&](auto& options) { return conform(request, options); }));
}

}  // namespace

void add_real_engines(sdk::Extensions& extensions) {
  for (const std::string& engine : field_of<Texts>(adapters(), "NAMES")) {
    extensions.real_engines[engine] = real_engine(engine);
  }
}

void bind_engines(nb::module_& module) {
  module.def("conform", conform_job);
}

}  // namespace orrery::python
