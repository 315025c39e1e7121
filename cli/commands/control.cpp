// The commands that speak to a running simulation.

#include "base/document.hpp"
#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/guest_arguments.hpp"

namespace orrery {
namespace {

ExitStatus print_answer(const Arguments& arguments, const ControlAnswer& answer) {
  print(arguments.has("--json") ? to_json(answer.body) : answer.text);
  return ExitStatus::done;
}

ExitStatus inspect_run(const Arguments& arguments) {
  return as_guest(arguments, [&](const std::string& file, JobContext& job) {
    return print_answer(arguments, jobs::inspect(file, arguments.value("LP"), job));
  });
}

ExitStatus attach_pools(const Arguments& arguments) {
  return as_guest(arguments, [&](const std::string& file, JobContext& job) {
    const std::optional<std::string> pools = arguments.value("POOLS");
    jobs::attach(file, pools ? std::optional(read_document(*pools)) : std::nullopt, job);
    return ExitStatus::done;
  });
}

ExitStatus detach_one_pool(const Arguments& arguments) {
  return as_guest(arguments, [&](const std::string& file, JobContext& job) {
    return print_answer(arguments, jobs::detach(file, arguments.value("POOL").value(), job));
  });
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Show the LP table of a running simulation, or one actor's state",
          "orrery inspect run.control main-0",
          {control_file_option(),
           {.name = "LP", .help = "an LP, 'registry' or 'resolver:POOL'"},
           {"--json", Option::Kind::flag, "", "print JSON"}},
          inspect_run};
}

Command pause_command() {
  return {"pause",
          "Hold a running simulation",
          "orrery pause run.control",
          {control_file_option()},
          [](const Arguments& arguments) {
            return print_answer(arguments, as_guest(arguments, jobs::pause));
          }};
}

Command resume_command() {
  return {"resume",
          "Let a paused simulation go on",
          "orrery resume run.control",
          {control_file_option()},
          [](const Arguments& arguments) {
            return print_answer(arguments, as_guest(arguments, jobs::resume));
          }};
}

Command attach_command() {
  return {"attach",
          "Add pools to a running simulation, and host them until it ends",
          "orrery attach run.control spare.yaml",
          {control_file_option(),
           {.name = "POOLS",
            .help = "a YAML file with the pools under 'engines:' (default: one LP of each kind "
                    "that a plugin has)"},
           threads_option(),
           plugin_option()},
          attach_pools};
}

Command detach_command() {
  return {"detach",
          "Make a pool of a running simulation drain and leave",
          "orrery detach run.control spare",
          {control_file_option(), {.name = "POOL", .help = "the pool's name", .required = true}},
          detach_one_pool};
}

}  // namespace orrery
