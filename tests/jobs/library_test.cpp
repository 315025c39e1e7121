// The five jobs, through the installed headers alone.

#include <doctest/doctest.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <future>
#include <latch>
#include <sstream>
#include <thread>

#include "orrery/calibrate.hpp"
#include "orrery/check.hpp"
#include "orrery/plan.hpp"
#include "orrery/run.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* library_topology = R"(model: llama-3.1-8b
machine: h100-sxm
traffic: {requests: 40, rate: 20, input_tokens: 300, output_tokens: 20}
slo: {ttft: 100ms, tpot: 10ms}
)";

/// What a job gave, whichever it is.
struct JobOutput {
  std::string text;
  std::string json;
  sdk::Problems warnings;

  bool operator==(const JobOutput&) const = default;
};

/// `check` names the CPU that a worker would get, which depends on what else is running.
std::string without_cpus(const std::string& output) {
  std::string kept;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    kept += line.substr(
        0, std::min({line.find("\"cpu\":"), line.find("(CPU "), line.find("(not bound)")}));
    kept += lines.eof() ? "" : "\n";
  }
  return kept;
}

template <class Result>
JobOutput output_of_job(const Result& result) {
  return {without_cpus(result.text), without_cpus(to_json(result)), result.warnings};
}

struct JobCase {
  /// The command that asks for the same.
  std::vector<std::string> command;
  std::function<JobOutput(const sdk::JobOptions&)> call;
};

struct LibraryFolder : ScratchFolder {
  std::string topology = write("t.yaml", library_topology);
  std::string benchmark = write("bench.json", R"({"completed": 12, "num_prompts": 12,
      "request_rate": "inf", "max_concurrency": 4, "total_input_tokens": 2400,
      "total_output_tokens": 245, "mean_tpot_ms": 8.5, "mean_ttft_ms": 30})");

  std::vector<JobCase> jobs() const {
    const sdk::TopologyInput input{.file = topology};
    const sdk::CompareRequest measured{input, {benchmark}};
    const std::string search = "engines.main.max_num_seqs=2,4";
    return {{{"check", topology, "--max-num-seqs", "8"},
             [=](const sdk::JobOptions& options) {
               return output_of_job(
                   sdk::check({{.file = input.file, .flags = {{"max_num_seqs", "8"}}}}, options));
             }},
            {{"run", topology, "--set", "engines.main.replicas=2"},
             [](const sdk::JobOptions& options) {
               return output_of_job(sdk::run(
                   {{.text = library_topology, .set = {"engines.main.replicas=2"}}}, options));
             }},
            {{"plan", topology, "--search", search},
             [=](const sdk::JobOptions& options) {
               return output_of_job(sdk::plan({input, {search}}, options));
             }},
            {{"compare", topology, benchmark},
             [=](const sdk::JobOptions& options) {
               return output_of_job(sdk::compare(measured, options));
             }},
            {{"calibrate", topology, benchmark}, [=](const sdk::JobOptions& options) {
               return output_of_job(sdk::calibrate({measured}, options));
             }}};
  }
};

/// All that this process writes to standard output and standard error during `work`.
std::string printed_during(const std::function<void()>& work) {
  const ScratchFolder folder;
  std::fflush(nullptr);
  const std::array saved{dup(STDOUT_FILENO), dup(STDERR_FILENO)};
  const int file = open(folder.write("printed", "").c_str(), O_WRONLY);
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  auto done = std::async(std::launch::deferred, work);
  done.wait();  // Holds an exception back until the streams are restored.
  std::fflush(nullptr);
  dup2(saved[0], STDOUT_FILENO);
  dup2(saved[1], STDERR_FILENO);
  for (const int descriptor : {saved[0], saved[1], file}) {
    close(descriptor);
  }
  done.get();
  return folder.read("printed");
}

/// For each signal, its handler and whether this thread blocks it.
std::vector<std::pair<void (*)(int), bool>> signal_dispositions() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  std::vector<std::pair<void (*)(int), bool>> all;
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    all.emplace_back(action.sa_handler, sigismember(&blocked, signal) == 1);
  }
  return all;
}

