#include "orrery/serve.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdlib>

#include "base/node.hpp"
#include "cli/console.hpp"
#include "cli/interrupt.hpp"
#include "cli/main.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/flag_values.hpp"

namespace orrery {
namespace {

/// Longer than a drain, so that a second Ctrl-C does not lose the result.
constexpr std::chrono::seconds serve_patience(20);

std::uint16_t port_in(const std::string& text) {
  const std::int64_t port = as_integer(Node::plain(text)).value_or(-1);
  if (port < 0 || port > 65'535) {
    throw InputError({"--port"}, "cannot be " + in_quotes(text),
                     "Write a number up to 65535, or 0 for any port that is free.");
  }
  return static_cast<std::uint16_t>(port);
}

std::optional<std::string> api_key_from(const Arguments& arguments) {
  for (const char* const variable : {"ORRERY_API_KEY", "VLLM_API_KEY"}) {
    const char* const key = std::getenv(variable);
    if (!arguments.has("--api-key") && key != nullptr && *key != '\0') {
      return key;
    }
  }
  return arguments.value("--api-key");
}

void print_addresses(const sdk::Addresses& addresses) {
  std::string text = fmt::format("Serving on {}\n", addresses.url);
  for (const auto& [name, url] : addresses.replicas) {
    text += fmt::format("Replica {} on {}\n", name, url);
  }
  print(text);
}

sdk::ServeRequest serve_request_from(const Arguments& arguments) {
  sdk::ServeRequest request{.topology = topology_from(arguments),
                            .host = arguments.value("--host").value_or("127.0.0.1"),
                            .port = port_in(arguments.value("--port").value_or("8000")),
                            .replica_ports = arguments.has("--replica-ports"),
                            .api_key = api_key_from(arguments),
                            .speed = amount_in(arguments.value("--speed").value_or("1"), "--speed"),
                            .out = arguments.value("--out"),
                            .trace_out = arguments.value("--trace-out"),
                            .control = arguments.value("--control"),
                            .on_ready = print_addresses};
  if (const auto file = arguments.value("--tokenizer")) {
    if (!arguments.load_tokenizer) {
      throw needs_python_package("--tokenizer");
    }
    request.tokenizer = arguments.load_tokenizer(*file);
  }
  return request;
}

/// Each client takes a file, and the usual soft limit is 1,024.
void allow_many_files() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

ExitStatus serve_topology(const Arguments& arguments) {
  const sdk::ServeRequest request = serve_request_from(arguments);
  allow_many_files();
  sdk::JobOptions options = job_options_from(arguments);
  options.on_progress = [](const sdk::Progress& /*progress*/) {
    catch_interrupts(serve_patience);
    return !was_interrupted();
  };
  const sdk::RunResult result = sdk::serve(request, options);
  if (result.loss) {
    log_errors({{{}, *result.loss, "The result holds only the requests that had ended."}});
  }
  print(output_for(arguments, result));
  return result.loss               ? ExitStatus::host_lost
         : result.summary.complete ? ExitStatus::done
                                   : ExitStatus::interrupted;
}

}  // namespace

Command serve_command() {
  using Kind = Option::Kind;
  std::vector<Option> options = with_topology_options({
      {"--port", Kind::value, "N", "default: 8000; 0 takes any that is free"},
      {"--host", Kind::value, "ADDRESS", "default: 127.0.0.1; beyond loopback it needs a key"},
      {"--api-key", Kind::value, "KEY", "what clients must send; or set ORRERY_API_KEY"},
      {"--replica-ports", Kind::flag, "", "also give each replica a port, for your own router"},
      {"--speed", Kind::value, "FACTOR", "simulated seconds in each real one (default: 1)"},
      {"--tokenizer", Kind::value, "FILE", "a tokenizer.json, to count text exactly"},
      {"--out", Kind::value, "DIR", "on Ctrl-C, write the files of a run, and trace.jsonl"},
      {"--trace-out", Kind::value, "FILE", "write steps, transfers and requests for Perfetto"},
      {"--json", Kind::flag, "", "on Ctrl-C, print summary.json in place of the text"},
      {"--control", Kind::value, "FILE", "listen, and write there what inspect and attach need"},
  });
  std::erase_if(options, [](const Option& option) { return option.group == "Traffic"; });
  return {"serve", "Be a topology's cluster, behind an OpenAI-compatible port",
          "orrery serve --model llama-3.1-8b --machine h100-sxm --port 8000 --out results", options,
          serve_topology};
}

}  // namespace orrery
