#pragma once

#include "jobs/serve/openai_request.hpp"
#include "lp/message.hpp"

namespace orrery {

HttpResponse error_response(const ApiError& error);
/// An error of HTTP itself, whose type is the status in words.
HttpResponse http_error_response(int status, const std::string& message);
/// What a client is told of a request that ended so, and did not complete.
ApiError error_of_outcome(Outcome outcome);

/// `created` is in seconds of Unix time.
HttpResponse models_response(std::span<const ServedModel> models, std::int64_t created);
HttpResponse tokenize_response(const Tokenized& tokenized);

/// The filler text that answers a completion, as server-sent events or whole. It keeps only counts,
/// so a client that reads slowly costs no memory.
class FillerAnswer {
 public:
  /// `id` serves if the client gave none.
  FillerAnswer(const Completion& completion, const std::string& id, std::int64_t created);

  /// Returns whether a chunk is due, if one is sent for every `interval` tokens.
  bool gain(std::size_t choice, const TokenCount& count, std::int64_t interval);

  // These add events to `out`.

  /// One chunk with all that the choice has gained since its last, if anything.
  void write_chunk(std::size_t choice, std::string& out);
  /// Whatever is left of every choice, the usage, and the end of the stream.
  void write_rest(std::string& out);
  static void write_failure(const ApiError& error, std::string& out);

  HttpResponse whole() const;

 private:
  struct Choice {
    std::int64_t input_tokens = 0;
    std::int64_t output_tokens = 0;
    bool stops = false;
    std::int64_t cached_tokens = 0;
    std::int64_t gained = 0;
    std::int64_t written = 0;
  };

  void end_chunk(const Choice& choice, std::string& out) const;
  std::string total_usage() const;

  bool is_chat_;
  bool includes_usage_;
  bool has_usage_in_each_chunk_;
  std::int64_t stream_interval_;
  /// Choices of one prompt.
  std::size_t n_;
  /// The fields that every chunk or the whole begins with, up to the list of choices.
  std::string opening_;
  std::vector<Choice> choices_;
};

}  // namespace orrery
