#include "jobs/serve/openai_request.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "lp/traffic/formats/recorded_trace.hpp"

namespace orrery {
namespace {

using JsonValue = simdjson::dom::element;

constexpr std::int64_t default_completion_tokens = 16;
constexpr std::size_t longest_request_id = 128;
/// A tokenizer is not given text that could fit only if its tokens were longer than this.
constexpr std::size_t most_bytes_per_token = 32;

/// As vLLM answers a body that does not fit the schema.
ApiError malformed_field(std::string_view key, std::string_view expected) {
  return {400, "Bad Request", fmt::format("`{}` must be {}.", key, expected),
          fmt::format("body.{}", key)};
}

/// As vLLM answers a value that it cannot serve.
ApiError invalid_field(std::string_view key, const std::string& message) {
  return {400, "BadRequestError", message, std::string(key)};
}

std::optional<std::int64_t> integer_in_text(std::string_view text) {
  std::int64_t value = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  return read.ec == std::errc() && read.ptr == text.data() + text.size() ? std::optional(value)
                                                                         : std::nullopt;
}

/// The fields of a JSON object. Null counts as absent, and unknown fields are passed over.
class ApiFields {
 public:
  ApiFields(JsonValue value, std::string_view name) {
    if (value.get(object_) != simdjson::SUCCESS) {
      throw malformed_field(name, "an object");
    }
  }

  std::optional<JsonValue> find(std::string_view key) const {
    JsonValue value;
    return object_[key].get(value) == simdjson::SUCCESS && !value.is_null() ? std::optional(value)
                                                                            : std::nullopt;
  }

  template <class Value>
  std::optional<Value> get(std::string_view key, std::string_view expected) const {
    const std::optional<JsonValue> found = find(key);
    Value value{};
    if (found && found->get(value) != simdjson::SUCCESS) {
      throw malformed_field(key, expected);
    }
    return found ? std::optional(value) : std::nullopt;
  }

  bool flag(std::string_view key, bool otherwise = false) const {
    return get<bool>(key, "true or false").value_or(otherwise);
  }
  std::string_view text(std::string_view key) const {
    return get<std::string_view>(key, "a string").value_or("");
  }

  std::optional<std::int64_t> integer(std::string_view key, std::int64_t min,
                                      std::int64_t max = std::int64_t{1} << 53) const {
    const std::optional<double> value = get<double>(key, "an integer");
    if (value && *value != std::floor(*value)) {
      throw malformed_field(key, "an integer");
    }
    if (value && (*value < static_cast<double>(min) || *value > static_cast<double>(max))) {
      throw invalid_field(key, fmt::format("{} must be at {} {}, got {}.", key,
                                           *value < static_cast<double>(min) ? "least" : "most",
                                           *value < static_cast<double>(min) ? min : max, *value));
    }
    return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
  }

 private:
  simdjson::dom::object object_;
};

JsonValue parse_api_body(const HttpRequest& request, simdjson::dom::parser& parser) {
  // A web page can send other types to any address, without the server's leave.
  const std::string_view type = request.header("content-type").value_or("");
  if (!boost::iequals(type.substr(0, type.find_first_of("; ")), "application/json")) {
    throw ApiError(400, "Bad Request", "The Content-Type must be application/json.");
  }
  // A body may come from a file, and vLLM takes one with a byte-order mark.
  constexpr std::string_view mark = "\ufeff";
  const std::size_t start = request.body.starts_with(mark) ? mark.size() : 0;
  JsonValue body;
  if (parser.parse(request.body.data() + start, request.body.size() - start).get(body) !=
          simdjson::SUCCESS ||
      !body.is_object()) {
    throw ApiError(400, "Bad Request", "The body is not a valid JSON object.", "body");
  }
  return body;
}

std::pair<const ServedModel*, std::uint16_t> model_and_adapter(
    std::string_view name, std::span<const ServedModel> models) {
  std::vector<std::string> known;
  for (const ServedModel& model : models) {
    if (name.empty() || std::ranges::count(model.names, name) > 0) {
      return {&model, 0};
    }
    known.insert(known.end(), model.names.begin(), model.names.end());
  }
  const std::int64_t adapter = integer_in_text(name.substr(name.rfind('-') + 1)).value_or(0);
  for (const ServedModel& model : models) {
    if (adapter > 0 && adapter <= model.adapters && name == model.adapter_name(adapter)) {
      return {&model, static_cast<std::uint16_t>(adapter)};
    }
  }
  throw ApiError(404, "NotFoundError",
                 fmt::format("The model `{:.200}` does not exist. Valid aliases: {}.", name,
                             fmt::join(known, ", ")),
                 "model");
}

/// Turns a prompt or the messages of a chat into tokens.
class PromptBuilder {
 public:
  /// It may stop counting beyond `most_tokens`.
  PromptBuilder(const Tokenizer& tokenizer, const ServedModel& model, std::int64_t most_tokens)
      : tokenizer_(tokenizer), vocab_size_(model.vocab_size), most_tokens_(most_tokens) {}

