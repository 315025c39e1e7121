subdir('page')

parts += static_library('report',
  'benchmark_report.cpp',
  'check_report.cpp',
  'conform_report.cpp',
  'plan_json.cpp',
  'plan_text.cpp',
  'run_text.cpp',
  'sureness_text.cpp',
  kwargs: part_settings)
