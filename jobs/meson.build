subdir('calibrate')
subdir('files')
subdir('plan')
subdir('report')
subdir('serve')
subdir('sweep')

parts += static_library('jobs',
  'attach.cpp',
  'calibrate.cpp',
  'check.cpp',
  'compare.cpp',
  'conform.cpp',
  'control.cpp',
  'cost/import_prices.cpp',
  'cost/step_price.cpp',
  'flag_values.cpp',
  'job_context.cpp',
  'plan.cpp',
  'run.cpp',
  'serve.cpp',
  'topology_input.cpp',
  kwargs: part_settings)
