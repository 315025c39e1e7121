test_parts += static_library('base-tests',
  'csv_table_test.cpp',
  'document_test.cpp',
  'json_reader_test.cpp',
  'recycler_test.cpp',
  kwargs: test_settings)
