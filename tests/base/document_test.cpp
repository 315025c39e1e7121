#include "base/document.hpp"

#include <doctest/doctest.h>

#include <array>

#include "base/fields.hpp"
#include "base/json.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

std::string parse_refusal(const std::string& text) {
  return refusal_of([&] { parse_document(text, "f.yaml"); });
}

constexpr std::array<Key, 5> sample_keys{{
    {.name = "max_seqs", .type = Key::Type::integer, .min = 1, .max = 100},
    {.name = "rate", .type = Key::Type::positive},
    {.name = "delay", .type = Key::Type::duration},
    {.name = "policy", .type = Key::Type::text, .choices = "first last"},
    {.name = "name", .type = Key::Type::text, .help = "a name", .required = true},
}};

TEST_CASE("a document keeps its order, lines and quoting through YAML and the wire") {
  const Node node = parse_document("b: 1\na:\n  - '2'\n  - {c: true, d: }\n", "f.yaml");
  const std::string json =
      "{\n  \"b\": 1,\n  \"a\": [\n    \"2\",\n    {\n      \"c\": true,\n      \"d\": null\n"
      "    }\n  ]\n}\n";
  CHECK(to_json(node) == json);
  CHECK(to_json(parse_document(to_yaml(node), "again")) == json);
  const Frame frame = encode<wire::Node>([&](auto out) { to_wire(node, out); });
  const Node received = from_wire(Decoded<wire::Node>(frame).root());
  CHECK(to_json(received) == json);
  CHECK(received.at("a").where() == Location{"f.yaml", 2});
}

TEST_CASE("a byte-order mark, CRLF, merge keys and tab-indented JSON are read") {
  CHECK(parse_document("\xEF\xBB\xBF"
                       "a: x\r\nb: y\r\n",
                       "f")
            .at("a")
            .text() == "x");
  CHECK(parse_document("{\n\t\"a\":\t1\n}", "f").at("a").text() == "1");
  const Node merged = parse_document("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", "f").at("b");
  CHECK(merged.at("x").text() == "1");
  CHECK(merged.at("y").text() == "3");
}

TEST_CASE("an ambiguous or oversized document is refused with its line") {
  CHECK_CONTAINS(parse_refusal("a: 1\na: 2"), "f.yaml:2: 'a' is given twice");
  CHECK_CONTAINS(parse_refusal("a: 1\n---\nb: 2"), "f.yaml:3: a second document");
  CHECK_CONTAINS(parse_refusal("a: [1"), "not valid YAML");
  CHECK_CONTAINS(parse_refusal("{a: 1},"), "not valid YAML");
  CHECK_CONTAINS(parse_refusal("a: &a [*a]"), "contains it");
  CHECK(parse_refusal(std::string(64, '[') + std::string(64, ']')).empty());
  CHECK_CONTAINS(parse_refusal(std::string(65, '[') + std::string(65, ']')), "more than 64 deep");
  std::string bomb = "k0: &k0 [x, x, x, x]\n";
  for (int level = 1; level < 30; ++level) {
    const std::string below = "*k" + std::to_string(level - 1) + ", ";
    const std::string name = "k" + std::to_string(level);
    bomb.append(name).append(": &").append(name).append(" [").append(below).append(below);
    bomb.append("x]\n");
  }
  CHECK_CONTAINS(parse_refusal(bomb), "once its aliases are expanded");
  CHECK_CONTAINS(refusal_of([] { read_document("/dev/zero"); }), "larger than 16 MiB");
  CHECK_CONTAINS(refusal_of([] { read_document("/"); }), "Is a directory");
}