  TokenIds of_prompt(JsonValue prompt, bool adds_special_tokens) {
    if (std::string_view text; prompt.get(text) == simdjson::SUCCESS) {
      add_text(text, adds_special_tokens);
    } else {
      add_ids(prompt);
    }
    return std::exchange(tokens_, {});
  }

  /// In the manner of ChatML, whatever the model's own template.
  TokenIds of_chat(const ApiFields& body) {
    add_json(body.find("tools"));
    const auto messages = body.get<simdjson::dom::array>("messages", "a list");
    if (!messages || messages->size() == 0) {
      throw malformed_field("messages", "a list of at least one message");
    }
    for (const JsonValue item : *messages) {
      const ApiFields message(item, "messages");
      if (message.text("role").empty()) {
        throw malformed_field("messages", "a list of objects that have a role");
      }
      open_message(message.text("role"));
      add_content(message.find("content"));
      add_json(message.find("tool_calls"));
      add_marker("<end>");
    }
    if (body.flag("add_generation_prompt", true)) {
      open_message("assistant");
    }
    return std::exchange(tokens_, {});
  }

 private:
  void add_text(std::string_view text, bool adds_special_tokens = false) {
    const auto most = static_cast<std::size_t>(most_tokens_);
    if (!tokenizer_ || tokens_.size() > most || text.size() > most * most_bytes_per_token) {
      return estimate_tokens(text, vocab_size_, most, tokens_);
    }
    const TokenIds more = tokenizer_(text, adds_special_tokens);
    tokens_.insert(tokens_.end(), more.begin(), more.end());
  }

  void add_ids(JsonValue prompt) {
    const auto refuse = [] {
      return malformed_field("prompt", "a string, a list of token ids, or a list of those");
    };
    simdjson::dom::array ids;
    if (prompt.get(ids) != simdjson::SUCCESS) {
      throw refuse();
    }
    for (const JsonValue item : ids) {
      std::uint64_t id = 0;
      if (item.get(id) != simdjson::SUCCESS) {
        throw refuse();
      }
      if (id >= static_cast<std::uint64_t>(vocab_size_)) {
        throw invalid_field("prompt", fmt::format("Token id {} is out of vocabulary", id));
      }
      tokens_.push_back(static_cast<std::uint32_t>(id));
    }
  }

  void add_content(const std::optional<JsonValue>& content) {
    simdjson::dom::array parts;
    if (std::string_view text; !content || content->get(text) == simdjson::SUCCESS) {
      return add_text(text);
    }
    if (content->get(parts) != simdjson::SUCCESS) {
      throw malformed_field("content", "a string or a list of parts");
    }
    for (const JsonValue item : parts) {
      const ApiFields part(item, "content");
      if (!part.find("text")) {
        throw invalid_field("messages", "Only text is simulated, and a part has none.");
      }
      add_text(part.text("text"));
    }
  }

  void add_json(const std::optional<JsonValue>& value) {
    if (value) {
      add_text(simdjson::minify(*value));
    }
  }

  void add_marker(std::string_view name) {
    tokens_.push_back(
        static_cast<std::uint32_t>(std::hash<std::string_view>()(name) % vocab_size_));
  }

  void open_message(std::string_view role) {
    add_marker("<start>");
    add_marker(role);
    add_marker("<text>");
  }

