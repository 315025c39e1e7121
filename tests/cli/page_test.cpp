#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// Counts the charts that have their data's colour inside their axes, and leaves only what is seen.
constexpr const char* chart_probe = R"(<script>
const canvases = [...document.querySelectorAll('canvas')];
const drawn = canvases.filter(canvas => {
  const {chartArea: area, ctx, data} = Chart.getChart(canvas);
  const bytes = ctx.getImageData(area.left, area.top, area.width + 1, area.height + 1).data;
  const inks = data.datasets.filter(dataset => !dataset.isGuide)
    .map(dataset => dataset.backgroundColor.match(/\w\w/g).map(hex => parseInt(hex, 16)));
  const isInk = at => inks.some(ink => ink.every((level, i) => Math.abs(level - bytes[at + i]) < 24));
  return bytes.some((opacity, at) => at % 4 === 3 && opacity > 127 && isInk(at - 3));
});
document.body.append(`drew ${drawn.length} of ${canvases.length} charts`);
for (const script of [...document.scripts]) script.remove();
</script>)";

/// The page's elements after Chromium has run it, and then `script`. Its console must stay empty.
std::string rendered(const std::string& html, const std::string& script = "") {
  const ScratchFolder folder;
  std::vector<std::string> command{
      "chromium",
      "--headless",
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      "--enable-logging=stderr",
      "--user-data-dir=" + folder.path("profile"),
      "--dump-dom",
      folder.write("page.html", html + "<script>" + script + "</script>" + chart_probe)};
  if (geteuid() == 0) {
    command.emplace_back("--no-sandbox");
  }
  const Finished browser = Process(command).wait();
  REQUIRE_MESSAGE(browser.status == 0, browser.err);
  CHECK_MESSAGE(browser.err.find(":CONSOLE") == std::string::npos, browser.err);
  std::string page = browser.out;
  for (std::size_t at = page.find("&nbsp;"); at != std::string::npos; at = page.find("&nbsp;")) {
    page.replace(at, 6, " ");
  }
  for (const char* const fault : {"NaN", "undefined", "null", "Infinity", "[object"}) {
    CHECK_MESSAGE(page.find(fault) == std::string::npos, fault, " in ", page);
  }
  return page;
}

/// The JSON value that feeds the page.
Node report_in(const std::string& html) {
  const std::size_t start = html.find('{', html.find("id=\"report\""));
  return parse_document(html.substr(start, html.find("</script>", start) - start), "report");
}

std::string run_page(const std::string& topology, const std::string& file = "t.yaml") {
  const ScratchFolder folder;
  const std::string path =
      folder.write(file, "model: llama-3.1-8b\nmachine: h100-sxm\n" + topology);
  const Finished run = run_orrery({"run", path, "--out", folder.path("out")});
  REQUIRE_MESSAGE(run.status == 0, run.err);
  std::string html = folder.read("out/report.html");
  CHECK(html.find(folder.path()) == std::string::npos);
  return html;
}

std::vector<double> numbers_in(const Node& list) {
  std::vector<double> numbers;
  for (const Node& item : list.children()) {
    numbers.push_back(as_number(item).value_or(NAN));
  }
  return numbers;
}

TEST_CASE("a run's page gives the answer, draws its charts, and keeps names as text") {
  const std::string html = run_page(R"(
traffic: {requests: 200, rate: 20, input_tokens: {mean: 500, cv: 1}, output_tokens: 20}
engines: {'</script><img src=a onerror=alert(1)><!--': {replicas: 2}, __proto__: {}}
slo: {ttft: 10s, tpot: 1s})",
                                    "<img src=b>{x}.yaml");
  CHECK_CONTAINS(html, "Chart.js Contributors\n * Released under the MIT License");
  const std::string page = rendered(html);
  CHECK_CONTAINS(page, "llama-3.1-8b on 3 × h100-sxm <strong class=\"good\">meets the SLO<");
  CHECK_CONTAINS(page, "100% of requests are within TTFT 10 s and TPOT 1 s");
  CHECK_CONTAINS(page, "drew 11 of 11 charts");
  CHECK_CONTAINS(page, "<td>&lt;/script&gt;&lt;img src=a onerror=alert(1)&gt;&lt;!--</td>");
  CHECK_CONTAINS(page, "<td>__proto__</td>");
  CHECK_CONTAINS(page, "<title>&lt;img src=b&gt;{x}.yaml");
  CHECK(page.find("<img") == std::string::npos);
}

