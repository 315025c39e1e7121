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
    if (!error.matches(nb::module_::import_("orrery.errors").attr("InputError"))) {
      throw sdk::InputError({},
                            "the real " + engine + " threw an exception: " + traceback_of(error),
                            "Correct the scheduler's code, or use 'scheduler: modelled'.");
    }
    const nb::object problem = error.value().attr("problems")[0];
    throw sdk::InputError({}, field_of<std::string>(problem, "cause"),
                          field_of<std::string>(problem, "remedy"));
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

sdk::RealEngine real_engine(const std::string& engine) {
  return {[engine] {
            return call_engine(engine, [&] {
              return nb::cast<std::string>(adapters().attr("installed_version")(engine));
            });
          },
          [engine](const std::string& rank) -> sdk::RankLoop {
            const PythonObject driver = call_engine(
                engine, [&] { return PythonObject(adapters().attr("Driver")(engine, rank)); });
            return [engine, driver](const sdk::RankOrder& order) {
              return call_engine(engine, [&] { return take_turn(*driver, order); });
            };
          }};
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