  const Tokenizer& tokenizer_;
  std::int64_t vocab_size_;
  std::int64_t most_tokens_;
  TokenIds tokens_;
};

std::vector<JsonValue> prompts_of_body(const ApiFields& body) {
  const std::optional<JsonValue> prompt = body.find("prompt");
  if (!prompt) {
    throw ApiError(400, "Bad Request", "A prompt must be provided.", "prompt");
  }
  simdjson::dom::array items;
  if (prompt->get(items) != simdjson::SUCCESS || items.size() == 0 || items.at(0).is_number()) {
    return {*prompt};
  }
  if (items.size() > most_choices) {
    throw invalid_field("prompt", fmt::format("There may be at most {} prompts.", most_choices));
  }
  return {items.begin(), items.end()};
}

/// The filler is the same whatever these say, but a client should learn of a bad one.
void check_sampling_fields(const ApiFields& body) {
  struct Range {
    std::string_view key;
    double min;
    double max;
  };
  for (const Range& range : {Range{"temperature", 0, 2}, Range{"top_p", 0, 1}, Range{"min_p", 0, 1},
                             Range{"presence_penalty", -2, 2}, Range{"frequency_penalty", -2, 2}}) {
    const std::optional<double> value = body.get<double>(range.key, "a number");
    if (value && (*value < range.min || *value > range.max)) {
      throw invalid_field(range.key, fmt::format("{} must be in [{}, {}], got {}.", range.key,
                                                 range.min, range.max, *value));
    }
  }
}

void read_stream_fields(const ApiFields& body, Completion& completion) {
  completion.streams = body.flag("stream");
  completion.stream_interval = body.integer("stream_interval", 1).value_or(1);
  if (const std::optional<JsonValue> value = body.find("stream_options")) {
    const ApiFields options(*value, "stream_options");
    if (!completion.streams && value->get_object().size() > 0) {
      throw ApiError(400, "Bad Request", "stream_options needs stream to be true.",
                     "stream_options");
    }
    completion.includes_usage = options.flag("include_usage");
    completion.has_usage_in_each_chunk =
        completion.includes_usage && options.flag("continuous_usage_stats");
  }
}

std::int32_t priority_of_request(const HttpRequest& request, const ApiFields& body) {
  using Limits = std::numeric_limits<std::int32_t>;
  const std::int64_t priority =
      integer_in_text(request.header("x-vllm-priority").value_or(""))
          .value_or(body.integer("priority", Limits::min(), Limits::max()).value_or(0));
  if (priority < Limits::min() || priority > Limits::max()) {
    throw invalid_field("priority", "X-Vllm-Priority must fit in 32 bits.");
  }
  // A trace cannot have the very least.
  return static_cast<std::int32_t>(std::max<std::int64_t>(priority, -Limits::max()));
}

/// What a request says of the lengths of its prompts and answers.
class LengthRules {
 public:
  LengthRules(const ApiFields& body, bool is_chat, std::int64_t max_model_len)
      : max_model_len_(max_model_len),
        truncated_tokens_(body.integer("truncate_prompt_tokens", -1, max_model_len)),
        keeps_start_(body.text("truncation_side") == "right"),
        ignores_eos_(body.flag("ignore_eos")) {
    const char* const key =
        is_chat && body.find("max_completion_tokens") ? "max_completion_tokens" : "max_tokens";
    max_tokens_ = body.integer(key, 1);
    if (max_tokens_ > max_model_len) {
      throw invalid_field(key, fmt::format("{}={} is over this model's maximum context length, "
                                           "max_model_len={}.",
                                           key, *max_tokens_, max_model_len));
    }
    if (!is_chat && !max_tokens_) {
      max_tokens_ = default_completion_tokens;
    }
    min_tokens_ = body.integer("min_tokens", 0, max_tokens_.value_or(max_model_len)).value_or(0);
  }

  std::int64_t most_tokens_to_count() const {
    return truncated_tokens_ ? most_request_tokens : std::min(most_request_tokens, max_model_len_);
  }

  /// Throws unless what is left leaves room for an answer.
  std::span<const std::uint32_t> truncated(std::span<const std::uint32_t> tokens) const {
    if (truncated_tokens_) {
      const std::int64_t kept =
          std::min({std::ssize(tokens), max_model_len_ - 1,
                    *truncated_tokens_ < 0 ? max_model_len_ : *truncated_tokens_});
      tokens = keeps_start_ ? tokens.first(kept) : tokens.last(kept);
    }
    if (tokens.empty()) {
      throw invalid_field("prompt", "The prompt cannot be empty.");
    }
    if (std::ssize(tokens) >= max_model_len_) {
      throw invalid_field(
          "input_tokens",
          fmt::format("This model's maximum context length is {} tokens. The prompt "
                      "has at least {}, which leaves none for an answer.",
                      max_model_len_, tokens.size()));
    }
    return tokens;
  }