TEST_CASE("each job gives the command's output, prints nothing and leaves signals alone") {
  const LibraryFolder folder;
  for (JobCase job : folder.jobs()) {
    INFO(job.command[0]);
    const auto before = signal_dispositions();
    bool signals_changed = false;
    sdk::Problems told;
    const sdk::JobOptions options{
        .on_progress =
            [&](const sdk::Progress&) {
              signals_changed = signals_changed || signal_dispositions() != before;
              return true;
            },
        .on_warning = [&](const sdk::Problem& warning) { told.push_back(warning); }};
    JobOutput output;
    CHECK(printed_during([&] { output = job.call(options); }).empty());
    CHECK(!signals_changed);
    CHECK((signal_dispositions() == before));
    CHECK((told == output.warnings));

    const Finished command = run_orrery(job.command);
    CHECK(command.status == 0);
    CHECK(output.text == without_cpus(command.out));
    std::string logged;
    for (const sdk::Problem& warning : output.warnings) {
      logged += "warning: " + describe(warning) + "\n";
    }
    CHECK(logged == command.err.substr(0, command.err.find("info: ")));
    job.command.emplace_back("--json");
    CHECK(output.json == without_cpus(run_orrery(job.command).out));
  }
}

TEST_CASE("each job reports progress on the caller's thread, and can be cancelled") {
  const LibraryFolder folder;
  for (const JobCase& job : folder.jobs()) {
    INFO(job.command[0]);
    std::vector<sdk::Progress> reports;
    const auto caller = std::this_thread::get_id();
    job.call({.on_progress = [&](const sdk::Progress& progress) {
      CHECK((std::this_thread::get_id() == caller));
      reports.push_back(progress);
      return true;
    }});
    REQUIRE(reports.size() >= 2);
    CHECK(reports.front().done == 0);
    CHECK(reports.back().done > 0);
    CHECK(std::ranges::all_of(reports, [](const sdk::Progress& progress) {
      return !progress.stage.empty() && progress.fraction >= 0 && progress.fraction <= 1;
    }));

    int calls = 0;
    CHECK_THROWS_AS(job.call({.on_progress = [&](const sdk::Progress&) { return ++calls < 1; }}),
                    sdk::CancelledError);
    CHECK(calls == 1);
  }
}

TEST_CASE("a job that is cancelled midway gives what it has, or else throws and writes nothing") {
  const LibraryFolder folder;
  const sdk::TopologyInput input{.file = folder.topology};
  const auto until = [](const std::string& stage, std::int64_t done) {
    return sdk::JobOptions{.threads = 1, .on_progress = [=](const sdk::Progress& progress) {
                             return progress.stage != stage || progress.done < done;
                           }};
  };
  const sdk::RunResult run =
      sdk::run({.topology = {.file = folder.topology,
                             .set = {"traffic={duration: 300d, rate: 20, "
                                     "input_tokens: 300, output_tokens: 20}"}},
                .out = folder.path("out")},
               until("requests", 1));
  CHECK(!run.summary.complete);
  CHECK(run.summary.completed > 0);
  CHECK(folder.read("out/summary.json") == to_json(run));

  const sdk::PlanResult plan =
      sdk::plan({input, {"engines.main.max_num_seqs=2,3,4,5,6,7,8,9,10,11,12,13,14,15,16"}},
                until("candidates searched", 0));
  CHECK(!plan.complete);
  CHECK(!plan.not_searched.empty());

  const sdk::CompareRequest measured{input, {folder.benchmark, folder.benchmark}};
  CHECK_THROWS_AS(sdk::compare(measured, until("runs replayed", 1)), sdk::CancelledError);
  CHECK_THROWS_AS(sdk::calibrate({measured, folder.path("fit.yaml")}, until("fits made", 1)),
                  sdk::CancelledError);
  CHECK(!std::filesystem::exists(folder.path("fit.yaml")));
}

TEST_CASE("jobs that run at once give what they give alone") {
  const LibraryFolder folder;
  const std::vector<JobCase> jobs = folder.jobs();
  // Two of each. None goes on until all have begun.
  std::latch all_begun(2 * std::ssize(jobs));
  std::vector<std::future<JobOutput>> together;
  for (std::size_t index = 0; index < 2 * jobs.size(); ++index) {
    together.push_back(std::async(std::launch::async, [&, index] {
      bool has_begun = false;
      return jobs[index / 2].call({.on_progress = [&](const sdk::Progress&) {
        if (!std::exchange(has_begun, true)) {
          all_begun.arrive_and_wait();
        }
        return true;
      }});
    }));
  }
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    INFO(jobs[index].command[0]);
    const std::array outputs{together[2 * index].get(), together[2 * index + 1].get()};
    const JobOutput alone = jobs[index].call({});
    CHECK((outputs[0] == alone));
    CHECK((outputs[1] == alone));
  }
}

struct AlwaysLast : sdk::RouterPolicy {
  std::size_t pick(const sdk::Request& /*request*/, const sdk::RouterView& view) override {
    return view.replicas.size() - 1;
  }
};

