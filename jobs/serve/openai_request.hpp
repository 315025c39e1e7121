#pragma once

#include <stdexcept>

#include "jobs/serve/http_message.hpp"
#include "jobs/serve/prompt_tokens.hpp"
#include "jobs/serve/served_model.hpp"

namespace orrery {

/// Of one request: its prompts times `n`, and their tokens with those of the answers.
constexpr std::int64_t most_choices = 1024;
constexpr std::int64_t most_request_tokens = 1 << 22;
/// Where an answer with no `max_tokens` comes to its end-of-sequence token.
constexpr std::int64_t natural_answer_tokens = 128;

/// What a client is told in place of an answer.
class ApiError : public std::runtime_error {
 public:
  /// `type` is vLLM's, and `param` is the field at fault.
  ApiError(int its_status, std::string its_type, const std::string& message,
           std::string its_param = "")
      : std::runtime_error(message),
        status(its_status),
        type(std::move(its_type)),
        param(std::move(its_param)) {}

  int status;
  std::string type;
  std::string param;
};

/// A request for a completion or a chat completion. Nothing of its text is left.
struct Completion {
  struct Prompt {
    std::int64_t input_tokens = 0;
    std::int64_t output_tokens = 0;
    std::vector<std::uint64_t> hash_ids;
    /// Whether the answer ends of itself, and not at a limit.
    bool stops = false;
  };

  bool is_chat = false;
  /// The client's own, or empty.
  std::string request_id;
  ServedModel model;
  std::uint16_t adapter = 0;
  std::int32_t priority = 0;
  /// A keyed hash of its session's id; 0 for none.
  std::uint32_t session = 0;
  std::vector<Prompt> prompts;
  /// Answers to each prompt.
  std::size_t n = 1;

  bool streams = false;
  bool includes_usage = false;
  bool has_usage_in_each_chunk = false;
  std::int64_t stream_interval = 1;

  std::size_t choices() const { return prompts.size() * n; }
  const Prompt& prompt_of(std::size_t choice) const { return prompts[choice / n]; }
};

struct Tokenized {
  TokenIds tokens;
  std::int64_t max_model_len = 0;
};

/// Reads the JSON bodies of vLLM's API. Every function throws ApiError, and may run on any thread.
struct RequestReader {
  /// Empty for the estimate.
  Tokenizer tokenizer;
  BlockHasher hasher;

  Completion completion(const HttpRequest& request, bool is_chat,
                        std::span<const ServedModel> models) const;
  Tokenized tokenize(const HttpRequest& request, std::span<const ServedModel> models) const;
};

}  // namespace orrery
