#include "python/bindings/job.hpp"

namespace orrery::python {

sdk::TopologyInput topology_of(nb::handle request) {
  const nb::object topology = request.attr("topology");
  return {field_of<OptionalText>(topology, "file"), field_of<OptionalText>(topology, "text"),
          field_of<Texts>(topology, "set")};
}

nb::list list_of(const sdk::Problems& problems) {
  const nb::object make = nb::module_::import_("orrery.errors").attr("Problem");
  nb::list list;
  for (const sdk::Problem& problem : problems) {
    list.append(make(text_of(problem.cause), text_of(problem.remedy), text_of(problem.where.file),
                     problem.where.line));
  }
  return list;
}

template <class Call>
void Job::call_back(const Call& call) {
  const nb::gil_scoped_acquire held;
  try {
    call();
  } catch (const nb::python_error&) {
    raised_ = raised_ ? raised_ : std::current_exception();
    extensions_.attr("interrupt_soon")();
  }
}

Job::Job(nb::handle caller)
    : options_{.threads = field_of<std::optional<std::size_t>>(caller, "threads"),
               .nodes = field_of<std::size_t>(caller, "nodes"),
               .node_program = field_of<std::string>(caller, "node_program"),
               .allow_start_commands = field_of<bool>(caller, "allow_start_commands"),
               .extensions = extensions_from(caller.attr("extensions")),
               .node_arguments = field_of<std::vector<std::string>>(caller, "node_arguments")},
      extensions_(caller.attr("extensions")) {
  add_real_engines(options_.extensions);
  // Python runs its signal handlers in any call on the main thread, so this also notices Ctrl-C.
  options_.on_progress = [this, caller](const sdk::Progress& progress) {
    call_back([&] {
      caller.attr("report")(progress.stage, progress.done, progress.total, progress.fraction,
                            std::chrono::duration<double>(progress.simulated).count());
    });
    return !raised_;
  };
  options_.on_warning = [this, caller](const sdk::Problem& warning) {
    call_back([&] { caller.attr("warn")(*list_of({warning})); });
  };
  options_.on_news = [this, caller](const std::string& news) {
    call_back([&] { caller.attr("tell")(text_of(news)); });
  };
}

}  // namespace orrery::python
