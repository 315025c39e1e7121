#pragma once

/// The sources of report.html, which the build embeds.
namespace orrery::page_text {

extern const char* const html;
extern const char* const style;
extern const char* const chart_js;
extern const char* const common_script;
extern const char* const run_script;
extern const char* const plan_script;
extern const char* const frontier_script;

}  // namespace orrery::page_text
