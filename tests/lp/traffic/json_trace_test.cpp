#include <doctest/doctest.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "lp/traffic/formats/hash_ids.hpp"
#include "lp/traffic/open_traffic.hpp"
#include "tests/lp/traffic/traffic_of.hpp"

namespace orrery {
namespace {

using Ids = std::vector<std::uint64_t>;
using Table = std::vector<std::vector<std::int64_t>>;

/// The tokens that two contents have in common, by the definition of a stretch.
std::int64_t tokens_in_common(const Content& a, const Content& b) {
  const auto key_at = [](const Content& content, std::int64_t token) {
    const auto found = std::ranges::upper_bound(content, token, {}, &Stretch::end_token);
    return found == content.end() ? 0 : found->key;
  };
  std::int64_t common = 0;
  for (std::int64_t token = 0; key_at(a, token) != 0; ++token) {
    common += key_at(a, token) == key_at(b, token) ? 1 : 0;
  }
  return common;
}

/// Each demand's time in nanoseconds, its lengths and the ends of its stretches.
Table table_of(const std::string& text, const std::string& keys = "") {
  const test::ScratchFolder folder;
  folder.write("t.jsonl", text);
  const auto workload =
      open_workload(test::traffic_of("trace: t.jsonl\n" + keys, folder.path()), Random(0, ""));
  Table table;
  while (const auto demand = workload->next()) {
    table.push_back({demand->at.ns(), demand->input_tokens, demand->output_tokens});
    for (const Stretch& stretch : demand->content) {
      table.back().push_back(stretch.end_token);
    }
  }
  return table;
}

std::string json_refusal(const std::string& text, const std::string& keys = "") {
  return test::refusal_of([&] { table_of(text, keys); });
}

std::string gzipped(const std::string& text) {
  const test::ScratchFolder folder;
  gzFile file = gzopen(folder.path("t").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return folder.read("t");
}

const std::string row_1 =
    R"({"timestamp": 20, "input_length": 1100, "output_length": 5, "hash_ids": [0, 1, 2]})";
const std::string row_2 =
    R"({"timestamp": 22.5, "input_length": 1100, "output_length": 7, "hash_ids": [0, 9]})";
const std::string two_rows = row_1 + "\n" + row_2 + "\n";
const Table two_demands{{0, 1100, 5, 1100}, {2'500'000, 1100, 7, 512, 1024}};

TEST_CASE("stretches share what the lists of hash ids share") {
  Random random(3, "ids");
  std::vector<std::pair<Ids, std::int64_t>> prompts;
  for (int i = 0; i < 80; ++i) {
    // So few ids that lists often agree, and also meet again after they have parted.
    Ids ids(1 + random() % 6);
    for (std::size_t block = 0; block < ids.size(); ++block) {
      ids[block] = random() % 4 == 0 ? random() % 3 : block;
    }
    prompts.emplace_back(ids, 3 * ids.size() - random() % 3);
  }
  for (const auto& [a, a_tokens] : prompts) {
    const Content content = content_of_blocks(a, 3, a_tokens, 0);
    CHECK(tokens_in_common(content, content_of_blocks(a, 3, a_tokens, 1)) == 0);
    for (const auto& [b, b_tokens] : prompts) {
      const std::int64_t blocks = std::ranges::mismatch(a, b).in1 - a.begin();
      REQUIRE(tokens_in_common(content, content_of_blocks(b, 3, b_tokens, 0)) ==
              std::min({3 * blocks, a_tokens, b_tokens}));
    }
  }
}

TEST_CASE("a Mooncake trace gives the same demands however it was saved") {
  const std::string pretty = R"({
  "note": "a \" and a }", "requests": 1,
  "hash_ids": [
    0, 1.0, 2
  ], "timestamp": 2e1, "input_length": 1100.0, "output_length": 5
}
)";
  const std::vector<std::string> texts{two_rows,
                                       "\xEF\xBB\xBF\r\n" + row_1 + "\r\n \r\n" + row_2,
                                       row_2 + "\n" + row_1,
                                       pretty + row_2,
                                       "[" + row_1 + ", " + row_2 + "]",
                                       "[\n" + pretty + ",\n" + row_2 + "\n]\n",
                                       R"({"requests": [)" + row_1 + ", " + row_2 + "]}",
                                       gzipped(two_rows),
                                       gzipped(row_1 + "\n") + gzipped(row_2)};
  for (const std::string& text : texts) {
    CHECK(table_of(text) == two_demands);
  }
  CHECK(table_of(two_rows, "hash_block_size: 500")[1] == Table{{2'500'000, 1100, 7, 500, 1000}}[0]);
  CHECK(table_of(R"({"timestamp": 1, "input_length": 9, "output_length": 2})") == Table{{0, 9, 2}});
}

TEST_CASE("a gzipped CSV trace is read, unless it is cut short") {
  const std::string packed = gzipped("arrived_at,num_prefill_tokens,num_decode_tokens\n1,2,3\n");
  CHECK(table_of(packed) == Table{{0, 2, 3}});
  for (std::size_t size = 2; size < packed.size(); ++size) {
    CHECK_CONTAINS(json_refusal(packed.substr(0, size)), "truncated");
  }
  CHECK_CONTAINS(json_refusal(packed, "hash_block_size: 4"), "has no hash ids");
}

TEST_CASE("a faulty JSON trace is refused with its line") {
  const auto third = [](const std::string& keys) { return two_rows + "{" + keys + "}"; };
  const std::string lengths = R"("input_length": 9, "output_length": 2)";
  const auto chat = [&](int id, int parent, int time) {
    return fmt::format(R"({{"chat_id": {}, "parent_chat_id": {}, "timestamp": {}, {}}})"
                       "\n",
                       id, parent, time, lengths);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {third(lengths), ":3: timestamp is missing"},
      {third(R"("timestamp": "1", )" + lengths), ":3: timestamp cannot be"},
      {third(R"("timestamp": 1, "timestamp": 2, )" + lengths), ":3: timestamp is given twice"},
      {third(R"("timestamp": 1, "input_length": 1.5)"), ":3: input_length cannot be '1.5'"},
      {third(R"("timestamp": 1, "hash_ids": [1, 2], )" + lengths), "traffic.hash_block_size"},
      {third(R"("timestamp": 1, "hash_ids": ["a"], )" + lengths), ":3: hash_ids cannot be"},
      {two_rows + row_1.substr(0, 30), ":3: the JSON that begins here is not closed"},
      {row_1 + ",\n" + row_2, ":1: the JSON that begins here is not valid"},
      {"// exported\n" + two_rows, ":1: '// exported' is not JSON"},
      {"```jsonl\n" + two_rows, ":1: '```jsonl' is not JSON"},
      {"[" + row_1 + ", 5]", "'5' is not an object"},
      {"[" + row_1 + ",\n{\"timestamp\": 1}]", "[1].input_length is missing"},
      {"[" + row_1 + ",\n" + row_2, ":1: the JSON that begins here is not closed"},
      {"[]", "the file is empty"},
      {"{\n" + row_1.substr(1) + "\n\n{\n" + lengths + "}", ":4: timestamp is missing"},
      {"{\n" + row_1.substr(1) + "\n" + row_1.substr(0, 30),
       ":3: the JSON that begins here is not closed"},
      {R"({"a": 1})", "no known trace"},
      {two_rows + chat(1, -1, 0), ":3: the object has the keys of another format"},
      {chat(1, -1, 0) + chat(1, -1, 1), ":2: chat_id 1 is also on line 1"},
      {chat(1, -1, 5) + chat(2, 1, 4), ":2: the row does not come after its parent, on line 1"},
      {chat(1, 1, 5), ":1: the row does not come after its parent"},
      {R"({"block_size": 4, "requests": []})", "no requests"},
      {R"({"block_size": 4, "requests": [{"type": "Subagent", "requests": [{"in": 1}]}]})",
       ":1: requests[0].requests[0].out is missing"},
  };
  for (const auto& [text, message] : cases) {
    CHECK_CONTAINS(json_refusal(text), message);
  }
  CHECK_CONTAINS(json_refusal(two_rows, "rate: 1"), "rate cannot go with a trace");
}

}  // namespace
}  // namespace orrery
