test_parts += static_library('jobs-tests',
  'default_space_test.cpp',
  'endpoint_parts_test.cpp',
  'fit_test.cpp',
  'http_server_test.cpp',
  'frontier_search_test.cpp',
  'plan_search_test.cpp',
  'search_dealer_test.cpp',
  'served_by_test.cpp',
  'sweep_test.cpp',
  kwargs: test_settings)

# A unit of its own, so that it compiles only if the installed headers are enough.
test_parts += static_library('library-tests', 'library_test.cpp', kwargs: test_settings)
