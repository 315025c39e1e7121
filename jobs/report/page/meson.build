# Chart.js begins with its licence notice, which so reaches every report.
page_texts = {}
foreach name, path : {
  'html': 'page.html',
  'style': 'page.css',
  'chart_js': '/usr/share/javascript/chart.js/chart.min.js',
  'common_script': 'common.js',
  'run_script': 'run.js',
  'plan_parts': 'plan_parts.js',
  'plan_script': 'plan.js',
  'frontier_script': 'frontier.js',
}
  page_texts += {name: import('fs').read(path)}
endforeach

parts += static_library('page',
  configure_file(input: 'texts.cpp.in', output: 'texts.cpp', configuration: page_texts),
  'fleet_series.cpp',
  'page.cpp',
  'plan_page.cpp',
  'run_page.cpp',
  'run_series.cpp',
  kwargs: part_settings)