TEST_CASE("a run's fields and requests are those of its files, and it takes extensions") {
  const LibraryFolder folder;
  const sdk::RunResult result = sdk::run(
      {.topology = {.file = folder.topology, .flags = {{"replicas", "3"}, {"policy", "last"}}},
       .keep_requests = true,
       .out = folder.path("out")},
      {.extensions = {{{"last", [] { return std::make_unique<AlwaysLast>(); }}}}});
  CHECK(result.summary.completed == 40);
  CHECK(result.summary.total_output_tokens == 40 * 20);
  CHECK(result.summary.duration_s > 40 / 20.0);
  const auto milliseconds = [](const std::optional<sdk::Time>& time) {
    return std::chrono::duration<double, std::milli>(time.value()).count();
  };
  std::string rows;
  double ttft_sum_ms = 0;
  for (const sdk::RequestResult& request : result.requests) {
    CHECK(request.replica == "main-2");
    ttft_sum_ms += milliseconds(request.ttft);
    rows += fmt::format("{},{:.9f},{},{},{},{},{:.6f},{:.6f},{:.6f},{:.6f},{},{},{},,{},{}\n",
                        request.id, milliseconds(request.arrival) / 1000, request.replica,
                        request.input_tokens, request.output_tokens, request.cached_tokens,
                        milliseconds(request.queue), milliseconds(request.ttft),
                        milliseconds(request.tpot), milliseconds(request.e2el), request.preemptions,
                        request.outcome, request.traffic_class, request.turn, request.attempts);
  }
  const std::string csv = folder.read("out/requests.csv");
  CHECK(rows == csv.substr(csv.find('\n') + 1));
  CHECK(result.summary.ttft.mean_ms.value() == doctest::Approx(ttft_sum_ms / 40));
}

TEST_CASE("a job starts the node program that it is given, and leaves signals alone then too") {
  const sdk::RunRequest request{{.text = library_topology, .flags = {{"replicas", "2"}}}};
  const auto before = signal_dispositions();
  CHECK(to_json(sdk::run(request, {.nodes = 1, .node_program = orrery_command({})[0]})) ==
        to_json(sdk::run(request)));
  CHECK_CONTAINS(refusal_of([&] { sdk::run(request, {.nodes = 1}); }), "program");
  CHECK_THROWS_AS(sdk::run(request, {.nodes = 1, .node_program = "false"}), sdk::HostLostError);
  CHECK((signal_dispositions() == before));
}

TEST_CASE("a bad request is an InputError with its problems") {
  try {
    sdk::check({{.file = "mine.yaml", .text = "model: llama-3.1-8b\nmachine: h100-sxm\nsede: 1"}});
    FAIL("it was accepted");
  } catch (const sdk::InputError& error) {
    REQUIRE(error.problems().size() == 1);
    CHECK((error.problems()[0].where == sdk::Location{"mine.yaml", 3}));
    CHECK_CONTAINS(error.problems()[0].remedy, "'seed'");
  }
  const sdk::TopologyInput input{.text = library_topology};
  CHECK_CONTAINS(refusal_of([] { sdk::check({{.flags = {{"modle", "x"}}}}); }), "'model'");
  CHECK_CONTAINS(refusal_of([&] { sdk::run({input}, {.threads = 0}); }), "--threads");
  CHECK_CONTAINS(refusal_of([&] { sdk::run({.topology = input, .give_up_after = sdk::Time(-1)}); }),
                 "--give-up-after");
  CHECK_CONTAINS(refusal_of([&] { sdk::plan({.topology = input, .goal = {-1}}); }),
                 "--target-rate");
  const sdk::CheckResult too_large =
      sdk::check({{.text = library_topology, .set = {"model=llama-3.1-70b"}}});
  CHECK(!too_large.fits());
}

TEST_CASE("a host's start command runs only with consent, and check shows it despite a fault") {
  const ScratchFolder folder;
  sdk::TopologyInput input{
      .text = fmt::format("{}hosts: [{{name: a}}, {{name: b, lps: [main], start: [touch, '{}']}}]",
                          library_topology, folder.path("ran"))};
  CHECK_CONTAINS(refusal_of([&] { sdk::run({input}); }), "would run: touch");
  CHECK(!std::filesystem::exists(folder.path("ran")));
  input.set = {"model=no-such-model"};
  try {
    sdk::check({input});
    FAIL("it was accepted");
  } catch (const sdk::InputErrorWithCommands& error) {
    CHECK(error.start_commands.at(0).second == "touch " + folder.path("ran") + " node -");
  }
}

}  // namespace
}  // namespace orrery::test