TEST_CASE("a syntax error shows its line, and names the usual causes") {
  CHECK_CONTAINS(parse_refusal("```yaml\na: 1\n```\n"), "Markdown");
  CHECK_CONTAINS(parse_refusal("{\n  // a note\n  \"a\": 1\n}"), "begin comments with #, not //");
  CHECK_CONTAINS(parse_refusal("a:\n\tb: 1\n"), "b: 1'. Indent with spaces, not tabs");
  CHECK_CONTAINS(parse_refusal("{\n\t\"a\": 1\n\t\"b\": 2\n}"), "Check the quotes, commas");
  Problems problems;
  const Fields fields(parse_document("{name: a, rate:1}", "f"), sample_keys, "", problems);
  CHECK(problems.at(0).remedy == "Put a space after the colon.");
}

TEST_CASE("brackets in quotes and comments do not count as nesting") {
  const std::string brackets(5000, '[');
  CHECK(parse_document("a: '" + brackets + "'\nb: 1", "f").at("a").text() == brackets);
  CHECK(parse_document("{a: 1, # " + brackets + "\n b: 2}", "f").at("b").text() == "2");
  CHECK_CONTAINS(parse_refusal("a: " + std::string(250'001, '[')), "250000 opening brackets");
}

TEST_CASE("scalars are read as people type them") {
  CHECK(as_integer("1e6") == 1'000'000);
  CHECK(as_integer("2_048") == 2048);
  CHECK_FALSE(as_integer("1,000"));
  CHECK_FALSE(as_integer("1.5"));
  CHECK_FALSE(as_integer("99999999999999999999"));
  CHECK_FALSE(as_number("nan"));
  CHECK(as_boolean("No") == false);
  CHECK(as_duration_ns("1.5 ms") == 1'500'000);
  CHECK(as_duration_ns("10min") == 600e9);
  CHECK_FALSE(as_duration_ns("500"));
  CHECK(duration_text(1'500'000) == "1500us");
}

TEST_CASE("a name that the word begins is suggested before a distant one, but after a typo") {
  CHECK(suggest("rep", {"rate", "step", "replicas"}) == "Did you mean 'replicas'?");
  CHECK(suggest("max_num", {"max_sum", "max_num_seqs"}) == "Did you mean 'max_sum'?");
  CHECK(suggest("rat", {"rationale", "rate"}) == "Did you mean 'rate'?");
}

TEST_CASE("every problem of a map is reported at once") {
  Problems problems;
  const Fields fields(
      parse_document("max-seqs: 101\nrate: 0\ndelay: 5\npolicy: frist\nratee: 1", "f"), sample_keys,
      "top", problems);
  REQUIRE(problems.size() == 6);
  CHECK(describe(problems[0]) ==
        "f:1: top.max_seqs cannot be '101'\n  Write a whole number of at least 1 and at most 100.");
  CHECK(problems[1].remedy == "Write a number above 0.");
  CHECK_CONTAINS(problems[2].remedy, "with a unit");
  CHECK(problems[3].remedy == "Did you mean 'first'?");
  CHECK(describe(problems[4]) == "f:5: unknown key 'top.ratee'\n  Did you mean 'rate'?");
  CHECK(problems[5].cause == "top.name is missing");
  CHECK(fields.has("rate"));
  CHECK_FALSE(fields.number("rate"));
}

TEST_CASE("bare CRs end lines, and a no-break space or an empty file is named") {
  CHECK(parse_document("a: 1\rb:\r  c: 2\r", "f").at("b").at("c").where().line == 3);
  for (const char* line :
       {"b:\u00a02\nc: 3", "b\u00a0: 2", "b:\u00a02", "b: {c:\u00a02}", "b: \u00a02"}) {
    CHECK_CONTAINS(parse_refusal(std::string("a: 1\n") + line),
                   ":2: there is a non-breaking space");
  }
  CHECK(parse_refusal("a: 80\u00a0GB\nb: 'c:\u00a0d'").empty());
  const ScratchFolder folder;
  for (const char* text : {"", "\n# to do\n"}) {
    CHECK_CONTAINS(refusal_of([&] { read_document(folder.write("f.yaml", text)); }),
                   "f.yaml: the file is empty");
  }
}

}  // namespace
}  // namespace orrery::test
