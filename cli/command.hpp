#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace orrery {

namespace sdk {
struct Extensions;
}

enum class ExitStatus {
  done = 0,
  invariant_broke = 1,
  refused = 2,
  host_lost = 3,
  schedulers_differ = 4,
  interrupted = 130
};

/// A flag, or without leading dashes a positional argument.
struct Option {
  enum class Kind {
    value,
    /// May be given many times.
    values,
    /// Takes no value.
    flag,
    /// `--name` gives "true" and `--no-name` gives "false".
    toggle,
  };

  std::string name;
  Kind kind = Kind::value;
  /// What stands for the value in the help.
  std::string placeholder;
  std::string help;
  std::string group = "Options";
  std::string alias;
  bool required = false;
};

/// Times a GPU, as orrery/gpu_probe.py does. It takes the device's name and a spec in JSON, and
/// gives a fragment in JSON.
using GpuProbe = std::function<std::string(const std::string& device, const std::string& beside)>;
/// Loads a tokenizer.json, as `sdk::ServeRequest::tokenizer` takes it. Throws InputError.
using TokenizerLoader =
    std::function<std::function<std::vector<std::uint32_t>(std::string_view, bool)>(
        const std::string& file)>;

/// What the user gave, by option name.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;
  /// What the program adds to Orrery. Never null in a command.
  const sdk::Extensions* extensions = nullptr;
  /// The words that start this program again, with the same extensions. Never empty in a command.
  std::vector<std::string> own_command;
  /// Empty outside the Python package.
  GpuProbe probe_gpu;
  TokenizerLoader load_tokenizer;

  bool has(const std::string& name) const { return given.contains(name); }
  std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(given.at(name).back()) : std::nullopt;
  }
  std::vector<std::string> values(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>();
  }
};

/// The Python package takes it out before the parser sees it.
inline Option plugin_option() {
  return {"--plugin", Option::Kind::values, "FILE.py",
          "register the extensions of a Python file (needs the Python package)"};
}

/// Commands are plain data, so that only main.cpp pays for compiling the parser.
struct Command {
  std::string name;
  std::string description;
  std::string example;
  std::vector<Option> options;
  /// May throw InputError. Empty for a command that only holds subcommands.
  std::function<ExitStatus(const Arguments&)> run;
  std::vector<Command> subcommands;
};

Command run_command();
Command check_command();
Command plan_command();
Command sweep_command();
Command serve_command();
Command list_command();
Command cost_command();
Command compare_command();
Command conform_command();
Command calibrate_command();
Command node_command();
Command attach_command();
Command detach_command();
Command pause_command();
Command resume_command();
Command inspect_command();
Command spec_command();
Command schema_command();

}  // namespace orrery