TEST_CASE("a run's page shows its classes, its replicas, its outages and where requests waited") {
  const std::string html = run_page(R"(
traffic:
  duration: 20s
  warmup: 2s
  output_tokens: 20
  classes:
    '<img src=a>': {rate: {0s: 1, 20s: 9}, timeout: 1s, retries: 1, slo: {ttft: 1us}}
    __proto__: {rate: 2, slo: {e2el: 1min}}
engines: {main: {}, late: {joins_at: 15s}}
failures:
  - {replica: main-0, at: 5s, returns_at: 8s}
  - {replica: late-0, at: 16s, slowdown: 1.5})");
  const Node report = report_in(html);
  const Node& of_main = report.at("pools").children().at(1).at("replicas");
  CHECK(numbers_in(of_main.at("count")) == std::vector<double>{1, 0, 1, 1});
  CHECK(numbers_in(of_main.at("time_s")).at(1) == 5);
  CHECK(numbers_in(of_main.at("time_s")).at(2) == 8);
  const std::string page = rendered(html);
  CHECK_CONTAINS(page, "misses the SLO of &lt;img src=a&gt;<");
  CHECK_CONTAINS(page, "<td>__proto__</td><td class=\"number\"><span class=\"good\">100% ≥ 90%<");
  CHECK_CONTAINS(page,
                 "<td>main-0</td><td>lost; its requests are retried</td><td class=\"number\">5 "
                 "s</td><td class=\"number\">3 s<");
  CHECK_CONTAINS(page, "<td>late-0</td><td>steps take 1.5 times as long</td>");
  CHECK_CONTAINS(page, ">Earlier attempts</th>");
  CHECK_CONTAINS(page, "drew 14 of 14 charts");
  CHECK(page.find("<img") == std::string::npos);
}

TEST_CASE("a run's page says so when nothing completed") {
  const std::string page =
      rendered(run_page("traffic: {requests: 2}\nfailures: [{replica: main-0, at: 1ms, returns_at: "
                        "1s, requests: fail}]"));
  CHECK_CONTAINS(page, "completed no request");
  CHECK_CONTAINS(page, "2 of 2 requests failed: 2 as replica_lost");
}

