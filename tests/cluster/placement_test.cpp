#include "cluster/placement.hpp"

#include <doctest/doctest.h>

#include "base/document.hpp"

namespace orrery::test {
namespace {

TEST_CASE("only a large run gets more than one worker, and in a cycle only a large fleet") {
  const auto workers = [](const std::string& keys, const std::string& replicas = "4") {
    Problems problems;
    const Node document = parse_document(
        "{model: m, machine: g, engines: {a: {replicas: " + replicas + "}}, " + keys + "}", "f");
    const std::size_t count = useful_workers(read_topology(document, problems, problems));
    REQUIRE(problems.empty());
    return count;
  };
  CHECK(workers("traffic: {requests: 1e6, rate: 9}") > 1);
  CHECK(workers("traffic: {requests: 100, rate: 9}") == 1);
  CHECK(workers("traffic: {requests: 1e6, concurrency: 9}") == 1);
  CHECK(workers("traffic: {requests: 1e6, rate: 9}, router: {policy: least-outstanding}") == 1);
  CHECK(workers("traffic: {requests: 1e6, rate: 9}, router: {policy: least-outstanding}", "1250") ==
        2);
}

}  // namespace
}  // namespace orrery::test
