test_parts += static_library('jobs-tests',
  'fit_test.cpp',
  'plan_search_test.cpp',
  'search_dealer_test.cpp',
  'served_by_test.cpp',
  kwargs: test_settings)
