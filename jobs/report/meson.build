subdir('page')

parts += static_library('report',
  'layout.cpp',
  'plan_text.cpp',
  'run_text.cpp',
  kwargs: part_settings)
