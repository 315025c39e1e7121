test_parts += static_library('spec-tests',
  'checkpoint_test.cpp',
  'engine_settings_test.cpp',
  'model_families_test.cpp',
  'model_shape_test.cpp',
  'registry_test.cpp',
  'shipped_files_test.cpp',
  kwargs: test_settings)
