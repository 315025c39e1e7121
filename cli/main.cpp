#include "cli/main.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>
#include <filesystem>
#include <sstream>

#include "build_info.hpp"
#include "cli/console.hpp"
#include "host/thread_room.hpp"
#include "orrery/main.hpp"
#include "sdk/extensions.hpp"

namespace orrery {
namespace {

void add_option(CLI::App& app, const Option& option, Arguments& arguments) {
  const std::string names = option.name + (option.alias.empty() ? "" : "," + option.alias);
  const auto keep = [&arguments, name = option.name](const CLI::results_t& values) {
    arguments.given[name] = values;
    return true;
  };
  CLI::Option* added = nullptr;
  if (option.kind == Option::Kind::flag || option.kind == Option::Kind::toggle) {
    const std::string negation = ",!--no-" + option.name.substr(2);
    added = app.add_flag_function(
        names + (option.kind == Option::Kind::toggle ? negation : ""),
        [keep](std::int64_t count) { keep({count > 0 ? "true" : "false"}); }, option.help);
    added->take_last()->disable_flag_override(option.kind == Option::Kind::flag);
  } else {
    added = app.add_option(names, keep, option.help)->type_name(option.placeholder);
    if (option.kind == Option::Kind::values) {
      added->expected(1, -1)->allow_extra_args(!names.starts_with('-'))->take_all();
    }
  }
  added->group(option.group)->required(option.required);
}

/// With `typed`, it leaves out the options that none of those words can name.
void add_command(CLI::App& parent, const Command& command, const std::vector<std::string>* typed,
                 Arguments& arguments, const Command*& chosen) {
  CLI::App* app = parent.add_subcommand(command.name, command.description);
  app->footer("Example:\n  " + command.example);
  for (const Option& option : command.options) {
    const auto names_it = [&](std::string_view word) {
      return word.find(std::string_view(option.name).substr(2)) != std::string_view::npos;
    };
    if (typed == nullptr || !option.name.starts_with("--") || option.required ||
        !option.alias.empty() || std::ranges::any_of(*typed, names_it)) {
      add_option(*app, option, arguments);
    }
  }
  for (const Command& subcommand : command.subcommands) {
    add_command(*app, subcommand, typed, arguments, chosen);
  }
  if (command.run) {
    app->callback([&] { chosen = &command; });
  } else {
    app->require_subcommand(1);
  }
}

/// The words in the order that CLI11 wants, with vLLM's other spellings of flags made plain.
std::vector<std::string> words_of(const std::vector<std::string>& given) {
  std::vector<std::string> words(given.rbegin(), given.rend());
  for (std::string& word : words) {
    if (word == "-tp" || word.starts_with("-tp=")) {
      word.replace(0, 3, "--tensor-parallel-size");
    } else if (word.starts_with("--")) {
      std::replace(word.begin(), std::find(word.begin(), word.end(), '='), '_', '-');
    }
  }
  return words;
}

/// Names the first word that no option took, with the nearest that would have been understood.
void refuse_extras(const CLI::App& app) {
  for (const CLI::App* subcommand : app.get_subcommands()) {
    refuse_extras(*subcommand);
  }
  if (app.remaining().empty()) {
    return;
  }
  const std::string word = app.remaining().front();
  const std::string flag = word.substr(0, word.find('='));
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) {
      known.push_back("--" + name);
    }
  }
  for (const CLI::App* subcommand : app.get_subcommands({})) {
    known.push_back(subcommand->get_name());
  }
  throw InputError({}, app.get_name() + " does not take " + in_quotes(word), suggest(flag, known));
}

/// Prints the help or the version, if the words asked for that, and else refuses them.
ExitStatus answer_unparsed(const CLI::App& app, const CLI::ParseError& error) {
  if (dynamic_cast<const CLI::Success*>(&error) == nullptr) {
    refuse_extras(app);
    throw InputError({}, error.what(), "Add --help to see what the command takes.");
  }
  std::ostringstream help;
  app.exit(error, help);
  print(help.str());
  return ExitStatus::done;
}

