subdir('page')

parts += static_library('report',
  'benchmark_report.cpp',
  'check_report.cpp',
  'conform_report.cpp',
  'frontier_text.cpp',
  'plan_json.cpp',
  'plan_text.cpp',
  'plan_words.cpp',
  'run_text.cpp',
  'sureness_text.cpp',
  kwargs: part_settings)
