#include "python/bindings/extension_views.hpp"

#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "orrery/problem.hpp"

namespace orrery::python {
namespace {

using namespace nb::literals;
using TokenPairs = std::vector<std::pair<std::int64_t, std::int64_t>>;

double seconds_of(sdk::Time time) {
  return std::chrono::duration<double>(time).count();
}

/// Counted from the present, so that `now_s` is exactly now however long the run has lasted.
sdk::Time instant_of(const sdk::Context& context, double at_s) {
  return context.now() + time_of_seconds(at_s - seconds_of(context.now()));
}

const sdk::Load& report_of(const sdk::Replica& replica) {
  if (!replica.reported) {
    throw nb::attribute_error(
        "replicas report their load only to a policy whose class has 'reads_reports = True'");
  }
  return *replica.reported;
}

sdk::Data data_of(const std::vector<std::uint64_t>& words) {
  sdk::Data data{};
  if (words.size() > data.size()) {
    throw nb::value_error("data has at most four words");
  }
  std::ranges::copy(words, data.begin());
  return data;
}

void bind_requests(nb::module_& module) {
  using sdk::EngineRequest;
  using sdk::Request;
  nb::class_<Request>(module, "Request")
      .def_ro("id", &Request::id)
      .def_prop_ro("sent_at_s", [](const Request& request) { return seconds_of(request.sent_at); })
      .def_ro("input_tokens", &Request::input_tokens)
      .def_ro("output_tokens", &Request::output_tokens)
      .def_ro("conversation", &Request::conversation)
      .def_ro("turn", &Request::turn)
      .def_ro("priority", &Request::priority)
      .def_prop_ro("traffic_class",
                   [](const Request& request) { return text_of(request.traffic_class); })
      .def_prop_ro("model", [](const Request& request) { return text_of(request.model); })
      .def_ro("adapter", &Request::adapter)
      .def("block_hashes", &Request::block_hashes, "block_tokens"_a)
      .def("__repr__", [](const Request& request) {
        return fmt::format("<request {}: {} tokens in, {} out>", request.id, request.input_tokens,
                           request.output_tokens);
      });
  nb::class_<EngineRequest, Request>(module, "EngineRequest")
      .def_prop_ro("queued_at_s",
                   [](const EngineRequest& request) { return seconds_of(request.queued_at); })
      .def_ro("generated_tokens", &EngineRequest::generated_tokens)
      .def_ro("preemptions", &EngineRequest::preemptions);
}

void bind_loads(nb::module_& module) {
  using sdk::EngineView;
  using sdk::Load;
  using sdk::Replica;
  nb::class_<Load>(module, "Load")
      .def(nb::init<std::int64_t, std::int64_t, double>(), "waiting"_a = 0, "running"_a = 0,
           "kv_usage"_a = 0.0)
      .def_ro("waiting", &Load::waiting)
      .def_ro("running", &Load::running)
      .def_ro("kv_usage", &Load::kv_usage);
  nb::class_<EngineView, Load>(module, "EngineView")
      .def_prop_ro("now_s", [](const EngineView& engine) { return seconds_of(engine.now); });
  nb::class_<Replica>(module, "Replica")
      .def_prop_ro("name", [](const Replica& replica) { return text_of(replica.name); })
      .def_prop_ro("pool", [](const Replica& replica) { return text_of(replica.pool); })
      .def_ro("outstanding", &Replica::outstanding)
      .def_prop_ro("waiting", [](const Replica& replica) { return report_of(replica).waiting; })
      .def_prop_ro("running", [](const Replica& replica) { return report_of(replica).running; })
      .def_prop_ro("kv_usage", [](const Replica& replica) { return report_of(replica).kv_usage; })
      .def("__repr__", [](const Replica& replica) {
        return text_of(fmt::format("<{}: {} outstanding>", replica.name, replica.outstanding));
      });
}

void bind_batches(nb::module_& module) {
  using sdk::Batch;
  using sdk::Deployment;
  nb::class_<Deployment>(module, "Deployment")
      .def_ro("model", &Deployment::model)
      .def_ro("machine", &Deployment::machine)
      .def_ro("engine", &Deployment::engine)
      .def_ro("engine_version", &Deployment::engine_version)
      .def_ro("tensor_parallel_size", &Deployment::tensor_parallel_size)
      .def_ro("dtype", &Deployment::dtype)
      .def_ro("quantization", &Deployment::quantization)
      .def_ro("kv_cache_dtype", &Deployment::kv_cache_dtype);
  nb::class_<Batch>(module, "Batch")
      .def(
          "__init__",
          [](Batch* place, std::int64_t requests, std::int64_t tokens, const TokenPairs& prefills) {
            auto* batch = new (place) Batch{requests, tokens};
            for (const auto& prefill : prefills) {
              batch->prefills.push_back({prefill.first, prefill.second});
            }
          },
          "decode_requests"_a = 0, "decode_context_tokens"_a = 0, "prefills"_a = TokenPairs())
      .def_ro("decode_requests", &Batch::decode_requests)
      .def_ro("decode_context_tokens", &Batch::decode_context_tokens)
      .def_prop_ro("prefills", [](const Batch& batch) {
        TokenPairs prefills;
        for (const sdk::Prefill& prefill : batch.prefills) {
          prefills.emplace_back(prefill.new_tokens, prefill.cached_tokens);
        }
        return prefills;
      });
}

/// A method of the context. A broken rule is raised as a ValueError, which shows the caller's line.
template <class Result, class... Arguments>
auto on_context(Result (*method)(sdk::Context&, Arguments...)) {
  return [method](const LentContext& lent, Arguments... arguments) {
    try {
      return method(lent.get(), arguments...);
    } catch (const sdk::InputError& error) {
      throw nb::value_error(error.problems().front().cause.c_str());
    }
  };
}

void bind_context(nb::module_& module) {
  using sdk::Context;
  using Words = std::vector<std::uint64_t>;
  nb::class_<LentContext> bound(module, "Context");
  const auto def = [&](const char* name, auto method, const auto&... arguments) {
    bound.def(name, on_context(+method), arguments...);
  };
  bound.def_prop_ro("now_s", [](const LentContext& lent) { return seconds_of(lent.get().now()); })
      .def_prop_ro("member", [](const LentContext& lent) { return lent.get().member(); })
      .def_prop_ro("members", [](const LentContext& lent) { return lent.get().members(); })
      .def_prop_ro("deployment", [](const LentContext& lent) { return lent.get().deployment(); });
  // clang-format off
  def("random", [](Context& run) { return static_cast<double>(run.random() >> 11) * 0x1p-53; });
  def("set_timer", [](Context& run, sdk::TimerId timer, double at_s) {
    run.set_timer(timer, instant_of(run, at_s));
  }, "timer"_a, "at_s"_a);
  def("set_daemon_timer", [](Context& run, sdk::TimerId timer, double at_s) {
    run.set_daemon_timer(timer, instant_of(run, at_s));
  }, "timer"_a, "at_s"_a);
  def("cancel_timer", [](Context& run, sdk::TimerId timer) { run.cancel_timer(timer); }, "timer"_a);
  def("send", [](Context& run, std::uint32_t member, const Words& data, double delay_s) {
    run.send(member, data_of(data), time_of_seconds(delay_s));
  }, "member"_a, "data"_a, "delay_s"_a);
  def("send_daemon", [](Context& run, std::uint32_t member, const Words& data, double delay_s) {
    run.send_daemon(member, data_of(data), time_of_seconds(delay_s));
  }, "member"_a, "data"_a, "delay_s"_a);
  def("emit", [](Context& run, std::uint64_t id, std::int64_t tokens) {
    return run.emit(id, tokens);
  }, "request_id"_a, "tokens"_a = 1);
  def("complete", [](Context& run, std::uint64_t id, std::optional<double> first_s) {
    run.complete(id, first_s ? instant_of(run, *first_s) : run.now());
  }, "request_id"_a, "first_token_at_s"_a = nb::none());
  def("price", [](Context& run, const sdk::Batch& batch) {
    return seconds_of(run.price(batch));
  }, "batch"_a);
  def("be_busy_until", [](Context& run, double at_s) {
    run.be_busy_until(instant_of(run, at_s));
  }, "at_s"_a);
  def("run_step", [](Context& run, const sdk::Batch& batch) {
    return seconds_of(run.run_step(batch));
  }, "batch"_a);
  // clang-format on
}

}  // namespace

sdk::Context& LentContext::get() const {
  if (context_ == nullptr || borrower_ != std::this_thread::get_id()) {
    throw std::runtime_error("a context works only in the handlers of its own LP");
  }
  return *context_;
}

sdk::Time time_of_seconds(double seconds) {
  constexpr double most_s = 4e9;
  if (!(std::abs(seconds) < most_s)) {
    throw std::invalid_argument(fmt::format("{} is not a time in seconds", seconds));
  }
  return sdk::Time(std::llround(seconds * 1e9));
}

void bind_extension_views(nb::module_& module) {
  bind_requests(module);
  bind_loads(module);
  bind_batches(module);
  bind_context(module);
}

}  // namespace orrery::python
