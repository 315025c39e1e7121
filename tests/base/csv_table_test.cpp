#include "base/csv_table.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <sstream>

#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace orrery {
namespace {

/// Each row as "line:size:latency in thousandths", or else the refusal.
std::string read(const std::string& text) {
  const std::vector<CsvFormat> formats{{"kernels", {{"batch_size", "m"}, {"latency"}}},
                                       {"steps", {{"tokens"}, {"step_ms"}}}};
  std::istringstream in(text);
  std::string rows;
  const std::string refusal = test::refusal_of([&] {
    CsvTable table(in, "t.csv", formats);
    while (table.next_row()) {
      const auto size = table.count(0, 100'000);
      const auto latency = table.decimal(1);
      if (size && latency) {
        rows += std::to_string(table.where().line) + ":" + std::to_string(*size) + ":" +
                std::to_string(latency->scaled(3).value_or(-1)) + " ";
      }
    }
  });
  return refusal.empty() ? rows : refusal;
}

std::optional<std::int64_t> scaled(std::string_view text, int decimals) {
  const auto number = parse_decimal(text);
  return number ? number->scaled(decimals) : std::nullopt;
}

TEST_CASE("decimals are scaled exactly") {
  CHECK(scaled("1700000000.123456789", 9) == 1'700'000'000'123'456'789);
  CHECK(scaled("199.96150599999999", 9) == 199'961'506'000);
  CHECK(scaled("4.808E+03", 0) == 4808);
  CHECK(scaled("5e-10", 9) == 1);
  CHECK(scaled("4e-10", 9) == 0);
  CHECK(scaled("-,25", 2) == -25);
  CHECK(scaled("0e999", 9) == 0);
  CHECK(scaled("000000000000000000000012.5", 0) == 13);
  CHECK(scaled("125e-5", 2) == 0);
  CHECK(!scaled("461168601842738790.45", 2));
  CHECK(scaled("4611686018427387903", 0) == (std::int64_t{1} << 62) - 1);
  for (const char* text : {"4611686018427387904", "99999999999999999999", "1e999", "1e99999999999",
                           "", ".", "-", "e5", "1e", "nan", "inf", "0x10", "1,234.5", "1 000"}) {
    CHECK_MESSAGE(!scaled(text, 0), std::string(text));
  }
}

TEST_CASE("a table reads the same however it was saved") {
  for (const std::string text : {
           "batch_size,latency\n8,0.5\n16,1.25\n",
           "batch_size,latency\r\n8,0.5\r\n16,1.25",
           "batch_size,latency\r8,0.5\r16,1.25\r",
           "\xEF\xBB\xBF\"batch_size\",\"latency\"\n\"8\",\" 0.5\"\n\"16\",\"1.25\"\n",
           " Batch Size ; LATENCY\n8;0,5\n16;1,25\n;\n\n",
           "latency\tnote\tM\n0.5\t\t8.0\n125e-2\t5\" disk\t1.6E+01\n",
           "m,latency,\n8,0.5,\n16,1.25,a note\n",
           ",m,latency\n0,8,0.5,,\n1,16,1.25\n",
           "tokens,step_ms,latency\n8,0.5,x\n16,1.25,y\n",
       }) {
    CHECK_MESSAGE(read(text) == "2:8:500 3:16:1250 ", text);
  }
}

TEST_CASE("a row with no quotes reads as libcsv reads it with one cell in quotes") {
  test::Dice dice(1);
  const std::array<std::string, 7> cells{"", "7", " 12 ", "\t3", "0.5", "x y", "  "};
  for (int round = 0; round < 2000; ++round) {
    const char separator = ",;\t"[round % 3];
    std::string rest;
    for (std::int64_t more = dice.between(1, 3); more > 0; --more) {
      rest += separator + cells.at(dice.between(0, std::ssize(cells) - 1));
    }
    CHECK_MESSAGE(read(fmt::format("m{}latency\n8{}", separator, rest)) ==
                      read(fmt::format("m{}latency\n\"8\"{}", separator, rest)),
                  rest);
  }
}

TEST_CASE("a column with no heading is not taken for one whose name has no letters") {
  std::istringstream in("m,\n1,2\n3\n");
  const std::vector<CsvFormat> formats{{"own", {{"m"}, {"_"}}}};
  CHECK_CONTAINS(test::refusal_of([&] { CsvTable(in, "t.csv", formats); }), "'_'");
}

TEST_CASE("lines are counted through titles, blank rows and quoted line breaks") {
  CHECK(read("\"Run 4, GPU 0\n\nnote,m,latency\n\"a\r\n\"\"b\",1,2\n  \n,,\nc,3,4") ==
        "4:1:2000 8:3:4000 ");
}

TEST_CASE("a CRLF counts once wherever the blocks of the file end") {
  for (std::size_t padding = 65'530; padding < 65'540; ++padding) {
    CHECK(read(std::string(padding, 'x') + "\r\nm,latency\r\n1,2\r\n") == "3:1:2000 ");
  }
}

TEST_CASE("three digits after a mark are decimals only if the column shows it") {
  CHECK(read("m;latency\n1;1,234\n2;0,5\n") == "2:1:1234 3:2:500 ");
  CHECK(read("m;latency\n1;1.234\n2;0.500\n") == "2:1:1234 3:2:500 ");
  CHECK(read("m,latency\n1.000,1.234\n") == "2:1:1234 ");
  CHECK_CONTAINS(read("m;latency\n1;5\n2;1,234\n"), "t.csv:3: latency '1,234' is ambiguous");
  CHECK_CONTAINS(read("m;latency\n1;1.234\n2;0,5\n"), "t.csv:2: latency '1.234' is ambiguous");
  CHECK_CONTAINS(read("m;latency\n1.000;0.5\n"), "t.csv:2: m '1.000' is ambiguous");
  CHECK_CONTAINS(read("m,latency\n\"1,000\",2\n"), "t.csv:2: m '1,000' is ambiguous");
  CHECK_CONTAINS(read("m,latency\n\"4,808\",2\n"), "thousands separator");
}

TEST_CASE("a file that is not such a table is refused with the cause") {
  const std::pair<std::string, const char*> cases[] = {
      {"", "the file is empty"},
      {"\xFF\xFEm", "UTF-16"},
      {std::string("m\0,\0", 4), "UTF-16"},
      {"\x1F\x8B\x08", "gzip"},
      {"PK\x03\x04", "workbook"},
      {"{\"m\": 1, \"latency\": 2}\n", "JSON"},
      {"1,2\n3,4\n", "no header was found; the file begins '1,2'"},
      {"title\nm,time\n1,2\n", "t.csv:2: the header has no column 'latency'"},
      {"m,latency,batch_size\n", "has 'batch_size' twice"},
      {"m,latency,tokens,step_ms\n", "both kernels and steps"},
      {"m,latency\n1,2\n3", "t.csv:3: the row is cut short"},
      {"```csv\nm,latency\n1,2\n```\n", "t.csv:4: the row is cut short: '```' has 1 of"},
      {"m,latency,note\n1,2,a\n3,4", "t.csv:3: the row is cut short"},
      {"m,latency\n1,0,5\n", "t.csv:2: the row has 3 cells, but the header has 2"},
      {"m,latency\n1,2\n3,\"4\n5,6\n", "t.csv:3: a quote in this row is not closed"},
      {"m,latency,note\n1,2,\"a\n3,4,\"b\"\n", "t.csv:2: a quote in this row is not closed"},
  };
  for (const auto& [text, cause] : cases) {
    CHECK_CONTAINS(read(text), cause);
  }
}

TEST_CASE("the faults of rows come together, up to a limit") {
  const std::string message = read("m,latency\n-1,2\n1.5,nan\n100001,\n");
  for (const char* part : {":2: m '-1' is not a count", ":3: m '1.5' is not a count",
                           ":3: latency 'nan' is not a plain number", ":4: m '100001' is not a",
                           ":4: latency '' is empty"}) {
    CHECK_CONTAINS(message, part);
  }
  std::string many = "m,latency\n";
  for (int row = 0; row < 1000; ++row) {
    many += "x,1\n";
  }
  CHECK_CONTAINS(read(many), "t.csv:22: more faults follow the 20 above");
}

TEST_CASE("a line past the limit is refused") {
  CHECK_CONTAINS(read("m,latency\n" + std::string(max_line_bytes + 1, '1')),
                 "t.csv:2: the line is longer than 64 MiB");
}

}  // namespace
}  // namespace orrery
