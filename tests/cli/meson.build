test_parts += static_library('cli-tests',
  'calibrate_test.cpp',
  'control_test.cpp',
  'cost_test.cpp',
  'extending_test.cpp',
  'gdb_test.cpp',
  'help_test.cpp',
  'hosts_test.cpp',
  'limits_test.cpp',
  'out_folder_test.cpp',
  'refit_test.cpp',
  'plan_test.cpp',
  'page_test.cpp',
  'run_test.cpp',
  'spec_test.cpp',
  'stored_test.cpp',
  'trust_test.cpp',
  'tutorial_test.cpp',
  'telemetry_test.cpp',
  kwargs: test_settings + {'cpp_args': [
    test_settings['cpp_args'], '-DORRERY_HAS_SYMBOLS=@0@'.format(get_option('debug').to_int())]})

extended_orrery = executable('extended-orrery', 'extended_orrery.cpp',
  dependencies: sdk, override_options: ['optimization=0'])
