#include "jobs/serve/openai_response.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/json.hpp"

namespace orrery {
namespace {

constexpr std::string_view end_of_events = "data: [DONE]\n\n";

/// Each word is one token, for the estimate and for the usual tokenizers.
void write_filler(std::int64_t from, std::int64_t until, std::string& out) {
  constexpr std::array<std::string_view, 8> words{" the", " moon",  " goes", " round",
                                                  " the", " earth", " and",  " then"};
  for (std::int64_t token = from; token < until; ++token) {
    out += words[token % words.size()];
  }
}

std::string usage_fields(std::int64_t input_tokens, std::int64_t output_tokens) {
  return fmt::format(R"("prompt_tokens":{},"total_tokens":{},"completion_tokens":{})", input_tokens,
                     input_tokens + output_tokens, output_tokens);
}

std::string_view finish_fields(bool stops) {
  return stops ? R"("logprobs":null,"finish_reason":"stop","stop_reason":null})"
               : R"("logprobs":null,"finish_reason":"length","stop_reason":null})";
}

std::string model_card(const std::string& name, const ServedModel& model, bool is_adapter,
                       std::int64_t created) {
  return fmt::format(
      R"({{"id":{0},"object":"model","created":{1},"owned_by":"vllm","root":{0},"parent":{2},)"
      R"("max_model_len":{3},"permission":[{{"id":"modelperm-0","object":"model_permission",)"
      R"("created":{1},"allow_create_engine":false,"allow_sampling":true,"allow_logprobs":true,)"
      R"("allow_search_indices":false,"allow_view":true,"allow_fine_tuning":false,)"
      R"("organization":"*","group":null,"is_blocking":false}}]}})",
      json_string(name), created, is_adapter ? json_string(model.names[0]) : "null",
      is_adapter ? "null" : std::to_string(model.max_model_len));
}

}  // namespace

HttpResponse error_response(const ApiError& error) {
  return {error.status,
          fmt::format(R"({{"error":{{"message":{},"type":{},"param":{},"code":{}}}}})",
                      json_string(error.what()), json_string(error.type),
                      error.param.empty() ? "null" : json_string(error.param), error.status)};
}

HttpResponse http_error_response(int status, const std::string& message) {
  static const std::map<int, std::string> phrases{
      {400, "Bad Request"},        {403, "Forbidden"},
      {404, "Not Found"},          {405, "Method Not Allowed"},
      {408, "Request Timeout"},    {413, "Request Entity Too Large"},
      {429, "Too Many Requests"},  {431, "Request Header Fields Too Large"},
      {503, "Service Unavailable"}};
  return error_response({status, phrases.at(status), message});
}

ApiError error_of_outcome(Outcome outcome) {
  const auto never_fits = [](const char* what) {
    return ApiError(400, "BadRequestError",
                    fmt::format("The request is too long for the replica's {}.", what), "prompt");
  };
  switch (outcome) {
    case Outcome::exceeds_max_model_len:
      return never_fits("max_model_len");
    case Outcome::exceeds_kv_cache:
      return never_fits("KV cache");
    case Outcome::exceeds_max_num_batched_tokens:
      return never_fits("max_num_batched_tokens");
    case Outcome::rejected:
      return {503, "Service Unavailable", "The router has its max_outstanding requests."};
    default:
      return {500, "InternalServerError", "The replica that had the request was lost."};
  }
}

HttpResponse models_response(std::span<const ServedModel> models, std::int64_t created) {
  std::vector<std::string> cards;
  for (const ServedModel& model : models) {
    cards.push_back(model_card(model.names[0], model, false, created));
  }
  for (const ServedModel& model : models) {
    for (std::int64_t adapter = 1; adapter <= model.listed_adapters; ++adapter) {
      cards.push_back(model_card(model.adapter_name(adapter), model, true, created));
    }
  }
  return {200, fmt::format(R"({{"object":"list","data":[{}]}})", fmt::join(cards, ","))};
}

HttpResponse tokenize_response(const Tokenized& tokenized) {
  return {200, fmt::format(R"({{"count":{},"max_model_len":{},"tokens":[{}],"token_strs":null}})",
                           tokenized.tokens.size(), tokenized.max_model_len,
                           fmt::join(tokenized.tokens, ","))};
}

FillerAnswer::FillerAnswer(const Completion& completion, const std::string& id,
                           std::int64_t created)
    : is_chat_(completion.is_chat),
      includes_usage_(completion.includes_usage),
      has_usage_in_each_chunk_(completion.has_usage_in_each_chunk),
      stream_interval_(completion.stream_interval),
      n_(completion.n) {
  const ServedModel& model = completion.model;
  opening_ = fmt::format(R"({}{{"id":{},"object":"{}","created":{},"model":{},"choices":[)",
                         completion.streams ? "data: " : "",
                         json_string((is_chat_ ? "chatcmpl-" : "cmpl-") +
                                     (completion.request_id.empty() ? id : completion.request_id)),
                         !is_chat_            ? "text_completion"
                         : completion.streams ? "chat.completion.chunk"
                                              : "chat.completion",
                         created,
                         json_string(completion.adapter > 0 ? model.adapter_name(completion.adapter)
                                                            : model.names[0]));
  for (std::size_t choice = 0; choice < completion.choices(); ++choice) {
    const Completion::Prompt& prompt = completion.prompt_of(choice);
    choices_.push_back({prompt.input_tokens, prompt.output_tokens, prompt.stops});
  }
}

bool FillerAnswer::gain(std::size_t choice, const TokenCount& count, std::int64_t interval) {
  Choice& own = choices_[choice];
  // After a retry the count starts again, and the client is sent nothing twice.
  own.gained = std::clamp<std::int64_t>(count.output_tokens, own.gained, own.output_tokens);
  own.cached_tokens = count.cached_tokens;
  return own.gained > own.written &&
         (own.written == 0 || own.gained == own.output_tokens ||
          own.gained - own.written >= std::max(interval, stream_interval_));
}

void FillerAnswer::write_chunk(std::size_t choice, std::string& out) {
  Choice& own = choices_[choice];
  if (own.written == own.gained) {
    return;
  }
  const fmt::format_int index(choice);
  const auto open_chunk = [&](std::string_view fields) {
    out.append(opening_).append(R"({"index":)").append(index.data(), index.size()).append(fields);
  };
  if (is_chat_ && own.written == 0) {
    open_chunk(
        R"(,"delta":{"role":"assistant","content":""},"logprobs":null,"finish_reason":null})");
    end_chunk(own, out);
  }
  open_chunk(is_chat_ ? R"(,"delta":{"content":")" : R"(,"text":")");
  write_filler(own.written, own.gained, out);
  own.written = own.gained;
  out += is_chat_ ? R"("},)" : R"(",)";
  out += own.written == own.output_tokens ? finish_fields(own.stops)
         : is_chat_                       ? R"("logprobs":null,"finish_reason":null})"
                    : R"("logprobs":null,"finish_reason":null,"stop_reason":null})";
  end_chunk(own, out);
}

