#include "base/json_reader.hpp"

#include <doctest/doctest.h>

#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

/// Leaves out what is under `skipped`.
std::vector<Node> json_values_in(const std::string& text) {
  std::vector<Node> values;
  JsonReader{.keeps = [](const std::string& key) { return key != "skipped"; },
             .on_value = [&](const Node& value) { values.push_back(value); }}
      .parse(text, "f.json");
  return values;
}

std::string json_refusal(const std::string& text) {
  return refusal_of([&] { json_values_in(text); });
}

TEST_CASE("JSON values in a row are each read, with their lines") {
  const auto values =
      json_values_in("\xEF\xBB\xBF{\"a\": 1, \"a\": 0.1}{}\r\n\n[\"2\",\n true, null]\n");
  REQUIRE(values.size() == 3);
  CHECK(values[0].children().size() == 1);
  CHECK(as_number(values[0].at("a")) == 0.1);
  CHECK(values[1].is_map());
  CHECK(values[2].where() == Location{"f.json", 3});
  CHECK(values[2].children().at(0).kind() == Node::Kind::text);
  CHECK(as_boolean(values[2].children().at(1)) == true);
  CHECK(values[2].children().at(2).is_null());
}

TEST_CASE("only keys of the outermost objects are skipped") {
  const Node object =
      json_values_in(R"([{"skipped": [{"a": [1.5]}], "b": {"skipped": 2}}])")[0].children().at(0);
  CHECK(object.children().size() == 1);
  CHECK(object.at("b").at("skipped").text() == "2");
}

TEST_CASE("Python's Infinity and NaN are numbers, but not in a name") {
  const Node object =
      json_values_in(R"({"rate": Infinity, "model": "Infinity-NaN-7B", "tpot": NaN })")[0];
  CHECK(as_number(object.at("rate")) == 1e308);
  CHECK(as_number(object.at("tpot")) == 0.0);
  CHECK(object.at("model").text() == "Infinity-NaN-7B");
}

TEST_CASE("JSON that is malformed or too deep is refused with its cause") {
  CHECK_CONTAINS(json_refusal("{}\n{\"a\": 1"), "f.json:2: the JSON is cut short");
  CHECK_CONTAINS(json_refusal("{}\n{,}"), "f.json:2: not valid JSON at byte 5");
  CHECK_CONTAINS(json_refusal("[1e999]"), "a number is too large");
  CHECK(json_refusal(std::string(64, '[') + std::string(64, ']')).empty());
  CHECK_CONTAINS(json_refusal("{\"skipped\":" + std::string(64, '[')), "more than 64 deep");
}

}  // namespace
}  // namespace orrery::test