TEST_CASE("a run's page plots the load that was sent, and stays small") {
  const std::string html = run_page(R"(
traffic: {requests: 5000, rate: 10, burstiness: inf, input_tokens: 10, output_tokens: 1}
slo: {ttft: 1us, tpot: 1us})");
  CHECK(html.size() < 300'000);
  const Node report = report_in(html);
  CHECK(report.at("over_bound").at("ttft").text() == "5000");
  CHECK(report.at("over_bound").at("tpot").text() == "0");
  CHECK(report.at("curves").at("tpot").at("ms").children().empty());
  CHECK(numbers_in(report.at("curves").at("ttft").at("share")).back() == 1);

  // 500 s make 125 spans of 4 s. The first request is sent after a gap, and the last at 500 s.
  const Node& spans = report.at("requests");
  const std::vector<double> sent = numbers_in(spans.at("sent_per_s"));
  REQUIRE(sent.size() == 125);
  CHECK(sent[0] == 9.75);
  CHECK(sent[60] == 10);
  CHECK(sent[124] * numbers_in(spans.at("length_s"))[124] == doctest::Approx(41).epsilon(1e-4));
  CHECK(numbers_in(spans.at("time_s"))[60] == 242);
  CHECK(numbers_in(spans.at("mean_ttft_ms"))[60] ==
        doctest::Approx(as_number(report.at("summary").at("mean_ttft_ms")).value()).epsilon(1e-4));
}

TEST_CASE("a run's page plots the queue and the KV cache") {
  // Each replica runs two of its five requests, whose 1,000 tokens and output fit one block each.
  const Node report = report_in(run_page(R"(
traffic: {requests: 10, input_tokens: 1000, output_tokens: 300}
engines:
  main: {replicas: 2, max_num_seqs: 2, block_size: 2048, num_gpu_blocks_override: 11, max_model_len: 2048}
metrics: {interval: 1s})"));
  const Node& engines = report.at("engines");
  CHECK(numbers_in(engines.at("time_s")).at(1) == 1);
  CHECK(numbers_in(engines.at("running")).at(1) == 4);
  CHECK(numbers_in(engines.at("waiting")).at(1) == 6);
  CHECK(numbers_in(engines.at("mean_kv_use")).at(1) == 0.2);
  CHECK(numbers_in(engines.at("max_kv_use")).at(1) == 0.2);
  // Four requests of the ten are served first, and the others wait for 300 steps or more.
  const std::vector<double> times_ms = numbers_in(report.at("curves").at("ttft").at("ms"));
  const auto past_a_second = std::ranges::upper_bound(times_ms, 1000) - times_ms.begin();
  CHECK(numbers_in(report.at("curves").at("ttft").at("share")).at(past_a_second) == 0.4);
}

std::string plan_html(const std::string& more) {
  const ScratchFolder folder;
  folder.write("<img src=a>.yaml", R"(
model: llama-3.1-70b
machine: h100-sxm
traffic: {requests: 100, input_tokens: 200, output_tokens: 2}
engines: {'</script><img src=b>': {max_num_seqs: 1}}
search:
  engines.</script><img src=b>.tensor_parallel_size: [1, 8, 4]
)" + more);
  const Finished plan = run_orrery({"plan", "<img src=a>.yaml", "--out", "out"}, folder.path());
  REQUIRE_MESSAGE(plan.status == 0, plan.err);
  return folder.read("out/report.html");
}

TEST_CASE("a plan's page gives the answer, the front, a table that sorts and what is ruled out") {
  const std::string html = plan_html("slo: {ttft: 100ms}");
  const std::string page = rendered(html, R"(
    const head = [...document.querySelectorAll('th')].find(each => each.textContent === 'GPUs');
    for (const order of ['rising', 'falling']) {
      head.querySelector('button').click();
      const rows = [...head.closest('table').tBodies[0].rows];
      document.body.append(`${order}: ${rows.map(row => row.cells[head.cellIndex].textContent)};`);
    })");
  CHECK_CONTAINS(page, "<h1>" + report_in(html).at("plan").at("answer").text() + "</h1>");
  CHECK_CONTAINS(page, "drew 1 of 1 charts");
  CHECK_CONTAINS(page, "rising: 4,8;falling: 8,4;");
  CHECK_CONTAINS(page, "1 candidate ruled out");
  CHECK_CONTAINS(page, "<td>does not fit</td><td>1 × TP1</td>");
  CHECK_CONTAINS(page, "<summary>1 × TP8</summary><pre>engines.&lt;/script&gt;&lt;img src=b&gt;.");
  CHECK_CONTAINS(page, "<title>&lt;img src=a&gt;.yaml");
  CHECK(page.find("<img") == std::string::npos);
}

/// The page of a plan of Llama-3.1-8B with these flags.
std::string page_of_plan_with(std::vector<std::string> flags) {
  const ScratchFolder folder;
  flags.insert(flags.begin(), {"plan", "--model", "llama-3.1-8b", "--out", "out"});
  const Finished plan = run_orrery(flags, folder.path());
  REQUIRE_MESSAGE(plan.status == 0, plan.err);
  return folder.read("out/report.html");
}

TEST_CASE("a frontier's page has a labelled curve for each machine, in the band of its range") {
  const std::string page =
      rendered(page_of_plan_with({"--frontier", "--machine", "h100-sxm,b200", "--max-gpus", "2",
                                  "--max-num-seqs", "4", "--output-tokens", "20",
                                  "--price-per-gpu-hour", "3"}),
               R"(
    const chart = Chart.getChart(document.querySelector('canvas'));
    const [{x, yRange: [, high], y}] = chart.data.datasets[1].data;
    // The browser warns if one canvas is read twice.
    const copy = new OffscreenCanvas(chart.width, chart.height).getContext('2d');
    copy.drawImage(chart.canvas, 0, 0);
    const opacityAt = value => copy.getImageData(
      chart.scales.x.getPixelForValue(x), chart.scales.y.getPixelForValue(value), 1, 1).data[3];
    document.body.append(`labels: ${chart.labelsWritten};`, `band: ${opacityAt((y + high) / 2) > 0};`);)");
  CHECK_CONTAINS(page, "drew 2 of 2 charts");
  CHECK_CONTAINS(page, "labels: h100-sxm,b200,1 × TP");
  CHECK_CONTAINS(page, "band: true;");
  CHECK_CONTAINS(page, "<summary>1 × TP2</summary><pre>machine: b200");
}

TEST_CASE("the page of a plan for a rate that changes compares fixed and scaling fleets") {
  const std::string traffic =
      "traffic={duration: 20min, classes: {chat: {rate: {0s: 0.1, 1min: 3, 2min: 0.1}, "
      "slo: {ttft: 2s}}}}";
  const std::string page =
      rendered(page_of_plan_with({"--machine", "h100-sxm", "--max-num-seqs", "1", "--startup-delay",
                                  "5s", "--set", "search={}", "--set", traffic}));
  CHECK_CONTAINS(page, "is cheapest with autoscaling, as 1 to ");
  CHECK_CONTAINS(page, "drew 1 of 1 charts");
  CHECK_CONTAINS(page, "<td>chat</td>");
}

TEST_CASE("a plan's page says so when no candidate serves") {
  const std::string page = rendered(plan_html("slo: {ttft: 1ms}"));
  CHECK_CONTAINS(page, "<h1>No candidate meets the SLO.</h1>");
  CHECK_CONTAINS(page, "3 candidates ruled out");
  CHECK_CONTAINS(page, "slo: {ttft: 1ms");
}

}  // namespace
}  // namespace orrery::test