void FillerAnswer::end_chunk(const Choice& choice, std::string& out) const {
  if (has_usage_in_each_chunk_) {
    out += R"(],"usage":{)" + usage_fields(choice.input_tokens, choice.written) + "}}\n\n";
  } else {
    out += "]}\n\n";
  }
}

void FillerAnswer::write_rest(std::string& out) {
  for (std::size_t choice = 0; choice < choices_.size(); ++choice) {
    choices_[choice].gained = choices_[choice].output_tokens;
    write_chunk(choice, out);
  }
  if (includes_usage_) {
    out += opening_ + "]," + total_usage() + "}\n\n";
  }
  out += end_of_events;
}

void FillerAnswer::write_failure(const ApiError& error, std::string& out) {
  out += "data: " + error_response(error).body + "\n\n";
  out += end_of_events;
}

std::string FillerAnswer::total_usage() const {
  Choice sum;
  for (std::size_t choice = 0; choice < choices_.size(); ++choice) {
    sum.output_tokens += choices_[choice].output_tokens;
    if (choice % n_ == 0) {
      sum.input_tokens += choices_[choice].input_tokens;
      sum.cached_tokens += choices_[choice].cached_tokens;
    }
  }
  return fmt::format(R"("usage":{{{},"prompt_tokens_details":{{"cached_tokens":{}}}}})",
                     usage_fields(sum.input_tokens, sum.output_tokens), sum.cached_tokens);
}

HttpResponse FillerAnswer::whole() const {
  std::string body = opening_;
  for (std::size_t choice = 0; choice < choices_.size(); ++choice) {
    body += fmt::format(R"({}{{"index":{},{})", choice > 0 ? "," : "", choice,
                        is_chat_ ? R"("message":{"role":"assistant","content":")" : R"("text":")");
    write_filler(0, choices_[choice].output_tokens, body);
    body += is_chat_ ? R"(","refusal":null,"reasoning":null},)" : R"(",)";
    body += finish_fields(choices_[choice].stops);
  }
  return {200, std::move(body) + R"(],"service_tier":null,"system_fingerprint":null,)" +
                   total_usage() + "}"};
}

}  // namespace orrery
