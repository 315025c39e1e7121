// The three commands that change a run's course with one message: pause, resume and detach.

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/guest_arguments.hpp"

namespace orrery {

Command pause_command() {
  return {"pause",
          "Hold a running simulation",
          "orrery pause run.control",
          {control_file_option()},
          [](const Arguments& arguments) {
            const Node answer = tell_run(arguments, Control::Kind::pause);
            print(fmt::format("Paused at {} s.\n", answer.at("time_s").text()));
            return ExitStatus::done;
          }};
}

Command resume_command() {
  return {"resume",
          "Let a paused simulation go on",
          "orrery resume run.control",
          {control_file_option()},
          [](const Arguments& arguments) {
            const Node time_s = tell_run(arguments, Control::Kind::resume).at("time_s");
            print(time_s.is_null() ? "The run was not paused, and will not stop at a --pause-at.\n"
                                   : fmt::format("Resumed from {} s.\n", time_s.text()));
            return ExitStatus::done;
          }};
}

Command detach_command() {
  return {
      "detach",
      "Make a pool of a running simulation drain and leave",
      "orrery detach run.control spare",
      {control_file_option(), {.name = "POOL", .help = "the pool's name", .required = true}},
      [](const Arguments& arguments) {
        const std::string pool = arguments.value("POOL").value();
        const Node answer = tell_run(arguments, Control::Kind::detach, Node::map({{"pool", pool}}));
        print(fmt::format("{} starts to drain at {} s.\n", pool, answer.at("time_s").text()));
        return ExitStatus::done;
      }};
}

}  // namespace orrery
