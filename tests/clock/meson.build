test_parts += static_library('clock-tests',
  'authority_test.cpp',
  'interleaving_test.cpp',
  'mailroom_test.cpp',
  'runtime_test.cpp',
  'sequential_loop.cpp',
  kwargs: test_settings)