  /// As in vLLM, an answer that would pass the end of the context is cut there.
  Completion::Prompt lengths_for(std::int64_t input_tokens) const {
    const std::int64_t room = max_model_len_ - input_tokens;
    const std::int64_t natural = std::max(natural_answer_tokens, min_tokens_);
    const bool stops = !max_tokens_ && !ignores_eos_ && natural < room;
    return {input_tokens, stops ? natural : std::min(room, max_tokens_.value_or(room)), {}, stops};
  }

 private:
  std::int64_t max_model_len_;
  std::optional<std::int64_t> truncated_tokens_;
  bool keeps_start_;
  bool ignores_eos_;
  std::optional<std::int64_t> max_tokens_;
  std::int64_t min_tokens_ = 0;
};

ApiError too_many_tokens() {
  return invalid_field("prompt", fmt::format("A request may have at most {} tokens in all its "
                                             "prompts and answers.",
                                             most_request_tokens));
}

}  // namespace

Completion RequestReader::completion(const HttpRequest& request, bool is_chat,
                                     std::span<const ServedModel> models) const {
  simdjson::dom::parser parser;
  const ApiFields body(parse_api_body(request, parser), "body");
  const auto served = model_and_adapter(body.text("model"), models);
  const std::string_view id = request.header("x-request-id").value_or(body.text("request_id"));
  Completion read{.is_chat = is_chat,
                  .request_id = std::string(id.substr(0, longest_request_id)),
                  .model = *served.first,
                  .adapter = served.second,
                  .priority = priority_of_request(request, body)};
  check_sampling_fields(body);
  read_stream_fields(body, read);
  if (const std::string_view session =
          request.header("x-session-id").value_or(body.text("session_id"));
      !session.empty()) {
    read.session = static_cast<std::uint32_t>(hasher.hash(TokenIds{0}, 1, session)[0] | 1);
  }

  const std::vector<JsonValue> prompts =
      is_chat ? std::vector<JsonValue>(1) : prompts_of_body(body);
  const std::int64_t n = body.integer("n", 1, most_choices / std::ssize(prompts)).value_or(1);
  read.n = static_cast<std::size_t>(n);
  const LengthRules rules(body, is_chat, read.model.max_model_len);
  PromptBuilder builder(tokenizer, read.model, rules.most_tokens_to_count());
  // Once, or a long body with many prompts would take the product of the two.
  const bool adds_special_tokens = !is_chat && body.flag("add_special_tokens", true);
  const std::string salt = std::to_string(hasher.hash(TokenIds{0}, 1, body.text("cache_salt"))[0]);
  std::int64_t all_tokens = 0;
  for (const JsonValue given : prompts) {
    const TokenIds whole =
        is_chat ? builder.of_chat(body) : builder.of_prompt(given, adds_special_tokens);
    const std::span<const std::uint32_t> tokens = rules.truncated(whole);
    Completion::Prompt& prompt = read.prompts.emplace_back(rules.lengths_for(std::ssize(tokens)));
    all_tokens += n * (std::ssize(whole) + prompt.output_tokens);
    if (all_tokens > most_request_tokens) {
      throw too_many_tokens();
    }
    prompt.hash_ids = hasher.hash(tokens, recorded_block_tokens, salt);
  }
  return read;
}

Tokenized RequestReader::tokenize(const HttpRequest& request,
                                  std::span<const ServedModel> models) const {
  simdjson::dom::parser parser;
  const ApiFields body(parse_api_body(request, parser), "body");
  const ServedModel& model = *model_and_adapter(body.text("model"), models).first;
  PromptBuilder builder(tokenizer, model, most_request_tokens);
  const std::optional<JsonValue> prompt = body.find("prompt");
  if (!body.find("messages") && !(prompt && prompt->is_string())) {
    throw malformed_field("prompt", "a string");
  }
  TokenIds tokens = body.find("messages")
                        ? builder.of_chat(body)
                        : builder.of_prompt(*prompt, body.flag("add_special_tokens", true));
  if (std::ssize(tokens) > most_request_tokens) {
    throw too_many_tokens();
  }
  return {std::move(tokens), model.max_model_len};
}

}  // namespace orrery