/// The command of that name alone, or else all of them.
std::vector<Command> commands_for(const std::string& name) {
  std::vector<Command> commands;
  for (const auto make :
       {run_command, check_command, plan_command, sweep_command, serve_command, list_command,
        spec_command, cost_command, compare_command, calibrate_command, conform_command,
        inspect_command, pause_command, resume_command, attach_command, detach_command,
        node_command, schema_command}) {
    if (commands.emplace_back(make()).name == name) {
      commands.erase(commands.begin(), commands.end() - 1);
      break;
    }
  }
  return commands;
}

ExitStatus run_command_line(const std::vector<std::string>& words, Arguments arguments) {
  if (std::ranges::any_of(words, [](const std::string& word) {
        return word.substr(0, word.find('=')) == plugin_option().name;
      })) {
    throw needs_python_package(plugin_option().name);
  }
  const std::vector<std::string> typed =
      words_of(words.empty() ? std::vector<std::string>{"--help"} : words);
  const std::vector<Command> commands = commands_for(typed.back());
  // To declare every option takes as long as a short run. Only help and errors need them all.
  for (bool declares_all = commands.size() > 1;; declares_all = true) {
    CLI::App app("Simulates LLM serving clusters: latency, throughput and memory.", "orrery");
    app.set_version_flag("--version", std::string("orrery ") + build_info::version);
    app.require_subcommand(1);
    app.get_formatter()->column_width(36);
    const Command* chosen = nullptr;
    for (const Command& command : commands) {
      add_command(app, command, declares_all ? nullptr : &typed, arguments, chosen);
    }
    try {
      app.parse(std::vector(typed));
    } catch (const CLI::ParseError& error) {
      if (declares_all) {
        return answer_unparsed(app, error);
      }
      continue;
    }
    return chosen->run(arguments);
  }
}

}  // namespace

InputError needs_python_package(const std::string& flag) {
  return {{flag},
          "needs the Python package, and this program is built without Python",
          "Run 'pip install .' in a clone of Orrery, and use the 'orrery' command that it brings."};
}

int run_as_program(const std::function<ExitStatus()>& work) {
  // A closed pipe or a file past its size limit is then an error like any other failed write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(work());
  } catch (const InputError& error) {
    log_errors(error.problems());
    return static_cast<int>(ExitStatus::refused);
  } catch (const HostLostError& error) {
    log_errors({{{}, error.what()}});
    return static_cast<int>(ExitStatus::host_lost);
  } catch (const CancelledError& error) {
    log_errors({{{}, error.what()}});
    return static_cast<int>(ExitStatus::interrupted);
  } catch (const std::bad_alloc&) {
    log_errors({{{}, "out of memory", "Use fewer replicas, or traffic that they keep up with."}});
    return static_cast<int>(ExitStatus::refused);
  } catch (const std::exception& error) {
    log_errors({{{}, std::string("an invariant broke: ") + error.what()}});
    return static_cast<int>(ExitStatus::invariant_broke);
  }
}

int run_program(const std::vector<std::string>& words, const sdk::Extensions& extensions,
                const std::vector<std::string>& own_command, const GpuProbe& probe_gpu,
                const TokenizerLoader& load_tokenizer) {
  fit_arenas_to_address_limit();
  return run_as_program([&] {
    adapted(extensions);  // A bad name is refused whatever the command.
    return run_command_line(words, {.extensions = &extensions,
                                    .own_command = own_command,
                                    .probe_gpu = probe_gpu,
                                    .load_tokenizer = load_tokenizer});
  });
}

int sdk::main(int argc, char** argv, const Extensions& extensions) {
  std::error_code fails_if_it_is_needed;
  return run_program({argv + std::min(argc, 1), argv + argc}, extensions,
                     {std::filesystem::read_symlink("/proc/self/exe", fails_if_it_is_needed)});
}

}  // namespace orrery
