test_parts += static_library('host-tests',
  'actor_host_test.cpp',
  'cores_test.cpp',
  'tls_test.cpp',
  kwargs: test_settings)
