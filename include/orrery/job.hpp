#pragma once

// What `check`, `run`, `plan`, `compare` and `calibrate` have in common. Each is a job: a function
// from a request to a result. A job prints nothing and leaves signals alone, and any number may run
// at once. It throws InputError for bad input, CancelledError and HostLostError.

#include <optional>
#include <vector>

#include "orrery/extensions.hpp"
#include "orrery/problem.hpp"

namespace orrery::sdk {

/// A topology: a file or a text, with values laid over it. The values alone may say it all.
struct TopologyInput {
  std::optional<std::string> file{};
  /// YAML or JSON. With it, `file` is not read: it only names the text in messages, and gives the
  /// folder where relative paths start. Without `file`, that is the working folder.
  std::optional<std::string> text{};
  /// Each as for `--set`: `engines.main.replicas=8`.
  std::vector<std::string> set{};
  /// Keys that have a flag of their own: `{"max_num_seqs", "64"}` is `--max-num-seqs 64`, and so
  /// applies to every pool.
  std::map<std::string, std::string> flags{};
};

struct Progress {
  /// What is being counted, such as `requests` or `candidates searched`.
  std::string stage{};
  std::int64_t done = 0;
  /// 0 if it is not known.
  std::int64_t total = 0;
  /// How much of the stage is done, from 0 to 1.
  double fraction = 0;
  /// In a run, when the latest request ended.
  Time simulated{};
};

/// How a job is carried out. Threads and nodes never change a result.
struct JobOptions {
  /// Workers in each process. Without it, as many as suit the job.
  std::optional<std::size_t> threads{};
  /// More local processes, to spread the work over.
  std::size_t nodes = 0;
  /// The program to start for `nodes` and for a topology's local hosts: the `orrery` of this build,
  /// or a program that passes its arguments and the same extensions to `sdk::main`.
  std::string node_program{};
  /// Whether the `start` commands of the topology's hosts may run. `check` shows them.
  bool allow_start_commands = false;
  Extensions extensions{};

  // No two of a job's callbacks run at once, and none runs after the job has ended.

  /// Called on the caller's thread: first before anything is written or started, and then several
  /// times a second. Returning false cancels the job, and it is not called again.
  std::function<bool(const Progress&)> on_progress{};
  /// Sees each of the result's `warnings` as it arises, also in a job that goes on to throw.
  /// This and `on_news` may be called on any thread, and must not throw.
  std::function<void(const Problem&)> on_warning{};
  /// Is told of pauses, and of pools and hosts that come and go.
  std::function<void(const std::string&)> on_news{};

  /// Words that go between `node_program` and a node's own arguments, such as `-m orrery`.
  std::vector<std::string> node_arguments{};
};

}  // namespace orrery::sdk
