test_parts += static_library('cost-tests',
  'kv_groups_test.cpp',
  'ladder_test.cpp',
  'layout_test.cpp',
  'memory_test.cpp',
  'price_list_test.cpp',
  'pricing_test.cpp',
  kwargs: test_settings)
