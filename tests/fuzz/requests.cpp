#include <nlohmann/json.hpp>

#include <sstream>
#include <stdexcept>

#include "jobs/serve/access.hpp"
#include "jobs/serve/openai_response.hpp"
#include "tests/fuzz/targets.hpp"

namespace orrery::test {
namespace {

void require_json(const std::string& text) {
  if (!nlohmann::json::accept(text)) {
    throw std::logic_error("the response is not JSON: " + text);
  }
}

HttpRequest request_in_lines(const std::string& bytes) {
  std::istringstream lines(bytes);
  HttpRequest request{.method = "POST"};
  std::getline(lines, request.path);
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    const std::size_t colon = std::min(line.find(": "), line.size());
    request.headers.emplace_back(line.substr(0, colon),
                                 line.substr(std::min(colon + 2, line.size())));
  }
  request.headers.emplace_back("content-type", "application/json");
  request.body.assign(std::istreambuf_iterator<char>(lines), {});
  return request;
}

void check_answer_to(const Completion& completion) {
  for (const Completion::Prompt& prompt : completion.prompts) {
    if (prompt.input_tokens < 1 || prompt.output_tokens < 1 ||
        prompt.input_tokens + prompt.output_tokens > completion.model.max_model_len ||
        std::ssize(prompt.hash_ids) != (prompt.input_tokens + 15) / 16) {
      throw std::logic_error("no engine could serve the request");
    }
  }
  FillerAnswer answer(completion, "1", 1);
  if (!completion.streams) {
    return require_json(answer.whole().body);
  }
  std::string events;
  answer.gain(0, {0, 1}, 1);
  answer.write_chunk(0, events);
  answer.write_rest(events);
  std::istringstream lines(events);
  for (std::string line; std::getline(lines, line) && line != "data: [DONE]";) {
    require_json(line.empty() ? "0" : line.substr(std::string_view("data: ").size()));
  }
}

}  // namespace

bool accepts_request(const std::string& bytes) {
  static const std::vector<ServedModel> models{{{"small"}, 0, 1000, 200, 2, 9},
                                               {{"a\"b"}, 1, 50, 40}};
  const RequestReader reader{{}, BlockHasher({})};
  const HttpRequest request = request_in_lines(bytes);
  refusal_of_access(request, "key");
  if (refusal_of_access(request, "")) {
    return false;
  }
  try {
    if (request.path == "/tokenize") {
      require_json(tokenize_response(reader.tokenize(request, models)).body);
    } else {
      check_answer_to(reader.completion(request, request.path != "/v1/completions", models));
    }
    return true;
  } catch (const ApiError& error) {
    require_json(error_response(error).body);
    return false;
  }
}

}  // namespace orrery::test
